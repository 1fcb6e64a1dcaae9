"""Which of an activity's budgets count: a revised budget replaces the originals for the days that it covers."""

from direct_indexing.money import shares
from direct_indexing.money.shares import Period
from direct_indexing.reading.records import Record, group

REPLACED = "budget_replaced"
REPLACED_SHARE = "budget_replaced_share"
_START = "budget_period_start_iso_date"


def is_revised(budget: Record) -> bool:
    """Whether the publisher marks a budget as revised."""
    return budget["budget_type"] == "2"


def revised_periods(activity: Record) -> tuple[Period, ...]:
    """The days for which an activity has a revised budget, merged."""
    return shares.merged(filter(None, map(shares.period_of, _revisions(activity))))


def mark_replaced(activity: Record) -> None:
    """Say on each budget whether it is replaced whole and, if only some of its days are, what share of them."""
    revised_days = revised_periods(activity)
    revisions = [budget for budget in _revisions(activity) if _START in budget]
    # Where a period is unusable, the same start is all there is to go by.
    starts = {budget[_START] for budget in revisions}
    starts_without_period = {budget[_START] for budget in revisions if not shares.period_of(budget)}
    for budget in group(activity, "budget"):
        budget[REPLACED] = False
        if is_revised(budget) or not revisions:
            continue
        period = shares.period_of(budget)
        if period is None:
            budget[REPLACED] = budget.get(_START) in starts
            continue
        share = shares.covered_share(period, revised_days)
        if share == 1 or budget[_START] in starts_without_period:
            budget[REPLACED] = True
        elif share > 0:
            budget[REPLACED_SHARE] = share


def budgeted_periods(activity: Record) -> list[Period]:
    """The periods of the budgets that count."""
    mark_replaced(activity)
    counted = (budget for budget in group(activity, "budget") if not budget[REPLACED] and "budget_value" in budget)
    return list(filter(None, map(shares.period_of, counted)))


def _revisions(activity: Record) -> list[Record]:
    return [budget for budget in group(activity, "budget") if is_revised(budget) and "budget_value" in budget]
