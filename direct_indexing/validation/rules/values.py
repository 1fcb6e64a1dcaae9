"""Reads numbers, dates and vocabularies as the official Validator does, so that the same values pass."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from direct_indexing.validation.findings import Element

SECONDS_IN_A_DAY = 86_400
# What JavaScript trims.
WHITE_SPACE = " \t\n\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

_PLAIN_NUMBER = re.compile(r"\s*+-?(?:\d++\.?\d*+|\.\d++)\s*+", re.ASCII)
_ANY_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_TIME = r"(?:[T ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?"
_ZONE = r"(?:Z|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d))?"
_DATE_FORMS = [
    re.compile(day + _TIME + _ZONE, re.ASCII)
    for day in (
        r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?)?",
        r"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.](?P<year>\d{4})",
    )
]
_LONGEST_DATE = 50


def plain_number(text: str | None) -> float:
    """Returns the number that digits with a point and a minus sign make, as XPath reads one, or else NaN."""
    if text and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return math.nan


def lenient_number(text: str) -> float:
    """Returns a number as JavaScript reads one, or else NaN. An empty text is 0."""
    if text.isascii() and text.isdigit():
        return float(text)
    text = text.strip(WHITE_SPACE) or "0"
    if _ANY_NUMBER.fullmatch(text):
        return float(text)
    return math.nan


class Moment(NamedTuple):
    """A date that could be read."""

    seconds: float  # since 1970
    is_missed: bool  # the official Validator cannot read a day with an offset, and compares it with nothing


def moment(text: str | None) -> Moment | None:
    """Returns the moment that a date stands for, in UTC unless it names a zone. 30 February rolls into March."""
    if text is None or len(text) > _LONGEST_DATE:
        return None
    return _moment(text)


@lru_cache(maxsize=1 << 14)
def _moment(text: str) -> Moment | None:
    match = next(filter(None, (form.fullmatch(text.strip()) for form in _DATE_FORMS)), None)
    if match is None:
        return None
    year, month, day = (int(match[part] or 1) for part in ("year", "month", "day"))
    hour, minute, second = (float(match[part] or 0) for part in ("hour", "minute", "second"))
    if not (year and 1 <= month <= 12 and 1 <= day <= 31 and hour <= 24 and minute < 60 and second < 60):
        return None
    since_the_first = timedelta(days=day - 1, hours=hour, minutes=minute, seconds=second)
    # An offset on a day alone is left out, or a period of one day could end before it starts.
    if match["sign"] and match["hour"]:
        offset = timedelta(hours=int(match["zone_hours"]), minutes=int(match["zone_minutes"]))
        since_the_first += offset if match["sign"] == "-" else -offset
    seconds = datetime(year, month, 1, tzinfo=UTC).timestamp() + since_the_first.total_seconds()
    return Moment(seconds, is_missed=bool(match["sign"]) and not match["hour"])


def in_first_vocabulary(element: Element) -> bool:
    """Returns whether an element's vocabulary is 1, which is also the default."""
    return element.get("vocabulary") in (None, "", "1")


def by_vocabulary(elements: Sequence[Element]) -> dict[str, list[Element]]:
    """Returns the elements of each vocabulary. Those whose vocabulary is empty are under both "1" and ""."""
    groups = defaultdict(list)
    for element in elements:
        vocabulary = element.get("vocabulary", "1")
        groups[vocabulary].append(element)
        if not vocabulary:
            groups["1"].append(element)
    return groups
