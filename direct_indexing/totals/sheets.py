"""Totals as a table, with the notes that must travel with the figures."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from direct_indexing.money.shares import DAC
from direct_indexing.totals import labels
from direct_indexing.totals.answering import headings
from direct_indexing.totals.question import Question
from iaticloud.api import tables, workbook
from solr.fields import Document

CONTENT_TYPES = {"csv": tables.CSV, "xlsx": workbook.CONTENT_TYPE}
METHOD = (
    (
        "Conversion",
        "Each value is converted at the monthly rate of its value date. Sources: International Monetary Fund, "
        "Exchange Rates (ER), and the European Central Bank; averaged and converted by this service.",
    ),
    (
        "Splitting",
        "A transaction's own place and sector win. Otherwise its activity's percentages apply, rescaled to 100. "
        "Money with no place or sector is under 'unspecified'.",
    ),
    (
        "Years",
        "A transaction counts in the year of its date. A budget is spread over its period by days; a revised budget "
        "replaces the original, and a parent's is left out for the days that its children budget for.",
    ),
)


def caveats(reply: Document, unconverted: str = "") -> Iterator[tuple[str, str]]:
    """Only those that apply. `unconverted` replaces the list of amounts that have no rate."""
    if not reply["complete"]:
        yield "Incomplete", "An update stopped part of the way. The figures may change when it is finished."
    left_out = reply["left_out"]
    for label, amount in (
        ("Converted with another month's rate", reply["estimated"]),
        ("Split by percentages that had to be repaired", reply["repaired"]),
        ("Left out: duplicate copies of activities", left_out["duplicates"]),
        ("Left out: secondary reporters", left_out["secondary_reporters"]),
    ):
        if amount:
            yield label, f"{amount:,.2f} {reply['currency']}"
    if left_out["unconverted"]:
        amounts = "; ".join(f"{each['amount']:,.2f} {each['currency']}" for each in left_out["unconverted"])
        yield "Left out: not converted", f"{_values(reply['unconverted'])} ({unconverted or amounts})"
    if left_out["without_amount"]:
        yield "Left out: no readable amount", _values(left_out["without_amount"])


def _values(count: int) -> str:
    return f"{count:,} value{'' if count == 1 else 's'}"


def notes(question: Question, reply: Document) -> list[tuple[str, str]]:
    def described(name: str, code: str) -> str:
        is_named = name in labels.NAMED and (name != "sector" or question.sector_vocabulary == DAC)
        return f"{code} ({label})" if is_named and (label := labels.names_of(name).get(code)) else code

    return [
        ("Total", f"{reply['total']:,.2f} {reply['currency']}"),
        ("Basis", f"{reply['basis'].title()}. {reply['basis_note']}"),
        *(
            (f"Filter: {name}", ", ".join(described(name, code) for code in codes))
            for name, codes in reply["filters"].items()
        ),
        *([("Sector vocabulary", question.sector_vocabulary)] if question.sector_vocabulary != DAC else []),
        *([("Included", "secondary reporters")] if question.secondary else []),
        *([("Included", "every copy of a duplicated activity")] if question.duplicates else []),
        *caveats(reply),
    ]


def table_of(question: Question, reply: Document) -> tuple[list[str], Iterator[list[Any]]]:
    return [*headings(question), "currency"], ([*row.values(), reply["currency"]] for row in reply["rows"])


def file_chunks(kind: str, question: Question, reply: Document) -> Iterator[bytes]:
    if kind == "csv":
        return tables.csv_chunks(*table_of(question, reply))
    return workbook.xlsx_chunks(*table_of(question, reply), notes=sheet_notes(question, reply))


def sheet_notes(question: Question, reply: Document) -> list[tuple[str, str]]:
    made = ("Made", f"{timezone.now():%Y-%m-%d %H:%M} UTC, from data published to IATI")
    return [*notes(question, reply), *METHOD, made]
