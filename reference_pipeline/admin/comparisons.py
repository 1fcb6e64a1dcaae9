"""What a curator sees of a reference: its record, the evidence, and other records that it may cite."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.pipeline import Resolved
from reference_pipeline.reference import Reference, Resolution, ResolverUnavailable

MAY_DECIDE = "reference_pipeline.add_decision"
AUTHORS_SHOWN = 3


class Work(NamedTuple):
    """A record beside a reference."""

    bibcode: str
    title: str
    details: str
    score: float
    evidence: dict[str, Any]


class Comparison(NamedTuple):
    reference: Resolved
    linked: Work | None
    candidates: list[Work]


def page_context(request: HttpRequest, rows: QuerySet[Any], size: int, candidates: int) -> dict[str, Any]:
    """Returns what the template `comparisons.html` needs to show the page of the rows that the request asks for."""
    page = Paginator(rows.select_related("source").defer("source__classic"), size).get_page(request.GET.get("page"))
    nearest: dict[int, list[Resolution]] = {}
    try:
        nearest = _nearest(page, candidates) if candidates else {}
    except ResolverUnavailable:
        messages.warning(request, "The resolver is unavailable, so no candidates are shown.")
    bibcodes = {row.bibcode for row in page} | {each.bibcode for found in nearest.values() for each in found}
    records = Record.objects.in_bulk(bibcodes)
    return {
        "page": page,
        "comparisons": [_comparison(row, nearest.get(row.pk, []), records) for row in page],
        "shows_candidates": bool(candidates),
        "may_decide": request.user.has_perm(MAY_DECIDE),
    }


def _nearest(rows: Iterable[Resolved], limit: int) -> dict[int, list[Resolution]]:
    from reference_pipeline.resolving.service import nearest_records

    return {row.pk: nearest_records(Reference(row.text, **row.fields), limit) for row in rows}


def _comparison(row: Resolved, nearest: list[Resolution], records: dict[str, Record]) -> Comparison:
    linked = _work(Resolution(row.bibcode, row.score or 0, row.evidence), records) if row.bibcode else None
    return Comparison(row, linked, [_work(each, records) for each in nearest if each.bibcode != row.bibcode])


def _work(found: Resolution, records: dict[str, Record]) -> Work:
    bibcode = found.bibcode or ""
    # Another resolver may link to a work that the catalogue lacks.
    record = records.get(bibcode) or Record(bibcode=bibcode)
    people = record.authors.split("\n")
    authors = "; ".join(people[:AUTHORS_SHOWN]) + (" et al." if len(people) > AUTHORS_SHOWN else "")
    place = ", ".join(filter(None, (record.pub, record.volume, record.page)))
    details = " · ".join(map(str, filter(None, (authors, record.year, place))))
    verdicts = {name: verdict for name, verdict in found.evidence.items() if not isinstance(verdict, dict)}
    return Work(bibcode, record.title or bibcode, details, found.score, verdicts)
