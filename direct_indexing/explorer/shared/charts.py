"""The geometry of the bar charts. A chart's bars always add up to its total."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import fsum

from django.utils import timezone

from direct_indexing.explorer.shared.display_names import NOT_SPECIFIED, Namer, told_apart
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.engine.summary import Breakdown
from direct_indexing.totals.periods import JANUARY, fiscal_year_name

MOST_YEARS = 16
YEARS_AHEAD = 5
# A year with less than this part of the largest is no reason to move the chart.
NOTABLE = 0.005
MOST_RANKED = 8

Link = Callable[[str], str]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    url: str = ""
    code: str = ""  # of the one value that it stands for in a ranking
    rest: bool = False  # it stands for several others or for none, so it is listed and not drawn
    page: str = ""  # the address of the organisation that it stands for
    # In percent of the axis, which runs from the lowest value or 0 to the highest or 0.
    start: float = 0
    length: float = 0

    @property
    def from_top(self) -> float:
        """Where an upright bar starts."""
        return round(100 - self.start - self.length, 2)


def scaled(bars: list[Bar], among: Iterable[float] = ()) -> list[Bar]:
    """The bars with their places on one axis, which also has room for the values `among`."""
    values = [0.0, *among, *(bar.value for bar in bars)]
    low, span = min(values), (max(values) - min(values)) or 1
    return [
        replace(
            bar, start=round((min(bar.value, 0) - low) / span * 100, 2), length=round(abs(bar.value) / span * 100, 2)
        )
        for bar in bars
    ]


def by_first_year(values: Breakdown) -> dict[int, float]:
    """A breakdown by `year` or `fiscal_year` under the years in which they start, without the undated."""
    return {int(str(year).partition("/")[0]): value for year, value in values.items() if year != UNSPECIFIED}


def by_year(values: Breakdown, link: Link = lambda _: "", year_start: int = JANUARY) -> list[Bar]:
    """Bars for a run of years or fiscal years up to the latest that matters, then sums of before, after and undated."""
    dated = by_first_year(values)
    bars = []
    if dated:
        drawn = {year: fiscal_year_name(year, year_start) for year in _years_drawn(dated)}
        bars = scaled([Bar(name, dated.get(year, 0), link(name)) for year, name in drawn.items()])
        before = [year for year in dated if year < min(drawn)]
        after = [year for year in dated if year > max(drawn)]
        for label, others in ((f"Before {bars[0].label}", before), (f"After {bars[-1].label}", after)):
            if others:
                period = "-".join(fiscal_year_name(end(others), year_start) for end in (min, max))
                bars.append(Bar(label, fsum(dated[year] for year in others), link(period), rest=True))
    if UNSPECIFIED in values:
        bars.append(Bar("No date", values[UNSPECIFIED], link(UNSPECIFIED), rest=True))
    return bars


def _years_drawn(values: dict[int, float]) -> range:
    """At most MOST_YEARS. A slip such as 2109, or a trifling amount, does not pull them away from the rest."""
    believable = [year for year in values if year <= timezone.now().year + YEARS_AHEAD] or list(values)
    least = NOTABLE * max(abs(values[year]) for year in believable)
    latest = max(year for year in believable if abs(values[year]) >= least)
    first = min(year for year in values if year > latest - MOST_YEARS)
    last = max(year for year in values if year < first + MOST_YEARS)
    return range(first, last + 1)


def largest_first(values: Breakdown) -> list[str]:
    """The codes by their values, without the unspecified."""
    codes = sorted(code for code in values if code != UNSPECIFIED)
    # The sort is stable, so equal values stay in the order of their codes.
    return sorted(codes, key=values.__getitem__, reverse=True)


def ranking(values: Breakdown, name_of: Namer, link: Link = lambda _: "") -> list[Bar]:
    """Bars for the largest, then for the others together and the unspecified."""
    codes = largest_first(values)
    shown = len(codes) if len(codes) <= MOST_RANKED + 1 else MOST_RANKED
    names = told_apart(codes[:shown], name_of)
    bars = scaled([Bar(name, values[code], link(code), code) for code, name in names.items()])
    if others := codes[shown:]:
        bars.append(Bar(f"{len(others):,} others", fsum(values[code] for code in others), rest=True))
    if UNSPECIFIED in values:
        bars.append(Bar(NOT_SPECIFIED, values[UNSPECIFIED], link(UNSPECIFIED), rest=True))
    return bars
