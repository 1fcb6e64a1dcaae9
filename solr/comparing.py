"""Finds the differences between the documents that a core holds and those that it should hold.

What it should hold is given as JSON, which is quicker, or as fingerprints, which take less memory.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import orjson

from solr.client import Solr
from solr.fields import Core, Document, Field, Kind
from solr.schema import ANALYSED

# Within a string a quotation mark is escaped, so only the key can match.
_ID = re.compile(rb'"id":("(?:[^"\\]|\\.)*")')


class Differences(NamedTuple):
    """The ids of the documents that a core lacks, holds wrongly, and should not hold."""

    missing: list[str]
    differing: list[str]
    surplus: list[str]


def differences(solr: Solr, core: Core, expected: Mapping[str, int]) -> Differences:
    """Compares all the core's documents with `expected`, which comes from `fingerprints`."""
    return _differences(solr, core, expected, "*:*", lambda wanted, held: wanted == _fingerprint(core, held))


def differences_from_json(
    solr: Solr, core: Core, expected: Mapping[str, bytes], query: str, ignored: Collection[str]
) -> Differences:
    """Compares the documents that match the query with `expected`, which comes from `by_id` or `serialised`."""
    readers = {name: read for name, read in _readers(core).items() if name not in ignored}
    return _differences(solr, core, expected, query, lambda sent, held: _agree(orjson.loads(sent), held, readers))


def _differences(
    solr: Solr, core: Core, expected: Mapping[str, Any], query: str, agree: Callable[[Any, Document], bool]
) -> Differences:
    unseen = dict(expected)
    differing, surplus = [], []
    for page in solr.pages(core.name, {"q": query, "fl": "*", "indent": "off"}, 5000):
        for held in page:
            if held["id"] not in unseen:
                surplus.append(held["id"])
            elif not agree(unseen.pop(held["id"]), held):
                differing.append(held["id"])
    return Differences(list(unseen), differing, surplus)


def by_id(documents: Iterable[bytes]) -> dict[str, bytes]:
    """Returns documents that are compact JSON, by id. They are not parsed, which would take as long as comparing."""
    return {orjson.loads(match[1]): each for each in documents if (match := _ID.search(each))}


def serialised(documents: Iterable[Document]) -> dict[str, bytes]:
    """Returns each document as JSON, by id."""
    return {document["id"]: orjson.dumps(document) for document in documents}


def fingerprints(core: Core, documents: Iterable[Document]) -> dict[str, int]:
    """Returns each document's fingerprint, by id."""
    return {document["id"]: _fingerprint(core, document) for document in documents}


def _fingerprint(core: Core, document: Document) -> int:
    """A hash that is equal, within one process, for a document as sent and as returned for `fl=*`."""
    readers = _readers(core)
    values = {name: readers[name](value) for name, value in document.items() if name in readers}
    return hash(orjson.dumps({name: value for name, value in values.items() if value}, option=orjson.OPT_SORT_KEYS))


def _agree(sent: Document, held: Document, readers: Mapping[str, Callable[[Any], list[Any]]]) -> bool:
    """Nearly every value comes back as it was sent, or as a list of one. Only the others need reading."""
    unequal = [name for name, value in sent.items() if held.get(name) != value and held.get(name) != [value]]
    unequal += held.keys() - sent.keys()
    return all(readers[name](sent.get(name)) == readers[name](held.get(name)) for name in unequal if name in readers)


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


@cache
def _readers(core: Core) -> dict[str, Callable[[Any], list[Any]]]:
    return {name: _reader(field) for name, field in core.fields.items() if field.stored or field.kind not in ANALYSED}


def _reader(field: Field) -> Callable[[Any], list[Any]]:
    read = _READERS.get(field.kind, str)

    def read_all(given: Any) -> list[Any]:
        listed = given if isinstance(given, list) else [given]
        values = [read(each) for each in listed if each is not None]
        # A field that is not stored comes back from its column, sorted and distinct.
        return values if field.stored else sorted(set(values))

    return read_all
