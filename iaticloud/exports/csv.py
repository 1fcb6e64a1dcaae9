"""Streams rows as CSV. A cell is None, text, a number, a boolean, a date, or a list of these."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from types import SimpleNamespace
from typing import Any

from iaticloud.exports.cells import as_text, gathered

CSV = "text/csv; charset=utf-8"

# A spreadsheet skips blanks before it looks for a formula.
_FORMULA_STARTS = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBERS = re.compile(r"-\d+(\.\d+)?([ |,;]+-?\d+(\.\d+)?)*\|*")


@dataclass(frozen=True)
class CsvStyle:
    separator: str = ","
    quote: str | None = '"'
    escape: str | None = None
    newline: str = "\r\n"
    header: bool = True
    null: str = ""
    # Without the byte order mark, Excel reads the file in the computer's own code page.
    bom: bool = True


def csv_chunks(
    headings: Sequence[str], rows: Iterable[Sequence[Any]], style: CsvStyle | None = None
) -> Iterator[bytes]:
    """Yields a CSV file in chunks. A text that a spreadsheet would run as a formula gets a ' in front."""
    return gathered(_lines(headings, rows, style or CsvStyle()))


def _lines(headings: Sequence[str], rows: Iterable[Sequence[Any]], style: CsvStyle) -> Iterator[bytes]:
    # The writer returns what its file's `write` does, which here is the line. It quotes only the line breaks that
    # end its own lines, so it keeps CRLF, which is swapped afterwards.
    line_of = csv.writer(
        SimpleNamespace(write=str),
        delimiter=style.separator,
        quotechar=style.quote,
        escapechar=style.escape,
        quoting=csv.QUOTE_MINIMAL if style.quote else csv.QUOTE_NONE,
    ).writerow
    # A style without a quote or an escape looks for a line break instead, since every text contains "".
    separator, quote, escape = style.separator, style.quote or "\n", style.escape or "\n"

    # The writer is slow for each character, and the long texts of an activity recur on all its rows.
    @lru_cache(maxsize=256)
    def written(text: str) -> str:
        return line_of([_defused(text)])[:-2]

    null = style.null and line_of([style.null])[:-2]
    if style.bom:
        yield codecs.BOM_UTF8
    if style.header:
        rows = chain([headings], rows)
    for row in rows:
        # The test is written in the loop, as a call for each cell would slow a download.
        cells = []
        for cell in row:
            if cell is None:
                cells.append(null)
                continue
            text = cell if type(cell) is str else as_text(cell)
            if (
                text[:1] in _FORMULA_STARTS
                or separator in text
                or quote in text
                or escape in text
                or "\n" in text
                or "\r" in text
            ):
                text = written(text)
            cells.append(text)
        # A row of one empty cell must not look like a blank line.
        yield ((separator.join(cells) or line_of(cells)[:-2]) + style.newline).encode()


def _defused(text: str) -> str:
    if _FORMULA.match(text) and not _NUMBERS.fullmatch(text):
        return "'" + text
    return text
