"""Whether a currency's rates cover the money that a page shows. New and troubled currencies have few."""

from collections.abc import Mapping
from dataclasses import replace
from math import fsum
from typing import NamedTuple

from direct_indexing.explorer.shared import charts, year_ranges
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals.engine import sums
from direct_indexing.totals.engine.first_use import making_missing_cores
from direct_indexing.totals.engine.summary import Summary
from direct_indexing.totals.periods import JANUARY, fiscal_year_name
from legacy_currency_convert.converting import rates
from legacy_currency_convert.converting.conversion import Quote
from legacy_currency_convert.converting.corrections import DOLLAR

MOST_YEARS_NAMED = 3
# Less than this part of the money, as when a slip dates a payment in 1900, is only listed among the caveats.
NOTABLE_GAP = 0.01


class RateGap(NamedTuple):
    """The years of a total in which its currency lacks a rate, and all the money of those years."""

    years: str
    dollars: float
    unconverted: int  # how many values the total leaves out, in any year


@making_missing_cores
def dollars_by_year(state: State) -> dict[int, float]:
    """The state's total in current dollars, under the years in which its kind of year starts."""
    _, totals = sums.by_each(replace(state, currency=DOLLAR, prices="").question, [state.years])
    return charts.by_first_year(totals[state.years])


def rate_gap(state: State, summary: Summary) -> RateGap | None:
    """The gap, if the state's total leaves notable money out because its own currency lacks rates."""
    if state.prices or state.currency == DOLLAR or not summary.unconverted:
        return None
    dollars = dollars_by_year(state)
    lacking = [year for year in sorted(dollars) if _part_with_rates(state.currency, year, state.first_month) < 1]
    if fsum(abs(dollars[year]) for year in lacking) <= NOTABLE_GAP * fsum(map(abs, dollars.values())):
        return None
    names = [fiscal_year_name(year, state.first_month) for year in lacking]
    if len(names) > MOST_YEARS_NAMED:
        names = [f"{len(names)} years from {names[0]} to {names[-1]}"]
    unconverted = summary.unconverted_count
    return RateGap(", ".join(names), fsum(dollars[year] for year in lacking), unconverted)


def why_not_usable(currency: str, dollars: Mapping[int, float], year_start: int, prices: int | None) -> str:
    """What the currency lacks to show this money by year, as in "has no exchange rates here". Empty if nothing."""
    if currency == DOLLAR:
        return ""
    if currency not in rates.currencies_with_rates():
        return "has no exchange rates here"
    if prices:
        # Constant prices need the rates of that year alone.
        return "" if _part_with_rates(currency, prices, JANUARY) else f"has no exchange rates for {prices}"
    convertible = fsum(abs(value) * _part_with_rates(currency, year, year_start) for year, value in dollars.items())
    if convertible < fsum(map(abs, dollars.values())) / 2:
        return "has no exchange rates for most of this spending"
    return ""


def _part_with_rates(currency: str, year: int, year_start: int) -> float:
    """The part of the year's months in which dollars can be converted into the currency."""
    table, months = rates.current_table(), year_ranges.months_of(year, year_start)
    return sum(isinstance(table.quote(DOLLAR, currency, month), Quote) for month in months) / len(months)
