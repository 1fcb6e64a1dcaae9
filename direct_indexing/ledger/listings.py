"""Writes the dataset and publisher cores from the ledger."""

from collections import Counter
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from direct_indexing.ledger.counts import DOCUMENTS
from direct_indexing.listing_cores import dataset_document, publisher_document
from direct_indexing.models import Dataset, Entry, Problem, Publisher
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr.writer import BatchWriter

CORES = ("dataset", "publisher")
_LISTED = set(Dataset.Status) - {Dataset.Status.REMOVED, Dataset.Status.CLEARED}
_COUNTED_AS = {"activities": "activity", "organisations": "organisation", "duplicates": "hidden"}
_COUNTED_AS |= {"transactions": "transaction", "budgets": "budget", "results": "result"}


def listed_datasets() -> QuerySet[Dataset]:
    """Returns the datasets that belong in the dataset core."""
    return Dataset.objects.filter(status__in=_LISTED)


def _publishers() -> QuerySet[Any]:
    publishers = Publisher.objects.annotate(held=Count("datasets", filter=Q(datasets__status__in=_LISTED)))
    return publishers.filter(Q(listed=True) | Q(held__gt=0))


def publisher_documents() -> list[dict[str, Any]]:
    """Returns the document of each publisher that the feed lists or that has a dataset here."""
    return [publisher_document(each, each.held) for each in _publishers()]


def write(targets: dict[str, str]) -> Counter[str]:
    """Send the pending datasets, or all of them to a rebuild's `targets`, and every publisher. Returns the counts."""
    behind = listed_datasets() if targets else listed_datasets().filter(pending=True)
    with BatchWriter(get_solr(), targets) as writer:
        for chunk in chunks(list(behind.select_related("publisher"))):
            _recount(chunk)
            writer.add("dataset", map(dataset_document, chunk))
        # There are few publishers, so all are written every time.
        writer.add("publisher", publisher_documents())
    return writer.counts


def delete_unlisted() -> None:
    """Delete the datasets and publishers that have gone. Call it after the commit, when Solr lists all it holds."""
    solr = get_solr()
    for core, listed in (("dataset", listed_datasets()), ("publisher", _publishers())):
        ids = set(listed.values_list("uid", flat=True))
        if solr.count(core) > len(ids):
            held = {document["id"] for page in solr.pages(core, {"fl": "id"}, 10_000) for document in page}
            solr.delete(core, held - ids)
            solr.commit(core)


@transaction.atomic
def _recount(datasets: list[Dataset]) -> None:
    of_entries = Entry.objects.filter(dataset__in=datasets, removed=False).values("dataset")
    counted = of_entries.annotate(**DOCUMENTS, hidden=Count("key", filter=Q(duplicate=True)))
    by_dataset: dict[int, Any] = {row["dataset"]: row for row in counted}
    problems = dict(Problem.objects.filter(dataset__in=datasets).values_list("dataset").annotate(Count("dataset")))
    for dataset in datasets:
        counts = {column: by_dataset.get(dataset.pk, {}).get(name, 0) for column, name in _COUNTED_AS.items()}
        counts["problems"] = problems.get(dataset.pk, 0)
        if changed := {name: count for name, count in counts.items() if getattr(dataset, name) != count}:
            vars(dataset).update(changed)
            Dataset.objects.filter(pk=dataset.pk).update(**changed)
