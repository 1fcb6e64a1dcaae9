"""Turns a record's nested groups into Solr's flat lists, and back, without losing a position.

Clients pair lists by position, but a list in Solr cannot hold a gap, and every repeat of a value costs indexing time.
So Solr gets each list's distinct values, and a stored layout says how to lay them out again:

    {"sector_code": [0, -1, 0]}    the first value, a gap, the first value again
    {"budget_type": 12}            the only value, twelve times
    {"result_indicator[]": [2, 0]} how many members each parent has
"""

from collections.abc import Collection, Sequence
from itertools import chain, islice
from typing import Any

from direct_indexing.reading.records import GROUPS, LINE, Record
from direct_indexing.standard.nodes import Node, Repeats
from direct_indexing.standard.tree import TREES
from solr.fields import Document

Columns = dict[str, list[Any]]
Layout = dict[str, int | list[int]]

COUNTS = "[]"
_NO_GROUPS: dict[str, list[Record]] = {}
_FIRST_PAIRED = {
    node.field: [value.field for value in node.values]
    for tree in TREES.values()
    for node, _ in tree.walk()
    if node.repeats is Repeats.FIRST_PAIRED
}


def to_columns(record: Record) -> tuple[Document, Columns, Layout]:
    """The record's own values; its groups as lists, with None in the gaps; and the groups' sizes."""
    single = {field: value for field, value in record.items() if field not in (GROUPS, LINE)}
    columns: Columns = {}
    counts: Layout = {}
    if GROUPS in record:
        for name in record[GROUPS].keys() & _FIRST_PAIRED.keys():
            columns |= {field: [single.pop(field)] for field in _FIRST_PAIRED[name] if field in single}
        _add_groups([record], columns, counts)
    return single, columns, counts


def _add_groups(parents: Sequence[Record], columns: Columns, counts: Layout) -> None:
    groups = [parent.get(GROUPS, _NO_GROUPS) for parent in parents]
    for name in sorted(set().union(*groups)):
        by_parent = [of_parent.get(name, ()) for of_parent in groups]
        counts[name + COUNTS] = [len(members) for members in by_parent]
        members = list(chain.from_iterable(by_parent))
        fields = set().union(*members)
        if name in _FIRST_PAIRED:
            for field in _FIRST_PAIRED[name]:
                if field in fields or field in columns:
                    columns.setdefault(field, [None] * len(parents)).extend([m.get(field) for m in members])
            continue
        for field in fields - {GROUPS, LINE}:
            columns[field] = [member.get(field) for member in members]
        if GROUPS in fields:
            _add_groups(members, columns, counts)


def pack(columns: Columns, document: Document, layout: Layout, summed: Collection[str]) -> None:
    """Put the lists into the document. Those in `summed` keep their repeats, so that Solr can add them up."""
    for field, column in columns.items():
        distinct = dict.fromkeys(column)
        if None not in distinct and (len(distinct) == len(column) or field in summed):
            document[field] = column
        elif field in summed:
            document[field] = [value for value in column if value is not None]
            positions = iter(range(len(column)))
            layout[field] = [-1 if value is None else next(positions) for value in column]
        elif len(distinct) == 1:
            document[field] = column[:1]
            layout[field] = len(column)
        else:
            distinct.pop(None, None)
            document[field] = list(distinct)
            index = {value: position for position, value in enumerate(distinct)}
            layout[field] = [index.get(value, -1) for value in column]


def unpack(document: Document, layout: Layout) -> None:
    for field in document.keys() & layout.keys():
        order = layout[field]
        if isinstance(order, int):
            document[field] = document[field] * order
        else:
            values = [*document[field], None]
            document[field] = [values[position] for position in order]


def to_records(node: Node, document: Document, layout: Layout, size: int = 1) -> list[Record]:
    """The `size` records of `node` that an unpacked document holds: the inverse of `to_columns`."""
    records: list[Record] = [{} for _ in range(size)]
    _fill(node, records, document, layout, 0)
    return records


def _fill(node: Node, records: list[Record], document: Document, layout: Layout, start: int) -> None:
    for value in node.values:
        column = document.get(value.field, [])
        for record, item in zip(records, column[start:] if isinstance(column, list) else [column], strict=False):
            if item is not None:
                record[value.field] = item
    for child in node.children:
        if child.repeats is not Repeats.YES:
            _fill(child, records, document, layout, 0)
        if isinstance(sizes := layout.get(child.field + COUNTS), list):
            members: list[Record] = [{} for _ in range(sum(sizes))]
            _fill(child, members, document, layout, len(records) if child.repeats is Repeats.FIRST_PAIRED else 0)
            remaining = iter(members)
            for record, size in zip(records, sizes, strict=True):
                if size:
                    record.setdefault(GROUPS, {})[child.field] = list(islice(remaining, size))
