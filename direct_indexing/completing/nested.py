"""The shape of an element in the `json.*` fields, from which IATI.cloud's clients rebuild the nesting."""

from typing import Any

from direct_indexing.reading.records import Record, group
from direct_indexing.standard.nodes import Form, Node, Repeats, Value

# Clients read these as lists of one.
_LISTED = ("period-start", "period-end")


def as_json(node: Node, record: Record) -> dict[str, Any]:
    """An element in IATI.cloud's shape: text sits under the element's name, and its attributes beside it."""
    shaped = _values(node, record)
    for child in node.children:
        if child.tag == "narrative":
            shaped |= _values(child, record)
            if translations := group(record, child.field):
                shaped["narrative.translations"] = [_values(child, each) for each in translations]
        elif child.repeats is not Repeats.NO:
            if members := _members(child, record):
                shaped[child.tag] = members
        elif _has_text(child):
            shaped |= _values(child, record)
        elif inner := as_json(child, record):
            shaped[child.tag] = [inner] if child.tag in _LISTED else inner
    return shaped


def _members(node: Node, parent: Record) -> list[Any]:
    """Each occurrence of a repeating element. One that is nothing but text is given as that text."""
    members = [as_json(node, member) for member in group(parent, node.field)]
    if node.repeats is Repeats.FIRST_PAIRED and (first := as_json(node, parent)):
        members.insert(0, first)
    if len(node.values) == 1 and _has_text(node):
        return [member.get(node.tag) for member in members]
    return members


def _has_text(node: Node) -> bool:
    return any(not value.name for value in node.values)


def _values(node: Node, record: Record) -> dict[str, Any]:
    prefix = node.tag if _has_text(node) else ""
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
