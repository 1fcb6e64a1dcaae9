"""The problems found in files. Every query here follows an index, since there may be millions of problems."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import Count, Min, Prefetch, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Dataset, Entry, Problem, Publisher
from iaticloud.admin.base import ReadOnlyAdmin, link, list_address

EXAMPLES_OF_A_KIND = 10


def by_kind(problems: QuerySet[Problem], with_examples: bool, **list_filter: int) -> str:
    """Returns HTML that counts the problems by kind, the commonest first, each linked to the filtered list."""
    groups = [
        {
            "kind": kind,
            "count": count,
            "address": list_address(Problem, **list_filter, kind=kind),
            "examples": problems.filter(kind=kind).order_by("line", "id")[:EXAMPLES_OF_A_KIND],  # fetched only if shown
        }
        for kind, count in problems.values_list("kind").annotate(count=Count("*")).order_by("-count", "kind")
    ]
    context = {"groups": groups, "examples": with_examples}
    return render_to_string("admin/direct_indexing/problems_by_kind.html", context)


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterator[tuple[str, str]]:
        # From one kind to the next through the index, where DISTINCT would read all of it.
        kind = ""
        while kind := Problem.objects.filter(kind__gt=kind).aggregate(next=Min("kind"))["next"]:
            yield kind, kind

    def queryset(self, request: HttpRequest, queryset: QuerySet[Problem]) -> QuerySet[Problem]:
        return queryset.filter(kind=self.value()) if self.value() else queryset


class DatasetFilter(admin.SimpleListFilter):
    """Set by links from other pages. It offers only the chosen one, since there are thousands."""

    title = parameter_name = "dataset"
    owners: type[Dataset | Publisher] = Dataset
    dataset_column = "pk"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        if not (chosen := self.value()):
            return []
        if not chosen.isdecimal():
            raise IncorrectLookupParameters
        return [(chosen, str(self.owners.objects.filter(pk=chosen).first() or "Removed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Problem]) -> QuerySet[Problem]:
        # A subquery, because with a join SQLite starts from the kind's index and sorts all that it finds.
        return queryset.filter(dataset__in=Dataset.objects.filter(**{self.dataset_column: self.value()}))


class PublisherFilter(DatasetFilter):
    title = parameter_name = dataset_column = "publisher"
    owners = Publisher


@admin.register(Problem)
class ProblemAdmin(ReadOnlyAdmin):
    list_display = ("kind", "in_dataset", "line", "activity", "field", "published", "action")
    list_filter = (DatasetFilter, PublisherFilter, KindFilter)
    sortable_by = ()
    search_fields = ("dataset__name",)
    search_help_text = "An activity's whole identifier, or part of a dataset's name."
    fields = ("kind", "dataset", "line", "activity", "field", "text", "action")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Problem]:
        datasets = Dataset.objects.select_related("publisher").only("name", "publisher__name")
        return super().get_queryset(request).prefetch_related(Prefetch("dataset", datasets))

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        of_some_datasets = any(request.GET.get(name) for name in ("dataset", "publisher", "q"))
        return ("dataset_id", "kind", "line", "id") if of_some_datasets else ("-id",)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Problem], search_term: str
    ) -> tuple[QuerySet[Problem], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        entries = Entry.objects.filter(identity__in=[identity_of(term, kind) for kind in ("activity", "organisation")])
        if entries.exists():
            return queryset.filter(entry__in=entries), False
        return queryset.filter(dataset__in=Dataset.objects.filter(name__icontains=term.rpartition("/")[2])), False

    @admin.display(description="Dataset")
    def in_dataset(self, problem: Problem) -> str:
        return link(reverse("admin:direct_indexing_dataset_change", args=[problem.dataset_id]), problem.dataset)

    @admin.display(description="As published")
    def published(self, problem: Problem) -> str:
        return Truncator(problem.text).chars(120)
