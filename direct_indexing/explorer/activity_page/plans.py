"""An activity's budgets and planned disbursements as they were published, whether or not totals count them."""

from functools import partial

from direct_indexing.explorer.shared.activity_summaries import day_of
from direct_indexing.explorer.shared.display_names import code_name
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.money.organisations import organisation_key
from direct_indexing.reading.records import Record, group, narrative
from solr.fields import Document

_LISTS = (
    ("budget", "published-budgets", "Budgets"),
    ("planned_disbursement", "planned-disbursements", "Planned disbursements"),
)


def plans(record: Record, pager: Pager) -> list[tuple[str, Page]]:
    """The heading and a page of each list that the activity has, with the earliest period first."""
    lists = []
    for name, anchor, heading in _LISTS:
        if members := group(record, name):
            in_order = sorted(members, key=partial(_start, name))
            lists.append((heading, pager.of(anchor, [_row(member, name) for member in in_order])))
    return lists


def _start(name: str, member: Record) -> str:
    return member.get(f"{name}_period_start_iso_date", "")


def _row(member: Record, name: str) -> Document:
    reference, receiver = member.get(f"{name}_receiver_org_ref", ""), member.get(f"{name}_receiver_org_narrative", "")
    return {
        "start": day_of(_start(name, member)),
        "end": day_of(member.get(f"{name}_period_end_iso_date")),
        "type": code_name("BudgetType", member.get(f"{name}_type")),
        "status": code_name("BudgetStatus", member.get(f"{name}_status")),
        "receiver": narrative(member, f"{name}_receiver_org") or reference,
        "receiver_key": organisation_key(reference, receiver),
        "value": member.get(f"{name}_value"),
        "currency": member.get(f"{name}_value_currency", ""),
    }
