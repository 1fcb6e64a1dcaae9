"""What an address of the explorer asks for: as a question for the totals, and as a search for activities."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from datetime import datetime
from functools import cached_property, lru_cache
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse

from direct_indexing.explorer.shared import search_box, year_ranges
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.search import asking
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import is_sector_group, sector_prefix
from direct_indexing.totals.engine.conditions import held_forms
from direct_indexing.totals.engine.solr_filters import having_rows, with_money
from direct_indexing.totals.parsing import parse
from direct_indexing.totals.periods import JANUARY
from direct_indexing.totals.question import MEASURES, Measure, Question
from iaticloud.errors import Refused
from iaticloud.text import countries
from iaticloud.text.flags import flag
from solr.client import quoted

# The explorer's parameters whose values may be names, with the dimension of each.
NAMED_FILTERS = {
    "country": "country",
    "sector": "sector",
    "publisher": "reporting_org",
    "funder": "funder",
    "implementer": "implementer",
}
CODED_FILTERS = (*NAMED_FILTERS, "year", "fiscal_year", "finance_group", "humanitarian", "marker", "status")
FILTERS = ("q", *CODED_FILTERS)
# The form's two lists of years, which are read into `year` or `fiscal_year`.
RANGE_ENDS = ("from", "to")
# As `year_start`, this asks for the fiscal year of the country that is chosen.
OF_THE_COUNTRY = "country"
LISTED_ACTIVITIES = "-duplicate:true"


@dataclass(frozen=True)
class State:
    q: str = ""
    country: str = ""
    sector: str = ""
    publisher: str = ""
    funder: str = ""
    implementer: str = ""
    year: str = ""
    fiscal_year: str = ""
    finance_group: str = ""
    humanitarian: str = ""
    marker: str = ""
    status: str = ""
    measure: str = "spending"
    currency: str = "USD"
    prices: str = ""
    year_start: str = ""  # empty for calendar years
    order: str = ""
    secondary: str = ""  # "true" counts secondary reporters; their activities are listed either way

    @classmethod
    def read(cls, parameters: QueryDict) -> "State":
        """The state that an address asks for. A repeated filter means any of its values, as in the totals."""
        given = {each.name: parameters.get(each.name, "").strip() for each in fields(cls)}
        given |= {name: ",".join(filter(None, map(str.strip, parameters.getlist(name)))) for name in CODED_FILTERS}
        state = cls(**{name: value for name, value in given.items() if value})
        state = replace(
            state,
            q=search_box.one_line(state.q)[: search_box.LONGEST_SEARCH],
            secondary="true" if flag(state.secondary or False) else "",
            measure=state.measure.lower(),
            currency=state.currency.upper(),
        )._with_year_start()
        first, last = (parameters.get(name, "").strip() for name in RANGE_ENDS)
        if first or last:
            return replace(state, **{state.years: year_ranges.from_form(first, last, state.first_month)})
        return state

    def _with_year_start(self) -> "State":
        """A default start is written out, so that a link to another country keeps the meaning of the years."""
        if not (self.year_start or self.fiscal_year):
            return self
        asked = {"country": self.country, "year_start": self.year_start}
        if self.year_start == OF_THE_COUNTRY:
            del asked["year_start"]
        return replace(self, year_start=str(parse(asked.items()).year_start))

    def with_codes(self) -> "State":
        """The same state as the totals read it, with codes in place of any names that were typed into the address."""
        question = self.question
        coded = {"currency": question.currency, "prices": str(question.prices or "")}
        for name in CODED_FILTERS:
            codes = question.filters.get(NAMED_FILTERS.get(name, name), ())
            # Names that hold commas could not be told apart in one parameter.
            if not any("," in code for code in codes):
                coded[name] = ",".join(codes)
        return replace(self, **coded)

    @property
    def years(self) -> str:
        """The dimension of the years that are shown."""
        return "fiscal_year" if self.year_start else "year"

    @property
    def first_month(self) -> int:
        """The month in which those years start."""
        return int(self.year_start or JANUARY)

    @property
    def unit(self) -> str:
        """The currency, with the year of its prices if they are constant."""
        return f"{self.currency} at {self.prices} prices" if self.prices else self.currency

    @property
    def one_country(self) -> str:
        """The code of the country that is chosen, if that is all: not several, and not a region."""
        codes = self.question.filters.get("country", ())
        return codes[0] if len(codes) == 1 and codes[0] in countries.codes() else ""

    def url(self, view: str = "explorer", **changes: str) -> str:
        """The address of this state with some changes, without the parameters that have their default."""
        own = {each.name: getattr(self, each.name) for each in fields(self)}
        chosen = {name: value for name, value in (own | changes).items() if value != getattr(State, name, "")}
        return f"{reverse(view)}?{urlencode(chosen)}".removesuffix("?")

    @property
    def shown(self) -> Measure:
        """The measure that is added up."""
        if self.measure not in MEASURES:
            raise Refused(f"The explorer shows {', '.join(MEASURES)}, not {self.measure}.")
        return MEASURES[self.measure]

    @cached_property
    def words(self) -> str:
        """The search box in the syntax of a total's `q`."""
        return search_box.query(self.q)

    @property
    def totals_parameters(self) -> dict[str, str]:
        """The parameters that ask /api/v2/totals for the same total."""
        parameters = {
            "type": ",".join(self.shown.types),
            "currency": self.currency,
            "prices": self.prices,
            "year_start": self.year_start,
            "q": self.words,
            **{NAMED_FILTERS.get(name, name): getattr(self, name) for name in CODED_FILTERS},
            "secondary": self.secondary,
        }
        return {name: value for name, value in parameters.items() if value}

    def totals_url(self, **options: str) -> str:
        """The address of the same total in the API."""
        return f"{reverse('totals')}?{urlencode(self.totals_parameters | options, safe=',')}"

    @cached_property
    def question(self) -> Question:
        """The question for the totals. A filter that means nothing is refused."""
        return parse(self.totals_parameters.items())

    def with_money(self) -> str:
        """A clause for the activities that have a part in the total, if they match its search."""
        return with_money(self.question)

    def activity_filters(self) -> Iterator[str]:
        """Filters that, with `question.q`, select the activities in the total and those that match without money."""
        yield LISTED_ACTIVITIES
        filters = self.question.filters
        for name, clause in _ON_ACTIVITY.items():
            if name in filters and UNSPECIFIED not in filters[name]:
                yield " OR ".join(clause(spelling) for value in filters[name] for spelling in held_forms(name, value))
        # Only the split rows know the rest, and whether some of an amount has no place or sector.
        if filters.keys() - {"type", *_ON_ACTIVITY} or any(UNSPECIFIED in values for values in filters.values()):
            yield having_rows(self.question)


def _in_place(code: str) -> str:
    return f"any_country_code:{quoted(code)} OR any_region_code:{quoted(code)}"


def _in_sector(code: str) -> str:
    if is_sector_group(code):
        return f"any_sector_code:{sector_prefix(code)}*"
    return f"any_sector_code:{quoted(code)}"


def reported_by(publisher: str) -> str:
    """A query for a reporter's activities. As in totals, it goes by its name if no reference identifies it."""
    generic = "".join(f" -reporting_org_ref:{quoted(each)}" for each in _generic_references(code_names.last_run()))
    by_name = f"+reporting_org_narrative__whole:{quoted(publisher)} -(+reporting_org_ref:*{generic})"
    return f"reporting_org_ref:{quoted(publisher)} OR ({by_name})"


@lru_cache(maxsize=1)
def _generic_references(as_of: datetime | None) -> list[str]:
    references = asking.value_counts("activity", "reporting_org_ref")
    return [each for each in references if not organisation_key(each, name="")]


def _with_status(code: str) -> str:
    return f"activity_status_code:{quoted(code)}"


_ON_ACTIVITY = {"country": _in_place, "sector": _in_sector, "reporting_org": reported_by, "status": _with_status}
