"""The publishers, each with the sums of its datasets."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.db.models import Count, Max, Q, QuerySet, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.formats import localize
from django.utils.html import format_html_join

from direct_indexing.admin import problems
from direct_indexing.admin.datasets import queue_reindex
from direct_indexing.admin.statuses import with_true_status
from direct_indexing.models import Dataset, Problem, Publisher
from iaticloud.admin.base import ReadOnlyAdmin, badge, facts, link, list_address, number_column

_NOT_LOADED = (Dataset.Status.FAILED, Dataset.Status.REFUSED)


class StatusFilter(admin.SimpleListFilter):
    title = "datasets"
    parameter_name = "with"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(status, f"With {status} ones") for status in (Dataset.Status.INDEXED, *_NOT_LOADED)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Publisher]) -> QuerySet[Publisher]:
        if not self.value():
            return queryset
        datasets = with_true_status(Dataset.objects.all()).filter(true_status=self.value())
        return queryset.filter(pk__in=datasets.values("publisher"))


@admin.register(Publisher)
class PublisherAdmin(ReadOnlyAdmin):
    list_display = (
        "name",
        "title",
        "iati_id",
        "its_datasets",
        number_column("not_loaded"),
        "last_good_load",
        number_column("activities"),
        number_column("problems"),
    )
    list_filter = (StatusFilter, "listed")
    ordering = ("name",)
    search_fields = ("name", "iati_id", "metadata__title")
    actions = ("reindex",)
    fieldsets = (
        (None, {"fields": ("title", "iati_id", "uid", "listed", "statuses", "last_good_load", "counts", "report")}),
        ("Problems", {"fields": ("problems_by_kind",), "classes": ("unlabelled",)}),
        ("Registry metadata", {"fields": ("described",), "classes": ("collapse", "unlabelled")}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Publisher]:
        totals = {
            "dataset_count": Count("datasets"),
            "not_loaded": Count("datasets", filter=Q(datasets__status__in=_NOT_LOADED)),
            "loaded": Max("datasets__loaded"),
            "activities": Sum("datasets__activities", default=0),
            "problems": Sum("datasets__problems", default=0),
        }
        return super().get_queryset(request).annotate(**totals)

    @admin.action(description="Re-index the datasets of selected publishers", permissions=["run"])
    def reindex(self, request: HttpRequest, queryset: QuerySet[Publisher]) -> None:
        queue_reindex(request, Dataset.objects.filter(publisher__in=queryset.values("pk")).values_list("pk", flat=True))

    @admin.display(description="Datasets", ordering="dataset_count")
    def its_datasets(self, publisher: Any) -> str:
        return link(list_address(Dataset, publisher=publisher.pk), f"{publisher.dataset_count:,}")

    @admin.display(ordering="loaded")
    def last_good_load(self, publisher: Any) -> str:
        return localize(publisher.loaded or "-")

    @admin.display(description="Datasets")
    def statuses(self, publisher: Publisher) -> str:
        datasets = with_true_status(publisher.datasets.all())
        counts = sorted(Counter(datasets.values_list("true_status", flat=True)).items())
        rows = (
            (link(list_address(Dataset, publisher=publisher.pk, status__exact=status), f"{count:,}"), badge(status))
            for status, count in counts
        )
        return format_html_join(" ", "{} {}", rows) or "None"

    def counts(self, publisher: Publisher) -> str:
        sums = publisher.datasets.aggregate(*(Sum(name) for name in Dataset.COUNTS))
        return facts({name: sums[f"{name}__sum"] or 0 for name in Dataset.COUNTS})

    def report(self, publisher: Publisher) -> str:
        return link(reverse("publisher", args=[publisher.name]), "The public report on its data")

    def problems_by_kind(self, publisher: Publisher) -> str:
        its_problems = Problem.objects.filter(dataset__publisher=publisher)
        return problems.by_kind(its_problems, with_examples=False, publisher=publisher.pk)

    def described(self, publisher: Publisher) -> str:
        return facts(publisher.metadata)
