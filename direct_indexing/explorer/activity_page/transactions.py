"""An activity's transactions, as published and in the reader's currency."""

from direct_indexing.explorer.shared.activity_summaries import day_of
from direct_indexing.explorer.shared.display_names import code_name
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.payments import TYPE
from direct_indexing.money.transactions import Converted, converted_transactions
from direct_indexing.reading.records import GROUPS, Record, group, narrative
from direct_indexing.totals import currencies
from solr.fields import Document

_DAY = "transaction_transaction_date_iso_date"


def page(record: Record, currency: str, pager: Pager) -> Page:
    """The page of them that the address asks for, the latest first. Those of one day go by their place in the file."""
    earliest_first = sorted(group(record, "transaction"), key=lambda member: member.get(_DAY, ""))

    def rows(shown: list[Record]) -> list[Document]:
        only_shown = {GROUPS: {"transaction": shown}}
        return list(map(_row, converted_transactions(only_shown, currencies.exchange_into(currency))))

    return pager.of("transactions", earliest_first[::-1], rows)


def _row(converted: Converted) -> Document:
    amount, member = converted.amount, converted.amount.member
    row = {
        "day": day_of(member.get(_DAY)),
        "type": code_name("TransactionType", member.get(TYPE)),
        "description": narrative(member, "transaction_description"),
        "value": amount.value,
        "currency": amount.currency,
        "converted": converted.value,
        "estimated": converted.estimated,
    }
    for role in ("provider", "receiver"):
        reference, name = member.get(f"transaction_{role}_org_ref", ""), narrative(member, f"transaction_{role}_org")
        row |= {role: name or reference, f"{role}_key": organisation_key(reference, name)}
    return row
