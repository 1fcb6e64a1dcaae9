"""Resolution rates: of the answered references of some papers, the share now linked. Each reference counts once."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Q, QuerySet
from django.db.models.fields import TextField
from django.db.models.functions import Cast, Substr

from reference_pipeline.models.pipeline import History, Resolved

DAYS = 30
PARSERS = 10


class Rate(NamedTuple):
    label: str
    resolved: int
    answered: int

    @property
    def percent(self) -> float:
        """The share of the answered references that were linked."""
        return 100 * self.resolved / self.answered


def by_day(runs: QuerySet[History]) -> list[Rate]:
    """The runs' papers by the day when each was last read, for the `DAYS` up to the newest."""
    runs = _last_readings(runs)
    newest = runs.aggregate(newest=Max("date"))["newest"]
    if not newest:
        return []
    start = (newest - timedelta(days=DAYS - 1)).replace(hour=0, minute=0, second=0, microsecond=0)
    # On SQLite, `TruncDate` would call Python for every row.
    return sorted(_rates(runs.filter(date__gte=start), Substr(Cast("date", TextField()), 1, 10)))


def by_parser(runs: QuerySet[History]) -> list[Rate]:
    """The parsers that have brought the most references."""
    rates = _rates(_last_readings(runs), F("source__parser"))
    return sorted(rates, key=lambda rate: (-rate.answered, rate.label))[:PARSERS]


def _last_readings(runs: QuerySet[History]) -> QuerySet[History]:
    """For each of the runs' papers, the run that last read its file."""
    readings = History.objects.filter(status=History.Status.INITIAL, source__in=runs.order_by().values("source"))
    return History.objects.filter(pk__in=readings.values("source").annotate(last=Max("pk")).values("last"))


def _rates(readings: QuerySet[History], label: Any) -> list[Rate]:
    answered = (Resolved.State.RESOLVED, Resolved.State.UNRESOLVED, Resolved.State.FAILED)
    references = readings.filter(source__references__latest=True, source__references__state__in=answered)
    linked = Count("source__references", filter=Q(source__references__state=Resolved.State.RESOLVED))
    groups = references.annotate(label=label).values_list("label")
    return [Rate(*row) for row in groups.annotate(linked=linked, listed=Count("source__references"))]
