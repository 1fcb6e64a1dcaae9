"""Finds the differences between the documents that a core holds and those that it should hold."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import orjson

from solr.client import Solr
from solr.fields import Core, Document, Field, Kind
from solr.schema import ANALYSED


class Differences(NamedTuple):
    """The ids of the documents that a core lacks, holds wrongly, and should not hold."""

    missing: list[str]
    differing: list[str]
    surplus: list[str]


def differences(
    solr: Solr, core: Core, expected: dict[str, int], query: str = "*:*", ignored: Collection[str] = ()
) -> Differences:
    """Compares the documents that match the query with `expected`, which comes from `fingerprints` and is used up."""
    differing, surplus = [], []
    for page in solr.pages(core.name, {"q": query, "fl": "*"}):
        for identifier, held in fingerprints(core, page, ignored).items():
            if identifier not in expected:
                surplus.append(identifier)
            elif expected.pop(identifier) != held:
                differing.append(identifier)
    return Differences(list(expected), differing, surplus)


def fingerprints(core: Core, documents: Iterable[Document], ignored: Collection[str] = ()) -> dict[str, int]:
    """Returns each document's fingerprint, by id."""
    return {document["id"]: fingerprint(core, document, ignored) for document in documents}


def _moment(text: str) -> str:
    return datetime.fromisoformat(text).isoformat(timespec="milliseconds")


def _number(value: Any) -> float:
    return float(value) + 0.0  # -0.0 becomes 0.0


_READERS: dict[Kind, Callable[[Any], Any]] = {
    Kind.NUMBER: _number,
    Kind.INTEGER: int,
    Kind.DATE: _moment,
    Kind.BOOLEAN: bool,
}


def fingerprint(core: Core, document: Document, ignored: Collection[str] = ()) -> int:
    """Returns a hash that is equal, within one process, for a document as sent and as returned for `fl=*`."""
    readers = _readers(core)
    values = {
        name: readers[name](value)
        for name, value in document.items()
        if value is not None and value != [] and name not in ignored and name in readers
    }
    return hash(orjson.dumps(values, option=orjson.OPT_SORT_KEYS))


@cache
def _readers(core: Core) -> dict[str, Callable[[Any], Any]]:
    return {name: _reader(field) for name, field in core.fields.items() if field.stored or field.kind not in ANALYSED}


def _reader(field: Field) -> Callable[[Any], Any]:
    read = _READERS.get(field.kind, str)

    def read_all(given: Any) -> list[Any]:
        listed = given if isinstance(given, list) else [given]
        values = [read(each) for each in listed if each is not None]
        # A field that is not stored comes back from its column, sorted and distinct.
        return values if field.stored else sorted(set(values))

    return read_all
