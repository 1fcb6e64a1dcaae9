"""Streams rows as CSV or XLSX. A cell is None, text, a number, a boolean, a date, or a list of these."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from iaticloud.api.cells import as_text, batches
from iaticloud.api.workbook import xlsx_chunks

__all__ = ["CsvStyle", "csv_chunks", "xlsx_chunks"]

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
    style = style or CsvStyle()
    buffer = io.StringIO()
    buffer.write("\ufeff" if style.bom else "")
    writer = csv.writer(
        buffer if style.newline == "\r\n" else _OtherNewline(buffer, style.newline),
        delimiter=style.separator,
        quotechar=style.quote,
        escapechar=style.escape,
        quoting=csv.QUOTE_MINIMAL if style.quote else csv.QUOTE_NONE,
    )
    null = style.null
    for batch in batches(chain([headings] if style.header else [], rows)):
        writer.writerows(
            [
                null
                if cell is None
                else text
                if (text := cell if type(cell) is str else as_text(cell))[:1] not in _FORMULA_STARTS
                else _defused(text)
                for cell in row
            ]
            for row in batch
        )
        yield buffer.getvalue().encode()
        buffer.seek(0)
        buffer.truncate()


def _defused(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _NUMBERS.fullmatch(text) else text


@dataclass
class _OtherNewline:
    """The csv module quotes only the line breaks that end its own rows, so it keeps CRLF and this swaps it."""

    buffer: io.StringIO
    newline: str

    def write(self, row: str) -> None:
        self.buffer.write(row[:-2] + self.newline)
