"""A range of years, between the form's two lists and the filters `year` and `fiscal_year`."""

import re

from direct_indexing.reading.values import PLAUSIBLE_YEARS
from direct_indexing.totals.periods import fiscal_year_name
from iaticloud.errors import Refused

# A filter's range has two ends, so these stand for an open one.
EARLIEST, LATEST = PLAUSIBLE_YEARS[0], PLAUSIBLE_YEARS[-1]
_RANGE = re.compile(r"(\d{4})(?:/\d\d)?(?:-(\d{4})(?:/\d\d)?)?", re.ASCII)


def written(first: int, last: int, year_start: int) -> str:
    """The filter's value for the years that start in these two, and those between."""
    return "-".join(fiscal_year_name(year, year_start) for year in sorted({first, last}))


def months_of(year: int, year_start: int) -> list[str]:
    """The twelve months of a fiscal year, as in 2019-07."""
    months = (divmod(year * 12 + year_start - 1 + offset, 12) for offset in range(12))
    return [f"{calendar_year:04}-{month + 1:02}" for calendar_year, month in months]


def from_form(first: str, last: str, year_start: int) -> str:
    """The filter's value for the form's `from` and `to`. Either may be empty, and they may be in either order."""
    for year in (first, last):
        if not re.fullmatch(r"([0-9]{4})?", year):
            raise Refused(f"from and to each take a year such as 2020, not {year[:60]}.")
    return written(int(first or EARLIEST), int(last or LATEST), year_start)


def ends(value: str) -> tuple[str, str] | None:
    """The form's `from` and `to` for a filter's value, or None if that is not one range."""
    match = _RANGE.fullmatch(value)
    if not match:
        return None
    first, last = match[1], match[2] or match[1]
    if first == last:
        return first, last
    return first.removeprefix(str(EARLIEST)), last.removeprefix(str(LATEST))


def in_words(value: str) -> str:
    """A filter's value as a page says it."""
    first, _, last = value.partition("-")
    if not last or not _RANGE.fullmatch(value):
        return value
    if first.startswith(str(EARLIEST)):
        return f"up to {last}"
    if last.startswith(str(LATEST)):
        return f"from {first}"
    return f"{first} to {last}"
