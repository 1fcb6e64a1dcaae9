"""Whose money counts: the operator's lists of republishers and excluded activities, and the doubtful ones to review."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from direct_indexing.jobs.recovery import CATCH_UP
from direct_indexing.ledger import operator_lists
from direct_indexing.ledger.content import identity_of
from direct_indexing.models import DoubtfulActivity, Entry, Exclusion, Problem, Publisher, Republisher
from direct_indexing.money import doubts
from iaticloud.admin.base import ReadOnlyAdmin, link, list_address, queue_task

# As the Bulk Data Service and the old Registry spell it.
REGISTRY_MARKS = ("secondary-source", "secondary_source")


class AppliedListAdmin(admin.ModelAdmin):
    """A list whose every change is taken to the index by a task."""

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        _apply(request)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        _apply(request)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        super().delete_queryset(request, queryset)
        _apply(request)


def _apply(request: HttpRequest) -> None:
    # If the task cannot be queued or is lost, `resume_interrupted` or the next run notices the change.
    transaction.on_commit(partial(queue_task, request, "bringing the totals into line", CATCH_UP))


def _add_address(model: type[Exclusion | Republisher], **initial: str) -> str:
    return reverse(f"admin:direct_indexing_{model._meta.model_name}_add", query=initial)


class RepublisherForm(forms.ModelForm):
    def clean_reference(self) -> str:
        reference = self.cleaned_data["reference"]
        if Republisher.objects.filter(reference__iexact=reference).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("This publisher is on the list already.")
        return reference


@admin.register(Republisher)
class RepublisherAdmin(AppliedListAdmin):
    form = RepublisherForm
    list_display = ("reference", "name", "activities")
    search_fields = ("reference", "name")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        context = {"title": "Republishers", "suggestions": _suggestions()}
        return super().changelist_view(request, context | (extra_context or {}))

    @admin.display(description="Activities here")
    def activities(self, republisher: Republisher) -> str:
        """A misspelt reference shows as 0."""
        return f"{Entry.objects.filter(operator_lists.published_by([republisher.reference]), removed=False).count():,}"


def _suggestions() -> list[tuple[Publisher, str]]:
    """The unlisted publishers that the Registry marks as secondary, each with the address of a form that lists it."""
    listed = operator_lists.publishers_known_as([each.reference.lower() for each in Republisher.objects.all()])
    marked = Publisher.objects.filter(metadata__publisher_source_type__in=REGISTRY_MARKS).exclude(pk__in=listed)
    return [(each, _add_address(Republisher, reference=each.iati_id or each.name, name=each.title)) for each in marked]


class ExclusionForm(forms.ModelForm):
    identifier = forms.CharField(label="Activity identifier", widget=forms.TextInput(attrs={"size": 60}))

    def clean_identifier(self) -> str:
        identifier = self.cleaned_data["identifier"]
        if identifier == self.instance.identifier:
            return identifier
        identity = identity_of(identifier)
        if operator_lists.exclusions().get(identity, self.instance) != self.instance:
            raise forms.ValidationError("This activity is excluded already.")
        if not Entry.objects.filter(identity=identity, removed=False).exists():
            raise forms.ValidationError("No activity here has this identifier.")
        return identifier


@admin.register(Exclusion)
class ExclusionAdmin(AppliedListAdmin):
    form = ExclusionForm
    fields = ("identifier", "reason")
    list_display = ("identifier", "reason", "created", "page")
    search_fields = ("identifier", "reason")

    def page(self, exclusion: Exclusion) -> str:
        return link(reverse("activity", query={"id": exclusion.identifier}), "Show the activity")


@admin.register(DoubtfulActivity)
class DoubtfulActivityAdmin(ReadOnlyAdmin):
    list_display = ("activity", "publisher", "spending", "why", "in_totals", "review")
    list_display_links = None
    list_filter = ("excluded",)
    list_select_related = ("dataset__publisher",)
    ordering = ("-doubtful_spending",)
    search_fields = ("identifier", "dataset__publisher__name")
    fields = ("identifier", "dataset", "line", "doubtful_spending", "excluded")

    def get_queryset(self, request: HttpRequest) -> QuerySet[DoubtfulActivity]:
        problem = Problem.objects.filter(entry=OuterRef("pk"), kind=doubts.KIND).values("text")[:1]
        doubtful = super().get_queryset(request).filter(doubtful_spending__gt=0, duplicate=False, removed=False)
        return doubtful.annotate(why=Subquery(problem))

    @admin.display(ordering="identifier")
    def activity(self, entry: Entry) -> str:
        return link(reverse("activity", query={"id": entry.identifier}), entry.identifier)

    @admin.display(ordering="dataset__publisher__name")
    def publisher(self, entry: Entry) -> str:
        return entry.dataset.publisher.name

    @admin.display(description="Spending, USD", ordering="doubtful_spending")
    def spending(self, entry: Entry) -> str:
        return f"{entry.doubtful_spending:,.0f}"

    def why(self, entry: Any) -> str:
        return entry.why

    def in_totals(self, entry: Entry) -> str:
        if entry.excluded:
            return "No: excluded"
        return "No: secondary reporter" if entry.is_secondary else "Yes"

    def review(self, entry: Entry) -> str:
        if exclusion := operator_lists.exclusions().get(entry.identity):
            return link(list_address(Exclusion, q=exclusion.identifier), f"Excluded: {exclusion.reason[:80]}")
        return link(_add_address(Exclusion, identifier=entry.identifier), "Exclude…")
