"""Spots spending that is out of all proportion to an activity's plans, as when its currency is mistyped."""

from typing import NamedTuple

from direct_indexing.reading.records import Finding, Record

KIND = "doubtful spending"
LEAST_SPENDING_USD = 10_000_000
TIMES_THE_PLANS = 100
_SPENDING = ("disbursement", "expenditure")
_PLANS = {
    "budget": "budgets",
    "outgoing_commitment": "commitments",
    "incoming_commitment": "incoming commitments",
    "planned_disbursement": "planned disbursements",
}


class Doubt(NamedTuple):
    """Amounts are in USD."""

    spending: float
    planned: float
    plans: str  # what `planned` is the sum of

    def finding(self) -> Finding:
        """The problem to record for the activity."""
        text = f"spending of {self.spending:,.0f} USD, against {self.plans} of {self.planned:,.0f} USD"
        action = f"counted as doubtful, unless an operator excludes it: it is over {TIMES_THE_PLANS} times its plans"
        return Finding(KIND, 0, "transaction.value", text, action)


def doubt_about(activity: Record) -> Doubt | None:
    """Why an activity's spending is doubtful, if it is. The activity must have its sums already."""
    spending = sum(_sum_in_usd(activity, category) for category in _SPENDING)
    if spending <= LEAST_SPENDING_USD:
        return None
    planned, plans = max((_sum_in_usd(activity, category), name) for category, name in _PLANS.items())
    # Plans of zero are placeholders. Like having none, they say nothing of the activity's size.
    if planned > 0 and spending > TIMES_THE_PLANS * planned:
        return Doubt(spending, planned, plans)
    return None


def _sum_in_usd(activity: Record, category: str) -> float:
    return activity.get(f"activity_aggregation_{category}_value_usd", 0.0)
