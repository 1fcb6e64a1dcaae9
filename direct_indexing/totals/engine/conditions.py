"""Dimensions and filters as SQL on the flows."""

from collections.abc import Sequence

from direct_indexing.money import parties
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.standard.dac import FINANCE_GROUPS
from direct_indexing.standard.identifiers import plain_identifier, plain_text
from direct_indexing.totals import markers, periods
from direct_indexing.totals.dimensions import DIMENSIONS, is_sector_group, sector_prefix
from direct_indexing.totals.engine.tables import literals
from direct_indexing.totals.question import Question

# The column that a dimension is worked out from, where the flows have none of its name.
_SOURCES = {
    "sector_group": "sector",
    "finance_group": "finance_type",
    "fiscal_year": "quarter",
    "activity": "activity_number",
}
# In any other column, an unspecified value is null.
NEVER_NULL = ("country", "sector", "sector_group")


def source(dimension: str) -> str:
    """The column that a row's value in the dimension follows from."""
    return f'"{_SOURCES.get(dimension, dimension)}"'


def code(dimension: str, column: str, year_start: int = periods.JANUARY) -> str:
    """The dimension's code, from a column that holds its `source`."""
    if dimension == "sector_group":
        return f"CASE WHEN {column} = '{UNSPECIFIED}' THEN {column} ELSE left({column}, 3) END"
    if dimension == "finance_group":
        groups = (f"WHEN {column} IN ({literals(types)}) THEN '{group}'" for group, types in FINANCE_GROUPS.items())
        return f"CASE {' '.join(groups)} WHEN {column} IS NOT NULL THEN 'other' END"
    if dimension == "fiscal_year":
        return _fiscal_year(column, year_start)
    return column


def _fiscal_year(quarter: str, year_start: int) -> str:
    if year_start == periods.JANUARY:
        return f"left({quarter}, 4)"
    first_year = f"(left({quarter}, 4)::INT - (right({quarter}, 1)::INT < {periods.first_quarter_of(year_start)})::INT)"
    return f"printf('%04d/%02d', {first_year}, ({first_year} + 1) % 100)"


def spellings(value: str) -> list[str]:
    """The forms in which the index may hold a value: codes and references in capitals, and names as published."""
    return list(dict.fromkeys((value, plain_text(value), plain_identifier(value).upper())))


def held_forms(dimension: str, value: str) -> list[str]:
    """The value's spellings, with every other reference and name of an organisation."""
    if not DIMENSIONS[dimension].is_organisation:
        return spellings(value)
    return directory.current().keys_meant(value)


def passing(question: Question, dimension: str) -> str:
    """A condition for the rows that pass one of the question's filters."""
    values = question.filters[dimension]
    if dimension == "activity":
        return _of_activities(f"identifier IN ({literals(map(parties.folded, values))})")
    if dimension == "marker":
        marks = (mark for value in values for mark in markers.selected_by(value))
        return _of_activities(f"list_has_any(markers, [{literals(marks)}])")
    patterns = {value: _pattern(dimension, value, question.year_start) for value in values}
    alternatives = list(filter(None, patterns.values()))
    if codes := [form for value in values if not patterns[value] for form in held_forms(dimension, value)]:
        alternatives.append(f"{code(dimension, source(dimension))} IN ({literals(codes)})")
    return f"({' OR '.join(alternatives)})"


def _of_activities(condition: str) -> str:
    return f"activity_number IN (SELECT activity_number FROM activities WHERE {condition})"


def _pattern(dimension: str, value: str, year_start: int) -> str | None:
    """The condition for a value that is not simply looked up."""
    if value == UNSPECIFIED and dimension not in NEVER_NULL:
        return f"{source(dimension)} IS NULL"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year BETWEEN {int(first)} AND {int(last or first)}"
    if dimension == "fiscal_year":
        first, last = periods.quarters_of(value, year_start)
        return f"quarter BETWEEN '{first}' AND '{last}'"
    if dimension == "quarter":
        return f"ends_with(quarter, {literals([value])})"
    if dimension == "sector" and is_sector_group(value):
        return f"starts_with(sector, {literals([sector_prefix(value)])})"
    return None


def all_of(conditions: Sequence[str]) -> str:
    """A condition for the rows that meet every one."""
    return f"({' AND '.join(conditions) or 'true'})"


def without(flags: Sequence[str]) -> str:
    """A condition for the rows, or activities, that have none of the flags."""
    return all_of([f"{flag} IS NULL" for flag in flags])


def uncounted_flags(question: Question) -> tuple[str, ...]:
    """The flags that keep a row out of the total. A row that has several is reported under the first."""
    included = {"duplicate": question.duplicates, "secondary": question.secondary, "excluded": question.excluded}
    return tuple(flag for flag, is_included in included.items() if not is_included)
