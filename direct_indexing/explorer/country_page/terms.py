"""The currency, prices and years in which a brief is shown: as its address asks, or else the place's own."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone

from direct_indexing.explorer.country_page import years
from direct_indexing.explorer.country_page.place import Place
from direct_indexing.explorer.shared import local_currency, year_ranges
from direct_indexing.explorer.shared.state import State
from direct_indexing.reading.values import PLAUSIBLE_YEARS
from direct_indexing.totals import parsing
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.periods import JANUARY, fiscal_year_name
from iaticloud.errors import Refused
from legacy_currency_convert.converting.corrections import DOLLAR

# These mean what they do in totals.
_OF_TOTALS = ("currency", "prices", "year_start", "year", "fiscal_year")
_OF_OTHER_PAGES = {*DIMENSIONS, *parsing.OPTIONS, *(each.name for each in fields(State))} - {*_OF_TOTALS}


@dataclass(frozen=True)
class Terms:
    place: Place
    year_start: int
    prices: int | None
    currency: str = DOLLAR
    years: range = range(0)  # by the calendar year in which each starts
    why_in_dollars: str = ""  # if the place's own currency was wanted, and could not be used

    @property
    def this_year(self) -> int:
        return years.year_of(timezone.now().date(), self.year_start)

    def name_of(self, year: int) -> str:
        """What the year that starts in this one is called."""
        return fiscal_year_name(year, self.year_start)

    @property
    def period(self) -> str:
        """The years in words."""
        return " to ".join(map(self.name_of, sorted({self.years[0], self.years[-1]})))

    @cached_property
    def in_all_years(self) -> State:
        """The explorer's state for the place's spending in any year."""
        state = State(country=self.place.code, currency=self.currency, prices=str(self.prices or ""))
        if self.year_start == JANUARY:
            return state
        return replace(state, year_start=str(self.year_start))

    def between(self, first: int, last: int) -> State:
        """The explorer's state for the spending of a run of years."""
        state = self.in_all_years
        return replace(state, **{state.years: year_ranges.written(first, last, self.year_start)})

    @cached_property
    def state(self) -> State:
        """The explorer's state for the brief's total."""
        return self.between(self.years[0], self.years[-1])

    def dollars_by_year(self) -> dict[int, float]:
        """The place's spending in every plausible year, in current dollars."""
        dollars = local_currency.dollars_by_year(self.in_all_years)
        return {year: value for year, value in dollars.items() if year in PLAUSIBLE_YEARS}

    def url(self, changes: dict[str, object]) -> str:
        """The address of this brief with some changes. It spells out every choice, since defaults change."""
        chosen = {"currency": self.currency, "prices": self.prices, "year_start": self.year_start}
        chosen |= {"from": self.years[0], "to": self.years[-1]}
        given = {name: value for name, value in (chosen | changes).items() if value}
        return f"{reverse('country', args=[self.place.code])}?{urlencode(given)}"


def read(place: Place, parameters: QueryDict) -> Terms:
    """The terms of an address. The years come first, since they decide whether the place's currency can serve."""
    given = _given_for_totals(parameters)
    asked = parsing.parse([("country", place.code), *given.items()])
    terms = Terms(place, asked.year_start, asked.prices)

    dollars = terms.dollars_by_year()
    ranges = [*asked.filters.get("year", ()), *asked.filters.get("fiscal_year", ())]
    terms = replace(terms, years=_years(_ends_asked(parameters, ranges), dollars, terms.this_year))
    if "currency" in given:
        return replace(terms, currency=asked.currency)
    return _in_own_currency(terms, dollars)


def _given_for_totals(parameters: QueryDict) -> dict[str, str]:
    """The parameters that totals read. A filter of another page is refused, since a brief would ignore it."""
    misplaced = _OF_OTHER_PAGES & parameters.keys()
    if misplaced:
        raise Refused(f"A brief has no parameter {min(misplaced)}. It takes currency, prices, year_start, from and to.")
    given = {name: value for name in _OF_TOTALS if (value := parameters.get(name, "").strip())}
    if "year" in given:
        given.setdefault("year_start", str(JANUARY))
        if given["year_start"] != str(JANUARY):
            raise Refused("year is a calendar year. With another year_start, give fiscal_year, or from and to.")
    return given


def _in_own_currency(terms: Terms, dollars: dict[int, float]) -> Terms:
    """The terms in the place's currency, or else still in dollars, with the reason."""
    place = terms.place
    own = place.defaults.currency
    if not own:
        return replace(terms, why_in_dollars=f"{place.name} has no currency of its own on record")
    shown = {year: value for year, value in dollars.items() if year in terms.years}
    if lack := local_currency.why_not_usable(own, shown, terms.year_start, terms.prices):
        return replace(terms, why_in_dollars=f"{own}, the currency of {place.name}, {lack}")
    return replace(terms, currency=own)


def _ends_asked(parameters: QueryDict, ranges: list[str]) -> tuple[str, str] | None:
    """The first and last year of `from` and `to`, or else of a filter. An open end is empty."""
    first, last = parameters.get("from", "").strip(), parameters.get("to", "").strip()
    if first or last:
        ranges = [year_ranges.from_form(first, last, JANUARY)]
    if not ranges:
        return None
    ends = year_ranges.ends(ranges[0])
    if not ends or len(ranges) > 1:
        raise Refused("A brief covers one run of years, as in from=2018&to=2022.")
    return ends


def _years(ends: tuple[str, str] | None, dollars: dict[int, float], this_year: int) -> range:
    """An open end reaches to the first or last year with spending."""
    if ends is None:
        return years.usual_range(dollars, this_year)
    known = [*dollars, *(int(end) for end in ends if end)] or [this_year]
    first, last = int(ends[0] or min(known)), int(ends[1] or max(known))
    if first < year_ranges.EARLIEST or last > year_ranges.LATEST:
        raise Refused(f"from and to each take a year from {year_ranges.EARLIEST} to {year_ranges.LATEST}.")
    return range(first, last + 1)
