"""A record and its circumstances in, Solr documents out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat

import orjson

from direct_indexing.cores import CORES
from direct_indexing.documents import derived, fields
from direct_indexing.documents.columns import Columns, Layout, pack, to_columns
from direct_indexing.money.accounts import Accounts
from direct_indexing.money.splitting import stand_in_names
from direct_indexing.reading.records import GROUPS, LINE, Record, group
from solr.fields import Document, Kind

_SUMMED = frozenset(name for core in CORES for name, field in core.fields.items() if field.kind is Kind.NUMBER)


@dataclass(frozen=True)
class Circumstances:
    """Everything outside a record that shapes its documents."""

    key: str
    dataset_fields: Document
    duplicate: bool
    load_stamp: int
    codelists: derived.Codelists


def build(
    kind: str, record: Record, accounts: Accounts, circumstances: Circumstances
) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each core with its documents as JSON. The record is used up, and each core's must be taken in turn."""
    record |= circumstances.dataset_fields
    if circumstances.duplicate:
        record["duplicate"] = True
    derived.add_names(record, kind, circumstances.codelists)
    of_transactions: list[Document] = []
    if kind == "activity":
        derived.add_activity_fields(record)
        of_activity, of_transactions = derived.either_level(record)
        record |= of_activity | {"stand_in_names": stand_in_names(record)}
        shared: Document = {"activity_id": circumstances.key, "load_stamp": circumstances.load_stamp}
        shared |= {"duplicate": True} if circumstances.duplicate else {}
        yield "flow", map(orjson.dumps, accounts.flows(circumstances.key, shared))
    document, columns, layout = to_columns(record)
    document |= {"id": circumstances.key, "load_stamp": circumstances.load_stamp}
    yield kind, [orjson.dumps(_packed(document, columns, layout))]

    if cores := [core for core in fields.ROW_CORES if group(record, core)]:
        # Serialised once, and spliced onto every row.
        context = b"," + orjson.dumps(_context(document, columns))[1:]
        for core in cores:
            extras = of_transactions if core == "transaction" else repeat({})
            yield core, _rows(group(record, core), extras, circumstances.key, context, keeps_sizes=core == "result")


def _packed(document: Document, columns: Columns, layout: Layout) -> Document:
    pack(columns, document, layout, _SUMMED)
    if layout:
        document[fields.LAYOUT.name] = orjson.dumps(layout, option=orjson.OPT_SORT_KEYS).decode()
    return document


def _context(document: Document, columns: Columns) -> Document:
    """From the activity's packed document, whose lists hold each value once."""
    context = {name: document[name] for name in fields.INDEXED_CONTEXT.keys() & document.keys()}
    if titles := columns.get("title_narrative"):
        context["title_narrative"] = titles
    return context | {"activity_id": document["id"], "load_stamp": document["load_stamp"]}


def _rows(
    members: Iterable[Record], extras: Iterable[Document], key: str, context: bytes, keeps_sizes: bool
) -> Iterator[bytes]:
    for position, (row, extra) in enumerate(zip(members, extras, strict=False)):
        if GROUPS in row:
            row, columns, sizes = to_columns(row)
            _packed(row, columns, sizes if keeps_sizes else {})
        else:
            row.pop(LINE, None)
        row |= extra
        row["id"] = f"{key}-{position:05}"
        yield orjson.dumps(row)[:-1] + context
