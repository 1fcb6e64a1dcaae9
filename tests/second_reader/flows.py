"""A second opinion on the totals, written from docs/totals.md. It imports nothing of the product's.

`python -m tests.second_reader.flows FOLDER SHARED` prints the default total, and what each rule moves.
"""

import sys
from collections import Counter, defaultdict
from functools import cached_property
from math import fsum
from pathlib import Path
from typing import NamedTuple

from tests.second_reader import links
from tests.second_reader.activities import read_folder
from tests.second_reader.codes import NO_SPLIT, NONE, Codes, reference, tidy
from tests.second_reader.rates import rate_finder
from tests.second_reader.spelling import believable

SPENDING = ("3", "4")
INCOMING = ("1", "9", "11", "13")
OUTGOING = ("2", "3", "4", "7", "8", "10", "12")
HUMANITARIAN = ("700", "720", "730", "740")
OMITTED = ("", "")


class Flow(NamedTuple):
    type: str
    year: int | str
    reporting_org: str
    provider_org: str
    receiver_org: str
    rules: frozenset  # those that touch it
    sector: str = NONE
    sector_group: str = NONE
    humanitarian: bool = False
    country: str = NONE
    dollars: float = 0.0


class Reader:
    def __init__(self, folder, shared, currency="USD"):
        """With another currency, that is what `dollars` are."""
        self._codes = Codes(shared)
        self.activities = read_folder(folder, self._codes, rate_finder(shared, currency))
        self._winners = {}
        for activity in self.activities:
            if activity.rank > self._winners.setdefault(activity.identifier, activity).rank:
                self._winners[activity.identifier] = activity
        self._children = defaultdict(set)
        for identifier, activity in self._winners.items():
            for kind, other in activity.links:
                parent, child = {"1": (other, identifier), "2": (identifier, other)}.get(kind, ("", ""))
                if parent != child and child in self._winners:
                    self._children[parent].add(child)

    @cached_property
    def flows(self):
        return [flow for activity in self.activities for flow in self._flows(activity)]

    def spending_by_fiscal_year(self, country, year_start):
        sums = Counter()
        for activity in self._winners.values():
            for each in activity.transactions:
                share = (each.places or activity.places or NO_SPLIT).shares.get(country)
                if share and each.dollars and each.type in SPENDING and not activity.is_secondary:
                    first = each.day and each.day.year - (each.day.month < year_start)
                    sums[f"{first}/{str(first + 1)[2:]}" if first else NONE] += each.dollars * share
        return sums

    def rows(self, type="3,4", secondary="", duplicates="", **filters):
        hidden = {rule for rule, shown in (("duplicate", duplicates), ("secondary", secondary)) if not shown}
        rows = [flow for flow in self.flows if flow.type in type.split(",") and not hidden & flow.rules]
        for name, wanted in filters.items():
            rows = [flow for flow in rows if str(getattr(flow, name)).upper() in wanted.upper().split(",")]
        return rows

    def total(self, touched_by=None, **question):
        return fsum(flow.dollars for flow in self.rows(**question) if not touched_by or touched_by in flow.rules)

    def passed_on(self, **options):
        counted = {identifier: each for identifier, each in self._winners.items() if not each.is_secondary}
        return links.passed_on(counted, self._codes, **options)

    def grouped(self, dimension, **question):
        sums = Counter()
        for flow in self.rows(**question):
            sums[getattr(flow, dimension)] += flow.dollars
        return sums

    def _flows(self, activity):
        standing = {
            "duplicate": self._winners[activity.identifier] is not activity,
            "secondary": activity.is_secondary,
            "republished": activity.is_republished and not activity.is_marked_secondary,
            "doubtful": _is_doubtful(activity),
        }
        rules = frozenset(rule for rule, applies in standing.items() if applies)
        for transaction in activity.transactions:
            if transaction.dollars is not None:
                yield from self._of_transaction(activity, transaction, rules)
        if activity.budgets:
            yield from self._of_budgets(activity, rules)

    def _of_transaction(self, activity, transaction, rules):
        provider, receiver = transaction.provider, transaction.receiver
        if provider == OMITTED and transaction.type in OUTGOING:
            provider, rules = activity.reporter, rules | {"omitted provider"}
        if receiver == OMITTED and transaction.type in INCOMING:
            receiver = activity.reporter
        parties = [self._codes.organisation(*party) for party in (activity.reporter, provider, receiver)]
        if receiver[0] and parties[2] != reference(receiver[0]):
            rules |= {"generic receiver"}
        own_name = tidy(activity.reporter[1]).lower()
        if parties[1].lower() == own_name and parties[1] != parties[0]:
            rules |= {"provider with the reporter's name"}
        parties = [parties[0] if party.lower() == own_name else party for party in parties]
        if transaction.is_redated and transaction.day:
            rules |= {"odd date"}
        flow = Flow(transaction.type, transaction.day.year if transaction.day else NONE, *parties, rules)
        sectors = transaction.sectors or activity.sectors or NO_SPLIT
        [first, *further] = sectors.shares
        if activity.sectors and not further and all(code[:3] == first for code in activity.sectors.shares):
            sectors = activity.sectors
        flag = activity.humanitarian if transaction.humanitarian is None else transaction.humanitarian
        return _spread(flow, transaction.dollars, transaction.places or activity.places or NO_SPLIT, sectors, flag)

    def _of_budgets(self, activity, rules):
        covered = self._days_of_descendants(activity)
        places = activity.places or _as_committed(activity, "places")
        sectors = activity.sectors or _as_committed(activity, "sectors")
        reporter = self._codes.organisation(*activity.reporter)
        for budget, days in _effective_budgets(activity):
            if budget.dollars is None:
                continue
            by_year = {_booked_year(budget): 1}
            if days is not None:
                left = days - covered
                years = range(budget.start.year, budget.end.year + 1)
                by_year = {
                    year: len(left.intersection(_days_of_year(budget, year))) / len(_days(budget)) for year in years
                }
            for year, share in by_year.items():
                flow = Flow("budget", year, reporter, NONE, NONE, rules)
                yield from _spread(flow, budget.dollars * share, places, sectors, activity.humanitarian)

    def _descendants(self, identifier):
        found, newest = set(), {identifier}
        while newest:
            newest = {child for parent in newest for child in self._children.get(parent, ())} - found
            found |= newest
        return found

    def _days_of_descendants(self, activity):
        covered = set()
        for identifier in self._descendants(activity.identifier):
            below = self._winners[identifier]
            is_in_cycle = activity.identifier in self._descendants(identifier)
            if not is_in_cycle and (activity.is_secondary or not below.is_secondary):
                covered.update(*(_days(budget) for budget in below.budgets if budget.has_amount))
        return covered


def _days(budget):
    """Empty if the period is unusable."""
    if not (believable(budget.start) and believable(budget.end)) or (budget.end - budget.start).days > 50 * 366:
        return range(0)
    return range(budget.start.toordinal(), budget.end.toordinal() + 1)


def _days_of_year(budget, year):
    return range(budget.start.replace(year, 1, 1).toordinal(), budget.start.replace(year, 12, 31).toordinal() + 1)


def _booked_year(budget):
    if budget.start and budget.end and budget.start <= budget.end:
        return NONE
    day = believable(budget.start, budget.end)
    return day.year if day else NONE


def _effective_budgets(activity):
    """Each with the days for which it counts, or None if it has no period."""
    revisions = [budget for budget in activity.budgets if budget.is_revised and budget.has_amount]
    revised = set().union(*map(_days, revisions))
    for budget in activity.budgets:
        days = set(_days(budget))
        if budget.is_revised:
            yield budget, days or None
        elif not any(budget.start and each.start == budget.start and not (days and _days(each)) for each in revisions):
            yield budget, days - revised if days else None


def _is_doubtful(activity):
    by_type = Counter()
    for transaction in activity.transactions:
        by_type[transaction.type] += transaction.dollars or 0
    spent = by_type["3"] + by_type["4"]
    if spent <= 10_000_000:
        return False
    return 0 < max(_budgeted(activity), by_type["2"], by_type["11"], activity.planned) < spent / 100


def _budgeted(activity):
    return fsum(
        (budget.dollars or 0) * (1 if days is None else len(days) / len(_days(budget)))
        for budget, days in _effective_budgets(activity)
    )


def _as_committed(activity, what):
    for kind in ("2", "11"):
        weights = Counter()
        for transaction in activity.transactions:
            if transaction.type == kind:
                for code, share in (getattr(transaction, what) or NO_SPLIT).shares.items():
                    weights[code] += share * (transaction.dollars or 0)
        positive = +weights
        if set(positive) - {NONE}:
            return NO_SPLIT._replace(shares={code: weight / positive.total() for code, weight in positive.items()})
    return NO_SPLIT


def _spread(flow, dollars, places, sectors, flag):
    for sector, sector_share in sectors.shares.items():
        is_relief = sector[:3] in HUMANITARIAN
        touching = {places.rule, "group" if len(sector) == 3 else "", "by sector" if is_relief and flag is None else ""}
        of_sector = flow._replace(
            sector=sector,
            sector_group=sector if sector == NONE else sector[:3],
            humanitarian=is_relief if flag is None else flag,
            rules=flow.rules | touching - {""},
        )
        for country, place_share in places.shares.items():
            yield Flow(*of_sector[:-2], country, dollars * sector_share * place_share)


def print_what_each_rule_moves(reader):
    print(f"default total: {reader.total():,.0f}")
    print(f"duplicate: {reader.total('duplicate', secondary='true', duplicates='all'):,.0f}")
    for rule in ("secondary", "republished"):
        print(f"{rule}: {reader.total(rule, secondary='true'):,.0f}")
    for rule in sorted({rule for flow in reader.rows() for rule in flow.rules}):
        print(f"{rule}: {reader.total(rule):,.0f}")
    counted = [activity for activity in reader._winners.values() if not activity.is_secondary]
    published = fsum(budget.dollars or 0 for activity in counted for budget in activity.budgets)
    print(f"budgets: {reader.total(type='budget'):,.0f} of {published:,.0f} published")
    revised = fsum(_budgeted(activity) for activity in counted)
    print(f"budgets replaced by revised ones: {published - revised:,.0f}")


if __name__ == "__main__":
    print_what_each_rule_moves(Reader(*map(Path, sys.argv[1:])))
