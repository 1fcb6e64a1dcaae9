"""Turns a record's nested groups into Solr's flat lists, and back, without losing a position.

Clients pair lists by position, but a list in Solr cannot hold a gap, and every repeat of a value costs indexing time.
So Solr gets each list's distinct values, and a stored layout says how to lay them out again:

    {"sector_code": [0, -1, 0]}    the first value, a gap, the first value again
    {"budget_type": 12}            the only value, twelve times
    {"result_indicator[]": [2, 0]} how many members each parent has
"""

from collections.abc import Collection, Sequence
from itertools import chain, islice, repeat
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
    single = record.copy()
    single.pop(LINE, None)
    columns: Columns = {}
    counts: Layout = {}
    if groups := single.pop(GROUPS, None):
        for name in groups.keys() & _FIRST_PAIRED.keys():
            columns |= {field: [single.pop(field)] for field in _FIRST_PAIRED[name] if field in single}
        for name, members in groups.items():
            counts[name + COUNTS] = [len(members)]
            _add_members(name, members, 1, columns, counts)
    return single, columns, counts


def has_paired_groups(record: Record) -> bool:
    """Whether any list of the record's groups begins with one of its own values, as that of its translations does."""
    return not _FIRST_PAIRED.keys().isdisjoint(record[GROUPS])


def _add_members(name: str, members: Sequence[Record], parents: int, columns: Columns, counts: Layout) -> None:
    """Add a group's columns, and those of the groups within it. Whole columns are made at once, for speed."""
    if name in _FIRST_PAIRED:
        for field in _FIRST_PAIRED[name]:
            further = [member.get(field) for member in members]
            if field in columns or any(further):
                columns.setdefault(field, [None] * parents).extend(further)
        return
    if len(members) == 1:
        columns |= {field: [value] for field, value in members[0].items()}
    else:
        columns |= {field: list(map(dict.get, members, repeat(field))) for field in set().union(*members)}
    columns.pop(LINE, None)
    groups = [of_member or _NO_GROUPS for of_member in columns.pop(GROUPS, ())]
    for inner in set().union(*groups):
        by_member = [of_member.get(inner, ()) for of_member in groups]
        counts[inner + COUNTS] = list(map(len, by_member))
        _add_members(inner, list(chain.from_iterable(by_member)), len(members), columns, counts)


def pack(columns: Columns, document: Document, layout: Layout, summed: Collection[str]) -> None:
    """Put the lists into the document. Those in `summed` keep their repeats, so that Solr can add them up."""
    for field, column in columns.items():
        # The commonest and cheapest cases come first: this runs for every list of every document.
        if len(column) == 1 or (field in summed and None not in column):
            document[field] = column
        elif field in summed:
            document[field] = [value for value in column if value is not None]
            positions = iter(range(len(column)))
            layout[field] = [-1 if value is None else next(positions) for value in column]
        elif len(distinct := dict.fromkeys(column)) == len(column) and None not in distinct:
            document[field] = column
        elif len(distinct) == 1:
            document[field] = column[:1]
            layout[field] = len(column)
        else:
            distinct.pop(None, None)
            document[field] = list(distinct)
            index = {value: position for position, value in enumerate(distinct)}
            layout[field] = [index.get(value, -1) for value in column]


def unpack(document: Document, layout: Layout) -> None:
    """Lay the document's lists out again, with their gaps and repeats: the inverse of `pack`."""
    for field in document.keys() & layout.keys():
        order = layout[field]
        if isinstance(order, int):
            document[field] = document[field] * order
        else:
            values = [*document[field], None]
            document[field] = [values[position] for position in order]


def to_record(node: Node, document: Document, layout: Layout) -> Record:
    """The record of `node` that an unpacked document holds: the inverse of `to_columns`."""
    record: Record = {}
    _fill(node, [record], document, layout, 0)
    return record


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
