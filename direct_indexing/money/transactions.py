"""Transactions in a reader's currency, at the rates that totals use."""

from collections.abc import Iterator
from typing import NamedTuple

from direct_indexing.money.amounts import HOLDERS, Amount, amounts_of
from direct_indexing.money.exchange import Exchange
from direct_indexing.reading.records import Record
from legacy_currency_convert.converting.conversion import NoRate

_HOLDERS = [holder for holder in HOLDERS["activity"] if holder.name == "transaction"]


class Converted(NamedTuple):
    amount: Amount  # as published
    value: float | None = None  # None for want of an amount or a rate
    estimated: bool = False


def converted_transactions(activity: Record, exchange: Exchange) -> Iterator[Converted]:
    """Each of the activity's transactions, in the exchange's first currency."""
    for amount in amounts_of(activity, _HOLDERS, exchange, own=""):
        quote = exchange.quote_by_any_way(amount.currency, amount.month)
        if amount.value is None or isinstance(quote, NoRate):
            yield Converted(amount)
        else:
            yield Converted(amount, amount.value * quote.rate, quote.estimated)
