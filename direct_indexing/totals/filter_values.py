"""Reads a filter's values, as codes or names. One that means nothing is refused, since its total of 0 would mislead."""

import re
from collections.abc import Sequence

from direct_indexing.money.shares import DAC, UNSPECIFIED
from direct_indexing.totals import name_lookup
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.first_use import making_missing_cores
from iaticloud.errors import Refused

MOST_VALUES = 500
PLAUSIBLE_YEARS = range(1900, 2200)
_HUMANITARIAN = dict.fromkeys(("true", "1", "yes"), "true") | dict.fromkeys(("false", "0", "no"), "false")
_YEARS = re.compile(r"(\d{1,4})(?:\s*[-–]\s*(\d{4}))?", re.ASCII)
_QUARTER = re.compile(r"(?:(\d{4})[- ]?(?=Q))?Q?([1-4])", re.ASCII | re.IGNORECASE)
_SECTOR_GROUP = re.compile(rf"([0-9]{{3}})(?:{clauses.SECTOR_GROUP_ENDING})?", re.IGNORECASE)


@making_missing_cores
def checked(dimension: str, texts: Sequence[str], sector_vocabulary: str = DAC) -> tuple[str, ...]:
    """The codes that a filter's texts stand for. Each text is one value, or several with commas between."""
    _require_few(dimension, texts)
    typed = [value for text in texts for value in _values_in(dimension, text)]
    _require_few(dimension, typed)
    given = [value for value in typed if value.lower() != UNSPECIFIED]
    if dimension in _BY_PATTERN:
        codes = [_BY_PATTERN[dimension](value) for value in given]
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


def _values_in(dimension: str, text: str) -> list[str]:
    """A name may hold a comma, so "UNICEF, Kenya" is one value if anything is called so, or else two."""
    may_be_a_name = "," in text and dimension not in _BY_PATTERN and re.search(r"[^\W\d_]", text)
    if may_be_a_name and (name_lookup.is_a_name(dimension, text) or clauses.is_named_by_an_activity(dimension, text)):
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
    if dimension.startswith("sector") and (group := _SECTOR_GROUP.fullmatch(value)):
        if group[1] not in name_lookup.listed_codes("sector_group") and not clauses.with_money(
            "sector_group", [group[1]]
        ):
            raise name_lookup.unknown(dimension, value)
        return group[1] if dimension == "sector_group" else group[1] + clauses.SECTOR_GROUP_ENDING
    spellings = (value, value.upper(), value.lower(), value.lstrip("0"))
    listed = name_lookup.listed_codes(dimension)
    return next((each for each in spellings if each in listed), None)


def _named(dimension: str, value: str) -> list[str]:
    if codes := name_lookup.codes_named(dimension, value):
        return codes
    if clauses.is_named_by_an_activity(dimension, value):
        return [value]
    raise name_lookup.unknown(dimension, value)


def _other_sector(value: str, vocabulary: str) -> str:
    if not clauses.is_named_by_an_activity("other_sector", value):
        raise Refused(
            f"No activity has the sector {value}. "
            f"group_by=sector lists the codes that sector_vocabulary={vocabulary} has."
        )
    return value


def _humanitarian(value: str) -> str:
    if value.lower() not in _HUMANITARIAN:
        raise Refused(f"humanitarian takes true or false, not {value}.")
    return _HUMANITARIAN[value.lower()]


def _years(value: str) -> str:
    if not (match := _YEARS.fullmatch(value)):
        raise Refused(f"year takes 2020, or a range such as 2018-2020, not {value}.")
    first, last = match.groups()
    if last and int(last) < int(first):
        raise Refused(f"A range of years starts with the earlier one, unlike {value}.")
    if last:
        return f"{first}-{last}"
    if int(first) not in PLAUSIBLE_YEARS and not clauses.with_money("year", [first]):
        raise Refused(f"No data has the year {value}. year takes 2020, or a range such as 2018-2020.")
    return first


def _quarter(value: str) -> str:
    if not (match := _QUARTER.fullmatch(value)):
        raise Refused(f"quarter takes 2020-Q1, or Q1 for any year, not {value}.")
    year, number = match.groups()
    return f"{_years(year)}-Q{number}" if year else f"Q{number}"


_BY_PATTERN = {"humanitarian": _humanitarian, "year": _years, "quarter": _quarter}
