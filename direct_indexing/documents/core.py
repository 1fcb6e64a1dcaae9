"""Completes the documents of an IATI core as they are read: lays lists out, and adds what is not stored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import orjson

from direct_indexing.documents import columns, nested
from direct_indexing.documents.columns import COUNTS, Layout
from direct_indexing.documents.fields import (
    ACTIVITY_ID,
    BORROWED_LISTS,
    CURRENT_DATASET_FIELDS,
    LAYOUT,
    LOAD_STAMP,
    declare,
    with_names,
)
from direct_indexing.documents.listings import dataset_document
from direct_indexing.models import Dataset
from direct_indexing.standard.nodes import Node, Repeats, underscored
from direct_indexing.standard.tree import ACTIVITY
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr.fields import Core, Document, Field, Kind, Parent

_CURRENT = frozenset(field.name for field in CURRENT_DATASET_FIELDS)


@dataclass(frozen=True)
class Computed:
    field: Field
    compute: Callable[[Document, Layout], Any]


class RecordCore(Core):
    def __init__(self, name: str, fields: Iterable[Field], computed: Iterable[Computed] = (), **options: Any) -> None:
        self._computed = {each.field.name: each for each in computed}
        every = [*fields, *(each.field for each in self._computed.values())]
        super().__init__(name, [*every, LAYOUT, LOAD_STAMP], hides_duplicates=True, needs_update_log=False, **options)

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {field.name: field for field in with_names(self.name, self.declared)}

    @cached_property
    def _text_lists(self) -> frozenset[str]:
        wordless = (Kind.NUMBER, Kind.INTEGER, Kind.DATE, Kind.BOOLEAN)
        return frozenset(field.name for field in self.fields.values() if field.many and field.kind not in wordless)

    def sources(self, fields: Iterable[Field]) -> set[str]:
        found = super().sources(fields)
        while computed := [self.fields[name] for name in found if self.fields[name].computed_from is not None]:
            found = found - {field.name for field in computed} | super().sources(computed)
        return found | {LAYOUT.name} if any(self.fields[name].many for name in found) else found

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        computed = [self._computed[name] for name in wanted & self._computed.keys()]
        text_lists = wanted & self._text_lists
        for document in documents:
            layout: Layout = orjson.loads(text) if (text := document.pop(LAYOUT.name, "")) else {}
            if layout:
                columns.unpack(document, layout)
            for each in computed:
                if (value := each.compute(document, layout)) not in (None, [], {}):
                    document[each.field.name] = value
            # A gap is null among numbers and dates, and empty among texts.
            for name in text_lists.intersection(document):
                if None in document[name]:
                    document[name] = [item or "" for item in document[name]]
        if wanted & _CURRENT:
            _add_current_dataset_fields(documents)


class OfActivities(Core):
    """A core of rows, some of whose fields are read from their activity when they are asked for."""

    activities: Core

    @cached_property
    def _borrowed(self) -> frozenset[str]:
        declared = (name for name, field in self.fields.items() if field.computed_from == (ACTIVITY_ID.name,))
        return BORROWED_LISTS.intersection(self.fields).union(declared)

    def sources(self, fields: Iterable[Field]) -> set[str]:
        return super().sources(ACTIVITY_ID if field.name in self._borrowed else field for field in fields)

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        super().complete(documents, wanted - self._borrowed)
        if not (borrowed := wanted & self._borrowed):
            return
        listed = ",".join(self.activities.sources(self.activities.fields[name] for name in borrowed) | {"id"})
        by_id: dict[str, Document] = {}
        for ids in chunks({document[ACTIVITY_ID.name] for document in documents}, 5000):
            asked = {"q": "{!terms f=id cache=false}" + ",".join(ids), "fl": listed, "rows": len(ids)}
            found = get_solr().select(self.activities.name, asked)["response"]["docs"]
            self.activities.complete(found, borrowed)
            by_id |= {
                activity["id"]: {name: activity[name] for name in borrowed.intersection(activity)} for activity in found
            }
        for document in documents:
            document.update(by_id.get(document[ACTIVITY_ID.name], ()))


class RowCore(OfActivities, RecordCore):
    def __init__(self, name: str, activities: Core, *parts: Iterable[Any], **options: Any) -> None:
        self.activities = activities
        super().__init__(name, *parts, parent=Parent(activities.name, ACTIVITY_ID.name), **options)


def _add_current_dataset_fields(documents: list[Document]) -> None:
    current = {}
    for uids in chunks({document.get("dataset_id") for document in documents}):
        for dataset in Dataset.objects.filter(uid__in=uids).select_related("publisher"):
            values = {f"dataset_{name}": value for name, value in dataset_document(dataset).items()}
            current[dataset.uid] = {
                name: value[0] if isinstance(value, list) else value
                for name, value in values.items()
                if name in _CURRENT
            }
    for document in documents:
        document.update(current.get(document.get("dataset_id", ""), {}))


def json_fields() -> Iterator[Computed]:
    def compute(node: Node, document: Document, layout: Layout) -> Any:
        record = columns.to_records(Node("", children=(node,)), document, layout)[0]
        if node.repeats is Repeats.NO:
            return record and orjson.dumps(nested.as_json(node, record)).decode()
        return [orjson.dumps(nested.as_json(node, member)).decode() for member in nested.group(record, node.field)]

    for node in ACTIVITY.children:
        if node.children or node.repeats is Repeats.YES:
            field = declare(
                f"json.{node.tag}",
                Kind.STORED,
                f"Each {node.tag} element as JSON.",
                many=node.repeats is Repeats.YES,
                computed_from=(LAYOUT.name, *(value.field for each, _ in node.walk() for value in each.values)),
            )
            yield Computed(field, partial(compute, node))


def _index_list(dotted: str, description: str, sources: tuple[str, ...], compute: Any) -> Computed:
    return Computed(declare(f"{dotted}-index", Kind.INTEGER, description, many=True, computed_from=sources), compute)


def position_lists(*dotted: str, paired_with: str = "") -> Iterator[Computed]:
    """`paired_with` names a list that has one item for each element, to cut off the narratives' translations."""

    def compute(name: str, document: Document, layout: Layout) -> list[int]:
        return nested.positions(document.get(name, ()))[: len(document.get(paired_with, ())) or None]

    for each in dotted:
        sources = tuple(filter(None, (underscored(each), paired_with)))
        yield _index_list(each, f"Each element's position in {each}, or -1.", sources, partial(compute, sources[0]))


def start_lists(*dotted: str) -> Iterator[Computed]:
    def compute(name: str, document: Document, layout: Layout) -> list[int]:
        return nested.first_positions(_sizes(layout, name))

    for each in dotted:
        description = f"For each parent, the position of its first {each}, or -1."
        yield _index_list(each, description, (LAYOUT.name,), partial(compute, underscored(each)))


def size_list(dotted: str) -> Computed:
    description = f"How many {dotted} elements each parent has."
    return _index_list(dotted, description, (LAYOUT.name,), lambda _, layout: _sizes(layout, underscored(dotted)))


def _sizes(layout: Layout, name: str) -> list[int]:
    sizes = layout.get(name + COUNTS)
    return sizes if isinstance(sizes, list) else []
