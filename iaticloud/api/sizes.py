"""Bounds a reply before Solr builds it. Nested facets multiply, and Solr would run out of memory before time."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import orjson
from django.conf import settings

from iaticloud.api import limits, terms
from iaticloud.api.fetching import ask
from iaticloud.api.plan import Plan
from iaticloud.api.query import EVERYTHING
from iaticloud.errors import Refused
from solr.fields import Core, Field, Kind

SECONDS_TO_TRUST_COUNTS = 120
# To count distinct values, Solr keeps in every bucket one bit for each value in the index.
VALUES_PER_BUCKET_OF_MEMORY = 2000


@dataclass(frozen=True)
class Level:
    """One facet among those nested in each other."""

    most: float  # buckets under each bucket above
    field: Field | None = None  # when there is a bucket for each of its values
    ignores_matches: bool = False  # it has empty buckets, or documents from outside the query
    counts_distinct: bool = False  # it is no facet, but the number of the field's values in each bucket above


Nest = Sequence[Level]


def bucket_limit(limit: int, offset: int = 0) -> float:
    return math.inf if limit < 0 else limit + offset


def check_facets(plan: Plan, nests: Sequence[Nest]) -> None:
    """Most requests pass on their limits alone, or on remembered counts of the whole core."""
    if len(nests) > limits.FACETS:
        raise Refused(f"The request has more than {limits.FACETS} facets.")
    if any(len(nest) > limits.FACET_DEPTH for nest in nests):
        raise Refused(f"Facets are nested more than {limits.FACET_DEPTH} levels deep.")
    allowed = settings.API_FACET_VALUES
    if sum(math.prod(level.most for level in nest) for nest in nests) <= allowed:
        return
    names = tuple(sorted({level.field.whole for nest in nests for level in nest if level.field}))
    in_core = _in_whole_core(plan.core, names, int(time.monotonic() / SECONDS_TO_TRUST_COUNTS))
    if sum(_bound(nest, in_core, in_core) for nest in nests) <= allowed:
        return
    matched = measure(plan, names)
    bound = sum(_bound(nest, matched, in_core) for nest in nests)
    if bound > allowed:
        raise Refused(
            f"These facets could return {bound:,.0f} values, and the limit is {allowed:,}. "
            "Narrow the query, set a lower limit, or set mincount to 1."
        )


def measure(plan: Plan, names: Iterable[str] = ()) -> dict[str, int]:
    """The `count` of matches, and roughly how many distinct values they have in each of these Solr fields."""
    return _counts(plan.core, plan.matching, names, plan.seconds)


@lru_cache(maxsize=1024)
def _in_whole_core(core: Core, names: tuple[str, ...], period: int) -> dict[str, int]:
    return _counts(core, [("q", EVERYTHING)], names, settings.API_QUERY_SECONDS)


def _counts(core: Core, matching: list[tuple[str, str]], names: Iterable[str], seconds: float) -> dict[str, int]:
    facets = orjson.dumps({f"of_{name}": f"hll({name})" for name in names}).decode()
    reply = ask(core, [*matching, ("rows", "0"), ("json.facet", facets)], seconds)[0]
    return reply.get("facets", {}) | {"count": reply["response"]["numFound"]}


def _bound(nest: Nest, matched: dict[str, int], in_core: dict[str, int]) -> float:
    if nest[-1].counts_distinct and nest[-1].field:
        memory = in_core.get(f"of_{nest[-1].field.whole}", 0) / VALUES_PER_BUCKET_OF_MEMORY
        return _bound(nest[:-1], matched, in_core) * max(1, memory)
    ignores_matches = any(level.ignores_matches for level in nest)
    counts = in_core if ignores_matches else matched
    sizes = [
        min(level.most, counts.get(f"of_{level.field.whole}", 0) + 1) if level.field else level.most for level in nest
    ]
    if ignores_matches:
        return math.prod(sizes)
    # A document is in one bucket of a single-valued field, and one list adds no more than the index holds.
    lists = sorted(size for size, level in zip(sizes, nest, strict=True) if not level.field or level.field.many)
    return min(math.prod(sizes), max(counts["count"], *lists[-1:], 1) * math.prod(lists[:-1]))


def range_steps(field: Field, name: str, start: str, end: str, gap: str) -> tuple[dict[str, str], int]:
    """A range facet's start, end and gap as Solr spells them, and its number of buckets."""
    if field.kind not in (*terms.NUMERIC, Kind.DATE):
        raise Refused(f"A range facet needs a number or a date, and {name} is neither.")
    if not (start and end and gap):
        raise Refused(f"The range facet on {name} needs a start, an end and a gap.")
    start, end = terms.exact(field, name, start.strip()), terms.exact(field, name, end.strip())
    if field.kind is Kind.DATE:
        # An unescaped plus sign in an address arrives as a blank.
        gap = "+" + gap.strip().removeprefix("+").upper()
        span, step = terms.rough_seconds(end)[1] - terms.rough_seconds(start)[0], terms.gap_seconds(gap)
    else:
        gap = terms.exact(field, name, gap.strip())
        span, step = float(end) - float(start), float(gap)
    if step <= 0 or span / step > limits.RANGE_BUCKETS:
        raise Refused(
            f"The range facet on {name} would have more than {limits.RANGE_BUCKETS:,} buckets. Widen its gap."
        )
    return {"start": start, "end": end, "gap": gap}, max(1, math.ceil(span / step))
