"""A search's total by country, sector and organisation: as rankings, and on a map."""

from dataclasses import replace

from direct_indexing.explorer import maps
from direct_indexing.explorer.shared import display_names, local_currency
from direct_indexing.explorer.shared.rankings import Ranking, filtering
from direct_indexing.explorer.shared.state import NAMED_FILTERS, State
from direct_indexing.totals.engine.summary import Breakdown, Summary
from direct_indexing.totals.periods import JANUARY
from legacy_currency_convert.countries import defaults
from solr.fields import Document

_TITLES = {
    "country": "Countries and regions",
    "sector": "Sectors",
    "funder": "Funders",
    "implementer": "Implementers",
    "publisher": "Publishers",
}
_NOTES = {
    "funder": "Where the money first came from, as far as it can be traced.",
    "implementer": "Who was paid, or else who carries the activity out.",
    "publisher": "Who reports the money.",
}


def ranking(state: State, name: str, summary: Summary, values: Breakdown) -> Ranking:
    """The ranking by one of NAMED_FILTERS."""
    note = _NOTES.get(name, "")
    if name == "publisher" and summary.between_publishers:
        note = f"As paid. The total is less by {summary.between_publishers:,.2f} that they pass to each other."
    return Ranking(name, _TITLES[name], NAMED_FILTERS[name], values, state.currency, filtering(state, name), note)


def context(state: State, summary: Summary, totals: dict[str, Breakdown]) -> Document:
    """What the template needs for the map, the ranking beside it, and the other rankings."""
    rankings = {name: ranking(state, name, summary, totals[NAMED_FILTERS[name]]) for name in _TITLES}
    shown: Document = {}
    if state.one_country:
        del rankings["country"]
        shown = {"country": _country(state), "beside_map": rankings.pop("sector")}
    elif world := maps.world_map(totals["country"], display_names.namer("country"), filtering(state, "country")):
        shown = {"world": world, "beside_map": rankings.pop("country")}
    return shown | {"rankings": list(rankings.values())}


def _country(state: State) -> Document:
    code = state.one_country
    return {
        "name": display_names.place_name(code),
        "map": maps.country_map(code, state.question.q, state.activity_filters()),
        "own_terms": _in_own_terms(state),
    }


def _in_own_terms(state: State) -> Document | None:
    """The same search in the country's currency and fiscal years, unless it is in them already."""
    default = defaults.of(state.one_country)
    changed, terms = state, []
    if default.currency != state.currency and _can_show(default.currency, state):
        changed = replace(changed, currency=default.currency)
        terms.append(default.currency)
    # Years that are chosen already would become other days.
    if default.year_start != JANUARY and not (state.year_start or state.year):
        changed = replace(changed, year_start=str(default.year_start))
        terms.append("its fiscal years")
    if not terms:
        return None
    return {"text": " and ".join(terms), "url": changed.url()}


def _can_show(currency: str, state: State) -> bool:
    dollars = local_currency.dollars_by_year(state)
    return not local_currency.why_not_usable(currency, dollars, state.first_month, state.question.prices)
