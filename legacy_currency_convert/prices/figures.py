"""From yearly figures to a deflator, with the checks that they are the right series and whole."""

from collections.abc import Iterable
from math import isfinite
from statistics import fmean
from typing import NamedTuple

from iaticloud.errors import Refused
from iaticloud.text import countries
from legacy_currency_convert.prices.built_in import BUILT_IN
from legacy_currency_convert.prices.series import Deflator

# The World Bank's codes of the two forms.
CHANGES, INDEX = "NY.GDP.DEFL.KD.ZG", "NY.GDP.DEFL.ZS"

# In percent. Prices that halve or double in a year are a slip of the keyboard, or a file that was cut off.
_LEAST_CHANGE, _GREATEST_CHANGE = -50, 100
# Files of consumer prices have the same columns. These are the rises of the United States' consumer prices in the
# years when they were furthest from the deflator's (World Bank, FP.CPI.TOTL.ZG, CC BY 4.0).
_CONSUMER_PRICES = {1979: 11.25, 1980: 13.55, 1990: 5.40, 2008: 3.84, 2009: -0.36, 2011: 3.16, 2015: 0.12, 2022: 8.00}
_SAME_WITHIN = 0.06
# Revisions move a year's change by tenths of a point. Decades that are a whole point apart are another series.
_YEARS_TO_JUDGE, _LARGEST_MEAN_DIFFERENCE = 30, 1.0


class Figure(NamedTuple):
    year: int
    value: float | None  # None for a year without one
    indicator: str  # CHANGES or INDEX


def is_united_states(country: str) -> bool:
    """Tell whether a code or name is that of the United States."""
    return countries.code_of(country) == "US"


def require_deflator(indicator: str) -> str:
    """Return the code of either form of the GDP deflator, and refuse any other."""
    code = indicator.strip().upper()
    if code not in (CHANGES, INDEX):
        raise Refused(f"It holds the indicator {indicator[:40]}, and the GDP deflator is {CHANGES} or {INDEX}.")
    return code


def deflator_from(figures: Iterable[Figure]) -> Deflator:
    """The series that the figures make, in any order. Years without a value may only come before or after it."""
    given = [figure for figure in figures if figure.value is not None]
    if not given:
        raise Refused("It holds no figures for the United States.")
    if len({figure.indicator for figure in given}) > 1:
        raise Refused("It holds both an index and yearly changes. Keep one of them.")
    by_year = _by_year(given)
    first_year, values = min(by_year), [by_year[year] for year in sorted(by_year)]
    if given[0].indicator == CHANGES:
        series = Deflator.from_changes(first_year, values)
    else:
        series = Deflator(first_year, tuple(values))
    _refuse_impossible(series)
    _refuse_other_series(series)
    return series


def _by_year(figures: list[Figure]) -> dict[int, float]:
    by_year: dict[int, float] = {}
    for year, value, _ in figures:
        if value is None or not isfinite(value):
            raise Refused(f"The figure for {year} is not a number.")
        if by_year.setdefault(year, value) != value:
            raise Refused(f"It has two different figures for {year}. Remove one.")
    missing = [str(year) for year in range(min(by_year), max(by_year)) if year not in by_year]
    if len(missing) > 5:
        missing[5:] = [f"{len(missing) - 5} more"]
    if missing:
        raise Refused(f"It has a gap: there is no figure for {', '.join(missing)}.")
    return by_year


def _refuse_impossible(series: Deflator) -> None:
    if len(series.years) < 2:
        raise Refused("It has an index for one year only, and prices are compared between two.")
    for year in series.years:
        if series.index_of(year) <= 0:
            raise Refused(f"It puts the index of {year} at {series.index_of(year):g}, and an index is above zero.")
        if not _LEAST_CHANGE <= series.change_in(year) <= _GREATEST_CHANGE:
            raise Refused(f"It has prices change by {series.change_in(year):+,.0f}% in {year}, which cannot be right.")


def _refuse_other_series(series: Deflator) -> None:
    changes = {year: series.change_in(year) for year in series.years[1:]}
    from_consumer_prices = [abs(changes[year] - rise) for year, rise in _CONSUMER_PRICES.items() if year in changes]
    if len(from_consumer_prices) > 1 and max(from_consumer_prices) < _SAME_WITHIN:
        raise Refused("Its figures are those of consumer prices in the United States, not of the GDP deflator.")
    differences = [abs(changes[year] - BUILT_IN.change_in(year)) for year in BUILT_IN.years[1:] if year in changes]
    if len(differences) >= _YEARS_TO_JUDGE and fmean(differences) > _LARGEST_MEAN_DIFFERENCE:
        raise Refused(
            "It is not the GDP deflator of the United States: its yearly changes differ from the World Bank's by "
            f"{fmean(differences):.1f} percentage points on average."
        )
