"""What the filters offer: the values that the data holds, by name."""

import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from direct_indexing.explorer.shared import display_names
from direct_indexing.explorer.shared.state import LISTED_ACTIVITIES, State
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING
from direct_indexing.totals.question import MEASURES

Groups = dict[str, dict[str, str]]  # names by code, under headings

LONGEST_OPTION = 90
_FILTERS = (
    ("country", DIMENSIONS["country"].label, "Everywhere"),
    ("sector", DIMENSIONS["sector"].label, "All sectors"),
    ("publisher", DIMENSIONS["reporting_org"].label, "All publishers"),
    ("year", DIMENSIONS["year"].label, "All years"),
    ("status", "Status", "Any status"),
)


class Choice(NamedTuple):
    name: str
    label: str
    options: SafeString
    chosen: str  # the name of the chosen value, if there is one


def filters(state: State) -> list[Choice]:
    """The drop-down list of each filter."""
    offered = _offered(code_names.last_run(), directory.current())
    return [
        _choice(name, label, {"": {"": anything}} | offered[name], getattr(state, name))
        for name, label, anything in _FILTERS
    ]


def display(state: State) -> list[Choice]:
    """The drop-down lists of the measure and the currency."""
    return [
        _choice("measure", "Show", {"": {code: each.name for code, each in MEASURES.items()}}, state.measure),
        _choice("currency", "Currency", {"": {code: code for code in settings.IATI_CURRENCIES}}, state.currency),
    ]


def _choice(name: str, label: str, groups: Groups, value: str) -> Choice:
    chosen = next((names[value] for names in groups.values() if value in names), None)
    if chosen is None:
        # An address may ask for more than the list offers, such as a range of years. The form must keep that.
        chosen = "Not specified" if value == UNSPECIFIED else value
        groups = groups | {"": groups[""] | {value: chosen}}
    options = format_html_join("", "{}", ((_group(heading, names, value),) for heading, names in groups.items()))
    return Choice(name, label, options, chosen if value else "")


def _group(heading: str, names: Mapping[str, str], value: str) -> SafeString:
    options = SafeString("".join(_option(code, name, code == value) for code, name in names.items()))
    return format_html('<optgroup label="{}">{}</optgroup>', heading, options) if heading and names else options


# There are thousands, and a template's loop over them would take longer than the totals.
@lru_cache(maxsize=20_000)
def _option(code: str, name: str, selected: bool) -> SafeString:
    if len(name) > LONGEST_OPTION:
        name = Truncator(name).chars(LONGEST_OPTION)
    return format_html('<option value="{}"{}>{}</option>', code, " selected" if selected else "", name)


@lru_cache(maxsize=1)
def _offered(as_of: datetime | None, known: directory.Directory) -> dict[str, Groups]:
    """Only a run changes them, or an operator's merge or split."""
    places = _sorted(_held("flow", "country") + _held("activity", "any_country_code"), "country")
    references = {organisation_key(each, name="") for each in _held("activity", "reporting_org_ref")} - {""}
    publishers = {known.key_of(key) for key in (*_held("flow", "reporting_org"), *references)}
    sectors = _held("flow", "sector")
    groups = _sorted({code[:3] for code in sectors} & code_names.names_of("sector_group").keys(), "sector_group")
    return {
        "country": {
            "Countries": {code: name for code, name in places.items() if not code.isdigit()},
            "Regions": {code: name for code, name in places.items() if code.isdigit()},
        },
        "sector": {
            "Sector groups": {code + SECTOR_GROUP_ENDING: name for code, name in groups.items()},
            "Sectors": _sorted((code for code in sectors if len(code) > 3), "sector"),
        },
        "publisher": {"Publishers": _sorted(publishers, "reporting_org")},
        "year": {"Years": {year: year for year in sorted(_held("flow", "year"), key=int, reverse=True)}},
        "status": {"Statuses": CLOSED_LISTS["ActivityStatus"]},
    }


def _held(core: str, field: str) -> list[str]:
    return [str(value) for value in asking.value_counts(core, field, [LISTED_ACTIVITIES])]


def _sorted(codes: Iterable[str], dimension: str) -> dict[str, str]:
    """By name, whatever its case and accents. Codes without one come last."""
    names = display_names.told_apart(set(codes) - {UNSPECIFIED}, display_names.namer(dimension))

    def place(code: str) -> tuple[bool, str, str]:
        return names[code] == code, unicodedata.normalize("NFKD", names[code]).casefold(), code

    return {code: names[code] for code in sorted(names, key=place)}
