"""A record and its circumstances in, Solr documents out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import repeat

import orjson

from direct_indexing.documents import derived, fields, points, tied
from direct_indexing.documents.columns import Columns, Layout, has_paired_groups, pack, to_columns
from direct_indexing.documents.in_effect import codes_in_effect
from direct_indexing.documents.money_fields import stored_money
from direct_indexing.money.accounts import Accounts
from direct_indexing.money.splitting import stand_in_names
from direct_indexing.reading.records import GROUPS, LINE, Finding, Record, group
from direct_indexing.standard.codes import Codelists
from solr.fields import Document, Kind

# What an activity's rows may repeat of it in all. Few rows, or a small context, cost in proportion anyway.
MOST_CONTEXT_BYTES = 256 << 20
_FEW_ROWS = 100
_SMALL_CONTEXT_BYTES = 16 << 10
_NOT_CARRIED = Finding(
    "too much to repeat",
    0,
    "",
    "",
    f"its rows would repeat over {MOST_CONTEXT_BYTES >> 20} MB of the activity, so they cannot be searched by its long "
    "lists and texts; totals are not affected",
)


@dataclass(frozen=True)
class Circumstances:
    """Everything outside a record that shapes its documents."""

    key: str
    dataset_fields: Document
    flags: Document  # such as `duplicate`, for the record's own document and its flow rows
    load_stamp: int
    codelists: Codelists


def build(
    kind: str, record: Record, accounts: Accounts, circumstances: Circumstances
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each core with its documents as JSON. The record is used up, and each core's must be taken in turn."""
    summed = _summed_fields(accounts.exchange.targets)
    record |= circumstances.dataset_fields | circumstances.flags
    derived.add_names(record, kind, circumstances.codelists)
    of_transactions: list[Document] = []
    if accounts.splitter:  # only an activity has one
        derived.add_activity_fields(record)
        accounts.findings.extend(points.add_points(record))
        of_activity, of_transactions = codes_in_effect(record, accounts.splitter.classification)
        record |= of_activity | tied.of_activity(record) | {"stand_in_names": stand_in_names(record)}
        shared: Document = {"activity_id": circumstances.key, "load_stamp": circumstances.load_stamp}
        shared |= circumstances.flags
        yield "flow", map(orjson.dumps, accounts.flows(circumstances.key, shared))
    document, columns, layout = to_columns(record)
    document |= {"id": circumstances.key, "load_stamp": circumstances.load_stamp}
    yield kind, [orjson.dumps(_packed(document, columns, layout, summed))]

    if cores := [core for core in fields.ROW_CORES if group(record, core)]:
        # Serialised once, and spliced onto every row.
        carried = _context(document, columns)
        if _is_too_much(carried, columns, sum(len(group(record, core)) for core in cores)):
            carried, of_transactions = _short(carried), list(map(_short, of_transactions))
            accounts.findings.append(_NOT_CARRIED)
        context = b"," + orjson.dumps(carried)[1:]
        for core in cores:
            extras = of_transactions if core == "transaction" else repeat({})
            yield core, _rows(group(record, core), extras, circumstances.key, context, core, summed)


@cache
def _summed_fields(currencies: tuple[str, ...]) -> frozenset[str]:
    """The fields that Solr may be asked to add up."""
    money = (*stored_money("activity", currencies), *stored_money("organisation", currencies))
    declared = (*fields.ACTIVITY_FIELDS, *fields.ORGANISATION_FIELDS, *money)
    return frozenset(field.name for field in declared if field.kind is Kind.NUMBER)


def _packed(document: Document, columns: Columns, layout: Layout, summed: frozenset[str]) -> Document:
    pack(columns, document, layout, summed)
    if layout:
        document[fields.LAYOUT.name] = orjson.dumps(layout, option=orjson.OPT_SORT_KEYS).decode()
    return document


def _context(document: Document, columns: Columns) -> Document:
    """From the activity's packed document, whose lists hold each value once."""
    context = {name: document[name] for name in fields.INDEXED_CONTEXT.keys() & document.keys()}
    if titles := columns.get("title_narrative"):
        context["title_narrative"] = titles
    return context | {"activity_id": document["id"], "load_stamp": document["load_stamp"]}


def _is_too_much(context: Document, columns: Columns, rows: int) -> bool:
    if rows < _FEW_ROWS:
        return False
    inherited = [columns.get(f"{name}_code") for name in ("recipient_country", "recipient_region", "sector")]
    size = len(orjson.dumps([context, inherited]))
    return size > _SMALL_CONTEXT_BYTES and size * rows > MOST_CONTEXT_BYTES


def _short(values: Document) -> Document:
    def is_short(value: object) -> bool:
        if isinstance(value, list):
            return len(value) <= 20 and all(map(is_short, value))
        return len(str(value)) <= 300

    return {name: value for name, value in values.items() if name == "iati_identifier" or is_short(value)}


def _rows(
    members: Iterable[Record], extras: Iterable[Document], key: str, context: bytes, core: str, summed: frozenset[str]
) -> Iterator[bytes]:
    """The rows as JSON. They far outnumber activities, so only their groups are turned into lists."""
    for position, (row, extra) in enumerate(zip(members, extras, strict=False)):
        row.pop(LINE, None)
        if GROUPS in row:
            if core == "transaction" and not has_paired_groups(row):
                row |= _lists_of_transaction(orjson.dumps(row.pop(GROUPS)).decode(), summed)
            else:
                row = _with_lists(row, core, summed)
        row |= extra
        row["id"] = f"{key}-{position:05}"
        yield orjson.dumps(row)[:-1] + context


def _with_lists(row: Record, core: str, summed: frozenset[str]) -> Document:
    document, columns, sizes = to_columns(row | tied.of_row(core, row))
    # Of the rows, only a result's is read for its groups' sizes.
    return _packed(document, columns, sizes if core == "result" else {}, summed)


# Transactions repeat a few sectors and aid types.
@lru_cache(maxsize=64)
def _lists_of_transaction(groups_as_json: str, summed: frozenset[str]) -> Document:
    return _with_lists({GROUPS: orjson.loads(groups_as_json)}, "transaction", summed)
