"""What a brief holds, for the page and the workbook alike."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from direct_indexing.explorer.country_page import figures
from direct_indexing.explorer.country_page.figures import Figures
from direct_indexing.explorer.country_page.terms import Terms
from direct_indexing.explorer.shared import (
    activity_summaries,
    display_names,
    hdx_datasets,
    local_currency,
    notes,
    year_ranges,
)
from direct_indexing.explorer.shared.display_names import Namer
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals import sheets
from direct_indexing.totals.engine import sums
from direct_indexing.totals.reply import without_rows
from solr.fields import Document

# What spending is broken down by, besides years. Each is a dimension of totals and a filter of the explorer.
TITLES = {
    "funder": "Funders",
    "sector": "Sectors",
    "finance_group": "Grants and loans",
    "humanitarian": "Humanitarian and development",
}
_HUMANITARIAN = {"true": "Humanitarian", "false": "Development"}


def namer(dimension: str) -> Namer:
    """A function that names the codes of one of TITLES."""
    if dimension == "humanitarian":
        return lambda code: _HUMANITARIAN.get(code, code)
    return display_names.namer(dimension)


class Plan(NamedTuple):
    """Budgets or planned disbursements, from the running year on."""

    state: State
    figures: Figures

    @property
    def name(self) -> str:
        return self.state.shown.name


@dataclass(frozen=True)
class Brief:
    terms: Terms

    @cached_property
    def spending(self) -> Figures:
        return figures.of(self.terms.state, *TITLES)

    @cached_property
    def reply(self) -> Document:
        """The total and its caveats, as /api/v2/totals gives them."""
        return without_rows(self.terms.state.question, self.spending.summary)

    @cached_property
    def plans(self) -> list[Plan]:
        ahead = self.terms.between(self.terms.this_year, year_ranges.LATEST)
        states = [replace(ahead, measure=measure) for measure in ("budgets", "planned")]
        return [Plan(state, figures.of(state)) for state in states]

    @property
    def unconverted_plans(self) -> int:
        """How many of the plans' values have no rate."""
        return sum(plan.figures.summary.unconverted_count for plan in self.plans)

    def plan_caveats(self, plan: Plan) -> list[tuple[str, str]]:
        """What a plan's total estimates or leaves out."""
        return sheets.caveats(without_rows(plan.state.question, plan.figures.summary), of_the_index=False)

    def activities(self, most: int) -> list[Document]:
        """The summaries of the largest activities, each with its part of the total."""
        values = sums.largest_activities(self.terms.state.question, 0, most)
        return activity_summaries.with_values(activity_summaries.of(values), values)

    @cached_property
    def hdx(self) -> Document | None:
        return hdx_datasets.latest((self.terms.place.code,))

    @cached_property
    def rate_gap(self) -> local_currency.RateGap | None:
        return local_currency.rate_gap(self.terms.state, self.spending.summary)

    @property
    def year_start_note(self) -> str:
        return notes.year_start(self.terms.state)

    @property
    def currency_note(self) -> str:
        """What the amounts are in."""
        terms = self.terms
        note = notes.currency(terms.state)
        if terms.why_in_dollars and terms.place.is_country:
            note += f" Dollars are used because {terms.why_in_dollars}."
        return note
