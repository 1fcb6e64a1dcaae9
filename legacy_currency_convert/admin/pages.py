"""What the admin's pages show beside the stored rates."""

from collections.abc import Container
from typing import Any

from django.contrib import messages
from django.http import Http404, QueryDict

from legacy_currency_convert import months
from legacy_currency_convert.admin import chart, coverage
from legacy_currency_convert.converting.conversion import NoRate, RateTable, yardstick
from legacy_currency_convert.converting.corrections import DOLLAR
from legacy_currency_convert.converting.rates import current_table, rates_version
from legacy_currency_convert.models import Currency, MonthlyAverage
from legacy_currency_convert.sources import SOURCES

_COUNTERPARTS = ("XDR", "USD", "EUR", "GBP")
_SPANS = {"2": "2 years", "10": "10 years", "30": "30 years", "all": "All"}
_MONTHS_LISTED = 12


def effect_of_edit(rate: MonthlyAverage, table: RateTable) -> tuple[int, str]:
    """The level and text of a message that says how the rate's currency now converts in its month."""
    currency = rate.currency_id
    target = yardstick(currency)
    quote = table.quote(currency, target, rate.month)
    if isinstance(quote, NoRate):
        outcome = quote.reason
    else:
        estimated = " (estimated)" if quote.estimated else ""
        outcome = f"In {rate.month}, 1 {currency} is {quote.rate:.8g} {target}, from {quote.source}{estimated}."
    if not rate.pinned or table.source_in_use(currency, rate.month) == rate.source:
        return messages.SUCCESS, outcome
    if isinstance(table.quote(SOURCES[rate.source].base, DOLLAR, rate.month), NoRate):
        cause = f"It is in SDR, and no rate near {rate.month} turns SDR into dollars: add one for USD."
    else:
        cause = "Another rate of this currency and month was pinned later."
    return messages.WARNING, f"This rate is not in use. {cause} {outcome}"


def coverage_page() -> dict[str, Any]:
    """Return the context of the page that shows which months each currency has rates for."""
    currencies = coverage.coverage_at(rates_version())
    used = {stretch.source for currency in currencies for stretch in currency.stretches}
    running = months.month_of(months.today())
    width = coverage.Stretch("", coverage.FIRST_DRAWN, running).length
    first_year = int(coverage.FIRST_DRAWN[:4])
    return {
        "title": "Exchange rate coverage",
        "currencies": currencies,
        "lagging": coverage.lagging(currencies),
        "newest": max(currency.last for currency in currencies),
        "sources": [source for source in SOURCES.values() if source.name in used],
        "only_ecb": used == {"ecb"},
        "width": width,
        "years": [(str(first_year + start // 12), f"{start / width:.2%}") for start in range(0, width - 18, 60)],
    }


def chart_page(code: str, query: QueryDict) -> dict[str, Any]:
    """Return the context of a currency's chart, against the counterpart and for the years that the query chooses."""
    table = current_table()
    histories = {other: history for other in _COUNTERPARTS if (history := table.history(code, other))}
    currency = Currency.objects.filter(code=code).first()
    if not histories and currency is None:
        raise Http404("There are no rates for this currency.")
    name = currency.name if currency else Currency.standard_name(code)
    title = f"{code}: {name}" if name else code
    page: dict[str, Any] = {"title": title, "code": code, "is_stored": bool(currency)}
    if not histories:
        return page
    against = _chosen(query.get("against"), histories, default=next(iter(histories)))
    span = _chosen(query.get("years"), _SPANS, default="30")
    shown = _last_years(histories[against], span)
    newest = sorted({month for series in shown.values() for month in series}, reverse=True)[:_MONTHS_LISTED]
    return page | {
        "against": against,
        "counterparts": list(histories),
        "span": span,
        "spans": _SPANS,
        "chart": chart.draw(shown),
        "frame": chart,
        "sources": [SOURCES[source] for source in shown],
        "latest": [(month, _figures(shown, month), table.quote(code, against, month)) for month in newest],
    }


def _chosen(asked: str | None, choices: Container[str], default: str) -> str:
    return asked if asked and asked in choices else default


def _last_years(history: chart.History, span: str) -> chart.History:
    if span == "all":
        return history
    start = months.shifted(max(max(series) for series in history.values()), -12 * int(span))
    return {
        source: {month: rate for month, rate in series.items() if month >= start}
        for source, series in history.items()
        if max(series) >= start
    }


def _figures(history: chart.History, month: str) -> list[str]:
    return [f"{series[month]:.6g}" if month in series else "" for series in history.values()]
