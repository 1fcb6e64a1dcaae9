"""The fields that are worked out from a document's stored ones when a client asks for them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import orjson

from direct_indexing.completing import nested
from direct_indexing.documents import columns
from direct_indexing.documents.columns import COUNTS, Layout
from direct_indexing.documents.fields import LAYOUT, declare
from direct_indexing.documents.money_fields import holders_in
from direct_indexing.reading.records import group
from direct_indexing.standard.nodes import Node, Repeats, underscored
from direct_indexing.standard.tree import ACTIVITY
from solr.fields import Document, Field, Kind

Compute = Callable[[Document, Layout], Any]

_QUOTE_PARTS = (
    ("rate", Kind.NUMBER, "Units of {} for one of the value's currency."),
    ("source", Kind.CODE, "Whose rate gave the value in {}."),
    ("month", Kind.CODE, "The month of the rate that gave the value in {}."),
    ("estimated", Kind.BOOLEAN, "Whether the rate into {} is another month's."),
)
_parsed_quotes = lru_cache(maxsize=8192)(orjson.loads)


@dataclass(frozen=True)
class Computed:
    """A field, and the function that gives its value for an unpacked document."""

    field: Field
    compute: Compute


def json_fields() -> Iterator[Computed]:
    """The `json.*` fields: one for each of an activity's elements that repeats or has children."""
    for node in ACTIVITY.children:
        many = node.repeats is Repeats.YES
        if node.children or many:
            sources = (LAYOUT.name, *(value.field for each, _ in node.walk() for value in each.values))
            description = f"Each {node.tag} element as JSON."
            field = declare(f"json.{node.tag}", Kind.STORED, description, many=many, computed_from=sources)
            yield Computed(field, partial(_as_json, node))


def _as_json(node: Node, document: Document, layout: Layout) -> Any:
    record = columns.to_record(Node("", children=(node,)), document, layout)
    if node.repeats is Repeats.NO:
        return record and orjson.dumps(nested.as_json(node, record)).decode()
    return [orjson.dumps(nested.as_json(node, member)).decode() for member in group(record, node.field)]


def position_list(dotted: str, paired_with: str = "") -> Computed:
    """The `-index` list that gives each element's position in a field's list, or -1 if it has no value.

    `paired_with` names a list that has one item for each element, to cut off the narratives' translations.
    """
    name = underscored(dotted)

    def positions(document: Document, layout: Layout) -> list[int]:
        values = document.get(name, ())[: len(document.get(paired_with, ())) or None]
        return [-1 if value is None else position for position, value in enumerate(values)]

    sources = tuple(filter(None, (name, paired_with)))
    return _index_list(dotted, f"Each element's position in {dotted}, or -1.", sources, positions)


def start_list(dotted: str) -> Computed:
    """The `-index` list that gives the position of each parent's first such element, or -1 if it has none."""
    name = underscored(dotted)

    def starts(document: Document, layout: Layout) -> list[int]:
        found, start = [], 0
        for size in _sizes(name, document, layout):
            found.append(start if size else -1)
            start += size
        return found

    return _index_list(dotted, f"For each parent, the position of its first {dotted}, or -1.", (LAYOUT.name,), starts)


def size_list(dotted: str) -> Computed:
    """The `-index` list that gives the number of such elements in each parent."""
    description = f"How many {dotted} elements each parent has."
    return _index_list(dotted, description, (LAYOUT.name,), partial(_sizes, underscored(dotted)))


def _index_list(dotted: str, description: str, sources: tuple[str, ...], compute: Compute) -> Computed:
    return Computed(declare(f"{dotted}-index", Kind.INTEGER, description, many=True, computed_from=sources), compute)


def _sizes(name: str, document: Document, layout: Layout) -> list[int]:
    sizes = layout.get(name + COUNTS)
    return sizes if isinstance(sizes, list) else []


def conversion_fields(core: str, currencies: Sequence[str]) -> Iterator[Computed]:
    """The fields that say how each value was converted. They are stored as one text, which many values share."""
    for holder, many in holders_in(core):
        quotes = f"{holder.value}_quotes"
        for target, code in enumerate(currencies):
            name = f"{holder.dotted}.value-{code.lower()}.conversion"
            for part, (ending, kind, description) in enumerate(_QUOTE_PARTS):
                field = declare(f"{name}-{ending}", kind, description.format(code), many=many, computed_from=(quotes,))
                yield Computed(field, partial(_part_of_quotes, quotes, target, part))
            sources = (holder.currency,)
            field = declare(f"{name}-currency", Kind.CODE, "The value's own.", many=many, computed_from=sources)
            yield Computed(field, partial(_copy_of, holder.currency))


def _part_of_quotes(source: str, target: int, part: int, document: Document, layout: Layout) -> Any:
    def pick(text: str | None) -> Any:
        quote = _parsed_quotes(text)[target] if text else None
        return quote and quote[part]

    held = document.get(source)
    if isinstance(held, list):
        return [pick(text) for text in held]
    return pick(held)


def _copy_of(source: str, document: Document, layout: Layout) -> Any:
    return document.get(source)
