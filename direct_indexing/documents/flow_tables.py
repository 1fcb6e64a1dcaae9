"""The tables that totals are added up from: an activity's flow rows, with what tracing and other vocabularies need.

Rows are gathered as compressed lines of JSON, which is how the flows are at hand already. Only `tables_of` needs Arrow,
which is slow to import and has a cost for each table, however small.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import orjson
import zstandard

from direct_indexing.documents import markers
from direct_indexing.money import organisations, parties
from direct_indexing.money.amounts import Amount
from direct_indexing.money.classification import NamedSectors, named_sectors
from direct_indexing.money.payments import INCOMING, OUTGOING, TYPE
from direct_indexing.money.shares import DAC
from direct_indexing.money.splitting import Splitter
from direct_indexing.reading.records import GROUPS, Record, group, narrative
from solr.fields import Document

if TYPE_CHECKING:
    import pyarrow as pa

# Raise this when a table's columns or their meaning change. Files with another layout are then made again.
LAYOUT = 2
SHARDS = 32
FLOWS, ACTIVITIES, SECTOR_SETS = TABLES = ("flows", "activities", "sector_sets")
# The transaction types that can be traced, each with the measure under which its payments are added up.
TRACED_TYPES = {"2": "commitments", "3": "spending", "4": "spending"}
_BLOCK_BYTES = 4 << 20
_LONGEST_TITLE = 1000

_STANDING = dict.fromkeys(("duplicate", "secondary", "excluded"), "bool")
# As in the flow core. Other currencies than the dollar are converted when a total is asked for.
_OF_ROW = {
    **dict.fromkeys(("id", "activity_id", "type", "quarter", "country", "sector", "currency"), "string"),
    **dict.fromkeys(("reporting_org", "reporting_org_type", "provider_org", "receiver_org"), "string"),
    **dict.fromkeys(("aid_type", "finance_type"), "string"),
    **dict.fromkeys(("humanitarian", "repaired", "doubtful"), "bool"),
    **_STANDING,
    "year": "int32",
    **dict.fromkeys(("value", "value_usd"), "double"),
}
# What all the rows of one transaction or plan share, and the flow core does not hold.
_OF_AMOUNT = {
    **dict.fromkeys(("id", "rate_month", "status", "flow_type", "funder", "implementer"), "string"),
    **dict.fromkeys(("provider_activity", "receiver_activity"), "string"),  # folded identifiers
    "estimated": "bool",  # its rate into dollars is another month's
    "activity_number": "int64",  # stands for `activity_id`, and is quicker to join by
    "position": "int32",  # among the activity's amounts
    "rate_number": "int64",  # stands for `currency` and `rate_month`
    "payment": "int64",  # the same for all that an activity pays to one receiver under one measure
    "sector_set": "int64",
}
_OF_ACTIVITY = {
    **dict.fromkeys(("activity_id", "iati_identifier", "title", "reporting_org"), "string"),
    "identifier": "string",  # folded
    **_STANDING,
    "activity_number": "int64",
    "sources": "list",
    "markers": "list",  # as in 7:2, a DAC marker and its significance
}
_OF_SECTOR = {
    "activity_id": "string",
    "sector_set": "int64",
    "vocabulary": "string",
    "code": "string",
    "share": "double",
}
_AMOUNTS = "amounts"
_COLUMNS = {FLOWS: _OF_ROW, _AMOUNTS: _OF_AMOUNT, ACTIVITIES: _OF_ACTIVITY, SECTOR_SETS: _OF_SECTOR}


class Block(NamedTuple):
    """Some rows of one table. The amounts count as a table until they are joined to their flows."""

    table: str
    rows: int
    content: bytes | memoryview


def shard_of(key: str) -> int:
    """The shard of an entry. A dataset's keys begin alike, so a change to one dataset rewrites one shard."""
    return int(key[:2], 16) % SHARDS


def number_of(*parts: object) -> int:
    """A 64-bit number that stands for the parts."""
    return int.from_bytes(hashlib.blake2b(orjson.dumps(parts), digest_size=8).digest(), signed=True)


_recurring_number = lru_cache(maxsize=1 << 15)(number_of)


class Collector:
    """Gathers the tables' rows for some activities, while their documents are being built."""

    def __init__(self) -> None:
        self._shards: dict[int, _Shard] = defaultdict(_Shard)

    def add_activity(self, key: str, splitter: Splitter, flags: Document) -> None:
        """Take in all but the activity's flow rows. Call it before the record is used up."""
        shard, activity = self._shards[shard_of(key)], splitter.activity
        described = _described(key, activity)
        shard.activities.add([orjson.dumps(described | flags)])
        sources = described["sources"]
        shared = {
            "activity_number": described["activity_number"],
            "funder": sources[0] if len(sources) == 1 else described["reporting_org"],
            "status": activity.get("activity_status_code"),
            "flow_type": activity.get("default_flow_type_code"),
        }
        sectors = _OtherSectors(key, splitter)
        shard.amounts.add(map(orjson.dumps, _amount_rows(key, splitter, sectors, shared)))
        shard.sectors.add(map(orjson.dumps, sectors.rows()))

    def add_flows(self, key: str, flows: Iterable[bytes]) -> None:
        """Keep the activity's flow documents."""
        self._shards[shard_of(key)].rows.add(flows)

    def passing(self, key: str, flows: Iterable[bytes]) -> Iterator[bytes]:
        """Yield the activity's flow documents, and keep each."""
        return self._shards[shard_of(key)].rows.passing(flows)

    def blocks(self) -> dict[int, list[Block]]:
        """All the rows, by the number of each shard that has an activity."""
        return {number: shard.blocks() for number, shard in self._shards.items()}

    def tables(self) -> Iterator[tuple[int, str, "pa.Table"]]:
        """Each table of each shard that has an activity, after the shard's number and the table's name."""
        for number, blocks in self.blocks().items():
            for name, table in tables_of(blocks).items():
                yield number, name, table


def tables_of(blocks: Iterable[Block]) -> dict[str, "pa.Table"]:
    """The tables, by name, that hold the rows of some whole activities."""
    import pyarrow as pa
    import pyarrow.compute as pc

    parts = {name: [_empty(name)] for name in _COLUMNS}
    for block in blocks:
        parts[block.table].append(_from_json(zstandard.decompress(block.content), _schema(block.table)))
    tables = {name: pa.concat_tables(each) for name, each in parts.items()}
    rows, amounts = tables[FLOWS], tables.pop(_AMOUNTS)
    amount_ids = pc.ascii_rtrim(pc.ascii_rtrim(rows["id"], "0123456789"), "-")
    of_rows = amounts.drop_columns("id").take(pc.index_in(amount_ids, amounts["id"]))
    flows = rows.drop_columns("id")
    joined = pa.Table.from_arrays(flows.columns + of_rows.columns, flows.column_names + of_rows.column_names)
    return tables | {FLOWS: joined}


def empty_tables() -> dict[str, "pa.Table"]:
    """The tables of an index that holds nothing, by name."""
    return tables_of([])


def key_column(keys: Iterable[str]) -> "pa.ChunkedArray":
    """The keys as Arrow holds them. Given a list, Arrow would first import pandas wherever that is installed."""
    import pyarrow as pa

    lines = "".join(f'{{"key":"{key}"}}\n' for key in keys) or "{}"
    return _from_json(lines.encode(), pa.schema({"key": "string"}))["key"]


@cache
def _schema(table: str) -> "pa.Schema":
    import pyarrow as pa

    columns = _COLUMNS[table]
    return pa.schema(columns | {name: pa.list_(pa.string()) for name, kind in columns.items() if kind == "list"})


@cache
def _empty(table: str) -> "pa.Table":
    return _from_json(b"{}", _schema(table)).slice(0, 0)


def _from_json(lines: bytes, schema: "pa.Schema") -> "pa.Table":
    import pyarrow as pa
    from pyarrow import json

    in_one_block = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    as_declared = json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    return json.read_json(pa.BufferReader(lines), in_one_block, as_declared)


def _described(key: str, activity: Record) -> Document:
    stated = group(activity, "policy_marker")
    marked = zip(map(markers.standard_marker, stated), map(markers.significance_of, stated), strict=True)
    return {
        "activity_id": key,
        "activity_number": number_of(key),
        "identifier": parties.folded(activity["iati_identifier"]),
        "reporting_org": organisations.reporter_of(activity).key or None,
        "iati_identifier": activity["iati_identifier"],
        "title": narrative(activity, "title")[:_LONGEST_TITLE],
        "sources": parties.sources_of(activity),
        "markers": [f"{code}:{significance}" for code, significance in marked if code],
    }


def _amount_rows(key: str, splitter: Splitter, sectors: "_OtherSectors", shared: Document) -> Iterator[Document]:
    for position, (amount, own) in enumerate(_amounts(key, splitter, sectors)):
        row = shared | own
        row["position"], row["rate_month"] = position, amount.month
        row["rate_number"] = _recurring_number(amount.currency, amount.month)
        if amount.conversion.estimated_in_dollars:
            row["estimated"] = True
        yield row


def _amounts(key: str, splitter: Splitter, sectors: "_OtherSectors") -> Iterator[tuple[Amount, Document]]:
    """Each transaction and plan with its row, under the id that its flow rows begin with."""
    reporter = organisations.reporter_of(splitter.activity)
    implementer = parties.only_implementer(splitter.activity)
    for position, amount in enumerate(splitter.transactions):
        member = amount.member
        row: Document = {
            "id": f"{key}-t{position:05}",
            "implementer": parties.implementer_of(member, reporter, implementer) or None,
            "sector_set": sectors.of_transaction(member),
        }
        if named := member.get(INCOMING.activity_field):
            row["provider_activity"] = parties.folded(named)
        if named := member.get(OUTGOING.activity_field):
            row["receiver_activity"] = parties.folded(named)
        if own_type := member.get("transaction_flow_type_code"):
            row["flow_type"] = own_type
        receiver = organisations.receiver_of(member, reporter).key, row.get("receiver_activity")
        if any(receiver) and member.get(TYPE) in TRACED_TYPES:
            row["payment"] = _recurring_number(key, TRACED_TYPES[member[TYPE]], *receiver)
        yield amount, row
    if splitter.budgets or splitter.planned:
        of_plans = {"implementer": implementer or None, "sector_set": sectors.of_budgets()}
        for position, amount in enumerate(splitter.budgets):
            yield amount, of_plans | {"id": f"{key}-b{position:05}"}
        for position, amount in enumerate(splitter.planned):
            _, paid_to = organisations.planned_parties(amount.member, reporter)
            yield amount, of_plans | {"id": f"{key}-p{position:05}", "implementer": paid_to or implementer or None}


class _OtherSectors:
    """Numbers each way in which one activity's amounts divide between the sectors of vocabularies other than DAC's."""

    def __init__(self, key: str, splitter: Splitter) -> None:
        self._key = key
        activity, amounts = splitter.activity, [*splitter.transactions, *splitter.budgets]
        self._vocabularies = {each["sector_vocabulary"] for each in group(activity, "sector")}
        self._activity, self._amounts = activity, amounts
        self._splitters: dict[str, Splitter] = {}
        self._by_own_sectors: dict[NamedSectors, int | None] = {}
        self._sets: dict[int, list[tuple[str, str, float]]] = {}

    def of_transaction(self, transaction: Record) -> int | None:
        own = named_sectors(transaction) if GROUPS in transaction else ()
        if own not in self._by_own_sectors:
            self._by_own_sectors[own] = self._numbered(
                (vocabulary, code, share)
                for vocabulary in self._with(own)
                for code, share in self._splitter_for(vocabulary).classification.sectors_of(transaction).parts
            )
        return self._by_own_sectors[own]

    def of_budgets(self) -> int | None:
        """Ask for every transaction first, since budgets may follow their sectors."""
        named = chain.from_iterable(self._by_own_sectors)
        return self._numbered(
            (vocabulary, code, share)
            for vocabulary in self._with(named)
            for code, share in self._splitter_for(vocabulary).budget_sectors.parts
        )

    def rows(self) -> Iterator[Document]:
        for number, parts in self._sets.items():
            for part in parts:
                yield dict(zip(_OF_SECTOR, (self._key, number, *part), strict=True))

    def _splitter_for(self, vocabulary: str) -> Splitter:
        if vocabulary not in self._splitters:
            self._splitters[vocabulary] = Splitter(self._activity, self._amounts, vocabulary)
        return self._splitters[vocabulary]

    def _with(self, own: Iterable[tuple[str, str | None]]) -> list[str]:
        return sorted({*self._vocabularies, *(vocabulary for vocabulary, _ in own)} - {DAC})

    def _numbered(self, parts: Iterable[tuple[str, str, float]]) -> int | None:
        listed = list(parts)
        if not listed:
            return None
        number = number_of(self._key, listed)
        self._sets[number] = listed
        return number


class _Rows:
    """Takes one table's rows as JSON, and compresses them a block at a time."""

    def __init__(self, table: str) -> None:
        self._table = table
        self._lines = bytearray()
        self._blocks: list[Block] = []

    def add(self, lines: Iterable[bytes]) -> None:
        for _ in self.passing(lines):
            pass

    def passing(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        held = self._lines
        for line in lines:
            held += line
            held += b"\n"
            if len(held) >= _BLOCK_BYTES:
                self._close_block()
            yield line

    def blocks(self) -> list[Block]:
        if self._lines:
            self._close_block()
        return self._blocks

    def _close_block(self) -> None:
        self._blocks.append(Block(self._table, self._lines.count(b"\n"), zstandard.compress(self._lines, 1)))
        self._lines.clear()


class _Shard:
    def __init__(self) -> None:
        self.rows, self.amounts = _Rows(FLOWS), _Rows(_AMOUNTS)
        self.activities, self.sectors = _Rows(ACTIVITIES), _Rows(SECTOR_SETS)

    def blocks(self) -> list[Block]:
        return [block for part in (self.rows, self.amounts, self.activities, self.sectors) for block in part.blocks()]
