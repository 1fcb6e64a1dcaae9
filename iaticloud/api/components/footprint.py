"""Estimates how many buckets a request's facets have, and how much of Solr's heap they take. It errs on the high side.

The sizes follow the structures in Solr's org.apache.solr.search.facet package.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from iaticloud.api.query import terms
from solr.fields import Core, Document, Field, Kind

BUCKET_BYTES = 300  # in the reply, with its value and count
FIGURE_BYTES = 40  # one number in a bucket of the reply
COUNTER_BYTES = 4  # kept for each value of a faceted field in the whole core, whether or not it matches
SUM_BYTES = 24  # likewise, for each figure that is gathered for all values at once
HASHED_NUMBER_BYTES = 64  # one number in a hash table, while the table doubles
EMPTY_SET_BYTES = 300
EMPTY_DIGEST_BYTES = 1200  # percentile() keeps a digest of its numbers
DIGEST_POINT_BYTES = 60
MOST_DIGEST_POINTS = 2000
# Ranges that do not overlap can have only so many matches each that Solr keeps one bit for each row of the core.
MOST_DENSE_RANGES = 128

_HASHED = (*terms.NUMERIC, Kind.DATE)
_FIGURE = re.compile(r"(\w+)\((\w*)")


@dataclass(frozen=True)
class Level:
    """One facet among those nested in each other."""

    most: float  # buckets under each bucket above
    field: Field | None = None  # when there is a bucket for each of its values
    is_wider: bool = False  # it has documents or values from outside the query
    keeps_empty: bool = False  # it lists a bucket even when no document is in it
    restarts: bool = False  # it has the same documents under every bucket above
    overlaps: bool = False  # any document may be in all of its buckets
    bucket_bytes: float = BUCKET_BYTES


Nest = Sequence[Level]


@dataclass(frozen=True)
class Census:
    """What a set of documents holds, by Solr's names for the fields."""

    rows: int
    distinct: dict[str, int]
    items: dict[str, int]  # of the fields that are lists

    def distinct_in(self, field: Field) -> int:
        return self.distinct.get(field.whole, 0)

    def items_in(self, field: Field | None) -> int:
        """Returns the number of the field's values, repeats included. It is at least the number of rows."""
        if field is None:
            return self.rows
        return max(self.rows, self.items.get(field.whole, 0))


def bucket_limit(limit: int, offset: int = 0) -> float:
    """Returns how many values a facet can keep. A negative limit is no limit."""
    return math.inf if limit < 0 else limit + offset


def steps_between(field: Field, start: str, end: str, gap: str) -> float:
    """Returns how many gaps lead from a range facet's start to its end, all as Solr spells them."""
    if field.kind is Kind.DATE:
        span, step = terms.rough_seconds(end)[1] - terms.rough_seconds(start)[0], terms.gap_seconds(gap)
    else:
        span, step = float(end) - float(start), float(gap)
    return span / step if step > 0 else math.inf


def level_of(core: Core, facet: Document) -> Level:
    """Describes one JSON facet, written as Solr gets it."""
    domain = facet.get("domain", {})
    level = Level(1, is_wider=bool(domain.keys() - {"filter"}), restarts="query" in domain)
    if facet["type"] == "terms":
        most = bucket_limit(facet.get("limit", 10), facet.get("offset", 0) + facet.get("overrequest", 0))
        level = replace(level, most=most, field=_field(core, facet["field"]))
        if facet.get("mincount") == 0:
            return replace(level, is_wider=True, keeps_empty=True)
    if facet["type"] == "range":
        most = _ranges_in(_field(core, facet["field"]), facet)
        return replace(level, most=most, keeps_empty=not facet.get("mincount"), overlaps="ranges" in facet)
    return level


def fields_in(core: Core, block: Document) -> Iterator[Field]:
    """Yields the fields whose census the estimate of these JSON facets needs."""
    for facet in block.values():
        if isinstance(facet, str):
            function, field = _read_figure(core, facet)
            if field and function in ("unique", "hll", "percentile"):
                yield field
            continue
        if facet["type"] == "terms":
            yield _field(core, facet["field"])
        yield from fields_in(core, facet.get("facet", {}))


@dataclass(frozen=True)
class Estimate:
    core: Core
    matched: Census
    in_core: Census

    def buckets(self, nest: Nest) -> float:
        """Returns the most buckets that the innermost of these facets can have, under all the others."""
        if not nest:
            return 1
        if nest[-1].keeps_empty:
            return self.buckets(nest[:-1]) * self._size(nest[-1], self._census(nest))
        for depth in reversed(range(1, len(nest))):
            if nest[depth].restarts or nest[depth - 1].overlaps:
                return self.buckets(nest[:depth]) * self._filled_buckets(nest[depth:], self._census(nest))
        return self._filled_buckets(nest, self._census(nest))

    def _filled_buckets(self, nest: Nest, census: Census) -> float:
        sizes = [self._size(level, census) for level in nest]
        # A document is in one bucket of a single-valued field, and in one for each item of a list.
        spreading = [
            (size, level.field)
            for size, level in zip(sizes, nest, strict=True)
            if size > 1 and (not level.field or level.field.many)
        ]
        if len(spreading) == 1 and spreading[0][1]:
            return min(math.prod(sizes), census.items_in(spreading[0][1]) + 1)
        lists = sorted(size for size, _ in spreading)
        return min(math.prod(sizes), max(census.rows, *lists[-1:], 1) * math.prod(lists[:-1]))

    def bytes_of_nests(self, nests: Sequence[Nest]) -> float:
        """Returns the heap that field, range and pivot facets and statistics need."""
        reply = sum(self.buckets(nest) * nest[-1].bucket_bytes for nest in nests)
        counters = (sum(self._counter_bytes(nest[: end + 1]) for end in range(len(nest))) for nest in nests)
        return reply + max(counters, default=0)

    def bytes_of_json(self, block: Document) -> float:
        """Returns the heap that JSON facets need, written as Solr gets them."""
        root = Level(1)
        figures = sum(self._figure_bytes(figure, (root,), 1, 1) for figure in _figures(block).values())
        return self._reply_bytes(block, ()) + figures + self._working_bytes(block, ())

    def _reply_bytes(self, block: Document, above: Nest) -> float:
        total = 0.0
        for facet in block.values():
            if isinstance(facet, str):
                numbers = 1 + facet.count(",") if facet.startswith("percentile") else 1
                total += self.buckets(above) * numbers * FIGURE_BYTES
                continue
            nest = (*above, level_of(self.core, facet))
            total += self.buckets(nest) * BUCKET_BYTES + self._reply_bytes(facet.get("facet", {}), nest)
            if above and facet["type"] != "query":
                # The list that holds the buckets, even when there are none.
                total += self.buckets(above) * BUCKET_BYTES
        return total

    def _working_bytes(self, block: Document, above: Nest) -> float:
        """Solr works on one facet of a block at a time, and on those inside it meanwhile."""
        most = 0.0
        for facet in block.values():
            if not isinstance(facet, str):
                nest = (*above, level_of(self.core, facet))
                most = max(most, self._own_bytes(facet, nest) + self._working_bytes(facet.get("facet", {}), nest))
        return most

    def _own_bytes(self, facet: Document, nest: Nest) -> float:
        level = nest[-1]
        total = self._counter_bytes(nest)
        slots = filled = level.most
        if level.field:
            slots = self.in_core.distinct_in(level.field) + 1
            filled = self._census(nest).distinct_in(level.field) + 1
        else:
            sets = level.most if level.overlaps else min(level.most, MOST_DENSE_RANGES)
            total += sets * self.in_core.rows / 8
        at_once = _gathered_at_once(facet)
        for label, figure in _figures(facet.get("facet", {})).items():
            if label in at_once:
                total += self._figure_bytes(figure, nest, slots, filled)
            else:
                total += self._figure_bytes(figure, nest, 1, 1)
        return total

    def _counter_bytes(self, nest: Nest) -> float:
        field = nest[-1].field
        if field is None:
            return 0
        if field.kind in _HASHED:
            return self._census(nest).distinct_in(field) * HASHED_NUMBER_BYTES
        return self.in_core.distinct_in(field) * COUNTER_BYTES

    def _figure_bytes(self, figure: str, nest: Nest, slots: float, filled: float) -> float:
        """The heap for one figure, when Solr has `slots` places for it and documents reach `filled` of them."""
        function, field = _read_figure(self.core, figure)
        census = self._census(nest)
        buckets_of_a_row = nest[-1].most
        if nest[-1].field:
            buckets_of_a_row = census.items_in(nest[-1].field) / max(1, census.rows)
        numbers = census.items_in(field) * buckets_of_a_row
        total = slots * SUM_BYTES
        if function == "percentile":
            return total + filled * EMPTY_DIGEST_BYTES + min(numbers, filled * MOST_DIGEST_POINTS) * DIGEST_POINT_BYTES
        if function not in ("unique", "hll") or field is None:
            return total
        if field.kind in _HASHED:
            kept = min(numbers, filled * census.distinct_in(field))
            return total + filled * EMPTY_SET_BYTES + kept * HASHED_NUMBER_BYTES
        # For texts, even hll() keeps in every bucket one bit for each value in the whole core.
        return total + filled * (EMPTY_SET_BYTES + self.in_core.distinct_in(field) / 8)

    def _census(self, nest: Nest) -> Census:
        return self.in_core if any(level.is_wider for level in nest) else self.matched

    def _size(self, level: Level, census: Census) -> float:
        return min(level.most, census.distinct_in(level.field) + 1) if level.field else level.most


def _gathered_at_once(facet: Document) -> set[str]:
    """The labels of the figures that Solr works out for all values together. It does the others bucket by bucket."""
    inner = facet.get("facet", {})
    figures = _figures(inner)
    if facet["type"] != "terms" or (facet.get("limit") == -1 and len(figures) == len(inner)):
        return set(figures)
    order = str(facet.get("prelim_sort", facet.get("sort", "")))
    return {label for label in figures if order.strip().startswith(label.strip())}


def _ranges_in(field: Field, facet: Document) -> float:
    if "ranges" in facet:
        return len(facet["ranges"])
    return max(1, steps_between(field, *(str(facet[name]) for name in ("start", "end", "gap"))))


def _figures(block: Document) -> dict[str, str]:
    return {label: facet for label, facet in block.items() if isinstance(facet, str)}


def _read_figure(core: Core, figure: str) -> tuple[str, Field | None]:
    """The function, and the field that is its first argument, if one is."""
    match = _FIGURE.match(figure)
    assert match
    return match[1], core.fields.get(match[2].removesuffix("__whole"))


def _field(core: Core, solr_name: str) -> Field:
    return core.fields[solr_name.removesuffix("__whole")]
