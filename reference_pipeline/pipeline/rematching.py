"""When the catalogue has grown, queues the unresolved references that it can now answer."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Max, QuerySet

from iaticloud.search import solr_running
from iaticloud.storage.database import chunks
from reference_pipeline.catalogue import loading
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.curation import Change
from reference_pipeline.models.pipeline import Resolved
from reference_pipeline.pipeline import decisions, reprocessing
from reference_pipeline.reference import Reference, Resolution
from reference_pipeline.resolving import service
from reference_pipeline.resolving.match_record import MatchRecord
from reference_pipeline.resolving.matching import search_keys

# After a larger load the records' keys are not held in memory, and every unresolved reference is looked up.
MOST_RECORDS_KEYED = 20_000

Row = dict[str, Any]


def queue_matchable(wait: bool = True) -> list[int]:
    """Queues the references whose answer the catalogue's changes have altered, and returns the new rows' ids."""
    changes = Change.objects.exclude(kind=Change.Kind.LINKS)
    newest = changes.aggregate(newest=Max("pk"))["newest"]
    if newest is None:
        return []
    changes = changes.filter(pk__lte=newest)
    unresolved = decisions.undecided(reprocessing.latest().filter(state=Resolved.State.UNRESOLVED))
    queued = []
    if not settings.REFERENCES_RESOLVER_URL and unresolved.exists():
        # The lock waits for a load that is still to commit its records.
        with solr_running(), loading.writing("Try unresolved references again", wait=wait) as tracker:
            tracker.phase("Looking for new matches", unresolved.count())
            keys = _new_keys(changes)
            for rows in _batches(unresolved):
                queued += reprocessing.queue_again(Resolved.objects.filter(pk__in=_matchable(rows, keys)))
                tracker.advance(len(rows))
            tracker.summary["references"] = len(queued)
    changes.delete()
    return queued


def _new_keys(changes: QuerySet[Change]) -> set[str] | None:
    """The keys of the changed records, or None if any record may have become a match."""
    bibcodes: set[str] = set()
    for change in changes.iterator(10):
        bibcodes.update(change.bibcodes)
        if change.kind == Change.Kind.JOURNALS or len(bibcodes) > MOST_RECORDS_KEYED:
            return None
    keys: set[str] = set()
    for chunk in chunks(bibcodes):
        for records in loading.stored(pk__in=chunk):
            keys.update(*(MatchRecord.of(record).keys() for record in records))
    return keys


def _batches(unresolved: QuerySet[Resolved]) -> Iterator[list[Row]]:
    rows: QuerySet[Resolved, Any] = unresolved.order_by("pk").values("id", "text", "fields", "stated", "evidence")
    # Rows that are made meanwhile have seen the new records.
    rows, last = rows.filter(pk__lte=unresolved.aggregate(newest=Max("pk"))["newest"] or 0), 0
    while batch := list(rows.filter(pk__gt=last)[: service.BATCH]):
        yield batch
        last = batch[-1]["id"]


def _matchable(rows: list[Row], keys: set[str] | None) -> list[int]:
    catalogued = set(Record.objects.filter(pk__in={row["stated"] for row in rows}).values_list("pk", flat=True))
    stated = [row["id"] for row in rows if row["stated"] in catalogued]
    references = [(row, Reference(row["text"], **row["fields"])) for row in rows]
    if keys is not None:
        references = [(row, reference) for row, reference in references if not keys.isdisjoint(search_keys(reference))]
    resolutions = service.resolve([reference for _, reference in references])
    return stated + [row["id"] for (row, _), found in zip(references, resolutions, strict=True) if _is_news(row, found)]


def _is_news(row: Row, found: Resolution) -> bool:
    """A new candidate that is worth a look counts too, as it moves the reference up the review queue."""
    is_new_candidate = found.evidence.get("nearest") != row["evidence"].get("nearest")
    return bool(found.bibcode) or (is_new_candidate and found.evidence.get("confidence", 0) >= 0.05)
