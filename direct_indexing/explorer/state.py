"""What an address of the explorer asks for: as a question for the totals, and as a search for activities."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse

from direct_indexing.explorer import words
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from direct_indexing.totals.breakdowns import valued_rows
from direct_indexing.totals.question import SPENDING, Question, parse, spellings
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.client import quoted
from solr.joins import join


class Measure(NamedTuple):
    name: str
    types: tuple[str, ...]
    meaning: str


MEASURES = {
    "spending": Measure("Spending", SPENDING, "disbursements and expenditure (transaction types 3 and 4)"),
    "commitments": Measure("Commitments", ("2",), "outgoing commitments (transaction type 2)"),
    "budgets": Measure("Budgets", (BUDGET,), "budgets, revised where there is a revision and spread over their days"),
}
CODED_FILTERS = ("country", "sector", "publisher", "year", "status")
FILTERS = ("q", *CODED_FILTERS)
# As in 140xx, for every sector that starts with 140.
SECTOR_GROUP_ENDING = "xx"
_SECTOR_GROUP = re.compile(rf"(\d{{3}}){SECTOR_GROUP_ENDING}", re.IGNORECASE)
COUNTED_ACTIVITIES = "-duplicate:true -secondary:true"


@dataclass(frozen=True)
class State:
    q: str = ""
    country: str = ""
    sector: str = ""
    publisher: str = ""
    year: str = ""
    status: str = ""
    measure: str = "spending"
    currency: str = "USD"
    order: str = ""

    @classmethod
    def read(cls, parameters: QueryDict) -> "State":
        """A repeated filter means any of its values, as it does in the totals."""
        given = {each.name: parameters.get(each.name, "").strip() for each in fields(cls)}
        given |= {name: ",".join(filter(None, map(str.strip, parameters.getlist(name)))) for name in CODED_FILTERS}
        state = cls(**{name: value for name, value in given.items() if value})
        return replace(
            state,
            q=words.one_line(state.q)[: words.LONGEST_SEARCH],
            country=state.country.upper().replace(UNSPECIFIED.upper(), UNSPECIFIED),
            measure=state.measure.lower(),
            currency=state.currency.upper(),
        )

    def url(self, view: str = "explorer", **changes: str) -> str:
        chosen = {name: value for name, value in (asdict(self) | changes).items() if value != getattr(State, name, "")}
        return reverse(view) + (f"?{urlencode(chosen)}" if chosen else "")

    @property
    def shown(self) -> Measure:
        if self.measure not in MEASURES:
            raise Refused(f"The explorer shows {', '.join(MEASURES)}, not {self.measure}.")
        return MEASURES[self.measure]

    @cached_property
    def word_clauses(self) -> list[str]:
        return words.clauses(self.q)

    @property
    def totals_parameters(self) -> dict[str, str]:
        """For /api/v2/totals."""
        statuses = " OR ".join(quoted(code.strip()) for code in self.status.split(","))
        status = [f"activity_status_code:({statuses})"] if self.status else []
        parameters = {
            "type": ",".join(self.shown.types),
            "currency": self.currency,
            "q": " AND ".join((*self.word_clauses, *status)),
            "country": self.country,
            **self._sector_parameter(),
            "reporting_org": self.publisher,
            "year": self.year,
        }
        return {name: value for name, value in parameters.items() if value}

    def _sector_parameter(self) -> dict[str, str]:
        groups = [_SECTOR_GROUP.fullmatch(code.strip()) for code in self.sector.split(",")]
        if not any(groups):
            return {"sector": self.sector}
        if not all(groups):
            raise Refused(f"Choose either sectors or groups of sectors, not both: {self.sector}.")
        return {"sector_group": ",".join(group[1] for group in groups if group)}

    def totals_url(self, **options: str) -> str:
        return f"{reverse('totals')}?{urlencode(self.totals_parameters | options, safe=',')}"

    @cached_property
    def question(self) -> Question:
        return parse(self.totals_parameters.items())

    def with_money(self) -> str:
        """A clause for the activities that have a part in the total."""
        return _having_rows(valued_rows(self.question))

    def activity_filters(self) -> Iterator[str]:
        """With `question.q`, they select every activity in the total, and those that match but have no money in it."""
        yield COUNTED_ACTIVITIES
        filters = self.question.filters
        for name, clause in _ON_ACTIVITY.items():
            if name in filters and UNSPECIFIED not in filters[name]:
                yield " OR ".join(clause(spelling) for value in filters[name] for spelling in spellings(value))
        # Only the split rows know the year of an amount, and whether some of it has no place or sector.
        if "year" in filters or any(UNSPECIFIED in values for values in filters.values()):
            yield _having_rows(list(self.question.solr_filters()))


_ON_ACTIVITY = {
    "country": lambda code: f"any_country_code:{quoted(code)} OR any_region_code:{quoted(code)}",
    "sector": lambda code: f"any_sector_code:{quoted(code)}",
    "sector_group": lambda code: f"any_sector_code:{code}*",
    "reporting_org": lambda name: (
        f"reporting_org_ref:{quoted(name)} OR (+reporting_org_narrative__whole:{quoted(name)} -reporting_org_ref:*)"
    ),
}


def _having_rows(filters: list[str]) -> str:
    return join(get_solr(), "flow", "activity_id", "id", " ".join(f"+({each})" for each in filters))
