"""How the ledger's entries add up to each core's documents."""

from django.db.models import Count, Q, QuerySet, Sum

from direct_indexing.models import Entry

_IS_ACTIVITY = Q(kind="activity")
DOCUMENTS = {
    "activity": Count("key", filter=_IS_ACTIVITY),
    "organisation": Count("key", filter=~_IS_ACTIVITY),
    "transaction": Sum("transactions", default=0),
    "budget": Sum("budgets", default=0),
    "result": Sum("results", default=0),
    "flow": Sum("flows", default=0),
}


def expected_counts(entries: QuerySet[Entry]) -> dict[str, int]:
    """Returns how many documents each core should hold for these entries."""
    return entries.filter(removed=False).aggregate(**DOCUMENTS)
