"""Every query here follows an index, since there may be millions of problems."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Count, Min, Prefetch, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Dataset, Entry, Problem
from iaticloud.admin.base import ReadOnlyAdmin, link, list_address

EXAMPLES_OF_A_KIND = 10


def by_kind(examples: bool, **owner: int) -> str:
    """The problems of a dataset or a publisher, the commonest kind first."""
    problems = Problem.objects.filter(**owner)
    groups = [
        {
            "kind": kind,
            "count": count,
            "address": list_address(Problem, **owner, kind=kind),
            "examples": problems.filter(kind=kind).order_by("line", "id")[:EXAMPLES_OF_A_KIND] if examples else (),
        }
        for kind, count in problems.values_list("kind").annotate(count=Count("*")).order_by("-count", "kind")
    ]
    return render_to_string("admin/direct_indexing/problems_by_kind.html", {"groups": groups, "examples": examples})


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterator[tuple[str, str]]:
        # From one kind to the next through the index, where DISTINCT would read all of it.
        kind = ""
        while kind := Problem.objects.filter(kind__gt=kind).aggregate(next=Min("kind"))["next"]:
            yield kind, kind

    def queryset(self, request: HttpRequest, queryset: QuerySet[Problem]) -> QuerySet[Problem]:
        return queryset.filter(kind=self.value()) if self.value() else queryset


@admin.register(Problem)
class ProblemAdmin(ReadOnlyAdmin):
    list_display = ("kind", "in_dataset", "line", "activity", "field", "published", "action")
    list_filter = (KindFilter,)
    sortable_by = ()
    search_fields = ("dataset__name",)
    search_help_text = "An activity's whole identifier, or part of a dataset's name."
    fields = ("kind", "dataset", "line", "activity", "field", "text", "action")

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in ("kind", "dataset", "dataset__publisher")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Problem]:
        datasets = Dataset.objects.select_related("publisher").only("name", "publisher__name")
        return super().get_queryset(request).prefetch_related(Prefetch("dataset", datasets))

    def get_ordering(self, request: HttpRequest) -> tuple[str, ...]:
        of_some_datasets = any(request.GET.get(name) for name in ("dataset", "dataset__publisher", "q"))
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
