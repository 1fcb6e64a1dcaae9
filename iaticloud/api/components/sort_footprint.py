"""Estimates the heap that Solr takes to rank the documents of one group.

Each group gets readers of its own for everything that the sort names, so a sort that costs nothing in a plain search
can fill the heap in a grouped one.
"""

import re

from solr.fields import Core, Field, Kind

NUMBER_READER_BYTES = 1000
# A reader of texts has a buffer for the field's longest block of 64 values. Ids and flags are short, and all readers
# of a reference share one copy of its values.
SMALL_READER_BYTES = 4000
TEXT_READER_BYTES = 24_000
CLAUSE_BYTES = 4000

_NUMBERS = (Kind.NUMBER, Kind.INTEGER, Kind.DATE)


def bytes_for_each_group(core: Core, order: str, rows_in_core: int) -> float:
    """Returns the bytes for one group's readers. `order` is the sort within a group, as Solr gets it."""
    names = [word.removesuffix("__whole") for word in re.findall(r"\w+", order)]
    readers = sum(_reader_bytes(core, core.fields[name]) for name in names if name in core.fields)
    # A clause of a query in the sort may keep one bit for each row of the core.
    clauses = order.count(":")
    return readers + clauses * (CLAUSE_BYTES + rows_in_core / 8)


def _reader_bytes(core: Core, field: Field) -> int:
    if field.kind in _NUMBERS:
        return NUMBER_READER_BYTES
    is_id = field.name == "id" or (core.parent is not None and field.name == core.parent.field)
    if is_id or field.kind in (Kind.BOOLEAN, Kind.REFERENCE):
        return SMALL_READER_BYTES
    return TEXT_READER_BYTES
