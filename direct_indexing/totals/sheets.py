"""Totals as a table, with the notes that must travel with the figures."""

import calendar
import re
from collections.abc import Iterator

from django.utils import timezone

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.totals import code_names, markers
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING
from direct_indexing.totals.question import MEASURES, Question
from direct_indexing.totals.reply import headings
from iaticloud.errors import Refused
from iaticloud.exports import csv, xlsx
from iaticloud.text.counts import counted
from solr.fields import Document

CONTENT_TYPES = {"csv": csv.CSV, "xlsx": xlsx.CONTENT_TYPE}
LONGEST_NAMED_QUESTION = 100
# Filters whose values need no label in a file's name.
_SELF_EXPLAINING = ("country", "year", "quarter", "reporting_org", "finance_group", "activity")
_ESTIMATED_PRICES = "Estimated, with another year's prices or another month's rate"
INCOMPLETE = "The index lacks data, or an update of it stopped. The figures may change."
METHOD = (
    (
        "Conversion",
        "Each value is converted at the monthly rate of its value date. Sources: International Monetary Fund, "
        "Exchange Rates (ER), and the European Central Bank; averaged and converted by this service.",
    ),
    (
        "Constant prices",
        "If they are asked for, dollars are deflated by the United States' GDP deflator (World Bank). Another currency "
        "follows at its average rate in the year of the prices.",
    ),
    (
        "Splitting",
        "A transaction's own place and sector win. Otherwise its activity's percentages apply, rescaled to 100. "
        "Money with no place or sector is under 'unspecified'.",
    ),
    (
        "Years",
        "A transaction counts in the year of its date. A budget is spread over its period by days; a revised budget "
        "replaces the original, and a parent's is left out for the days that its children budget for. Planned "
        "disbursements are spread and revised likewise.",
    ),
    (
        "Each dollar once",
        "A payment is traced if either activity names the other. If the total covers both, the smaller of what was "
        "paid and what the receiver spent comes off the payer, unless the total is gross. A row for a publisher, "
        "provider or receiver still shows what was paid to others.",
    ),
    (
        "Whose money",
        "Secondary reporters and known republishers of others' data are left out. An activity is doubtful if it spends "
        "over USD 10m, and over 100 times its budgets, commitments and planned disbursements. Some are real, so they "
        "count unless the operator excludes them.",
    ),
)


def caveats(reply: Document, of_the_index: bool = True) -> list[tuple[str, str]]:
    """A label and a text for each caveat that applies. `of_the_index` adds those that hold for every total."""
    found = []
    if not reply["complete"]:
        found.append(("Incomplete", INCOMPLETE))
    found += _amounts(reply)
    left_out = reply["left_out"]
    if left_out["unconverted"]:
        found.append(("Left out: not converted", _unconverted(reply)))
    if left_out["without_amount"]:
        found.append(("Left out: no readable amount", counted(left_out["without_amount"], "value")))
    if of_the_index and left_out["unread_datasets"]:
        found.append(("Could not be read, in the whole index", counted(left_out["unread_datasets"], "dataset")))
    if of_the_index and left_out["unread_activities"]:
        found.append(("Could not be indexed, in the whole index", counted(left_out["unread_activities"], "record")))
    return found


def _amounts(reply: Document) -> list[tuple[str, str]]:
    left_out = reply["left_out"]
    amounts = (
        ("Taken out: passed on to activities that report it too", reply["passed_on"]),
        ("May count twice: paid to other publishers without a traceable link", reply["untraced"]),
        ("Doubtful, but counted", reply["doubtful"]),
        (_ESTIMATED_PRICES if reply["prices"] else "Converted with another month's rate", reply["estimated"]),
        ("Split by percentages that had to be repaired", reply["repaired"]),
        ("Left out: matches, but has no country or region", reply["unclassified_by"]["country"]),
        ("Left out: matches, but has no sector", reply["unclassified_by"]["sector"]),
        ("Left out: matches, but has no date", left_out["without_date"]),
        ("Left out: matches, but has no transaction type", left_out["without_type"]),
        ("Left out: duplicate copies of activities", left_out["duplicates"]),
        ("Left out: secondary reporters", left_out["secondary_reporters"]),
        ("Left out: excluded by the operator", left_out["excluded"]),
    )
    return [(label, f"{amount:,.2f} {reply['currency']}") for label, amount in amounts if amount]


def _unconverted(reply: Document) -> str:
    """Amounts without a currency cannot be added up, so those are only counted."""
    amounts = []
    for each in reply["left_out"]["unconverted"]:
        if each["currency"] == UNSPECIFIED:
            amounts.append(f"{each['values']:,} with no known currency")
        else:
            amounts.append(f"{each['amount']:,.2f} {each['currency']}")
    return f"{counted(reply['unconverted'], 'value')} ({'; '.join(amounts)})"


def _named_activities(reply: Document) -> Iterator[tuple[str, str]]:
    currency = reply["currency"]
    for each in reply["doubtful_activities"]:
        yield f"Doubtful: {each['iati_identifier']}", f"{each['value']:,.2f} {currency}. {each['title']}"
    for each in reply["left_out"]["excluded_activities"]:
        yield f"Excluded: {each['iati_identifier']}", f"{each['value']:,.2f} {currency}. {each['reason']}"


def notes(question: Question, reply: Document) -> list[tuple[str, str]]:
    """A label and a text for the total, each part of the question, and each caveat."""
    found = [
        ("Total", f"{reply['total']:,.2f} {reply['currency']}"),
        ("Basis", f"{reply['basis'].title()}. {reply['basis_note']}"),
    ]
    if question.prices:
        found.append(("Prices", f"Constant, of {question.prices}"))
    if reply["year_start"]:
        found.append(("Fiscal year", f"Starts on 1 {calendar.month_name[question.year_start]}"))
    for name, codes in reply["filters"].items():
        found.append((f"Filter: {name}", ", ".join(_described(question, name, code) for code in codes)))
    if question.sector_vocabulary != DAC:
        found.append(("Sector vocabulary", question.sector_vocabulary))
    if included := _included(question):
        found.append(("Included", ", ".join(included)))
    return [*found, *caveats(reply), *_named_activities(reply)]


def _described(question: Question, dimension: str, code: str) -> str:
    if dimension == "marker":
        return f"{code} ({markers.name_of(code)})"
    if dimension in ("q", "activity") or not DIMENSIONS[dimension].has_names:
        return code
    if dimension == "sector" and question.sector_vocabulary != DAC:
        return code
    name = code_names.names_of(dimension).get(code.removesuffix(SECTOR_GROUP_ENDING))
    return f"{code} ({name})" if name else code


def _included(question: Question) -> list[str]:
    asked = {
        "secondary reporters": question.secondary,
        "excluded activities": question.excluded,
        "every copy of a duplicated activity": question.duplicates,
    }
    return [what for what, is_included in asked.items() if is_included]


def measure(question: Question) -> str:
    """What is added up, in a word if there is one: spending, commitments, budgets, or else the types' names."""
    types = question.filters["type"]
    for name, each in MEASURES.items():
        if set(each.types) == set(types):
            return name
    return " and ".join(code_names.listed_names("type").get(code, code).lower() for code in types)


def file_name(subject: str, question: Question, kind: str, search: str | None = None) -> str:
    """A name that says the question, as totals-spending-KE-2020-by-sector-USD-net.csv does.

    `search` stands in for the question's `q`, if that is not what its author typed.
    """
    asked = [question.q if search is None else search]
    for name, codes in question.filters.items():
        if name != "type":
            asked += codes if name in _SELF_EXPLAINING else (name, *codes)
    if question.group_by:
        asked += ("by", *question.group_by)
    ending = [f"with {what}" for what in _included(question)]
    if question.prices:
        ending.append(f"{question.prices} prices")
    if question.sector_vocabulary != DAC:
        ending.append(f"vocabulary {question.sector_vocabulary[:10]}")
    parts = (subject, measure(question)[:40], " ".join(asked)[:LONGEST_NAMED_QUESTION], *ending)
    words = re.findall(r"\w+", " ".join((*parts, question.currency, question.basis)))
    # A file system counts a name's bytes, and allows 255.
    return "-".join(words).encode()[:240].decode(errors="ignore") + f".{kind}"


def require_complete_for(kind: str, reply: Document) -> None:
    """Refuse a CSV of an incomplete index: unlike the other formats, it has no place to say so."""
    if kind == "csv" and not reply["complete"]:
        raise Refused(
            "The index is incomplete, and a CSV file could not say so. "
            "Ask again after the next update, or ask for json or xlsx, which carry the warning."
        )


def file_chunks(kind: str, question: Question, reply: Document) -> Iterator[bytes]:
    """The reply as a CSV file or a workbook. Each row says what its value is."""
    require_complete_for(kind, reply)
    described = {"currency": question.currency, "measure": measure(question), "basis": question.basis}
    if question.prices:
        described["prices"] = f"constant {question.prices}"
    if reply["year_start"]:
        described["year_start"] = calendar.month_name[question.year_start]
    columns = [*headings(question), *described]
    rows = ([*(row | {"value": plain_amount(row["value"])}).values(), *described.values()] for row in reply["rows"])
    if kind == "csv":
        return csv.csv_chunks(columns, rows)
    return xlsx.xlsx_chunks(columns, rows, notes=sheet_notes(question, reply))


def plain_amount(value: float) -> float:
    """The amount as an integer if it is whole, so that it is written without `.0`."""
    return int(value) if value.is_integer() else value


def sheet_notes(question: Question, reply: Document) -> list[tuple[str, str]]:
    """The notes of a workbook: those of the total, the method, and when it was made."""
    made = ("Made", f"{timezone.now():%Y-%m-%d %H:%M} UTC, from data published to IATI")
    return [*notes(question, reply), *METHOD, made]
