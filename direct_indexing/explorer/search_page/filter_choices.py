"""What the filters offer: the values that the data holds, by name."""

import unicodedata
from calendar import month_name
from collections.abc import Iterable
from datetime import datetime

from direct_indexing.explorer.shared import display_names, year_ranges
from direct_indexing.explorer.shared.choices import Choice, Groups, choice
from direct_indexing.explorer.shared.state import LISTED_ACTIVITIES, OF_THE_COUNTRY, State
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING
from direct_indexing.totals.periods import JANUARY, fiscal_year_name
from direct_indexing.totals.question import MEASURES
from iaticloud.remembering import remembered
from legacy_currency_convert.models import YEAR_STARTS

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


def filters(state: State) -> dict[str, Choice]:
    """The drop-down list of each filter that has one."""
    offered = _offered(code_names.last_run(), directory.current()) | _ALWAYS_OFFERED
    return {
        name: choice(name, label, {"": {"": anything}} | offered[name], getattr(state, name))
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
        choice("from", "From", {"": {"": "Earliest"} | names}, first),
        choice("to", "To", {"": {"": "Latest"} | names}, last),
    ]


def measure(state: State) -> Choice:
    """The list of what can be added up."""
    return choice("measure", "Show", {"": {code: each.name for code, each in MEASURES.items()}}, state.measure)


def year_start(state: State) -> Choice:
    """The list of the kinds of year."""
    months = {str(month): f"{month_name[month]} to {month_name[month - 1 or 12]}" for month in YEAR_STARTS}
    groups = {"": {"": "Calendar years"}, "Fiscal years": {OF_THE_COUNTRY: "The country’s fiscal year"} | months}
    return choice("year_start", "Years", groups, state.year_start)


@remembered(latest=1)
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
