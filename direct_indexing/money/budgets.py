"""Which budgets and planned disbursements count: a revised one replaces the originals for the days that it covers."""

from collections.abc import Iterable

from direct_indexing.money import shares
from direct_indexing.money.shares import Period
from direct_indexing.reading.records import Record, group

REPLACED = "budget_replaced"
REPLACED_SHARE = "budget_replaced_share"


def is_revised(plan: Record, element: str = "budget") -> bool:
    """Whether the publisher marks a budget or a planned disbursement as revised."""
    return plan.get(f"{element}_type") == "2"


class Revisions:
    """The revised ones among some plans of one element, and what they replace."""

    def __init__(self, plans: Iterable[Record], element: str = "budget") -> None:
        self._element = element
        revised = [plan for plan in plans if is_revised(plan, element) and f"{element}_value" in plan]
        periods = [(shares.ends_of(plan, element)[0], shares.period_of(plan, element)) for plan in revised]
        self.days = shares.merged(period for _, period in periods if period)
        # Where a period is unusable, the same start is all there is to go by.
        self._starts = {start for start, _ in periods if start}
        self._starts_without_period = {start for start, period in periods if start and not period}

    def share_replaced(self, plan: Record) -> float:
        """The share of a plan that the revisions replace."""
        if not self._starts or is_revised(plan, self._element):
            return 0
        start, period = shares.ends_of(plan, self._element)[0], shares.period_of(plan, self._element)
        if period is None:
            return float(start in self._starts)
        if start in self._starts_without_period:
            return 1
        return shares.covered_share(period, self.days)


def mark_replaced(activity: Record) -> None:
    """Say on each budget whether it is replaced whole and, if only some of its days are, what share of them."""
    revisions = Revisions(group(activity, "budget"))
    for budget in group(activity, "budget"):
        share = revisions.share_replaced(budget)
        budget[REPLACED] = share == 1
        if 0 < share < 1:
            budget[REPLACED_SHARE] = share


def budgeted_periods(activity: Record) -> list[Period]:
    """The periods of the budgets that count."""
    mark_replaced(activity)
    counted = (budget for budget in group(activity, "budget") if not budget[REPLACED] and "budget_value" in budget)
    return list(filter(None, map(shares.period_of, counted)))
