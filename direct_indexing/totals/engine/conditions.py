"""Dimensions and filters as SQL on the flows."""

from collections.abc import Sequence

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.standard.identifiers import plain_identifier, plain_text
from direct_indexing.totals.dimensions import DIMENSIONS, is_sector_group, sector_prefix
from direct_indexing.totals.engine.tables import literals
from direct_indexing.totals.question import Question

_COMPUTED = {"sector_group": f"CASE WHEN sector = '{UNSPECIFIED}' THEN sector ELSE left(sector, 3) END"}
# In any other column, an unspecified value is null.
NEVER_NULL = ("country", "sector", "sector_group")


def column(dimension: str) -> str:
    """A row's value in the dimension."""
    return _COMPUTED.get(dimension, f'"{dimension}"')


def spellings(value: str) -> list[str]:
    """The forms in which the index may hold a value: codes and references in capitals, and names as published."""
    return list(dict.fromkeys((value, plain_text(value), plain_identifier(value).upper())))


def held_forms(dimension: str, value: str) -> list[str]:
    """The value's spellings, with every other reference and name of an organisation."""
    if not DIMENSIONS[dimension].is_organisation:
        return spellings(value)
    return directory.current().keys_meant(value)


def any_of(dimension: str, values: Sequence[str]) -> str:
    """A condition for the rows that have one of the values, which `filter_values.checked` has returned."""
    patterns = {value: _pattern(dimension, value) for value in values}
    alternatives = list(filter(None, patterns.values()))
    if codes := [form for value in values if not patterns[value] for form in held_forms(dimension, value)]:
        alternatives.append(f"{column(dimension)} IN ({literals(codes)})")
    return f"({' OR '.join(alternatives)})"


def _pattern(dimension: str, value: str) -> str | None:
    """The condition for a value that is not simply looked up."""
    if value == UNSPECIFIED and dimension not in NEVER_NULL:
        return f"{column(dimension)} IS NULL"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year BETWEEN {int(first)} AND {int(last or first)}"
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
