"""Reads a filter's values, as codes or names. One that means nothing is refused, since its total of 0 would mislead."""

import re
from collections.abc import Sequence

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.reading.values import PLAUSIBLE_YEARS
from direct_indexing.totals import name_lookup
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING, TIME
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.engine.first_use import making_missing_cores
from iaticloud.errors import Refused

MOST_VALUES = 500
_OTHER_SECTOR_FIELDS = ("sector_code", "transaction_sector_code")
_SECTOR_GROUP = re.compile(rf"([0-9]{{3}})(?:{SECTOR_GROUP_ENDING})?", re.IGNORECASE)


@making_missing_cores
def checked(dimension: str, texts: Sequence[str], sector_vocabulary: str = DAC) -> tuple[str, ...]:
    """The codes that a filter's texts stand for. Each text is one value, or several with commas between."""
    _require_few(dimension, texts)
    if dimension == "activity":
        return _activities(texts)
    typed = [value for text in texts for value in _values_in(dimension, text)]
    _require_few(dimension, typed)
    given = [value for value in typed if value.lower() != UNSPECIFIED or dimension == "marker"]
    if parse := DIMENSIONS[dimension].parse:
        codes = [_plausible(parse(value)) if dimension in TIME else parse(value) for value in given]
    elif dimension == "sector" and sector_vocabulary != DAC:
        codes = [_other_sector(value, sector_vocabulary) for value in given]
    else:
        codes = _codes(dimension, given)
    if len(given) < len(typed):
        codes.append(UNSPECIFIED)
    return tuple(dict.fromkeys(codes))


def split(text: str) -> list[str]:
    """The parts between the commas, without the empty ones."""
    return [part.strip() for part in text.split(",") if part.strip()]


def _require_few(dimension: str, values: Sequence[str]) -> None:
    if not 0 < len(values) <= MOST_VALUES:
        raise Refused(f"{dimension} takes from 1 to {MOST_VALUES} values.")


def _activities(texts: Sequence[str]) -> tuple[str, ...]:
    """Identifiers as they are published. One may hold a comma, so each text is first tried whole."""
    whole = clauses.activities(texts)
    typed = [value for text in texts for value in ([text] if text in whole else split(text))]
    _require_few("activity", typed)
    known = clauses.activities(typed)
    for value in typed:
        if value not in known:
            raise Refused(f"No activity has the identifier {value}.")
    return tuple(dict.fromkeys(known[value].identifier for value in typed))


def _values_in(dimension: str, text: str) -> list[str]:
    """A name may hold a comma, so "UNICEF, Kenya" is one value if anything is called so, or else two."""
    may_be_a_name = "," in text and not DIMENSIONS[dimension].parse and re.search(r"[^\W\d_]", text)
    if may_be_a_name and (name_lookup.is_a_name(dimension, text) or _is_on_an_activity(dimension, text)):
        return [text]
    return split(text)


def _codes(dimension: str, values: list[str]) -> list[str]:
    listed = {value: _listed_code(dimension, value) for value in values}
    unlisted = [value for value, code in listed.items() if not code and dimension != "sector_group"]
    in_data = clauses.with_money(dimension, unlisted)
    codes = []
    for value, code in listed.items():
        if code or value in in_data:
            codes.append(code or value)
        else:
            codes += _named(dimension, value)
    return codes


def _listed_code(dimension: str, value: str) -> str | None:
    """The value as its codelist writes it, if it is on it. In `sector`, three digits stand for their whole group."""
    group = _SECTOR_GROUP.fullmatch(value)
    if group and dimension.startswith("sector"):
        code = group[1]
        if code not in name_lookup.listed_codes("sector_group") and not clauses.with_money("sector_group", [code]):
            raise name_lookup.unknown(dimension, value)
        return code if dimension == "sector_group" else code + SECTOR_GROUP_ENDING
    spellings = (value, value.upper(), value.lower(), value.lstrip("0"))
    listed = name_lookup.listed_codes(dimension)
    return next((each for each in spellings if each in listed), None)


def _named(dimension: str, value: str) -> list[str]:
    if codes := name_lookup.codes_named(dimension, value):
        return codes
    if _is_on_an_activity(dimension, value):
        return [value]
    raise name_lookup.unknown(dimension, value)


def _is_on_an_activity(dimension: str, value: str) -> bool:
    return clauses.is_named_by_an_activity(DIMENSIONS[dimension].activity_fields, value)


def _other_sector(value: str, vocabulary: str) -> str:
    if not clauses.is_named_by_an_activity(_OTHER_SECTOR_FIELDS, value):
        raise Refused(
            f"No activity has the sector {value}. "
            f"group_by=sector lists the codes that sector_vocabulary={vocabulary} has."
        )
    return value


def _plausible(code: str) -> str:
    """A single year that is far off is taken for a slip, unless the data has it."""
    year = re.split("-Q|/", code)[0]
    if year.isdigit() and int(year) not in PLAUSIBLE_YEARS and not clauses.with_money("year", [year]):
        raise Refused(f"No data has the year {year}. year takes 2020, or a range such as 2018-2020.")
    return code
