"""Tells whether a document as Solr returns it is the one that was sent."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import cache
from typing import Any

import orjson

from solr.fields import Core, Document, Field, Kind
from solr.schema import ANALYSED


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
    """Equal, within one process, for a document as sent and as returned for `fl=*`."""
    readers = _readers(core)
    values = {
        name: read(value)
        for name, value in document.items()
        if value is not None and value != [] and name not in ignored and (read := readers.get(name))
    }
    return hash(orjson.dumps(values, option=orjson.OPT_SORT_KEYS))


@cache
def _readers(core: Core) -> dict[str, Callable[[Any], Any]]:
    return {name: _reader(field) for name, field in core.fields.items() if field.stored or field.kind not in ANALYSED}


def _reader(field: Field) -> Callable[[Any], Any]:
    read = _READERS.get(field.kind, str)

    def read_all(given: Any) -> list[Any]:
        values = [read(each) for each in (given if isinstance(given, list) else [given]) if each is not None]
        return values if field.stored else sorted(set(values))

    return read_all
