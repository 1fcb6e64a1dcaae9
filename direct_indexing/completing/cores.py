"""The kinds of IATI core, each of which knows how to complete its documents as they are read."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import orjson

from direct_indexing.completing.computed import Computed
from direct_indexing.documents import columns
from direct_indexing.documents.columns import Layout
from direct_indexing.documents.fields import (
    ACTIVITY_ID,
    BORROWED_LISTS,
    CURRENT_DATASET_FIELDS,
    LAYOUT,
    LOAD_STAMP,
    with_names,
)
from direct_indexing.documents.money_fields import sector_group
from direct_indexing.listing_cores import as_record_fields, dataset_document
from direct_indexing.models import Dataset
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr.fields import Core, Document, Field, Kind, Parent

_CURRENT = frozenset(field.name for field in CURRENT_DATASET_FIELDS)


class RecordCore(Core):
    """A core whose documents hold packed lists, which are laid out again on reading."""

    def __init__(self, name: str, fields: Iterable[Field], computed: Iterable[Computed] = (), **options: Any) -> None:
        self._computed = {each.field.name: each for each in computed}
        # Looks up the dataset core's documents by id.
        self.dataset_documents: Callable[[Iterable[str]], Iterable[Document]] = _public_dataset_documents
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
        if any(self.fields[name].many for name in found):
            found.add(LAYOUT.name)
        return found

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        computed = [self._computed[name] for name in wanted & self._computed.keys()]
        text_lists = wanted & self._text_lists
        for document in documents:
            layout: Layout = orjson.loads(document.pop(LAYOUT.name, "{}"))
            columns.unpack(document, layout)
            for each in computed:
                value = each.compute(document, layout)
                if value not in (None, [], {}):
                    document[each.field.name] = value
            # A gap is null among numbers and dates, and empty among texts.
            for name in text_lists.intersection(document):
                if None in document[name]:
                    document[name] = [item or "" for item in document[name]]
        if wanted & _CURRENT:
            self._add_current_dataset_fields(documents)

    def _add_current_dataset_fields(self, documents: list[Document]) -> None:
        current = {}
        for uids in chunks({document.get("dataset_id", "") for document in documents}):
            for dataset in self.dataset_documents(uids):
                current[dataset["id"]] = as_record_fields(dataset, _CURRENT)
        for document in documents:
            document.update(current.get(document.get("dataset_id", ""), {}))


class BorrowingCore(Core):
    """A core of rows, some of whose fields are read from their activity when they are asked for."""

    def __init__(self, name: str, activities: Core, *parts: Iterable[Any], **options: Any) -> None:
        self.activities = activities
        super().__init__(name, *parts, parent=Parent(activities.name, ACTIVITY_ID.name, "iati_identifier"), **options)

    @cached_property
    def _borrowed(self) -> frozenset[str]:
        declared = (name for name, field in self.fields.items() if field.computed_from == (ACTIVITY_ID.name,))
        return BORROWED_LISTS.intersection(self.fields).union(declared)

    def sources(self, fields: Iterable[Field]) -> set[str]:
        return super().sources(ACTIVITY_ID if field.name in self._borrowed else field for field in fields)

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        super().complete(documents, wanted - self._borrowed)
        borrowed = wanted & self._borrowed
        if not borrowed:
            return
        listed = ",".join(self.activities.sources(self.activities.fields[name] for name in borrowed) | {"id"})
        by_id: dict[str, Document] = {}
        for ids in chunks({document[ACTIVITY_ID.name] for document in documents}, 5000):
            asked = {"q": "{!terms f=id cache=false}" + ",".join(ids), "fl": listed, "rows": len(ids)}
            found = get_solr().select(self.activities.name, asked)["response"]["docs"]
            self.activities.complete(found, borrowed)
            for activity in found:
                by_id[activity["id"]] = {name: activity[name] for name in borrowed.intersection(activity)}
        for document in documents:
            document.update(by_id.get(document[ACTIVITY_ID.name], ()))


class RowCore(BorrowingCore, RecordCore):
    """A core with one document for each transaction, budget or result."""


class FlowCore(BorrowingCore):
    """The core of split rows, from which totals are made."""

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        super().complete(documents, wanted)
        if "sector_group" in wanted:
            for document in documents:
                document["sector_group"] = sector_group(document["sector"])


def _public_dataset_documents(uids: Iterable[str]) -> Iterable[Document]:
    return map(dataset_document, Dataset.objects.filter(uid__in=uids).select_related("publisher"))
