"""The datasets: their state, and adding, re-indexing and removing them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.utils import flatten_fieldsets
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.text import Truncator

from direct_indexing.admin import problems
from direct_indexing.admin.adding import NewDatasetForm, WebAddressField
from direct_indexing.admin.statuses import EXPLANATIONS, TrueStatusFilter, with_true_status
from direct_indexing.models import Dataset, Problem
from iaticloud.admin.base import (
    ReadOnlyAdmin,
    badge,
    confirmation,
    facts,
    link,
    list_address,
    may_run_tasks,
    number_column,
    queue_task,
    shortened,
)
from iaticloud.text.counts import counted

NAMED_WHEN_ASKING = 20


def _queue_for(request: HttpRequest, verb: str, task: str, datasets: Iterable[int]) -> None:
    chosen = list(datasets)
    queue_task(request, f"{verb} {counted(len(chosen), 'dataset')}", task, datasets=chosen)


def queue_reindex(request: HttpRequest, datasets: Iterable[int]) -> None:
    """Queue the task that re-indexes these datasets, and tell the operator."""
    _queue_for(request, "re-index", "direct_indexing.tasks.reindex_datasets", datasets)


class AttentionFilter(admin.SimpleListFilter):
    title = "what it has"
    parameter_name = "has"
    CONDITIONS = {
        "problems": Q(problems__gt=0),
        "duplicates": Q(duplicates__gt=0),
        "override": ~Q(override_url=""),
        "no good load": Q(loaded=None),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name.capitalize()) for name in self.CONDITIONS]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> QuerySet[Dataset]:
        return queryset.filter(self.CONDITIONS.get(self.value() or "", Q()))


@admin.register(Dataset)
class DatasetAdmin(ReadOnlyAdmin):
    list_display = ("name", "publisher", "state", "loaded", number_column("activities"), "found", "origin")
    list_filter = (TrueStatusFilter, AttentionFilter, "origin", "kind", "version")
    search_fields = ("name", "publisher__name", "publisher__iati_id", "=uid", "source_url")
    search_help_text = "By name, id or URL, or by the publisher's short name or identifier."
    save_on_top = True
    actions = ("reindex", "clear_overrides", "remove")
    formfield_overrides = {models.URLField: {"form_class": WebAddressField}}
    fieldsets = (
        (None, {"fields": ("publisher", "status_in_full", "loaded", "file", "counts")}),
        ("Source", {"fields": ("origin", "uid", "source_url", "download_url", "found_at", "override_url")}),
        ("Problems", {"fields": ("problems_by_kind",), "classes": ("unlabelled",)}),
        ("Registry metadata", {"fields": ("described",), "classes": ("collapse", "unlabelled")}),
    )
    readonly_fields = [name for name in flatten_fieldsets(fieldsets) if name != "override_url"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return may_run_tasks(request)

    def has_change_permission(self, request: HttpRequest, obj: Dataset | None = None) -> bool:
        return may_run_tasks(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        datasets = super().get_queryset(request).select_related("publisher").defer("metadata", "publisher__metadata")
        return with_true_status(datasets)

    def save_model(self, request: HttpRequest, obj: Dataset, form: Any, change: bool) -> None:
        # Only this column: a run may be writing the others.
        if form.has_changed():
            obj.save(update_fields=["override_url"])
        if form.has_changed() or "_reindex" in request.POST:
            transaction.on_commit(partial(queue_reindex, request, [obj.pk]))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = NewDatasetForm(request.POST, request.FILES) if request.method == "POST" else NewDatasetForm()
        if form.is_valid() and form.queue(request):
            return redirect(list_address(Dataset, origin__exact=Dataset.Origin.CUSTOM))
        layout = AdminForm(form, [(None, {"fields": list(form.fields)})], {})  # type: ignore[arg-type]
        context = self.admin_site.each_context(request) | {"title": "Add dataset", "opts": self.opts, "layout": layout}
        return TemplateResponse(request, "admin/direct_indexing/dataset/add.html", context)

    @admin.action(description="Re-index selected datasets", permissions=["run"])
    def reindex(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        queue_reindex(request, queryset.values_list("pk", flat=True))

    @admin.action(description="Clear the override URLs of selected datasets", permissions=["run"])
    def clear_overrides(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        overridden = queryset.exclude(override_url="")
        chosen = list(overridden.values_list("pk", flat=True))
        overridden.update(override_url="")
        self.message_user(request, f"Cleared {counted(len(chosen), 'override URL')}.")
        if chosen:
            queue_reindex(request, chosen)

    @admin.action(description="Remove selected datasets", permissions=["run"])
    def remove(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> HttpResponse | None:
        if "confirmed" in request.POST:
            _queue_for(
                request, "remove", "direct_indexing.tasks.remove_datasets", queryset.values_list("pk", flat=True)
            )
            return None
        names = queryset.values_list("publisher__name", "name")
        count = len(names)
        question = (
            "Their documents leave every core, and their stored files are deleted. "
            "A dataset that the feed still lists comes back with the next update."
        )
        named = shortened([f"{publisher}/{name}" for publisher, name in names], NAMED_WHEN_ASKING)
        chosen = ("action", "select_across", "_selected_action")
        hidden = [(name, value) for name in chosen for value in request.POST.getlist(name)]
        return confirmation(request, f"Remove {counted(count, 'dataset')}", question, named, hidden)

    @admin.display(description="Status", ordering="true_status")
    def state(self, dataset: Any) -> str:
        reason = Truncator(dataset.error).chars(80)
        return format_html('{} <span class="quiet">{}</span>', badge(dataset.true_status), reason)

    @admin.display(description="Status")
    def status_in_full(self, dataset: Any) -> str:
        kept = "The documents of the last good load stay searchable." if dataset.error and dataset.loaded else ""
        reason = dataset.error or EXPLANATIONS.get(dataset.true_status, "")
        return format_html("{} {} {}", badge(dataset.true_status), reason, kept)

    @admin.display(description="Problems", ordering="problems")
    def found(self, dataset: Dataset) -> str:
        return link(list_address(Problem, dataset=dataset.pk), f"{dataset.problems:,}") if dataset.problems else "0"

    def file(self, dataset: Dataset) -> str:
        if not dataset.loaded:
            return "-"
        stated = [f"{name} {getattr(dataset, name)}" for name in ("version", "generated") if getattr(dataset, name)]
        return ", ".join([f"{dataset.kind} file", filesizeformat(dataset.size), *stated])

    def counts(self, dataset: Dataset) -> str:
        return facts({name: getattr(dataset, name) for name in Dataset.COUNTS})

    def problems_by_kind(self, dataset: Dataset) -> str:
        return problems.by_kind(dataset.problem_set.all(), with_examples=True, dataset=dataset.pk)

    def described(self, dataset: Dataset) -> str:
        return facts(dataset.metadata)
