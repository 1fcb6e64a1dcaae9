"""One activity's money, from the same split rows as the totals."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from math import fsum
from typing import Any, NamedTuple, cast

from direct_indexing.explorer.activity_page import transactions
from direct_indexing.explorer.shared import activity_summaries, charts
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.explorer.shared.rankings import Ranking
from direct_indexing.models import Entry
from direct_indexing.money.organisations import organisation_key
from direct_indexing.money.payments import INCOMING, OUTGOING, TYPE
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS
from direct_indexing.totals import code_names, sheets
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.engine import sums
from direct_indexing.totals.engine.summary import Breakdown
from direct_indexing.totals.question import MEASURES, Measure, Question
from direct_indexing.totals.reply import without_rows
from solr.fields import Document

SHOWN = {name: MEASURES[name] for name in ("budgets", "commitments", "spending")}
SHOWN["received"] = Measure("Funds received", ("1",), "incoming funds (transaction type 1)")
_CHARTED_FIRST = ("spending", "commitments", "budgets", "received")


class Side(NamedTuple):
    """Those who pay an activity, or those whom it pays, with the transaction types that say so."""

    anchor: str
    dimension: str
    named_in: tuple[str, ...]
    promised: tuple[str, ...]
    paid: tuple[str, ...]


PROVIDERS = Side("providers", "provider_org", INCOMING.types, INCOMING.committed, INCOMING.paid)
RECEIVERS = Side("receivers", "receiver_org", OUTGOING.types, OUTGOING.committed, OUTGOING.paid)


class Finances:
    """An activity's money in one currency. All of it is shown, even if totals leave the activity out."""

    def __init__(self, entry: Entry, record: Record, currency: str) -> None:
        self._record = record
        self._question = Question(
            filters={}, currency=currency, net=False, secondary=True, excluded=True, duplicates=True
        )
        dimensions = ("year", "country", "sector", PROVIDERS.dimension, RECEIVERS.dimension)
        self._summary, self._by_type = sums.of_one_activity(self._question, entry.key, dimensions)

    def context(self, pager: Pager) -> Document:
        """What the template needs for the figures, charts, partners and transactions."""
        every_measure = {name: self._summed(measure.types, "year") for name, measure in SHOWN.items()}
        years = {name: found for name, found in every_measure.items() if found}
        return {
            "figures": [(name, SHOWN[name], fsum(found.values())) for name, found in years.items()],
            "other_figures": self._other_figures(),
            "year_rows": _year_rows(list(years.values())),
            **self._charts(years),
            "caveats": sheets.caveats(without_rows(self._question, self._summary), of_the_index=False),
            "providers": self._partners(PROVIDERS, pager),
            "receivers": self._partners(RECEIVERS, pager),
            "transactions": transactions.page(self._record, self._question.currency, pager),
        }

    def partners_known_as(self, side: Side) -> set[str]:
        """The references and names of all the partners on one side, whichever page of them is shown."""
        codes = self._summed((*side.promised, *side.paid), side.dimension)
        names = _names_in(self._record, side)
        return {*codes, *(names[code] for code in codes if code in names)}

    def _summed(self, types: Sequence[str], dimension: str) -> Breakdown:
        found = [self._by_type[code][dimension] for code in types if code in self._by_type]
        return {code: fsum(each.get(code, 0) for each in found) for code in set().union(*found)}

    def _other_figures(self) -> list[tuple[str, float]]:
        others = self._by_type.keys() - {code for measure in SHOWN.values() for code in measure.types}
        names = CLOSED_LISTS["TransactionType"] | {UNSPECIFIED: "Transactions without a type"}
        return sorted((names.get(code, code), fsum(self._by_type[code]["year"].values())) for code in others)

    def _charts(self, years: dict[str, Breakdown]) -> Document:
        charted = next((name for name in _CHARTED_FIRST if name in years), None)
        if not charted:
            return {}
        rankings = []
        for name in ("country", "sector"):
            title = f"{SHOWN[charted].name} by {DIMENSIONS[name].label.lower()}"
            values = self._summed(SHOWN[charted].types, name)
            rankings.append(Ranking(name, title, name, values, self._question.currency))
        return {"charted": SHOWN[charted], "years": charts.by_year(years[charted]), "rankings": rankings}

    def _partners(self, side: Side, pager: Pager) -> Page:
        promised, paid = self._summed(side.promised, side.dimension), self._summed(side.paid, side.dimension)
        codes = sorted({*promised, *paid}, key=lambda code: (-paid.get(code, 0), -promised.get(code, 0), code))
        names = _names_in(self._record, side) | {UNSPECIFIED: "Not named by the publisher"}
        rows = [(code, names.get(code, code), promised.get(code), paid.get(code)) for code in codes]
        return pager.of(side.anchor, rows)


def _year_rows(columns: list[Breakdown]) -> list[tuple[Any, list[float | None]]]:
    years = sorted(set().union(*columns), key=lambda year: (year == UNSPECIFIED, year))
    return [("No date" if year == UNSPECIFIED else year, [column.get(year) for column in columns]) for year in years]


def with_spending(activities: Page, question: Question) -> Page:
    """The page of activities, each with its part of the question's total as it reports it."""
    keys = [activity["key"] for activity in activities.items if "key" in activity]
    values = sums.of_activities(replace(question, net=False), keys) if keys else {}
    return replace(activities, items=activity_summaries.with_values(activities.items, values))


def _names_in(record: Record, side: Side) -> ChainMap[str, str]:
    """As this activity names the organisations, or else as most others do."""
    role, types = side.dimension, side.named_in
    ref, name = f"transaction_{role}_ref", f"transaction_{role}_narrative"
    own = (each for each in group(record, "transaction") if each.get(TYPE) in types and ref in each and name in each)
    key_of = directory.current().key_of
    own_names = {key_of(organisation_key(each[ref], each[name])): each[name] for each in own}
    # Not merged, since the others' names are as many as the index has organisations.
    return ChainMap(own_names, cast(dict[str, str], code_names.names_of(role)))
