"""Adds flow rows up by group: in Solr where that is quick, and here, row by row, where it is not."""

from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import Any

from django.conf import settings

from direct_indexing.documents.money_fields import sector_group
from direct_indexing.ledger import content
from direct_indexing.ledger.rates import current_exchange
from direct_indexing.models import Entry
from direct_indexing.money import amounts
from direct_indexing.money.shares import DAC, UNSPECIFIED, Shares
from direct_indexing.money.splitting import Splitter
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.question import Question
from iaticloud import registry
from iaticloud.api.interface import SPARE_VALUES, rows_in_time
from iaticloud.errors import IndexChanging, Refused
from iaticloud.search import get_solr
from solr.fields import Document

Breakdown = dict[Any, float]  # by code
Groups = dict[tuple[Any, ...], float]  # by the values of `group_by`

# Solr runs a query for every bucket that has buckets within it.
MOST_OUTER_BUCKETS = 30_000
MOST_ROWS_READ = 1_000_000
_BEING_UPDATED = "The index is being updated. Ask again when the update has finished."
_IN_CELL = ("year", "country", "sector")


def sum_of(question: Question) -> str:
    """Solr's function for the sum that the question asks for."""
    if question.net:
        return f"sum(mul({question.value_field},def(net_share,1)))"
    return f"sum({question.value_field})"


def sums_by(question: Question, field: str, **options: Any) -> Document:
    """A facet for the sum under each value of a field. `options` are a terms facet's."""
    return {"type": "terms", "field": field, "limit": -1, "facet": {"value": sum_of(question)}, **options}


def largest(question: Question, size: int, start: int = 0) -> Document:
    """A facet for the activities with the largest sums."""
    spare = SPARE_VALUES if get_solr().shards > 1 else 0
    return sums_by(question, "activity_id", offset=start, limit=size, sort="value desc", refine=True, overrequest=spare)


def buckets(facet: Document) -> dict[Any, Document]:
    """The buckets of a terms facet that hold rows, by value. The rows without a value are under `unspecified`."""
    every = [*facet.get("buckets", ()), facet.get("missing", {})]
    return {bucket.get("val", UNSPECIFIED): bucket for bucket in every if bucket.get("count")}


def sums_in(facet: Document) -> Breakdown:
    """The sums in Solr's answer to `sums_by` or `largest`."""
    return {code: tidy(bucket.get("value", 0.0)) for code, bucket in buckets(facet).items()}


def breakdown(dimension: str, facet: Document) -> Breakdown:
    """The sums in Solr's answer to `sums_by` for a dimension, with each organisation under one key."""
    if not DIMENSIONS[dimension].is_organisation:
        return sums_in(facet)
    known = directory.current()
    sums: Breakdown = defaultdict(float)
    for key, value in sums_in(facet).items():
        sums[known.key_of(key)] += value
    return dict(sums)


def tidy(value: float) -> float:
    """The value without the noise in a sum's last digits."""
    return float(f"{value:.14g}")


def grouped(question: Question, filters: list[str]) -> Groups:
    """The sum of each group. `filters` select the rows that count, all of which have a value."""
    fields = {"sector" if name == "sector_group" else name for name in question.group_by}
    levels = [name for name in DIMENSIONS if name in fields]
    if {"country", "sector"} <= fields:
        levels = [*(name for name in levels if name not in _IN_CELL), "cell"]
    if question.sector_vocabulary != DAC or (len(levels) > 2 and _outer_buckets(filters, levels) > MOST_OUTER_BUCKETS):
        rows = _read_rows(question, filters, fields)
    else:
        nested: dict[str, Any] = {"value": sum_of(question)}
        for level in reversed(levels):
            terms = {"type": "terms", "field": level, "limit": -1, "missing": True, "sort": "index", "facet": nested}
            nested = {"by": terms}
        rows = _leaves(asking.facets("flow", filters, nested), levels, {})
    groups: Groups = defaultdict(float)
    organisations = [name for name in question.group_by if DIMENSIONS[name].is_organisation]
    joined = directory.current().joined if organisations else {}
    for row, value in rows:
        row |= {name: joined[row[name]] for name in organisations if row.get(name) in joined}
        if "sector_group" in question.group_by:
            row["sector_group"] = sector_group(row["sector"])
        groups[tuple([row.get(name, UNSPECIFIED) for name in question.group_by])] += value
    return groups


def _outer_buckets(filters: list[str], levels: list[str]) -> int:
    counted = asking.facets("flow", filters, {level: f"hll({level})" for level in levels[:-1]})
    return min(counted["count"], prod(counted.get(level, 0) + 1 for level in levels[:-1]))


def _leaves(bucket: Document, levels: list[str], row: Document) -> Iterator[tuple[Document, float]]:
    if not bucket["count"]:
        return
    if not levels:
        yield row, bucket["value"]
    elif levels[0] == "cell":
        for cell in bucket["by"]["buckets"]:
            year, row["country"], row["sector"] = cell["val"].split("\t", 2)
            row["year"] = int(year) if year else UNSPECIFIED
            yield row, cell["value"]
    else:
        for inner in (*bucket["by"]["buckets"], bucket["by"]["missing"]):
            yield from _leaves(inner, levels[1:], row | {levels[0]: inner.get("val", UNSPECIFIED)})


def _read_rows(question: Question, filters: list[str], fields: set[str]) -> Iterator[tuple[Document, float]]:
    count = asking.facets("flow", filters, {"rows": {"type": "query", "q": "*:*"}})["count"]
    if count > MOST_ROWS_READ:
        raise Refused(
            f"This question needs {count:,} split rows to be read, and the limit is {MOST_ROWS_READ:,}. "
            "Filter by reporting_org, country or year, or group by less."
        )
    listed = ("id", "net_share", question.value_field, *fields)
    other_sectors = _OtherSectors(question.sector_vocabulary)
    for row in rows_in_time(registry.cores()["flow"], filters, listed, settings.API_QUERY_SECONDS):
        value = row[question.value_field] * (row.get("net_share", 1) if question.net else 1)
        if question.sector_vocabulary == DAC:
            yield row, value
            continue
        for sector, share in other_sectors.of(row["id"]).parts:
            yield row | {"sector": sector}, value * share
    other_sectors.check_published()


class _OtherSectors:
    """Shares in another vocabulary than DAC's. Few ask for them, so they are worked out from the ledger when asked."""

    def __init__(self, vocabulary: str) -> None:
        self._vocabulary = vocabulary
        self._exchange = current_exchange()
        self._key = ""
        self._keys_read: set[str] = set()

    def check_published(self) -> None:
        """Refuse if the ledger, which gave the shares, is ahead of the index, which gave the amounts."""
        pending = Entry.objects.filter(pending=True).values_list("key", flat=True)
        if self._keys_read and not self._keys_read.isdisjoint(pending):
            raise IndexChanging(_BEING_UPDATED)

    def of(self, row_id: str) -> Shares:
        key, source, _ = row_id.split("-")
        # Rows come in the order of their ids, so each activity is read once.
        if key != self._key:
            if (record := dict(content.records([key])).get(key)) is None:
                raise IndexChanging(_BEING_UPDATED)
            self._keys_read.add(key)
            own = amounts.amounts_of(record, amounts.HOLDERS["activity"], self._exchange, "")
            self._key, self._splitter = key, Splitter(record, own, self._vocabulary)
        if source[0] == "b":
            return self._splitter.budget_sectors
        if int(source[1:]) >= len(self._splitter.transactions):
            raise IndexChanging(_BEING_UPDATED)
        return self._splitter.classification.sectors_of(self._splitter.transactions[int(source[1:])].member)
