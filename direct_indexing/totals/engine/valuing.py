"""Gives each flow row its value as a question wants it: in any currency, and at current or constant prices."""

from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from direct_indexing.money.exchange import Exchange
from direct_indexing.totals import currencies
from direct_indexing.totals.engine.tables import Given, Tables, given_table
from direct_indexing.totals.question import Question
from iaticloud.errors import Refused
from iaticloud.remembering import remembered
from legacy_currency_convert.converting import rates
from legacy_currency_convert.converting.conversion import Quote
from legacy_currency_convert.converting.corrections import DOLLAR
from legacy_currency_convert.prices import deflator

if TYPE_CHECKING:
    import pyarrow as pa

_IN_DOLLARS = "SELECT *, value_usd AS reported FROM flows"
_CONVERTED = """
    SELECT flows.* REPLACE (is_estimate AS estimated), value * rate AS reported
    FROM flows LEFT JOIN rates USING (rate_number)
"""
# Money of no known year cannot be deflated. It counts as it is, and as estimated.
_AT_CONSTANT_PRICES = """
    SELECT * REPLACE (estimated OR {is_estimate} OR (year BETWEEN {first} AND {last}) IS NOT TRUE AS estimated),
        value_usd * {rate}::DOUBLE * CASE
            WHEN year IS NULL THEN 1 ELSE ({factors}::DOUBLE[])[least(greatest(year, {first}), {last}) - {first} + 1]
        END AS reported
    FROM flows
"""


class Rate(NamedTuple):
    value: float
    is_estimate: bool


def valued_rows(question: Question, tables: Tables) -> tuple[str, Given]:
    """A query for the flows with one more column, `reported`, and the tables that it joins to."""
    if question.prices:
        return _at_constant_prices(question.prices, question.currency), {}
    if question.currency == DOLLAR:
        return _IN_DOLLARS, {}
    return _CONVERTED, {"rates": _rates(tables, currencies.exchange_into(question.currency))}


@remembered(latest=8)
def _rates(tables: Tables, exchange: Exchange) -> "pa.Table":
    rows = []
    for number, currency, month in _currencies_and_months(tables):
        quote = exchange.quote_by_any_way(currency or "", month)
        if isinstance(quote, Quote):
            rows.append((number, quote.rate, quote.estimated))
    return given_table(rows, rate_number="int64", rate="double", is_estimate="bool")


@remembered(latest=1)
def _currencies_and_months(tables: Tables) -> list[tuple[int, str | None, str]]:
    return tables.rows("SELECT rate_number, any_value(currency), any_value(rate_month) FROM flows GROUP BY ALL")


def _at_constant_prices(base_year: int, currency: str) -> str:
    series = deflator.current()
    rate = average_rate(currency, base_year)
    return _AT_CONSTANT_PRICES.format(
        first=series.first_year,
        last=series.last_year,
        factors=[repr(series.index_of(base_year) / series.index_of(year)) for year in series.years],
        rate=f"'{rate.value!r}'",
        is_estimate=rate.is_estimate or not series.covers(base_year),
    )


def average_rate(currency: str, year: int) -> Rate:
    """The mean of a year's twelve rates from the dollar. It is an estimate if a month has no rate of its own."""
    table = rates.current_table()
    answers = [table.quote(DOLLAR, currency, f"{year}-{month:02}") for month in range(1, 13)]
    quotes = [answer for answer in answers if isinstance(answer, Quote)]
    if not quotes:
        raise Refused(f"{currency} has no rates in {year}, so there are no prices of that year in it.")
    is_estimate = len(quotes) < len(answers) or any(quote.estimated for quote in quotes)
    return Rate(fmean(quote.rate for quote in quotes), is_estimate)
