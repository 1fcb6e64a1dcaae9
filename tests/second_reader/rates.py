"""Dollars, or another currency, for one unit of a currency: from the rate files, by the rules of docs/rates.md."""

import csv
from collections import defaultdict
from decimal import Decimal
from functools import cache

from currency_converter import CurrencyConverter

NEAREST_FIRST = sorted(range(-12, 13), key=lambda step: (abs(step), step))


def rate_finder(shared, into="USD"):
    """A function of a currency and a day, which gives None if there is no rate."""
    sources = _sources(shared / "imf" / "rates")
    if into != "USD":
        sources = [_in_other_currency(source, into) for source in sources]
    newest = max(month for source in sources for _, month in source)

    @cache
    def in_month(currency, month):
        number = int(month[:4]) * 12 + int(month[5:]) - 1
        keys = ((currency, f"{(number + step) // 12:04}-{(number + step) % 12 + 1:02}") for step in NEAREST_FIRST)
        return next((source[key] for key in keys for source in sources if key in source), None)

    def rate(currency, day):
        if currency == into:
            return Decimal(1)
        return day and in_month(currency, min(day.isoformat()[:7], newest))

    return rate


def _in_other_currency(source, into):
    with_dollar = source | {("USD", month): Decimal(1) for _, month in source}
    return {key: rate / source[into, key[1]] for key, rate in with_dollar.items() if (into, key[1]) in source}


def _sources(folder):
    """In order of preference, each by currency and month."""

    def table(name):
        with (folder / name).open() as file:
            rows = [row for row in csv.DictReader(file) if not row["problem"]]
        column = next(name for name in rows[0] if "_per_" in name)
        return {(row["currency"], row["month"]): Decimal(row[column]) for row in rows}

    in_sdr = table("sdr_monthly_average_1994-2025.csv")
    in_sdr |= {("XDR", month): Decimal(1) for _, month in list(in_sdr)}
    daily = defaultdict(list)
    for currency, rates in CurrencyConverter(decimal=True)._rates.items():
        for day, rate in rates.items():
            if rate:
                daily[currency, f"{day:%Y-%m}"].append(rate)
    per_euro = {key: sum(rates) / len(rates) for key, rates in daily.items()}
    per_euro |= {("EUR", month): Decimal(1) for _, month in list(per_euro)}
    return [
        {key: rate / in_sdr["USD", key[1]] for key, rate in in_sdr.items() if ("USD", key[1]) in in_sdr},
        {key: 1 / rate for key, rate in table("month_end_per_usd_1940-2026.csv").items()},
        {key: per_euro["USD", key[1]] / rate for key, rate in per_euro.items()},
    ]
