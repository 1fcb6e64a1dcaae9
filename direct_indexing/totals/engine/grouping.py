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
from direct_indexing.totals.question import DIMENSIONS, Question
from iaticloud import registry
from iaticloud.api.interface import ask_for_facets, rows_in_time
from iaticloud.errors import IndexChanging, Refused
from solr.fields import Document

Groups = dict[tuple[Any, ...], float]  # by the values of `group_by`

# Solr runs a query for every bucket that has buckets within it.
MOST_OUTER_BUCKETS = 30_000
MOST_ROWS_READ = 1_000_000
LARGEST_REPLY_BYTES = 1 << 30
_BEING_UPDATED = "The index is being updated. Ask again when the update has finished."
_IN_CELL = ("year", "country", "sector")


def sum_of(question: Question) -> str:
    return f"sum(mul({question.value_field},def(net_share,1)))" if question.net else f"sum({question.value_field})"


def facets(filters: list[str], wanted: dict[str, Any]) -> Document:
    """Under the API's limits of time and memory, as the filters hold a client's search. A partial answer is refused."""
    return ask_for_facets(registry.cores()["flow"], filters, wanted, settings.API_QUERY_SECONDS, LARGEST_REPLY_BYTES)


def grouped(question: Question, filters: list[str]) -> Groups:
    """`filters` select the rows that count, all of which have a value."""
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
        rows = _leaves(facets(filters, nested), levels, {})
    groups: Groups = defaultdict(float)
    for row, value in rows:
        if "sector_group" in question.group_by:
            row["sector_group"] = sector_group(row["sector"])
        groups[tuple([row.get(name, UNSPECIFIED) for name in question.group_by])] += value
    return groups


def _outer_buckets(filters: list[str], levels: list[str]) -> int:
    counted = facets(filters, {level: f"hll({level})" for level in levels[:-1]})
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
    if (count := facets(filters, {"rows": {"type": "query", "q": "*:*"}})["count"]) > MOST_ROWS_READ:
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
        return self._splitter.transaction_sectors(self._splitter.transactions[int(source[1:])].member)
