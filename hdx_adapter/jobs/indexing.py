"""Keeps the `hdx` core equal to the published datasets. One process at a time writes to it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain

from django.db import Error as DatabaseError
from django.db.models import F, QuerySet

from hdx_adapter.cores import CORES, HDX
from hdx_adapter.models import Dataset
from iaticloud import rebuilding
from iaticloud.runs.tracking import tracked
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr import collections, comparing
from solr.comparing import Differences
from solr.fields import Document
from solr.writer import BatchWriter

LOCK = "hdx core"
BATCH = 900
_RENAMED = {"sourceOrganization": "organisation", "dataSourceUrl": "page_url", "dataDownloadUrl": "download_url"}


def published() -> QuerySet[Dataset]:
    """Returns the datasets that belong in the core."""
    return Dataset.objects.filter(status=Dataset.Status.PUBLISHED)


def unindexed() -> QuerySet[Dataset]:
    """Returns the datasets that have changed since they were last written."""
    return Dataset.objects.exclude(indexed_revision=F("revision"))


def document(dataset: Dataset) -> Document:
    """Returns the dataset as the core holds it."""
    values = {_RENAMED.get(name, name): value for name, value in dataset.metadata.items()} | dataset.facts
    values |= {
        "id": dataset.pk,
        "title": str(dataset),
        "tags": dataset.all_tags,
        "package_id": dataset.package_id,
        "package_name": dataset.package_name,
    }
    return {name: value for name, value in values.items() if name in HDX.fields and value not in ("", [])}


@contextmanager
def core_locked() -> Iterator[None]:
    """Waits until no other process writes to the core, and keeps them out for the block."""
    run = None
    try:
        with tracked("HDX indexing", LOCK, wait=True) as tracker:
            run = tracker.run
            yield
    finally:
        # This run exists for its lock alone, and would crowd the real ones out of the admin.
        if run:
            with suppress(DatabaseError):
                run.delete()


def update_core() -> int:
    """Write what changed, and return the number of documents written."""
    solr = get_solr()
    with core_locked():
        if rebuilding.is_outdated(HDX):
            return _rebuild()
        collections.ensure(solr, CORES)
        written = write_changes()
        # Solr may have lost its data, or been restored from an older copy.
        if solr.count(HDX.name) != published().count() and not unindexed().exists():
            written += repair(differences())
        return written


def write_changes() -> int:
    """Writes or deletes the document of each dataset that has changed, and returns how many it wrote."""
    solr, written = get_solr(), 0
    for rows in _batches(unindexed()):
        gone = [row.pk for row in rows if row.status != Dataset.Status.PUBLISHED]
        with BatchWriter(solr) as writer:
            writer.add(HDX.name, (document(row) for row in rows if row.status == Dataset.Status.PUBLISHED))
        solr.delete(HDX.name, gone)
        solr.commit(HDX.name)
        written += len(rows) - len(gone)
        # Only after the commit, and only the revision that was written: a newer one stays due.
        by_revision = defaultdict(list)
        for row in rows:
            by_revision[row.revision].append(row.pk)
        for revision, ids in by_revision.items():
            Dataset.objects.filter(pk__in=ids).update(indexed_revision=revision)
    return written


def rebuild() -> int:
    """Fill a new collection from the database and swap it in. Readers see the old one until then."""
    with core_locked():
        return _rebuild()


def differences() -> Differences:
    """Returns the ids that the core lacks, holds wrongly, or should not hold."""
    if not rebuilding.is_current(HDX):
        return Differences(list(published().values_list("pk", flat=True)), [], [])
    return comparing.differences(get_solr(), HDX, comparing.fingerprints(HDX, _documents()))


def repair(found: Differences) -> int:
    """Puts the differences right, and returns the number of documents written."""
    solr = get_solr()
    for ids in chunks(chain(*found)):
        Dataset.objects.filter(pk__in=ids).update(indexed_revision=-1)
    if rebuilding.is_outdated(HDX):
        return _rebuild()
    collections.ensure(solr, CORES)
    solr.delete(HDX.name, found.surplus)
    solr.commit(HDX.name)
    return write_changes()


def _rebuild() -> int:
    count = rebuilding.rebuild_from(HDX, _documents())
    write_changes()
    return count


def _documents() -> Iterator[Document]:
    return map(document, chain.from_iterable(_batches(published())))


def _batches(datasets: QuerySet[Dataset]) -> Iterator[list[Dataset]]:
    last = ""
    while rows := list(datasets.filter(pk__gt=last).order_by("pk")[:BATCH]):
        yield rows
        last = rows[-1].pk
