"""Reads one value as publishers write it. What has one meaning is read; what has two, or none, is left out."""

import calendar
import re
import unicodedata
from collections.abc import Callable
from datetime import MINYEAR, date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from direct_indexing.reading.markup import without_html
from direct_indexing.standard.codes import CLOSED_LISTS, SPELLINGS, spelling_key
from direct_indexing.standard.nodes import Form, Value
from iaticloud.text.dates import in_utc

# A term in Solr may not pass 32,766 bytes. A character takes up to four, and a split row joins two codes.
LONGEST_CODE = 4000
LARGEST_AMOUNT = 1e18
PLAUSIBLE_YEARS = range(1900, 2201)
_FIRST_PLAUSIBLE, _FIRST_TOO_LATE = str(PLAUSIBLE_YEARS.start), str(PLAUSIBLE_YEARS.stop)


class Note(NamedTuple):
    """What was odd about a value, and what was done about it."""

    kind: str
    action: str


Reading = tuple[Any, Note | None]  # the value, or None, and what to tell the publisher
Reader = Callable[[str], Reading]

NOTHING: Reading = (None, None)
OLD_CODE = "old code"
# Composing takes time in the square of a run of accents, so a text is composed in stretches that end with a word.
_STRETCH = re.compile(r".{1,500}\S{0,100}", re.DOTALL)


def read_text(text: str) -> Reading:
    """Words without escaped HTML, with their accents composed."""
    text = without_html(text).strip()
    # Names that look the same must be one value in a facet.
    if not text.isascii() and not unicodedata.is_normalized("NFC", text):
        text = "".join(unicodedata.normalize("NFC", stretch) for stretch in _STRETCH.findall(text))
    return text or None, None


def read_code(text: str) -> Reading:
    """A code as written, without the blanks around it."""
    text = text.strip()
    if len(text) > LONGEST_CODE:
        return None, Note("value too long", f"left out: a code may have {LONGEST_CODE} characters")
    return text or None, None


def read_upper_code(text: str) -> Reading:
    """A code in capitals."""
    code, note = read_code(text.upper())
    if code and code != text.strip():
        return code, Note("letter case", f"read as {code}")
    return code, note


def read_language(text: str) -> Reading:
    """A language code in lower case."""
    return read_code(text.lower())


def read_currency(text: str) -> Reading:
    """A currency code in capitals. Anything else is kept, with a note."""
    code, note = read_upper_code(text)
    if code and not re.fullmatch("[A-Z]{3}", code):
        # Falling back on the default currency would be a guess.
        return code, Note("bad currency", "kept as written: it is not a currency code, so amounts in it have no rate")
    return code, note


def read_boolean(text: str) -> Reading:
    """A flag, written as 1 or 0, true or false, or yes or no."""
    word = text.strip().lower()
    if word in ("1", "true", "0", "false"):
        return word in ("1", "true"), None
    if word in ("yes", "y", "no", "n"):
        return word[0] == "y", Note("flag repaired", f"read as {str(word[0] == 'y').lower()}")
    if word:
        return None, Note("bad flag", "left out: it is neither true nor false")
    return NOTHING


_DECIMAL = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_COMMA_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
# Each pattern with its decimal mark; every other character between digits groups thousands, or lakhs.
_LOCAL_FORMS = (
    (re.compile(r"[+-]?[1-9]\d{0,2}([, '’])(?:\d{2,3}\1)*\d{3}(?:\.\d*)?", re.ASCII), "."),
    (re.compile(r"[+-]?(?:[1-9]\d{0,2}([. '’])(?:\d{3}\1)*\d{3}(?:,\d*)?|\d*,\d+(?:[eE][+-]?\d+)?)", re.ASCII), ","),
)


def read_amount(text: str) -> Reading:
    """A number, in any local way of writing it that has only one meaning."""
    text = text.strip()
    if _DECIMAL.fullmatch(text):
        plain = text
    elif not text:
        return NOTHING
    else:
        written = re.sub(r"^\((.*)\)$", r"-\1", re.sub(r"\s", " ", text).replace("−", "-"))
        if _COMMA_EITHER_WAY.fullmatch(written):
            return None, Note("ambiguous number", "left out: the comma may mark thousands or decimals")
        mark = next((mark for form, mark in ((_DECIMAL, "."), *_LOCAL_FORMS) if form.fullmatch(written)), None)
        if mark is None:
            return None, Note("bad number", "left out: it is not a number")
        plain = re.sub(rf"[^\deE+\-{mark}]", "", written).replace(",", ".")
    amount = float(plain)
    if abs(amount) > LARGEST_AMOUNT:
        return None, Note("bad number", f"left out: it is beyond the limit of {LARGEST_AMOUNT:g}")
    if plain != text:
        return amount, Note("number repaired", f"read as {plain}")
    return amount, None


def read_percentage(text: str) -> Reading:
    """A percentage, with or without its sign."""
    bare = text.strip().removesuffix("%").rstrip()
    # A percentage has no thousands, so its comma can only mark decimals.
    amount, note = read_amount(bare.replace(",", ".") if _COMMA_EITHER_WAY.fullmatch(bare) else bare)
    if amount is not None and not _DECIMAL.fullmatch(text.strip()):
        return amount, Note("number repaired", f"read as {amount:g}")
    return amount, note


def read_integer(text: str) -> Reading:
    """A whole number."""
    amount, note = read_amount(text)
    if amount is None:
        return None, note
    if not amount.is_integer():
        return None, Note("bad number", "left out: it is not whole")
    return int(amount), note


_TIME = r"(?:[T ]\s*\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?"
_SCHEMA_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:Z|[+-]\d\d:\d\d)?")
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}", re.ASCII | re.I)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/. ](\d\d?)[-/. ](\d{{4}}){_TIME}", re.ASCII | re.I)
_MONTH_NAMED = re.compile(
    r"(?:(\d\d?)(?:st|nd|rd|th)?[-/ .]*([a-z]{3,9})|([a-z]{3,9})[-/ .]*(\d\d?)(?:st|nd|rd|th)?)[-/ .,]+(\d{4})",
    re.ASCII | re.I,
)
_MONTHS = {name.lower()[:length]: number for number, name in enumerate(calendar.month_name) for length in (3, 4, 9)}


def read_date(text: str) -> Reading:
    """The day as written, whatever the time zone beside it."""
    text = text.strip()
    if not text:
        return NOTHING
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = (int(part) for part in match.groups() if part)
    elif match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        month, day = sorted((first, second))
        if month != day and month > 0 and day <= 12:
            return None, Note("ambiguous date", "left out: day and month could be either way round")
    elif (match := _MONTH_NAMED.fullmatch(text)) and (name := (match[2] or match[3]).lower()) in _MONTHS:
        year, month, day = int(match[5]), _MONTHS[name], int(match[1] or match[4])
    else:
        return None, Note("bad date", "left out: it is not a date with a day, a month and a four-digit year")
    return _checked_date(text, year, month, day)


@lru_cache(maxsize=8192)
def _checked_date(text: str, year: int, month: int, day: int) -> Reading:
    if year < MINYEAR or not 1 <= month <= 12:
        return None, Note("bad date", "left out: there is no such month")
    # A day that does not exist still has its month and year, which is all that rates and totals need.
    nearest_day = min(max(day, 1), calendar.monthrange(year, month)[1])
    iso = date(year, month, nearest_day).isoformat()
    note = None
    if nearest_day != day:
        note = Note("bad date", f"read as {iso}: the month has no day {day}")
    elif year not in PLAUSIBLE_YEARS:
        note = Note("implausible date", "kept as written")
    elif not _SCHEMA_DATE.fullmatch(text):
        note = Note("date repaired", f"read as {iso}")
    return f"{iso}T00:00:00Z", note


def first_plausible(*iso_dates: str | None) -> str | None:
    """The first of the dates that is present and is no placeholder or slip, as 0001-01-01 and 1010-05-01 are."""
    for day in iso_dates:
        if day and _FIRST_PLAUSIBLE <= day < _FIRST_TOO_LATE:
            return day
    return None


@lru_cache(maxsize=8192)
def quarter_of(iso_date: str) -> int:
    """The calendar quarter, 1 to 4, of an ISO date."""
    return (int(iso_date[5:7]) + 2) // 3


def read_moment(text: str) -> Reading:
    """A date and time, in UTC. One without a time zone counts as UTC."""
    try:
        moment = in_utc(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        return read_date(text)
    return moment.isoformat(timespec="milliseconds" if moment.microsecond >= 1000 else "seconds") + "Z", None


def _spelled_code_reader(codelist: str) -> Reader:
    spellings, closed = SPELLINGS[codelist], CLOSED_LISTS.get(codelist, {})

    def read(text: str) -> Reading:
        code, note = read_code(text)
        if code is None or code in closed:
            return code, note
        if meant := spellings.get(spelling_key(code)):
            return meant, Note(OLD_CODE, f"read as {meant}")
        if not closed:
            return code, None
        if code.lstrip("0") in closed:
            return code.lstrip("0"), Note("code repaired", f"read as {code.lstrip('0')}")
        return code, Note("unknown code", f"kept as written: it is not in the {codelist} list")

    return read


_READERS: dict[Form, Reader] = {
    Form.CODE: read_code,
    Form.UPPER_CODE: read_upper_code,
    Form.LANGUAGE: read_language,
    Form.CURRENCY: read_currency,
    Form.REFERENCE: read_code,
    Form.TEXT: read_text,
    Form.NAME: read_text,
    Form.AMOUNT: read_amount,
    Form.PERCENTAGE: read_percentage,
    Form.INTEGER: read_integer,
    Form.DATE: read_date,
    Form.MOMENT: read_moment,
    Form.BOOLEAN: read_boolean,
}


def reader_for(value: Value) -> Reader:
    """The function that reads this value of the Standard."""
    return _spelled_code_reader(value.spellings) if value.spellings else _READERS[value.form]
