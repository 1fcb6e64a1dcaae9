"""Writes a reply in Solr's XML, where each value is an element named after its type."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from iaticloud.exports.cells import Column
from solr.fields import Document, Kind

_TAGS = {str: "str", int: "int", float: "double"}
_LARGEST_INT = 2**31 - 1
# JSON gives these as flat lists of names and counts.
_COUNT_LISTS = ("facet_fields", "counts")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def pieces(reply: Document, documents: Iterable[Document], columns: Mapping[str, Column]) -> Iterator[bytes]:
    """Yields the reply, with `documents` as those of its response. What follows them is read only after them."""
    dates = {name for name, column in columns.items() if column.kind is Kind.DATE}
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<response>\n'
    if "responseHeader" in reply:
        yield _line(_element("responseHeader", reply["responseHeader"], dates))
    if "response" in reply:
        yield _line(_result_opening("response", reply["response"]))
        for document in documents:
            yield _line(_document(document, dates))
        yield b"</result>\n"
    for name, value in reply.items():
        if name not in ("responseHeader", "response"):
            yield _line(_element(name, value, dates))
    yield b"</response>\n"


def _line(text: str) -> bytes:
    return NOT_IN_XML.sub("\ufffd", text).encode() + b"\n"


def _result_opening(name: str, result: Document) -> str:
    return f'<result name={quoteattr(name)} numFound="{result["numFound"]}" start="{result.get("start", 0)}">'


def _document(document: Document, dates: set[str]) -> str:
    fields = (_element(name, value, dates, is_date=name in dates) for name, value in document.items())
    return f"<doc>{''.join(fields)}</doc>"


def _element(name: str | None, value: Any, dates: set[str], is_date: bool = False) -> str:
    named = "" if name is None else f" name={quoteattr(name)}"
    if value is None:
        return f"<null{named}/>"
    if isinstance(value, bool):
        return f"<bool{named}>{str(value).lower()}</bool>"
    if isinstance(value, list):
        return f"<arr{named}>{''.join(_element(None, item, dates, is_date) for item in value)}</arr>"
    if isinstance(value, dict) and isinstance(value.get("docs"), list):
        documents = "".join(_document(document, dates) for document in value["docs"])
        return f"{_result_opening(name or '', value)}{documents}</result>"
    if isinstance(value, dict):
        return f"<lst{named}>{''.join(_member(name, key, item, dates) for key, item in value.items())}</lst>"
    tag = "date" if is_date else _tag(name, value)
    return f"<{tag}{named}>{escape(str(value))}</{tag}>"


def _tag(name: str | None, value: str | float) -> str:
    """Clients find a value by its tag, as in int[@name='status']."""
    if isinstance(value, int) and abs(value) > _LARGEST_INT:
        return "long"
    if name == "score" and isinstance(value, float):
        return "float"
    return _TAGS[type(value)]


def _member(owner: str | None, name: str, value: Any, dates: set[str]) -> str:
    is_count_list = owner in _COUNT_LISTS or name in _COUNT_LISTS
    if is_count_list and isinstance(value, list):
        counts = (_count(counted, count) for counted, count in zip(value[::2], value[1::2], strict=True))
        return f"<lst name={quoteattr(name)}>{''.join(counts)}</lst>"
    return _element(name, value, dates)


def _count(counted: Any, count: int) -> str:
    """The count of the documents that have no value has no name."""
    if counted is None:
        return f"<int>{count}</int>"
    return f"<int name={quoteattr(str(counted))}>{count}</int>"
