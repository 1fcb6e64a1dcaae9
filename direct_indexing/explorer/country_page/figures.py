"""The sums of a brief. Each is asked as the explorer asks it, so that the two agree."""

from typing import NamedTuple

from direct_indexing.explorer.shared import charts
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals.engine import sums
from direct_indexing.totals.engine.first_use import making_missing_cores
from direct_indexing.totals.engine.summary import Breakdown, Summary


class Figures(NamedTuple):
    summary: Summary
    by_year: Breakdown  # under the years' names
    by: dict[str, Breakdown]  # for each of the other dimensions

    @property
    def by_first_year(self) -> dict[int, float]:
        return charts.by_first_year(self.by_year)


@making_missing_cores
def of(state: State, *dimensions: str) -> Figures:
    """The state's total, by its kind of year and by each dimension."""
    summary, breakdowns = sums.by_each(state.question, (state.years, *dimensions))
    if "humanitarian" in breakdowns:
        # As a filter writes them.
        breakdowns["humanitarian"] = {str(code).lower(): value for code, value in breakdowns["humanitarian"].items()}
    return Figures(summary, breakdowns[state.years], breakdowns)
