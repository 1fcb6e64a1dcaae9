"""A brief as a workbook: a sheet for each table, in full, and one for the notes."""

from collections.abc import Iterator
from math import fsum
from typing import Any

from direct_indexing.explorer.country_page.brief import TITLES, Brief, namer
from direct_indexing.explorer.shared import charts
from direct_indexing.explorer.shared.display_names import NOT_SPECIFIED
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals import sheets
from direct_indexing.totals.dimensions import DIMENSIONS
from iaticloud.exports.xlsx import Amount, Table, workbook_chunks

MOST_ACTIVITIES = 100


def chunks(brief: Brief, address: str) -> Iterator[bytes]:
    """The workbook. All that it holds is read before this returns, so that a failure is not half a file."""
    state = brief.terms.state
    heading = f"Spending ({state.unit})"
    tables = [
        Table("Years", (DIMENSIONS[state.years].label, heading), _years(brief)),
        *(Table(title, ("Code", "Name", heading), _breakdown(brief, name), (24, 70)) for name, title in TITLES.items()),
        Table("Forward budgets", ("Year", *(f"{plan.name} ({state.unit})" for plan in brief.plans)), _plans(brief)),
        Table(
            "Largest activities",
            ("Identifier", "Title", "Publisher", "Status", heading),
            _activities(brief),
            (36, 70, 44),
        ),
        Table("HDX datasets", ("Title", "Organisation", "Address"), _datasets(brief), (70, 44, 70)),
    ]
    return workbook_chunks(tables, _notes(brief, address))


def file_name(brief: Brief) -> str:
    """A name that says the place, years and currency."""
    return sheets.file_name("brief", brief.terms.state.question, "xlsx")


def _years(brief: Brief) -> list[tuple[Any, ...]]:
    return [(str(year), Amount(value)) for year, value in brief.spending.by_year.items()]


def _breakdown(brief: Brief, dimension: str) -> list[tuple[Any, ...]]:
    values, name_of = brief.spending.by[dimension], namer(dimension)
    rows = [(code, name_of(code), Amount(values[code])) for code in charts.largest_first(values)]
    if UNSPECIFIED in values:
        rows.append((UNSPECIFIED, NOT_SPECIFIED, Amount(values[UNSPECIFIED])))
    return rows


def _plans(brief: Brief) -> list[tuple[Any, ...]]:
    columns = [{year: Amount(value) for year, value in plan.figures.by_first_year.items()} for plan in brief.plans]
    years = sorted({year for column in columns for year in column})
    return [(brief.terms.name_of(year), *(column.get(year) for column in columns)) for year in years]


def _activities(brief: Brief) -> list[tuple[Any, ...]]:
    """The largest, and a last row with which they add up to the total."""
    listed = brief.activities(MOST_ACTIVITIES)
    rows = [
        (each["identifier"], each["title"], each["publisher"], each["status"], Amount(each["value"])) for each in listed
    ]
    if rest := round(brief.reply["total"] - fsum(each["value"] for each in listed), 2):
        rows.append((None, "All other activities", None, None, Amount(rest)))
    return rows


def _datasets(brief: Brief) -> list[tuple[Any, ...]]:
    datasets = brief.hdx["docs"] if brief.hdx else []
    return [(each.get("title"), each.get("organisation"), each.get("page_url")) for each in datasets]


def _notes(brief: Brief, address: str) -> list[tuple[str, str]]:
    terms = brief.terms
    notes = [
        ("Brief", f"{terms.place.name}, {terms.period}"),
        ("Address", address),
        ("Spending", f"The sum of {terms.state.shown.meaning}."),
        ("Currency", brief.currency_note),
        ("Start of the year", brief.year_start_note),
    ]
    if gap := brief.rate_gap:
        text = f"{terms.currency} lacks rates for some or all of {gap.years}, when {gap.dollars:,.2f} USD was spent."
        notes.append(("Years without exchange rates", text))
    notes += sheets.sheet_notes(terms.state.question, brief.reply)
    for plan in brief.plans:
        notes += [(f"Forward {plan.name.lower()}. {label}", text) for label, text in brief.plan_caveats(plan)]
    if brief.hdx and brief.hdx["docs"]:
        notes.append(("HDX datasets", f"The latest {len(brief.hdx['docs'])} of {brief.hdx['numFound']:,} are listed."))
    return notes
