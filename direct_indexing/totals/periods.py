"""Reads years, quarters and fiscal years as people write them."""

import re

from iaticloud.errors import Refused

JANUARY = 1
_YEARS = re.compile(r"(\d{1,4})(?:\s*[-–]\s*(\d{4}))?", re.ASCII)
_QUARTER = re.compile(r"(?:(\d{4})[- ]?(?=Q))?Q?([1-4])", re.ASCII | re.IGNORECASE)
_FISCAL_YEAR = r"(?:FY ?)?(\d{4})(?:/(\d{4}|\d\d)|[-–](\d\d))?"
_FISCAL_YEARS = re.compile(rf"{_FISCAL_YEAR}(?:\s*[-–]\s*{_FISCAL_YEAR})?", re.ASCII | re.IGNORECASE)


def years(value: str) -> str:
    """A year, or a range as in 2018-2020."""
    match = _YEARS.fullmatch(value)
    if not match:
        raise Refused(f"year takes 2020, or a range such as 2018-2020, not {value}.")
    return _range(value, *match.groups())


def quarter(value: str) -> str:
    """A quarter as in 2020-Q1, or Q1 for that of any year."""
    match = _QUARTER.fullmatch(value)
    if not match:
        raise Refused(f"quarter takes 2020-Q1, or Q1 for any year, not {value}.")
    year, number = match.groups()
    return f"{year}-Q{number}" if year else f"Q{number}"


def fiscal_years(value: str) -> str:
    """A fiscal year as in 2019/20, or 2019 if it is a calendar year; or a range of them."""
    match = _FISCAL_YEARS.fullmatch(value)
    if not match:
        raise Refused(f"fiscal_year takes 2019/20, or a range such as 2018/19-2020/21, not {value}.")
    ends = match.groups()[:3], match.groups()[3:]
    return _range(value, *(_one_fiscal_year(value, first, slashed or dashed) for first, slashed, dashed in ends))


def fiscal_year_name(first_year: int, year_start: int) -> str:
    """What the fiscal year is called that starts in this year and month."""
    if year_start == JANUARY:
        return f"{first_year:04}"
    return _spanning(first_year)


def require_start_fits(code: str, year_start: int) -> None:
    """Refuse a fiscal year that is not written as those with this start are: it could mean either of two years."""
    for name in code.split("-"):
        if year_start == JANUARY and "/" in name:
            raise Refused(f"The fiscal year {name} needs the month in which it starts: year_start=4, 7 or 10.")
        if year_start != JANUARY and "/" not in name:
            choices = " or ".join(_spanning(int(name) + shift) for shift in (-1, 0))
            raise Refused(f"With year_start={year_start}, a fiscal year spans two years. Did you mean {choices}?")


def quarters_of(code: str, year_start: int) -> tuple[str, str]:
    """The first and the last quarter of a fiscal year or a range of them, as in 2019-Q3 and 2020-Q2."""
    names = code.split("-")
    first_year, last_year = int(names[0][:4]), int(names[-1][:4])
    first_quarter = first_quarter_of(year_start)
    if year_start == JANUARY:
        return f"{first_year:04}-Q1", f"{last_year:04}-Q4"
    return f"{first_year:04}-Q{first_quarter}", f"{last_year + 1:04}-Q{first_quarter - 1}"


def first_quarter_of(year_start: int) -> int:
    """The calendar quarter with which a fiscal year starts."""
    return (year_start + 2) // 3


def _one_fiscal_year(value: str, first: str | None, second: str | None) -> str | None:
    if not first or not second:
        return first
    if not f"{int(first) + 1:04}".endswith(second):
        raise Refused(f"A fiscal year ends in the year after its start, as {_spanning(int(first))} does, not {value}.")
    return _spanning(int(first))


def _spanning(first_year: int) -> str:
    return f"{first_year:04}/{(first_year + 1) % 100:02}"


def _range(value: str, *ends: str | None) -> str:
    given = list(filter(None, ends))
    if int(given[-1][:4]) < int(given[0][:4]):
        raise Refused(f"A range of years starts with the earlier one, unlike {value}.")
    return "-".join(given)
