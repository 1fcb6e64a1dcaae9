"""A publisher's report, as plain data. The page, its JSON and the `problems` command all show this."""

from datetime import datetime

from django.db.models import Count, Max

from direct_indexing.ledger.consistent_reads import read_one_state
from direct_indexing.listing_cores import current_validation
from direct_indexing.models import Dataset, Entry, Publisher, ValidationReport
from direct_indexing.quality import kinds, priorities
from direct_indexing.quality.activities import Activities
from direct_indexing.search import asking
from iaticloud.remembering import remembered
from solr.fields import Document

REPORTS_REMEMBERED = 32


def report_on(publisher: Publisher) -> Document:
    """Returns the report, from one state of the index. It is shared between callers, who must not change it."""
    validated = ValidationReport.objects.filter(dataset__publisher=publisher).aggregate(Max("made"), Count("pk"))
    return read_one_state(lambda state: _report(publisher, state.is_whole(), (state.version, *validated.values())))


@remembered(latest=REPORTS_REMEMBERED)
def _report(publisher: Publisher, is_whole: bool, versions: tuple[object, ...]) -> Document:
    """`versions` serves only to tell the cache when the report is out of date."""
    activities = Activities(publisher.name)
    spending = priorities.spending_of(publisher)
    return {
        "publisher": {"name": publisher.name, "title": publisher.title, "iati_id": publisher.iati_id},
        "complete": is_whole,
        "activities": len(activities.by_identity),
        "spending_usd": spending["total"],
        "priorities": priorities.priorities(publisher, activities, spending),
        "datasets": _datasets(publisher),
        "findings": kinds.findings(publisher, activities),
        "problems": kinds.problems(publisher, activities),
    }


def _datasets(publisher: Publisher) -> list[Document]:
    """Those that are not indexed come first."""
    datasets = publisher.datasets.exclude(status=Dataset.Status.REMOVED)
    entries = Entry.objects.filter(dataset__in=datasets, removed=False)
    updated = dict(entries.values_list("dataset").annotate(Max("updated")))
    latest_transactions = _latest_transactions(publisher)
    return [
        {
            "id": dataset.uid,
            "name": dataset.name,
            "url": dataset.source_url,
            "status": dataset.status,
            "error": dataset.error,
            "activities": dataset.activities,
            "organisations": dataset.organisations,
            "problems": dataset.problems,
            "validation": current_validation(dataset),
            "last_read": _day(dataset.loaded),
            "last_updated": _day(updated.get(dataset.pk)),
            "latest_transaction": _day(latest_transactions.get(dataset.name)),
        }
        for dataset in sorted(datasets, key=lambda dataset: dataset.status == Dataset.Status.INDEXED)
    ]


def _latest_transactions(publisher: Publisher) -> dict[str, str]:
    """By dataset, the date of its latest transaction that is not in the future."""
    day = "transaction_transaction_date_iso_date"
    by_dataset = {"type": "terms", "field": "dataset_name", "limit": -1, "facet": {"latest": f"max({day})"}}
    filters = [priorities.transactions_of(publisher), f"{day}:[* TO NOW/DAY]"]
    found = asking.facets("transaction", filters, {"datasets": by_dataset})
    return {bucket["val"]: bucket["latest"] for bucket in found.get("datasets", {}).get("buckets", ())}


def _day(moment: datetime | str | None) -> str | None:
    return str(moment)[:10] if moment else None
