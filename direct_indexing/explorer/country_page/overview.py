"""What the brief's page shows. Every list has a limit, so that it prints on two sheets."""

from dataclasses import replace
from math import fsum
from typing import NamedTuple

from django.utils import timezone

from direct_indexing.explorer import maps
from direct_indexing.explorer.country_page.brief import TITLES, Brief, Plan, namer
from direct_indexing.explorer.country_page.terms import Terms
from direct_indexing.explorer.shared import charts, choices, rankings, year_ranges
from direct_indexing.explorer.shared.state import State
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals import sheets
from legacy_currency_convert.converting.corrections import DOLLAR
from legacy_currency_convert.models import YEAR_STARTS
from solr.fields import Document

LISTED_ACTIVITIES = 8
YEARS_AHEAD = 4
# Doubtful money below this part of the total is only listed among the caveats.
DOUBT_WORTH_A_NOTICE = 0.01


class Amount(NamedTuple):
    value: float | None  # None where nothing is published
    url: str


def context(brief: Brief) -> Document:
    """What the template needs."""
    terms, state = brief.terms, brief.terms.state
    spent_in = list(terms.dollars_by_year())
    unfiltered = State(country=terms.place.code)
    return {
        "brief": brief,
        "terms": terms,
        "place": terms.place,
        "state": state,
        "reply": brief.reply,
        "has_spending": bool(brief.spending.by_year),
        "choices": _choices(terms, spent_in),
        "all_years_url": _all_years_url(terms, spent_in),
        "rate_gap": brief.rate_gap,
        "in_dollars_url": terms.url({"currency": DOLLAR}),
        "workbook_url": terms.url({"format": "xlsx"}),
        "ranking_url": state.url("ranking"),
        "is_doubtful": abs(brief.reply["doubtful"]) > DOUBT_WORTH_A_NOTICE * abs(brief.reply["total"]),
        "key_figures": _key_figures(brief),
        "years": charts.by_year(
            brief.spending.by_year, lambda year: state.url(**{state.years: year}), terms.year_start
        ),
        "shows_this_year": terms.this_year in terms.years,
        "rankings": [_ranking(brief, name) for name in ("funder", "sector")],
        "splits": [(name, TITLES[name], _split(brief, name)) for name in ("finance_group", "humanitarian")],
        "has_unknown_finance": UNSPECIFIED in brief.spending.by["finance_group"],
        "this_year": terms.name_of(terms.this_year),
        "plan_rows": _plan_rows(brief),
        "all_budgets_url": replace(terms.in_all_years, measure="budgets").url(),
        "activities": brief.activities(LISTED_ACTIVITIES),
        "map": maps.country_map(terms.place.code, filters=unfiltered.activity_filters()),
        "caveats": sheets.caveats(brief.reply),
        "today": timezone.now().date(),
    }


def _choices(terms: Terms, spent_in: list[int]) -> list[choices.Choice]:
    known = [*spent_in, terms.years[0], terms.years[-1], terms.this_year]
    years = {str(year): terms.name_of(year) for year in range(max(known), min(known) - 1, -1)}
    starts = {str(month): name for month, name in YEAR_STARTS.items()}
    return [
        choices.choice("from", "From", {"": years}, str(terms.years[0])),
        choices.choice("to", "To", {"": years}, str(terms.years[-1])),
        choices.choice("year_start", "Year starts in", {"": starts}, str(terms.year_start)),
        choices.currency(terms.state),
        choices.prices(terms.state),
    ]


def _all_years_url(terms: Terms, spent_in: list[int]) -> str:
    """Empty if no other year has spending."""
    if all(year in terms.years for year in spent_in):
        return ""
    return terms.url({"from": min(spent_in), "to": max(spent_in)})


def _key_figures(brief: Brief) -> list[tuple[str, str]]:
    by, total = brief.spending.by, brief.reply["total"]
    found = [("Funders", f"{len(by['funder'].keys() - {UNSPECIFIED}):,}")]
    parts = {"Known grants": by["finance_group"].get("grant", 0), "Humanitarian": by["humanitarian"].get("true", 0)}
    # Refunds can make a part larger than the whole, and then a share means nothing.
    found += [(label, f"{part / total:.0%}") for label, part in parts.items() if total > 0 and 0 <= part <= total]
    return found


def _ranking(brief: Brief, name: str) -> rankings.Ranking:
    state = brief.terms.state
    values = brief.spending.by[name]
    return rankings.Ranking(name, TITLES[name], name, values, state.currency, rankings.filtering(state, name))


def _split(brief: Brief, name: str) -> list[charts.Bar]:
    return charts.ranking(brief.spending.by[name], namer(name), rankings.filtering(brief.terms.state, name))


def _plan_rows(brief: Brief) -> list[tuple[str, list[Amount]]]:
    """A row for each of the next years that has a plan, and one for all the years after them."""
    terms = brief.terms
    later = terms.this_year + YEARS_AHEAD
    periods = {terms.name_of(year): (year, year) for year in range(terms.this_year, later)}
    periods["Later"] = (later, year_ranges.LATEST)
    rows = [(label, [_planned(terms, plan, *ends) for plan in brief.plans]) for label, ends in periods.items()]
    return [(label, amounts) for label, amounts in rows if any(amount.value for amount in amounts)]


def _planned(terms: Terms, plan: Plan, first: int, last: int) -> Amount:
    values = [value for year, value in plan.figures.by_first_year.items() if first <= year <= last]
    url = replace(terms.between(first, last), measure=plan.state.measure).url()
    return Amount(fsum(values) if values else None, url)
