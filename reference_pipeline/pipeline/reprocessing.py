"""Chooses stored references, by their latest results, and queues them again."""

from collections import defaultdict
from datetime import datetime

import orjson
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length, Substr

from iaticloud.storage.database import chunks
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.pipeline import History, Resolved, Source
from reference_pipeline.pipeline import ledger

REFERENCES_PER_TRANSACTION = 5000
UNANSWERED = (Resolved.State.QUEUED, Resolved.State.FAILED)


def latest(since: datetime | None = None) -> QuerySet[Resolved]:
    """Returns each reference's latest result, if given `since` only from runs since then."""
    rows = Resolved.objects.filter(latest=True)
    return rows.filter(history__date__gte=since) if since else rows


def below(rows: QuerySet[Resolved], cutoff: float) -> QuerySet[Resolved]:
    """Keeps the answered rows that scored less than the cutoff."""
    return rows.filter(score__lt=cutoff).exclude(state__in=UNANSWERED)


def of_bibstem(rows: QuerySet[Resolved], bibstem: str) -> QuerySet[Resolved]:
    """Keeps the rows linked to a journal, by the cited bibcode or, as an id need not be one, by its record."""
    bibstem = bibstem.strip(". ").replace("+", "&")
    records = Record.objects.filter(bibstem__iexact=bibstem)
    return _linked(rows, Q(stem__iexact=bibstem.ljust(5, ".")), records)


def of_year(rows: QuerySet[Resolved], year: int) -> QuerySet[Resolved]:
    """Keeps the rows linked to a work of that year."""
    return _linked(rows, Q(bibcode__startswith=f"{year:04}"), Record.objects.filter(year=year))


def _linked(rows: QuerySet[Resolved], in_bibcode: Q, records: QuerySet[Record]) -> QuerySet[Resolved]:
    rows = rows.alias(stem=Substr("bibcode", 5, 5), length=Length("bibcode"))
    return rows.filter((in_bibcode & Q(length=19)) | Q(bibcode__in=records.values("bibcode")))


def unanswered(rows: QuerySet[Resolved]) -> QuerySet[Resolved]:
    """Keeps the rows that are queued, or on which the resolver broke."""
    return rows.filter(state__in=UNANSWERED)


def queue_again(rows: QuerySet[Resolved]) -> list[int]:
    """A `retry` run for each source, holding only the chosen references. Returns the ids of the new rows."""
    by_source = defaultdict(list)
    for source, pk in rows.filter(latest=True).order_by("source", "item", "part").values_list("source", "pk"):
        by_source[source].append(pk)
    queued: list[int] = []
    sources: list[int] = []
    chosen: list[int] = []
    for number, (source, ids) in enumerate(by_source.items(), 1):
        sources.append(source)
        chosen += ids
        if len(chosen) >= REFERENCES_PER_TRANSACTION or number == len(by_source):
            queued += _retry(sources, chosen)
            sources, chosen = [], []
    return queued


@transaction.atomic
def _retry(source_ids: list[int], ids: list[int]) -> list[int]:
    ledger.lock(source_ids)
    sources = Source.objects.only("modified").in_bulk(source_ids)
    entries = defaultdict(list)
    for chunk in chunks(ids):
        # Another run may have replaced some since they were chosen.
        rows = Resolved.objects.filter(pk__in=chunk, latest=True)
        for row in rows.order_by("source", "item", "part").values("source", *ledger.QueuedReference._fields):
            source = sources[row.pop("source")]
            row["fields"] = orjson.dumps(row["fields"]).decode()
            entries[source].append(ledger.QueuedReference(**row))
        ledger.supersede(rows)
    return ledger.start_runs(entries, History.Status.RETRY)
