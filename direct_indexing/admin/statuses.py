"""A dataset's status as the admin states it. The ledger's "indexed" means read; here it means in the cores."""

from typing import Any

from django.contrib import admin
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.http import HttpRequest

from direct_indexing.ledger.counts import DOCUMENTS
from direct_indexing.models import Dataset, Entry
from iaticloud.search import get_solr
from iaticloud.stack import health
from solr import collections

EXPLANATIONS = {
    Dataset.Status.WAITING: "Its latest file is not in the cores yet. A run under way, or the next one, writes it.",
    Dataset.Status.CLEARED: "Some or all of its documents are out of the cores, until the next update.",
}


def with_true_status(datasets: QuerySet[Dataset]) -> QuerySet[Any]:
    """Returns the datasets, each with a `true_status` that heeds pending entries and empty cores."""
    entries = Entry.objects.filter(dataset=OuterRef("pk"))
    cases = [
        When(~Q(status=Dataset.Status.INDEXED), then=F("status")),
        When(Exists(entries.filter(pending=True)), then=Value(Dataset.Status.WAITING.value)),
    ]
    # While Solr is down nothing is known of its cores, and the ledger's word stands.
    for core in health.promptly(_empty_cores)[0] or []:
        has_lost_documents = Exists(entries.values("dataset").annotate(due=DOCUMENTS[core]).filter(due__gt=0))
        cases.append(When(has_lost_documents, then=Value(Dataset.Status.CLEARED.value)))
    return datasets.annotate(true_status=Case(*cases, default=F("status")))


def _empty_cores() -> list[str]:
    solr = get_solr()
    existing = collections.aliases(solr)
    return [core for core in DOCUMENTS if core not in existing or not solr.count(core)]


class TrueStatusFilter(admin.SimpleListFilter):
    title = "status"
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Dataset.Status.choices)

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        return queryset.filter(true_status=self.value())
