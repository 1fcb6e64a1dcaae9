"""The reply of /api/v2/totals: the engine's sums with their names, and what was estimated or left out."""

import re
from functools import cache
from typing import Any

from direct_indexing.ledger import operator_lists
from direct_indexing.ledger.consistent_reads import current_state, read_one_state
from direct_indexing.ledger.content import identity_of
from direct_indexing.ledger.problems import REJECTED
from direct_indexing.models import Dataset, Problem
from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.search import asking
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import DIMENSIONS, shows_transfers
from direct_indexing.totals.engine import clauses, sums
from direct_indexing.totals.engine.first_use import making_missing_cores
from direct_indexing.totals.engine.summary import Breakdown, Summary, tidy
from direct_indexing.totals.engine.sums import Columns, Groups
from direct_indexing.totals.question import Question
from iaticloud.text import countries
from iaticloud.text.counts import counted
from solr.fields import Document

CORES_READ = ("activity", "flow")
BASIS = {
    "gross": "Money that one publisher passes to another is counted under both.",
    "net": "Money that is traced from one of these activities to another is counted once, where it was spent.",
}
REST = "rest"
PASSED_ON = "passed_on"
PASSED_ON_NAME = "Passed on, and counted under its receivers too"


@making_missing_cores
def answer(question: Question) -> Document:
    """The reply to a question, read from one state of the index."""

    def read(state: object) -> Document:
        summary, groups = sums.by_group(question)
        rows = _rows(question, groups.columns) + _last_rows(question, summary, groups)
        return without_rows(question, summary) | {"rows": rows}

    return read_one_state(read, CORES_READ)


def is_complete() -> bool:
    """Whether the cores that totals read hold all that was indexed."""
    return current_state(CORES_READ).is_whole()


def without_rows(question: Question, summary: Summary) -> Document:
    """All of a reply but its rows."""
    unconverted = _unconverted(summary)
    unclassified = {gap: summary.lacking[gap] for gap in ("country", "sector")}
    filters = {name: list(values) for name, values in question.filters.items()}
    if question.q:
        filters["q"] = [question.q]
    return {
        "currency": question.currency,
        "prices": question.prices,
        "year_start": question.year_start if question.involves("fiscal_year") else None,
        "total": summary.total,
        "basis": question.basis,
        "basis_note": BASIS[question.basis],
        "passed_on": summary.passed_on,
        "untraced": summary.untraced if question.net else None,
        "complete": is_complete(),
        "unconverted": sum(each["values"] for each in unconverted),
        **summary.flagged,
        "doubtful_activities": _activities(summary.doubtful_activities),
        "unclassified": tidy(sum(unclassified.values())),
        "unclassified_by": unclassified,
        "left_out": {
            "unconverted": unconverted,
            "without_amount": summary.without_amount,
            "without_date": summary.lacking["date"],
            "without_type": summary.lacking["type"],
            "duplicates": summary.uncounted["duplicate"],
            "secondary_reporters": summary.uncounted["secondary"],
            "excluded": summary.uncounted["excluded"],
            "excluded_activities": _with_reasons(_activities(summary.excluded_activities)),
            **_unread(),
        },
        "filters": filters,
        "group_by": list(question.group_by),
    }


def headings(question: Question) -> list[str]:
    """The columns of a reply's rows: each group's code, its name if it has one, and the value."""
    columns = []
    for name in question.group_by:
        columns.append(name)
        if DIMENSIONS[name].has_names:
            columns.append(f"{name}_name")
    return [*columns, "value"]


def _rows(question: Question, groups: Columns) -> list[Document]:
    """Named a column at a time, which is quicker than a row at a time when there are very many."""
    *coded, values = groups
    columns: list[list[Any]] = []
    for name, codes in zip(question.group_by, coded, strict=True):
        columns.append(codes)
        if DIMENSIONS[name].has_names:
            columns.append(_names(question, name, codes))
    listed = headings(question)
    return [dict(zip(listed, row, strict=True)) for row in zip(*columns, values, strict=True)]


def _last_rows(question: Question, summary: Summary, groups: Groups) -> list[Document]:
    """Those that are needed for the rows to add up to the total."""
    rows = []
    if groups.rest_count:
        rows.append(_last_row(question, REST, f"The rest ({counted(groups.rest_count, 'row')})", groups.rest_value))
    if summary.between_publishers and shows_transfers(question.group_by):
        rows.append(_last_row(question, PASSED_ON, PASSED_ON_NAME, -summary.between_publishers))
    return rows


def _last_row(question: Question, code: str, name: str, value: float) -> Document:
    row: Document = dict.fromkeys(headings(question), name)
    return row | dict.fromkeys(question.group_by, code) | {"value": value}


def _names(question: Question, dimension: str, codes: list[str]) -> list[str]:
    if dimension == "activity":
        described = clauses.activities(set(codes))
        return [described[code].title for code in codes]
    names = code_names.names_of(dimension)
    if dimension == "sector" and question.sector_vocabulary != DAC:
        names = {UNSPECIFIED: names[UNSPECIFIED]}
    if DIMENSIONS[dimension].is_organisation:
        # One without a reference is listed under its name already.
        return [names.get(code, code) for code in codes]
    return [names.get(code, "") for code in codes]


def _activities(values: Breakdown) -> list[Document]:
    return [
        {
            "iati_identifier": activity["iati_identifier"],
            "title": activity.get("title_narrative_display", ""),
            "value": values[activity["id"]],
        }
        for activity in asking.activities(values, "iati_identifier,title_narrative_display")
    ]


def _with_reasons(activities: list[Document]) -> list[Document]:
    if not activities:
        return []
    reasons = {identity: exclusion.reason for identity, exclusion in operator_lists.exclusions().items()}
    return [each | {"reason": reasons.get(identity_of(each["iati_identifier"]), "")} for each in activities]


def _unread() -> dict[str, int]:
    """Nobody knows what these hold, so they are counted whatever the filters."""
    datasets = Dataset.objects.filter(status__in=(Dataset.Status.REFUSED, Dataset.Status.FAILED))
    activities = Problem.objects.filter(kind__in=("no identifier", REJECTED))
    return {"unread_datasets": datasets.count(), "unread_activities": activities.count()}


def _unconverted(summary: Summary) -> list[Document]:
    """An entry for each currency, and a last one for the values that have none, or something else in its place."""
    entries: dict[str, Document] = {}
    for code, (count, amount) in summary.unconverted.items():
        currency = code if _is_currency(code) else UNSPECIFIED
        entry = entries.setdefault(currency, {"currency": currency, "values": 0, "amount": 0.0})
        entry["values"] += count
        entry["amount"] = tidy(entry["amount"] + amount)
    return sorted(entries.values(), key=lambda entry: entry["currency"] == UNSPECIFIED)


def _is_currency(code: str) -> bool:
    """ISO 4217's list lacks the withdrawn ones, such as GHC. They begin with their country's code, as it prescribes."""
    if not re.fullmatch("[A-Z]{3}", code):
        return False
    return code in _current_currencies() or code[:2] in countries.codes()


@cache
def _current_currencies() -> frozenset[str]:
    # Imported late, since it adds to the start of every command.
    import pycountry

    # XXX is the code for no currency.
    return frozenset(currency.alpha_3 for currency in pycountry.currencies) - {"XXX"}
