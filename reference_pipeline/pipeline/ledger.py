"""Starts runs. Each reference has one latest row, and whoever changes a source's rows first locks the source."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db import connection
from django.db.models import Case, F, QuerySet, Value, When

from iaticloud.storage.database import chunks, insert_rows
from reference_pipeline.models.curation import Change
from reference_pipeline.models.pipeline import History, Resolved, Source


class QueuedReference(NamedTuple):
    """A reference to be queued. `fields` is JSON; `bibcode` and `score` are the link that it has had so far."""

    item: int
    part: int
    text: str
    raw: str
    fields: str
    stated: str
    bibcode: str
    score: float | None


def lock(sources: Iterable[int]) -> None:
    """Locks the sources until the transaction ends. SQLite has one writer at a time anyway."""
    if connection.features.has_select_for_update:
        for chunk in chunks(sorted(set(sources))):
            list(Source.objects.filter(pk__in=chunk).order_by("pk").select_for_update().values_list("pk"))


def supersede(rows: QuerySet[Resolved]) -> None:
    """Marks the rows as no longer the latest, and takes the unanswered ones off the queue."""
    unanswered = When(state=Resolved.State.QUEUED, then=Value(Resolved.State.SUPERSEDED))
    rows.update(latest=False, state=Case(unanswered, default=F("state")))


def note_changed_links() -> None:
    """Notes that the citations must be counted again."""
    insert_rows(Change, ["kind", "bibcodes"], [(Change.Kind.LINKS.value, "[]")])


def start_runs(entries: Mapping[Source, Sequence[QueuedReference]], status: History.Status) -> list[int]:
    """A run for each source, with its entries queued. Returns the ids of the new references."""
    runs = History.objects.bulk_create(
        History(source=source, status=status, source_modified=source.modified, total=len(listed))
        for source, listed in entries.items()
    )
    insert_rows(
        Resolved,
        ["history_id", "source_id", "latest", "state", "evidence", *QueuedReference._fields],
        (
            (run.pk, run.source_id, True, Resolved.State.QUEUED.value, "{}", *entry)
            for run, listed in zip(runs, entries.values(), strict=True)
            for entry in listed
        ),
    )
    return [
        pk
        for chunk in chunks(runs)
        for pk in Resolved.objects.filter(history__in=chunk).order_by("pk").values_list("pk", flat=True)
    ]
