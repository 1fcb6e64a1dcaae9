"""What the admin's pages show beside the stored rates."""

from typing import Any

from django.contrib import messages
from django.http import Http404, QueryDict

from legacy_currency_convert import months
from legacy_currency_convert.admin import chart, coverage
from legacy_currency_convert.converting.conversion import NoRate, RateTable
from legacy_currency_convert.converting.corrections import DOLLAR, SDR
from legacy_currency_convert.converting.rates import current_table, rates_version
from legacy_currency_convert.models import Currency, MonthlyAverage
from legacy_currency_convert.sources import SOURCES

_COUNTERPARTS = ("XDR", "USD", "EUR", "GBP")
_SPANS = {"2": "2 years", "10": "10 years", "30": "30 years", "all": "All"}
_MONTHS_LISTED = 12


def effect_of_edit(rate: MonthlyAverage, table: RateTable) -> tuple[int, str]:
    """The level and text of a message that says how the rate's currency now converts in its month."""
    currency = rate.currency_id
    target = SDR if currency == DOLLAR else DOLLAR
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
    table = current_table()
    histories = {other: history for other in _COUNTERPARTS if (history := table.history(code, other))}
    currency = Currency.objects.filter(code=code).first()
    if not histories and currency is None:
        raise Http404("There are no rates for this currency.")
    name = currency.name if currency else Currency.standard_name(code)
    page: dict[str, Any] = {"title": f"{code}: {name}" if name else code, "code": code, "is_stored": bool(currency)}
    if not histories:
        return page
    against = query.get("against", "")
    against = against if against in histories else next(iter(histories))
    span = query.get("years", "")
    span = span if span in _SPANS else "30"
    known = sorted({month for series in histories[against].values() for month in series}, reverse=True)
    start = known[-1] if span == "all" else months.shifted(known[0], -12 * int(span))
    shown = {
        source: recent
        for source, series in histories[against].items()
        if (recent := {month: rate for month, rate in series.items() if month >= start})
    }
    drawn = chart.draw(shown)
    return page | {
        "against": against,
        "counterparts": list(histories),
        "span": span,
        "spans": _SPANS,
        "chart": drawn,
        # The preferred source is drawn last, over the others.
        "lines": list(reversed(drawn.paths.items())),
        "frame": chart,
        "sources": [SOURCES[source] for source in shown],
        "latest": [
            (
                month,
                [f"{series[month]:.6g}" if month in series else "" for series in shown.values()],
                table.quote(code, against, month),
            )
            for month in known[:_MONTHS_LISTED]
            if month >= start
        ],
    }
