"""The vocabulary in which the Standard's tree is declared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from solr.fields import Kind

LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"


class Form(Enum):
    """How a value is written, which decides how it is read, with the kind of Solr field that holds it."""

    CODE = auto(), Kind.CODE
    UPPER_CODE = auto(), Kind.CODE
    LANGUAGE = auto(), Kind.CODE
    CURRENCY = auto(), Kind.CODE
    REFERENCE = auto(), Kind.REFERENCE
    TEXT = auto(), Kind.TEXT
    NAME = auto(), Kind.NAME
    AMOUNT = auto(), Kind.NUMBER
    PERCENTAGE = auto(), Kind.NUMBER
    INTEGER = auto(), Kind.INTEGER
    DATE = auto(), Kind.DATE
    MOMENT = auto(), Kind.DATE
    BOOLEAN = auto(), Kind.BOOLEAN

    def __init__(self, number: int, kind: Kind) -> None:
        self.kind = kind


class Repeats(Enum):
    """Whether an element may occur more than once in its parent."""

    NO = auto()
    YES = auto()
    # The first of each parent is listed in the parent's position, so that it pairs with the parent's other
    # values. The rest follow at the end of the list.
    FIRST_PAIRED = auto()


def underscored(dotted: str) -> str:
    """A dotted name as Solr has it: `value.value-date` is `value_value_date`."""
    return dotted.replace(".", "_").replace("-", "_")


@dataclass(frozen=True)
class Value:
    """An attribute or, with no name, the element's own text."""

    name: str = ""
    form: Form = Form.CODE
    default: Any = None
    required: bool = False  # its absence changes totals, so it is reported
    spellings: str = ""  # the list of 1.x codes and labels that also name its codes
    codelists: Mapping[str, str] | None = None  # by vocabulary, or under "" if there is none
    dotted: str = ""
    field: str = ""
    label: str = ""  # dotted name of the code's name, if it gets one
    quarter: str = ""  # dotted name of the date's quarter, if it gets one


@dataclass(frozen=True)
class Node:
    """An element of the Standard. `named` fills in `dotted` and `field`."""

    tag: str
    values: tuple[Value, ...] = ()
    children: tuple["Node", ...] = ()
    repeats: Repeats = Repeats.NO
    required: bool = False
    dotted: str = ""
    field: str = ""

    def child(self, tag: str) -> "Node":
        """The child with this tag."""
        return next(child for child in self.children if child.tag == tag)

    def walk(self, many: bool = False) -> Iterator[tuple["Node", bool]]:
        """This node and its descendants, each with whether it can occur more than once within this one."""
        yield self, many
        for child in self.children:
            yield from child.walk(many or child.repeats is not Repeats.NO)


def one(tag: str, *parts: Value | Node, repeats: Repeats = Repeats.NO) -> Node:
    """An element that occurs at most once."""
    values = tuple(part for part in parts if isinstance(part, Value))
    return Node(tag, values, tuple(part for part in parts if isinstance(part, Node)), repeats)


def exactly_one(tag: str, *parts: Value | Node) -> Node:
    """An element whose absence is reported."""
    return replace(one(tag, *parts), required=True)


def many(tag: str, *parts: Value | Node) -> Node:
    """An element that may repeat."""
    return one(tag, *parts, repeats=Repeats.YES)


def named(node: Node, dotted: str = "") -> Node:
    """The tree with every name filled in: a name is the path below the record's own element, joined by dots."""

    def below(name: str) -> str:
        return f"{dotted}.{name}".strip(".")

    def name_value(value: Value) -> Value:
        path = below(value.name)
        label = ""
        if value.codelists:
            label = below("name") if value.name == "code" else f"{path}.name"
        quarter = below("quarter") if value.name == "iso-date" else ""
        return replace(value, dotted=path, field=underscored(path), label=label, quarter=quarter)

    return replace(
        node,
        dotted=dotted,
        field=underscored(dotted),
        values=tuple(map(name_value, node.values)),
        children=tuple(named(child, below(child.tag)) for child in node.children),
    )
