"""The search form, and the filters that are in use."""

from typing import NamedTuple

from direct_indexing.explorer.search_page import filter_choices, search_in_words
from direct_indexing.explorer.shared import choices, display_names, notes, year_ranges
from direct_indexing.explorer.shared.choices import Choice
from direct_indexing.explorer.shared.state import FILTERS, State
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.search.meaning import understood
from direct_indexing.totals import name_lookup
from direct_indexing.totals.dimensions import DIMENSIONS
from iaticloud.errors import Refused
from solr.fields import Document

_COMMON = ("country", "sector", "publisher")
_FURTHER = ("finance_group", "humanitarian", "marker", "status")
# There are too many of these for a list, so they are typed.
_TYPED = ("funder", "implementer")


class Applied(NamedTuple):
    label: str
    text: str
    without: str  # the address without this filter


def context(state: State) -> Document:
    """What the template needs for the search box, the filters and the ways of showing money."""
    lists = filter_choices.filters(state)
    hidden = {"order": state.order, "secondary": state.secondary} | _years_beyond_the_lists(state)
    return {
        "state": state,
        "search_in_words": search_in_words.sentence(understood(state.words)),
        "common": [
            *(lists[name] for name in _COMMON),
            *filter_choices.years(state),
            filter_choices.measure(state),
            choices.currency(state),
        ],
        "typed": [(name, DIMENSIONS[name].label, _as_typed(name, getattr(state, name))) for name in _TYPED],
        "further": [
            *(lists[name] for name in _FURTHER),
            filter_choices.year_start(state),
            choices.prices(state),
        ],
        "further_in_use": sum(bool(getattr(state, name)) for name in (*_TYPED, *_FURTHER, "year_start", "prices")),
        "hidden": {name: value for name, value in hidden.items() if value},
        "applied": applied(state, lists),
        "without_filters": state.url(**dict.fromkeys(FILTERS, "")),
        "year_start_note": state.year_start and notes.year_start(state),
        "currency_note": notes.currency(state),
    }


def applied(state: State, lists: dict[str, Choice] | None = None) -> list[Applied]:
    """Each filter that is in use, in words."""
    texts = {name: (each.label, each.chosen) for name, each in (lists or filter_choices.filters(state)).items()}
    for name in _TYPED:
        names = map(display_names.namer(name), state.question.filters.get(name, ()))
        texts[name] = DIMENSIONS[name].label, "; ".join(names)
    for name in ("year", "fiscal_year"):
        years = year_ranges.in_words(getattr(state, name))
        texts[name] = DIMENSIONS[name].label, years.replace(UNSPECIFIED, display_names.NOT_SPECIFIED)
    texts["q"] = "Search", f"“{state.q}”"
    return [Applied(*texts[name], state.url(**{name: ""})) for name in FILTERS if getattr(state, name)]


def _years_beyond_the_lists(state: State) -> dict[str, str]:
    """An address may ask for more than one range of years. The form must keep that."""
    given = {"year": state.year, "fiscal_year": state.fiscal_year}
    if year_ranges.ends(given[state.years]):
        del given[state.years]
    return given


def _as_typed(dimension: str, key: str) -> str:
    """An organisation's name, if that would find it again and no other, or else its reference."""
    name = display_names.namer(dimension)(key)
    if name == key:
        return key
    try:
        found = name_lookup.codes_named(dimension, name)
    except Refused:
        return key
    return name if set(map(directory.current().key_of, found)) == {key} else key
