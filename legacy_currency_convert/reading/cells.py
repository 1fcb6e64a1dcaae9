"""Tables, months and numbers as the IMF writes them and as spreadsheets save them again."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Any

import orjson

from iaticloud.errors import Refused
from iaticloud.text import dates
from iaticloud.text.decoding import decode
from legacy_currency_convert import months
from legacy_currency_convert.sources import CURRENCY_CODE

DELIMITERS = ",;\t|"
LINES_BEFORE_HEADER = 30
_GAPS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "..", "..."}
_YEAR = re.compile(r"([12])[.,]?([019][0-9]{2})(?:[.,]0+)?")
_YEAR_AND_MONTH = re.compile(r"([0-9]{4})(?:[-/. ]M?|M|(?=[0-9]{2}))([0-9]{1,2})", re.I)
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{2})([0-9]{2}))(?:[TZ +-].*)?", re.I)
_GROUPING = re.compile(r"[ '’\xa0\u202f]")
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_POINT = re.compile(r"[-+]?([1-9][0-9]{0,2}(,[0-9]{2,3})*,[0-9]{3}|[0-9]*)(\.[0-9]*)?([eE][-+]?[0-9]+)?")
_SWAP = str.maketrans(",.", ".,")


def text_of(content: bytes) -> str:
    """The text of a file in any encoding that spreadsheets write."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise Refused("It is a workbook or an archive. Save it as CSV, or unpack it.")
    return decode(content)


def json_of(text: str) -> Any:
    """The value that a JSON text holds."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Refused(f"Its JSON is broken or cut off: {error}.") from None


def rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of every row that has something in it."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield reader.line_num, row
    except csv.Error as error:
        raise Refused(f"Line {reader.line_num} is cut off or wrongly quoted: {error}.") from None


def heading(cell: str) -> str:
    """Return a column's name in lower case, with underscores between its words."""
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def headings(row: list[str]) -> set[str]:
    """Return the names in a line that was split at a delimiter with no regard to its quotes."""
    return {heading(cell.strip(' "')) for cell in row}


def year(cell: str) -> int:
    """The year in a cell, which a spreadsheet may have written as 2020.0 or 2,020."""
    match = _YEAR.fullmatch(_GROUPING.sub("", cell.strip()))
    if not match:
        raise Refused(f"{cell[:40]!r} is not a year. Write it as in 2020.")
    return int(match[1] + match[2])


@lru_cache(1024)
def currency(cell: str) -> str:
    """Return the cell as a currency code in capitals, or refuse it."""
    if not CURRENCY_CODE.match(code := cell.strip().upper()):
        raise Refused(f"{cell[:40]!r} is not a currency code of three letters.")
    return code


@lru_cache(4096)
def month(cell: str) -> str:
    """The month that the text names, or in which its day lies."""
    text = cell.strip()
    if match := _YEAR_AND_MONTH.fullmatch(text):
        found = {f"{match[1]}-{int(match[2]):02}"}
    else:
        found = {months.month_of(day) for day in readings_of_date(text)}
    if len(found) != 1 or not months.PATTERN.match(only := found.pop()):
        raise Refused(f"{text[:40]!r} is not a date, or could be in several months. Write 2020-03 or 2020-03-15.")
    return only


def readings_of_date(text: str) -> set[date]:
    """Return the days that the text could mean. One that starts with its year has the month next."""
    if not re.match("[0-9]{4}[-/.][0-9]|[0-9]{8}", text):
        return {moment.date() for moment in dates.readings(text, ignoretz=True)}
    with suppress(ValueError):
        if match := _YEAR_FIRST.fullmatch(text):
            return {date(*(int(part) for part in match.groups() if part))}
    return set()


def number_reader(column: Iterable[str]) -> Callable[[str], float | None]:
    """Reads the numbers of one file, whose other cells show whether 1,435 has a decimal comma. A gap gives None."""
    has_point = has_comma = False
    for cell in column:
        text = _GROUPING.sub("", cell)
        if ("." in text or "," in text) and not _EITHER_WAY.fullmatch(text):
            has_point = bool(_POINT.fullmatch(text))
            has_comma = not has_point and bool(_POINT.fullmatch(text.translate(_SWAP)))
            if has_point or has_comma:
                break

    def read(cell: str) -> float | None:
        if not has_comma and "_" not in cell:
            with suppress(ValueError):
                return float(cell)
        text = _GROUPING.sub("", cell.strip())
        if text.lower() in _GAPS:
            return None
        if not has_point and not has_comma and _EITHER_WAY.fullmatch(text):
            raise Refused(f"The comma in {text} could mark decimals or thousands. Write numbers as in 1435.5.")
        if has_comma:
            text = text.translate(_SWAP)
        with suppress(ValueError):
            if _POINT.fullmatch(text):
                return float(text.replace(",", ""))
        raise Refused(f"{cell[:40]!r} is not a number, or has another decimal mark than the rest.")

    return read
