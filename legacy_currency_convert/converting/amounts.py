"""Converts one amount as a person types it, for the command and the API."""

from typing import Any

from iaticloud.errors import Refused
from legacy_currency_convert.converting.conversion import NoRate
from legacy_currency_convert.converting.rates import current_table
from legacy_currency_convert.reading import cells

LARGEST_AMOUNT = 1e30


class NotConverted(Refused):
    """The request is sound, and there is no rate for it."""


def convert(amount: str, source: str, target: str, date: str) -> dict[str, Any]:
    """Return the converted amount with what was asked and the rate that was used, or raise `NotConverted`."""
    figure = cells.number_reader([amount])(amount)
    if figure is None or not abs(figure) <= LARGEST_AMOUNT:
        raise Refused(f"The amount must be a number, no larger than {LARGEST_AMOUNT:g}.")
    source, target = cells.currency(source), cells.currency(target)
    quote = current_table().quote(source, target, cells.month(date))
    if isinstance(quote, NoRate):
        raise NotConverted(quote.reason)
    asked = {"amount": figure, "from": source, "to": target, "date": date.strip()}
    return asked | {"value": figure * quote.rate} | quote._asdict()
