"""All the arithmetic on one record: conversion, sums and the split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from direct_indexing.money import amounts, budgets, shares, splitting, sums
from direct_indexing.money.exchange import Exchange
from direct_indexing.reading.records import Finding, Record
from direct_indexing.standard.codes import Codelists
from solr.fields import Document


@dataclass(frozen=True)
class Family:
    """What an activity's money needs to know of the activities below it."""

    children: Sequence[Record] = ()
    budgeted: tuple[shares.Period, ...] = ()  # the days for which its descendants have budgets


class Accounts:
    """The money of one record. Making one adds the converted values and the sums to the record."""

    def __init__(self, kind: str, record: Record, family: Family, exchange: Exchange, codelists: Codelists) -> None:
        self.exchange = exchange
        self._family = family
        self.splitter = None
        currency = amounts.sum_currency(record, *family.children)
        own, *of_children = (
            amounts.amounts_of(each, amounts.HOLDERS[kind], exchange, currency) for each in (record, *family.children)
        )
        children = [amount for child in of_children for amount in child]
        self.findings = amounts.add_converted(own, exchange)
        self.rate_tokens = " ".join(sorted({amount.conversion.token for amount in own + children} - {""}))
        if kind == "activity":
            for each in (record, *family.children):
                budgets.mark_replaced(each)
            sums.add_sums(record, own, children, currency, exchange)
            self.splitter = splitting.Splitter(record, own, codelists=codelists)
            self.findings += self.splitter.findings()

    def flows(self, key: str, shared: Document) -> Iterator[Document]:
        """The activity's split rows. If there are too many, a finding is added once they have been taken."""
        if self.splitter:
            yield from self.splitter.rows(key, shared, self.exchange.suffixes, self._family.budgeted)
            if unsplit := self.splitter.unsplit:
                action = (
                    f"an activity is split into about {splitting.MOST_ROWS:,} rows at most, so {unsplit:,} of its "
                    "values count in full, but under an unspecified sector or place"
                )
                self.findings.append(Finding("too finely split", 0, "", "", action))
