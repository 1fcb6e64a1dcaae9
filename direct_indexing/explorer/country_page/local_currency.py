"""Whether a currency's rates cover the years of a brief."""

from collections.abc import Callable, Iterable, Mapping
from math import fsum

from direct_indexing.explorer.country_page import years
from direct_indexing.explorer.country_page.place import Place
from direct_indexing.totals.periods import JANUARY
from legacy_currency_convert.converting import rates
from legacy_currency_convert.converting.conversion import Quote
from legacy_currency_convert.converting.corrections import DOLLAR


def years_without_rates(currency: str, wanted: Iterable[int], year_start: int) -> list[int]:
    """Those of the years that have a month in which dollars cannot be converted into the currency."""
    has_rate = _rate_check(currency)
    return [year for year in wanted if not all(map(has_rate, years.months_of(year, year_start)))]


def why_not_usable(place: Place, dollars: Mapping[int, float], year_start: int, prices: int | None) -> str:
    """Why a brief with this spending by year should not be in the place's own currency. Empty if it can be."""
    currency = place.defaults.currency
    if not currency:
        return f"{place.name} has no currency of its own on record"
    if currency == DOLLAR:
        return ""
    if currency not in rates.currencies_with_rates():
        return f"{currency}, the currency of {place.name}, has no exchange rates here"
    has_rate = _rate_check(currency)
    if prices:
        # Constant prices need the rates of that year alone.
        is_usable = any(map(has_rate, years.months_of(prices, JANUARY)))
        return "" if is_usable else f"{currency}, the currency of {place.name}, has no exchange rates for {prices}"
    convertible = fsum(
        abs(value) * sum(map(has_rate, years.months_of(year, year_start))) / 12 for year, value in dollars.items()
    )
    if convertible < fsum(map(abs, dollars.values())) / 2:
        return f"{currency}, the currency of {place.name}, has no exchange rates for most of this spending"
    return ""


def _rate_check(currency: str) -> Callable[[str], bool]:
    table = rates.current_table()
    return lambda month: isinstance(table.quote(DOLLAR, currency, month), Quote)
