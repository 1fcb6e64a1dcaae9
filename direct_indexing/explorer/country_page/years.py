"""Fiscal years, each known by the calendar year in which it starts, and the run of them that a brief shows."""

from collections.abc import Mapping
from datetime import date
from statistics import median

USUAL_YEARS = 5
# A late year with less than this part of a busy year's spending has hardly been reported yet.
LEAST_REPORTED = 0.1


def year_of(day: date, year_start: int) -> int:
    """The fiscal year that a day lies in."""
    return day.year if day.month >= year_start else day.year - 1


def usual_range(spending: Mapping[int, float], this_year: int) -> range:
    """The five years up to the latest that is fairly reported. If that one is still running, it is a sixth.

    Spending that is dated in the future is a slip, and counts only if there is no other.
    """
    past = {year: abs(value) for year, value in spending.items() if year <= this_year}
    candidates = past or {year: abs(value) for year, value in spending.items()} or {this_year: 0.0}
    least = LEAST_REPORTED * median(sorted(candidates.values())[-USUAL_YEARS:])
    last = max(year for year, size in candidates.items() if size >= least)
    length = USUAL_YEARS + 1 if last == this_year else USUAL_YEARS
    first = min(year for year in candidates if year > last - length)
    return range(first, last + 1)
