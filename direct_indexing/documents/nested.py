"""The `json.*` fields and `-index` lists, with which IATI.cloud's clients rebuild the nesting."""

from collections.abc import Iterable, Sequence
from typing import Any

from direct_indexing.reading.records import Record, group
from direct_indexing.standard.nodes import Form, Node, Repeats, Value

# Clients read these as lists of one.
_LISTED = ("period-start", "period-end")


def as_json(node: Node, record: Record) -> dict[str, Any]:
    """An element in IATI.cloud's shape: text sits under the element's name, and its attributes beside it."""
    shaped = _values(node, record, node.tag if _has_text(node) else "")
    for child in node.children:
        if child.tag == "narrative":
            shaped |= _values(child, record, "narrative")
            if translations := group(record, child.field):
                shaped["narrative.translations"] = [_values(child, each, "narrative") for each in translations]
        elif child.repeats is not Repeats.NO:
            first = [as_json(child, record)] if child.repeats is Repeats.FIRST_PAIRED else []
            members = [*filter(None, first), *(as_json(child, member) for member in group(record, child.field))]
            if members:
                is_plain_text = len(child.values) == 1 and _has_text(child)
                shaped[child.tag] = [member.get(child.tag) for member in members] if is_plain_text else members
        elif _has_text(child):
            shaped |= _values(child, record, child.tag)
        elif inner := as_json(child, record):
            shaped[child.tag] = [inner] if child.tag in _LISTED else inner
    return shaped


def _has_text(node: Node) -> bool:
    return any(not value.name for value in node.values)


def _values(node: Node, record: Record, prefix: str) -> dict[str, Any]:
    return {
        f"{prefix}.{value.name}".strip("."): _json_value(value, record[value.field])
        for value in node.values
        if value.field in record
    }


def _json_value(value: Value, held: Any) -> Any:
    if value.form is Form.DATE:
        return held[:10]
    # Clients compare roles and types with integers. Other codes stay text, with their leading zeros.
    is_numbered = value.spellings and value.name != "vocabulary" and held.isascii() and held.isdigit() and len(held) < 9
    return int(held) if is_numbered else held


def positions(column: Sequence[Any]) -> list[int]:
    """Where each member's value is in its list, or -1."""
    return [-1 if value is None else position for position, value in enumerate(column)]


def first_positions(sizes: Iterable[int]) -> list[int]:
    """Where each parent's first member is in the members' lists, or -1."""
    found, start = [], 0
    for size in sizes:
        found.append(start if size else -1)
        start += size
    return found
