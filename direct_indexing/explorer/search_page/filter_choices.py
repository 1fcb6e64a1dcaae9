"""What the filters offer: the values that the data holds, by name."""

import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import orjson
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from direct_indexing.explorer.shared import display_names
from direct_indexing.explorer.shared.state import LISTED_ACTIVITIES, MEASURES, State
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names
from direct_indexing.totals.engine.clauses import SECTOR_GROUP_ENDING
from iaticloud.search import get_solr

Groups = dict[str, dict[str, str]]  # names by code, under headings

LONGEST_OPTION = 90
_FILTERS = (
    ("country", "Country or region", "Everywhere"),
    ("sector", "Sector", "All sectors"),
    ("publisher", "Publisher", "All publishers"),
    ("year", "Year", "All years"),
    ("status", "Status", "Any status"),
)


class Choice(NamedTuple):
    name: str
    label: str
    options: SafeString
    chosen: str  # the name of the chosen value, if there is one


def filters(state: State) -> list[Choice]:
    offered = _offered(code_names.last_run())
    return [
        _choice(name, label, {"": {"": anything}} | offered[name], getattr(state, name))
        for name, label, anything in _FILTERS
    ]


def display(state: State) -> list[Choice]:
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
    shown = Truncator(name).chars(LONGEST_OPTION) if len(name) > LONGEST_OPTION else name
    return format_html('<option value="{}"{}>{}</option>', code, " selected" * selected, shown)


@lru_cache(maxsize=1)
def _offered(as_of: datetime | None) -> dict[str, Groups]:
    """Only a run changes them."""
    with_money = _distinct("flow", LISTED_ACTIVITIES, "country", "sector", "reporting_org", "year")
    named = _distinct("activity", LISTED_ACTIVITIES, "any_country_code", "reporting_org_ref")
    places = _sorted({*with_money["country"], *named["any_country_code"]}, "country")
    publishers = {*with_money["reporting_org"], *map(str.upper, named["reporting_org_ref"])}
    group_names = code_names.names_of("sector_group")
    groups = _sorted({code[:3] for code in with_money["sector"]} & group_names.keys(), "sector_group")
    return {
        "country": {
            "Countries": {code: name for code, name in places.items() if not code.isdigit()},
            "Regions": {code: name for code, name in places.items() if code.isdigit()},
        },
        "sector": {
            "Sector groups": {code + SECTOR_GROUP_ENDING: name for code, name in groups.items()},
            "Sectors": _sorted((code for code in with_money["sector"] if len(code) > 3), "sector"),
        },
        "publisher": {"Publishers": _sorted(publishers, "reporting_org")},
        "year": {"Years": {year: year for year in sorted(with_money["year"], key=int, reverse=True)}},
        "status": {"Statuses": CLOSED_LISTS["ActivityStatus"]},
    }


def _distinct(core: str, query: str, *fields: str) -> dict[str, list[str]]:
    wanted = {field: {"type": "terms", "field": field, "limit": -1} for field in fields}
    facets = get_solr().select(core, {"q": query, "rows": 0, "json.facet": orjson.dumps(wanted)})["facets"]
    return {field: [str(each["val"]) for each in facets.get(field, {}).get("buckets", ())] for field in fields}


def _sorted(codes: Iterable[str], dimension: str) -> dict[str, str]:
    """By name, whatever its case and accents. Codes without one come last."""
    names = display_names.told_apart(set(codes) - {UNSPECIFIED}, display_names.namer(dimension))

    def place(code: str) -> tuple[bool, str, str]:
        return names[code] == code, unicodedata.normalize("NFKD", names[code]).casefold(), code

    return {code: names[code] for code in sorted(names, key=place)}
