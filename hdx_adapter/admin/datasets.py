"""The admin's lists of HDX datasets and of their removals."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import quote
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from hdx_adapter.admin import pages
from hdx_adapter.jobs import storing
from hdx_adapter.models import Dataset, Removal
from iaticloud.admin.base import ReadOnlyAdmin, badge, link


class FaultFilter(admin.SimpleListFilter):
    title = "trouble"
    parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("fault", "HDX did not answer"), ("gateway_error", "The gateway did not take it")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        if self.value() not in dict(self.lookup_choices):
            return queryset
        return queryset.exclude(**{str(self.value()): ""})


class StatusFilter(admin.ChoicesFieldListFilter):
    def choices(self, changelist: Any) -> Any:
        return (each for each in super().choices(changelist) if each["display"] != Dataset.Status.REMOVED.label)


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ["dataset", "state", "why", "last_change"]
    list_filter = [("status", StatusFilter), FaultFilter]
    search_fields = ["=id", "=package_id", "package_name", "title", "organisation", "resource_name", "own_tags"]
    ordering = ["-changed", "-id"]
    actions = ["refresh", pages.remove]
    list_per_page = 50
    show_full_result_count = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        return storing.live()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("harvest/", view(pages.harvest), name="hdx_adapter_dataset_harvest"),
            path("<path:key>/choose/", view(pages.choose), name="hdx_adapter_dataset_choose"),
            path("<path:key>/refresh/", view(pages.refresh), name="hdx_adapter_dataset_refresh"),
            path("<path:key>/tags/", view(pages.tags), name="hdx_adapter_dataset_tags"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return pages.register(request)

    def change_view(self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None) -> Any:
        context = {"title": "HDX dataset", "may_refresh": self.has_refresh_permission(request)}
        return super().change_view(request, object_id, form_url, context)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(pages.MAY_REGISTER)

    def has_refresh_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(pages.MAY_REFRESH)

    def has_remove_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(pages.MAY_REMOVE)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        noted = [name for name in ("reason", "fault", "gateway_error") if getattr(obj, name)]
        fieldsets: list[Any] = [(None, {"fields": ["state", *noted, "changed", "package_name", "organisation", "id"]})]
        if obj.metadata:
            shown = ["description", "resource_name", "download", "page", "licence", "countries", "tag_list"]
            fieldsets.append(("Metadata", {"fields": shown}))
        return fieldsets

    @admin.action(description="Refresh from HDX", permissions=["refresh"])
    def refresh(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        pages.refresh_datasets(request, queryset)

    @admin.display(ordering="title")
    def dataset(self, dataset: Dataset) -> str:
        return format_html('{}<span class="quiet">{}</span>', dataset, dataset.organisation)

    @admin.display(description="status", ordering="status")
    def state(self, dataset: Dataset) -> str:
        return badge(dataset.status)

    @admin.display(description="reason")
    def why(self, dataset: Dataset) -> str:
        reason = " ".join(filter(None, (dataset.fault, dataset.gateway_error, dataset.short_reason)))
        shown = format_html('<span title="{}">{}</span>', dataset.reason, reason)
        if not dataset.choices:
            return shown
        url = reverse("admin:hdx_adapter_dataset_choose", args=[quote(dataset.pk)])
        return format_html('{} <a href="{}">Choose&nbsp;a&nbsp;resource</a>', shown, url)

    @admin.display(description="last change", ordering="changed")
    def last_change(self, dataset: Dataset) -> str:
        return f"{dataset.changed:%Y-%m-%d %H:%M}"

    def description(self, dataset: Dataset) -> str:
        return dataset.metadata["description"]

    def download(self, dataset: Dataset) -> str:
        return link(dataset.metadata["dataDownloadUrl"], dataset.metadata["dataDownloadUrl"])

    def page(self, dataset: Dataset) -> str:
        return link(dataset.metadata["dataSourceUrl"], dataset.metadata["dataSourceUrl"])

    def licence(self, dataset: Dataset) -> str:
        return f"{dataset.metadata['license']} (on HDX: {dataset.metadata['hdxLicense'] or 'none given'})"

    def countries(self, dataset: Dataset) -> str:
        return ", ".join(dataset.facts["country"])

    @admin.display(description="tags")
    def tag_list(self, dataset: Dataset) -> str:
        return ", ".join(dataset.all_tags)


@admin.register(Removal)
class RemovalAdmin(ReadOnlyAdmin):
    """Whoever may see or register datasets may see or lift their removals."""

    list_display = ["__str__", "package_name", "kept_out", "removed"]
    list_display_links = None
    search_fields = ["=package_id", "package_name", "title", "resource_name"]
    ordering = ["-removed", "-id"]
    actions = ["allow_again"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.admin_site.get_model_admin(Dataset).has_view_permission(request)

    def has_register_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(pages.MAY_REGISTER)

    def kept_out(self, removal: Removal) -> str:
        if not removal.wanted_resource:
            return "The whole package"
        return removal.resource_name or removal.wanted_resource

    @admin.action(description="Let harvests add these again", permissions=["register"])
    def allow_again(self, request: HttpRequest, queryset: QuerySet[Removal]) -> None:
        queryset.delete()
        messages.success(request, "The next harvest that matches them adds them again.")
