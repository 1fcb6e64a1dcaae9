"""Solr's `csv.*` parameters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from iaticloud.api.protocol.parameters import Parameters
from iaticloud.errors import Refused
from iaticloud.exports.cells import LIST_SEPARATOR, as_text, joined
from iaticloud.exports.csv import CsvStyle, csv_chunks

LONGEST_NULL = 100


def csv_with_options(parameters: Parameters, headings: Sequence[str], rows: Iterable[list[Any]]) -> Iterator[bytes]:
    """Yields the rows as CSV, in the style that the request's `csv.*` parameters ask for."""
    escape = _character(parameters, "csv.escape")
    # An escape takes the place of quotes, except in a single column, where only quotes can show an empty cell.
    usual_quote = None if escape and len(headings) > 1 else '"'
    style = CsvStyle(
        separator=_character(parameters, "csv.separator") or ",",
        quote=_character(parameters, "csv.encapsulator") or usual_quote,
        escape=escape,
        newline=_newline(parameters),
        header=parameters.is_on("csv.header", True),
        null=parameters.get("csv.null")[:LONGEST_NULL],
        bom=parameters.is_on("csv.bom", True),
    )
    marks = [mark for mark in (style.separator, style.quote, style.escape) if mark]
    if len(set(marks)) < len(marks):
        raise Refused("csv.separator, csv.encapsulator and csv.escape must differ from each other.")
    if any(".csv." in name or name.startswith("csv.mv.") for name in parameters.first):
        joiners = [_joiner(parameters, heading) for heading in headings]
        rows = (
            [join(cell) if type(cell) is list else cell for join, cell in zip(joiners, row, strict=True)]
            for row in rows
        )
    return csv_chunks(headings, rows, style)


def _newline(parameters: Parameters) -> str:
    newline = parameters.get("csv.newline").replace("\\r", "\r").replace("\\n", "\n") or "\r\n"
    if newline not in ("\r\n", "\n", "\r"):
        raise Refused("csv.newline is \\r\\n, \\n or \\r.")
    return newline


def _character(parameters: Parameters, *names: str) -> str | None:
    for name in names:
        if value := parameters.get(name).replace("\\t", "\t"):
            if len(value) != 1 or value in "\r\n\0":
                raise Refused(f"{name} is one character, and no line break.")
            return value
    return None


def _joiner(parameters: Parameters, heading: str) -> Callable[[list[Any]], str]:
    separator, quote, escape = (
        _character(parameters, f"f.{heading}.csv.{option}", f"csv.mv.{option}")
        for option in ("separator", "encapsulator", "escape")
    )
    between = separator or LIST_SEPARATOR
    if not (quote or escape or "csv.mv.escape" in parameters.first):
        if between == "\\":
            raise Refused("To join a list's items by a backslash, also set csv.mv.escape or csv.mv.encapsulator.")
        return lambda items: joined(items, between)

    def protected(text: str) -> str:
        if quote and (between in text or quote in text):
            return quote + text.replace(quote, quote * 2) + quote
        if escape and not quote:
            return text.replace(escape, escape * 2).replace(between, escape + between)
        return text

    mark = quote or escape

    def join(items: list[Any]) -> str:
        texts = [item if type(item) is str else as_text(item) for item in items]
        plainly = between.join(texts)
        # Few lists have an item to protect, and one look at the whole is far quicker than a look at each.
        if plainly.count(between) < len(texts) and not (mark and mark in plainly):
            return plainly
        return between.join(map(protected, texts))

    return join
