"""What the filters offer: the values that the data holds, by name."""

import unicodedata
from calendar import month_name
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from direct_indexing.explorer.shared import display_names, year_ranges
from direct_indexing.explorer.shared.state import LISTED_ACTIVITIES, OF_THE_COUNTRY, State
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names, currencies
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING
from direct_indexing.totals.periods import JANUARY, fiscal_year_name
from direct_indexing.totals.question import MEASURES
from legacy_currency_convert.countries import defaults
from legacy_currency_convert.models import YEAR_STARTS
from legacy_currency_convert.prices import deflator

Groups = dict[str, dict[str, str]]  # names by code, under headings

LONGEST_OPTION = 90
NOT_SPECIFIED = "Not specified"
_USUAL_CURRENCIES = ("USD", "EUR", "GBP")
_FILTERS = (
    ("country", DIMENSIONS["country"].label, "Everywhere"),
    ("sector", DIMENSIONS["sector"].label, "All sectors"),
    ("publisher", DIMENSIONS["reporting_org"].label, "All publishers"),
    ("finance_group", "Grants or loans", "All finance"),
    ("humanitarian", "Humanitarian aid", "With all other aid"),
    ("marker", DIMENSIONS["marker"].label, "Any or none"),
    ("status", DIMENSIONS["status"].label, "Any status"),
)
# The Standard's names of these markers differ only in their last words, which a list cuts off.
_SHORT_MARKER_NAMES = {
    "5": "Biodiversity",
    "6": "Climate change mitigation",
    "7": "Climate change adaptation",
    "8": "Desertification",
}
_MARKER_NAMES = CLOSED_LISTS["PolicyMarker"] | _SHORT_MARKER_NAMES
_ALWAYS_OFFERED: dict[str, Groups] = {
    "finance_group": {"Finance": dict(DIMENSIONS["finance_group"].built_in_names)},
    "humanitarian": {"Humanitarian aid": {"true": "Only humanitarian", "false": "Without humanitarian"}},
    "marker": {
        "A principal or significant objective": _MARKER_NAMES,
        "The principal objective": {f"{code}:2": f"{name} (principal)" for code, name in _MARKER_NAMES.items()},
    },
    "status": {"Statuses": CLOSED_LISTS["ActivityStatus"]},
}


class Choice(NamedTuple):
    name: str
    label: str
    options: SafeString
    chosen: str  # the name of the chosen value, if there is one


def filters(state: State) -> dict[str, Choice]:
    """The drop-down list of each filter that has one."""
    offered = _offered(code_names.last_run(), directory.current()) | _ALWAYS_OFFERED
    return {
        name: _choice(name, label, {"": {"": anything}} | offered[name], getattr(state, name))
        for name, label, anything in _FILTERS
    }


def years(state: State) -> list[Choice]:
    """The lists of the first and the last year. A fiscal year goes by the year in which it starts."""
    held = list(map(int, _offered(code_names.last_run(), directory.current())["year"]["Years"]))
    if held and state.first_month != JANUARY:
        held.append(min(held) - 1)
    names = {f"{year:04}": fiscal_year_name(year, state.first_month) for year in held}
    first, last = year_ranges.ends(getattr(state, state.years)) or ("", "")
    return [
        _choice("from", "From", {"": {"": "Earliest"} | names}, first),
        _choice("to", "To", {"": {"": "Latest"} | names}, last),
    ]


def measure(state: State) -> Choice:
    """The list of what can be added up."""
    return _choice("measure", "Show", {"": {code: each.name for code, each in MEASURES.items()}}, state.measure)


def currency(state: State) -> Choice:
    """The list of currencies: the usual ones and the chosen country's, and then all others that have rates."""
    names = {code: f"{code} · {name}".removesuffix(f" · {code}") for code, name in currencies.available().items()}
    first = (*_USUAL_CURRENCIES, defaults.of(state.one_country).currency)
    usual = {code: code for code in first if code in names}
    others = {code: name for code, name in names.items() if code not in usual}
    return _choice("currency", "Currency", {"": usual, "Other currencies": others}, state.currency)


def year_start(state: State) -> Choice:
    """The list of the kinds of year."""
    months = {str(month): f"{month_name[month]} to {month_name[month - 1 or 12]}" for month in YEAR_STARTS}
    groups = {"": {"": "Calendar years"}, "Fiscal years": {OF_THE_COUNTRY: "The country’s fiscal year"} | months}
    return _choice("year_start", "Years", groups, state.year_start)


def prices(state: State) -> Choice:
    """The list of the years whose prices are known."""
    series = deflator.current()
    known = range(series.last_year, series.first_year - 1, -1)
    groups = {"": {"": "Current prices"}, "Constant prices": {str(year): f"{year} prices" for year in known}}
    return _choice("prices", "Prices", groups, state.prices)


def _choice(name: str, label: str, groups: Groups, value: str) -> Choice:
    names = {code: text for group in groups.values() for code, text in group.items()}
    chosen = names.get(value)
    if chosen is None:
        # An address may ask for more than the list offers, such as two countries. The form must keep that.
        names[UNSPECIFIED] = NOT_SPECIFIED
        chosen = "; ".join(names.get(code, code) for code in value.split(","))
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
    }


def _held(core: str, field: str) -> list[str]:
    return [str(value) for value in asking.value_counts(core, field, [LISTED_ACTIVITIES])]


def _sorted(codes: Iterable[str], dimension: str) -> dict[str, str]:
    """By name, whatever its case and accents. Codes without one come last."""
    names = display_names.told_apart(set(codes) - {UNSPECIFIED}, display_names.namer(dimension))

    def place(code: str) -> tuple[bool, str, str]:
        return names[code] == code, unicodedata.normalize("NFKD", names[code]).casefold(), code

    return {code: names[code] for code in sorted(names, key=place)}
