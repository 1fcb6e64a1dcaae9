"""Every cause for which Solr can fall behind the ledger, and what each one marks as pending.

A pending entry has its documents written again by the next `publishing.publish`, and a pending dataset has its document
in the dataset core written again. A new dataset, and an entry that was just read from a file, start out pending.
"""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from direct_indexing.models import Dataset, Entry, Link, Publisher
from iaticloud.storage.database import chunks

# The walk goes to any depth, because a cycle may be of any length. The ORM would need a query for each level.
_ENTRIES, _LINKS = Entry._meta.db_table, Link._meta.db_table
_MARK_ANCESTORS = f"""
    UPDATE {_ENTRIES} SET pending = TRUE WHERE NOT pending AND identity IN (
        WITH RECURSIVE above(identity) AS (
            SELECT parent FROM {_LINKS} WHERE child IN (SELECT identity FROM {_ENTRIES} WHERE pending)
            UNION SELECT parent FROM {_LINKS} WHERE entry_id IN (SELECT "key" FROM {_ENTRIES} WHERE pending)
            UNION SELECT parent FROM above JOIN {_LINKS} ON child = above.identity
        )
        SELECT identity FROM above
    )
"""


def entries() -> QuerySet[Entry]:
    """Returns the entries whose documents are still to be written or deleted."""
    return Entry.objects.filter(pending=True)


def exists() -> bool:
    """Returns whether any entry or dataset is pending."""
    return entries().exists() or Dataset.objects.filter(pending=True).exists()


def clear() -> None:
    """Note that Solr has committed all that was pending, and forget the entries that it has dropped."""
    entries().filter(removed=True).only("key").delete()
    entries().update(pending=False)
    Dataset.objects.filter(pending=True).update(pending=False)


def entries_removed(removed: QuerySet[Entry]) -> None:
    """Mark entries whose documents must go, because they have left their file or their dataset is removed."""
    removed.update(removed=True, pending=True)


def datasets_removed(removed: QuerySet[Dataset]) -> None:
    """Mark datasets that are removed. A cleared one has no entries to mark, yet its activities have now gone."""
    removed.update(pending=True)


def flag_changed(changed: QuerySet[Entry], flag: str, value: bool) -> None:
    """Set `duplicate`, `republished` or `excluded` on entries, and mark them, since their documents carry it."""
    changed.update(**{flag: value}, pending=True)


def links_dropped(links: QuerySet[Link]) -> None:
    """Mark the parents in links that are about to be deleted, since their sums hold the children's money."""
    Entry.objects.filter(identity__in=links.values("parent")).update(pending=True)


def descendants_changed() -> None:
    """Mark every activity that sums a pending one, or that a pending one names as its parent."""
    with connection.cursor() as cursor:
        cursor.execute(_MARK_ANCESTORS)


def codes_changed(keys: Iterable[str]) -> None:
    """Mark the entries that have a code whose name or meaning has changed since they were written."""
    _mark(keys)


def rates_changed(keys: Iterable[str]) -> None:
    """Mark the entries that were converted at a rate which has changed since."""
    _mark(keys)


def _mark(keys: Iterable[str]) -> None:
    for chunk in chunks(keys):
        Entry.objects.filter(key__in=chunk).update(pending=True)


def dataset_fields_changed(dataset: Dataset) -> None:
    """Mark the entries of a dataset with a new id, name, publisher or URL, which each of their documents repeats."""
    dataset.entries.update(pending=True)


def publisher_changed(publisher: Publisher, has_new_iati_id: bool) -> None:
    """Mark a publisher's datasets, which repeat its metadata, and its entries too if its identifier is new."""
    publisher.datasets.update(pending=True)
    if has_new_iati_id:
        Entry.objects.filter(dataset__publisher=publisher).update(pending=True)


def save_dataset(dataset: Dataset, **changes: Any) -> None:
    """Set these fields of a dataset, save them and no others, and mark it, since its document shows them."""
    for name, value in changes.items():
        setattr(dataset, name, value)
    dataset.pending = True
    dataset.save(update_fields=[*changes, "pending"])


def problems_changed(datasets: Iterable[int]) -> None:
    """Mark datasets whose problems have changed, since their documents count those."""
    for chunk in chunks(datasets):
        Dataset.objects.filter(pk__in=chunk).update(pending=True)


def counts_changed(written: QuerySet[Entry]) -> None:
    """Mark the datasets of entries that are being written, since a dataset's document counts their rows."""
    Dataset.objects.filter(pending=False, pk__in=written.values("dataset_id")).update(pending=True)


def documents_lost(owners: QuerySet[Entry] | QuerySet[Dataset]) -> None:
    """Mark entries or datasets whose documents Solr has lost, or holds otherwise than the ledger says."""
    owners.update(pending=True)
