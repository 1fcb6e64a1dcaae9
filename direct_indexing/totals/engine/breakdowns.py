"""One total broken down in several ways at once, for a page of charts."""

from collections.abc import Iterable, Sequence
from typing import Any

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.engine import caveats, grouping, selection
from direct_indexing.totals.question import Question
from iaticloud.api.interface import SPARE_VALUES
from iaticloud.search import get_solr
from solr.fields import Document

Breakdown = dict[Any, float]  # by code


def broken_down(question: Question, dimensions: Sequence[str]) -> tuple[Document, dict[str, Breakdown]]:
    """The reply without rows, and the total by each dimension. One request makes both, so they cannot disagree."""
    reply, found = _with_summary(question, selection.tagged_rows(question), _by_each(question, dimensions))
    return reply, {name: _values(found.get(name, {})) for name in dimensions}


def of_one_activity(
    question: Question, key: str, dimensions: Sequence[str]
) -> tuple[Document, dict[str, dict[str, Breakdown]]]:
    """Like `broken_down`, with the breakdowns apart for each type."""
    by_type = _terms(question, "type", limit=-1, missing=True) | {"facet": _by_each(question, dimensions)}
    reply, found = _with_summary(question, [f"{{!cache=false}}activity_id:{key}"], {"type": by_type})
    return reply, {
        code: {name: _values(bucket[name]) for name in dimensions} for code, bucket in _buckets(found.get("type", {}))
    }


def _by_each(question: Question, dimensions: Sequence[str]) -> Document:
    return {name: _terms(question, name, limit=-1, missing=True) for name in dimensions}


def _with_summary(question: Question, filters: list[str], facets: Document) -> tuple[Document, Document]:
    converted = {"type": "query", "q": selection.converted_rows(question), "facet": facets}
    overview = grouping.facets(filters, caveats.facets(question, converted=converted))
    inside = overview.get("counted", {})
    return caveats.summary(question, overview, inside.get("value", 0.0)), inside.get("converted", {})


def largest_activities(question: Question, start: int, size: int) -> Breakdown:
    """By activity id, the largest part of the total first."""
    terms = _terms(question, "activity_id", offset=start, limit=size, sort="value desc", refine=True)
    terms["overrequest"] = SPARE_VALUES if get_solr().shards > 1 else 0
    return _values(grouping.facets(selection.valued_rows(question), {"by": terms}).get("by", {}))


def of_activities(question: Question, keys: Iterable[str]) -> Breakdown:
    """Each activity's part of the total, if it has one."""
    filters = [*selection.valued_rows(question), "{!terms f=activity_id cache=false}" + ",".join(keys)]
    return _values(grouping.facets(filters, {"by": _terms(question, "activity_id", limit=-1)}).get("by", {}))


def _terms(question: Question, field: str, **options: Any) -> Document:
    return {"type": "terms", "field": field, "facet": {"value": grouping.sum_of(question)}, **options}


def _buckets(facet: Document) -> list[tuple[Any, Document]]:
    buckets = [*facet.get("buckets", ()), facet.get("missing", {})]
    return [(bucket.get("val", UNSPECIFIED), bucket) for bucket in buckets if bucket.get("count")]


def _values(facet: Document) -> Breakdown:
    return {code: caveats.tidy(bucket["value"]) for code, bucket in _buckets(facet)}
