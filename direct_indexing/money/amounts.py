"""Finds the amounts in a record and converts each at its value date."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from direct_indexing.money.exchange import Conversion, Exchange
from direct_indexing.reading.records import LINE, Finding, Record, group
from direct_indexing.reading.values import first_plausible
from direct_indexing.standard.nodes import Node
from direct_indexing.standard.tree import TREES


class Holder:
    """A repeating element that has a `value`, with the names of its fields."""

    def __init__(self, node: Node) -> None:
        self.dotted = node.dotted
        self.name = node.field
        self.value = f"{node.field}_value"
        self.currency = f"{self.value}_currency"
        self.value_date = f"{self.value}_value_date"
        dated_by = "transaction_date" if node.tag == "transaction" else "period_start"
        self.other_date = f"{node.field}_{dated_by}_iso_date"
        self.within: tuple[Holder, ...] = _holders(node)


def _holders(node: Node) -> tuple[Holder, ...]:
    return tuple(Holder(child) for child in node.children if any(below.tag == "value" for below in child.children))


HOLDERS = {kind: _holders(tree) for kind, tree in TREES.items()}


class Amount(NamedTuple):
    """One value, with the element that holds it and the rates of its month."""

    holder: Holder
    member: Record
    value: float | None
    currency: str
    month: str
    conversion: Conversion


def every_holder(holders: Sequence[Holder]) -> Iterator[Holder]:
    """The holders, each followed by those within it."""
    for holder in holders:
        yield holder
        yield from every_holder(holder.within)


def amounts_of(record: Record, holders: Sequence[Holder], exchange: Exchange, own: str, day: str = "") -> list[Amount]:
    """The record's amounts, in document order within each holder. `own` is the currency of their sums."""
    found = []
    for holder in holders:
        for member in group(record, holder.name):
            other_day: str = member.get(holder.other_date, day)
            currency = member.get(holder.currency, "")
            month = _day_of_rate(member.get(holder.value_date, ""), other_day)[:7]
            conversion = exchange.conversion(currency, month, own)
            found.append(Amount(holder, member, member.get(holder.value), currency, month, conversion))
            if holder.within:
                found += amounts_of(member, holder.within, exchange, own, other_day)
    return found


def _day_of_rate(value_date: str, other_day: str) -> str:
    """An implausible date still serves if it is the only one, so that the missing rate is explained by it."""
    return first_plausible(value_date, other_day) or value_date or other_day


def sum_currency(*records: Record) -> str:
    """The first record's default currency. Without one, that of the first value in any of the records."""
    currencies = (
        member.get(holder.currency)
        for record in records
        for holder in HOLDERS["activity"]
        for member in group(record, holder.name)
    )
    return records[0].get("default_currency") or next(filter(None, currencies), "")


def add_converted(amounts: Sequence[Amount], exchange: Exchange) -> list[Finding]:
    """Put each amount's converted values on its member. A value without a rate gets none, and the reason."""
    findings = []
    # Amounts come grouped by holder, so the names of its fields are made once for each run of them.
    holder, fields, quotes = None, [], ""
    for amount in amounts:
        _, member, value, currency, month, conversion = amount
        if value is None:
            continue
        if amount.holder is not holder:
            holder = amount.holder
            fields, quotes = [f"{holder.value}_{suffix}" for suffix in exchange.suffixes], f"{holder.value}_quotes"
        for field, rate in zip(fields, conversion.rates, strict=True):
            if rate is not None:
                member[field] = value * rate
        if conversion.quotes:
            member[quotes] = conversion.quotes
        if conversion.estimated:
            member[f"{holder.value}_estimated"] = True
        if conversion.reason:
            member[f"{holder.value}_unconverted_reason"] = conversion.reason
            missing = ", ".join(t for t, rate in zip(exchange.targets, conversion.rates, strict=True) if rate is None)
            text, action = f"{value:.15g} {currency}".strip(), f"no value in {missing}: {conversion.reason}"
            findings.append(Finding("not converted", member[LINE], f"{holder.dotted}.value", text, action))
        if month and holder.value_date not in member:
            instead = "transaction date" if holder.name == "transaction" else "period start"
            action = f"converted at the {instead}, in {month}"
            findings.append(Finding("no value-date", member[LINE], f"{holder.dotted}.value.value-date", "", action))
    return findings
