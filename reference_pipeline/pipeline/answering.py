"""Resolves a batch of queued references and stores the answers. Doing it twice changes nothing."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson
from django.conf import settings
from django.db import connection, transaction

from iaticloud.outages import EXPECTED_FAILURES
from iaticloud.storage.database import insert_rows
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.pipeline import Compare, History, Resolved, Source
from reference_pipeline.pipeline import classic, decisions, ledger
from reference_pipeline.reference import Reference, Resolution
from reference_pipeline.resolving import service

logger = logging.getLogger(__name__)

# Publishers derive the bibcodes that they state from the reference, and are sometimes wrong. Curators' pairs are not.
PUBLISHER_SCORE = 0.9

Row = dict[str, Any]


def answer(ids: Sequence[int]) -> int:
    """Resolves those still queued and returns their number. Raises one of `EXPECTED_FAILURES` on an outage."""
    waiting = Resolved.objects.filter(pk__in=ids, state=Resolved.State.QUEUED)
    rows: list[Any] = list(waiting.values("id", "history", "source", "item", "part", "text", "fields", "stated"))
    if not rows:
        return 0
    sources = Source.objects.in_bulk({row["source"] for row in rows})
    unnamed = [source for source in sources.values() if source.doi]
    references = [Reference(row["text"], **row["fields"]) for row in rows]
    resolutions = _resolve(references + [Reference(f"doi:{source.doi}", doi=source.doi) for source in unnamed])
    stated = {row["stated"] for row in rows if row["stated"]}
    catalogued = set(Record.objects.filter(pk__in=stated).values_list("pk", flat=True))
    for row, resolution in zip(rows, resolutions, strict=False):
        if row["stated"] in catalogued:
            resolution = _with_stated(resolution, row["stated"], is_pair=sources[row["source"]].parser == "PairsTXT")
        row["resolution"] = resolution
    with transaction.atomic():
        ledger.lock(sources)
        still_waiting = set(waiting.values_list("pk", flat=True))
        rows = [row for row in rows if row["id"] in still_waiting]
        _compare(rows, sources)
        # Read under the lock, so that a decision made while the batch was being resolved stands.
        standing = decisions.Standing(sources.values())
        for row in rows:
            row["resolution"] = standing.applied(sources[row["source"]], row["text"], row["resolution"])
        _store(rows)
        ledger.note_changed_links()
        for source, own in zip(unnamed, resolutions[len(references) :], strict=True):
            if own.bibcode:
                Source.objects.filter(pk=source.pk).update(bibcode=own.bibcode, doi="")
    return len(rows)


def _resolve(references: list[Reference]) -> list[Resolution]:
    """A reference that breaks the resolver is found by halving, so that it costs no other."""
    try:
        return service.resolve(references)
    except EXPECTED_FAILURES:
        raise  # the whole batch stays queued
    except Exception as error:
        if len(references) > 1:
            middle = len(references) // 2
            return _resolve(references[:middle]) + _resolve(references[middle:])
        logger.exception("The resolver broke on %r", references[0].text[:200])
        return [Resolution(None, 0.0, {"error": repr(error)})]


def _with_stated(resolution: Resolution, stated: str, is_pair: bool) -> Resolution:
    if is_pair:
        return Resolution(stated, 1.0, {"bibcode": "stated by the file"})
    if resolution.bibcode or settings.REFERENCES_MIN_SCORE > PUBLISHER_SCORE:
        return resolution
    return Resolution(stated, PUBLISHER_SCORE, {"bibcode": "stated by the file", "resolver": resolution.evidence})


def _state(resolution: Resolution) -> str:
    if "error" in resolution.evidence:
        return Resolved.State.FAILED.value
    return (Resolved.State.RESOLVED if resolution.bibcode else Resolved.State.UNRESOLVED).value


def _store(rows: list[Row]) -> None:
    answers = [
        (_state(found), found.bibcode or "", found.score, orjson.dumps(found.evidence).decode(), row["id"])
        for row in rows
        for found in [row["resolution"]]
    ]
    answered = Counter(row["history"] for row in rows)
    resolved = Counter(row["history"] for row in rows if row["resolution"].bibcode)
    # `bulk_update` would take longer than resolving does.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Resolved._meta.db_table} SET state = %s, bibcode = %s, score = %s, evidence = %s WHERE id = %s",
            answers,
        )
        cursor.executemany(
            f"UPDATE {History._meta.db_table} SET answered = answered + %s, resolved = resolved + %s WHERE id = %s",
            [(count, resolved[run], run) for run, count in answered.items()],
        )


def _entries(source: Source) -> int:
    return source.references.filter(latest=True, part=1).count()


def _compare(rows: list[Row], sources: dict[int, Source]) -> None:
    pairings = {pk: classic.Pairing(each.classic, _entries(each)) for pk, each in sources.items() if each.classic}
    compared = []
    # Classic gives an entry one link, which is that of its first work.
    for row in (row for row in rows if row["part"] == 1):
        bibcode = row["resolution"].bibcode or ""
        if (pairing := pairings.get(row["source"])) and (line := pairing.line(row["item"], row["text"], bibcode)):
            compared.append((row["id"], line.bibcode, line.flag, classic.state(line, bibcode)))
    insert_rows(Compare, ["reference_id", "bibcode", "score", "state"], compared)
