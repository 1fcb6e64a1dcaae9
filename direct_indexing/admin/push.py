"""The tokens of publishing tools, and the drafts that they have pushed."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from direct_indexing.models import Draft, PushToken
from direct_indexing.push import tokens
from iaticloud.admin.base import ReadOnlyAdmin


class PushTokenForm(forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        given = self.cleaned_data
        if not self.instance.pk and bool(given.get("publisher")) == bool(given.get("all_publishers")):
            raise forms.ValidationError("Either name one publisher, or tick “All publishers”.")
        return super().clean()


@admin.register(PushToken)
class PushTokenAdmin(admin.ModelAdmin):
    form = PushTokenForm
    list_display = ("label", "publisher", "all_publishers", "created", "revoked")
    search_fields = ("label", "publisher")
    actions = ("revoke",)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return ("publisher", "all_publishers", "created", "revoked") if obj else ()

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            obj.secret = tokens.issue(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        # Not as a message, which would be stored in the session.
        context = {**self.admin_site.each_context(request), "title": f"The token for {obj}", "secret": obj.secret}
        return TemplateResponse(request, "admin/direct_indexing/new_token.html", context)

    @admin.action(description="Revoke selected tokens", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet[PushToken]) -> None:
        revoked = queryset.filter(revoked=None).update(revoked=timezone.now())
        self.message_user(request, f"Tokens revoked: {revoked}.")


@admin.register(Draft)
class DraftAdmin(ReadOnlyAdmin):
    list_display = fields = ("name", "publisher", "uid", "expires")
    search_fields = ("name", "publisher", "uid")
