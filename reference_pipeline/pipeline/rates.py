"""Resolution rates: of the references that runs got an answer for, the share that were linked."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import F, Max, QuerySet, Sum
from django.db.models.fields import TextField
from django.db.models.functions import Cast, Substr

from reference_pipeline.models.pipeline import History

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
    """The days with runs, of the last `DAYS` up to the newest."""
    newest = runs.aggregate(newest=Max("date"))["newest"]
    if not newest:
        return []
    start = (newest - timedelta(days=DAYS - 1)).replace(hour=0, minute=0, second=0, microsecond=0)
    # On SQLite, `TruncDate` would call Python for every row.
    return sorted(_rates(runs.filter(date__gte=start), Substr(Cast("date", TextField()), 1, 10)))


def by_parser(runs: QuerySet[History]) -> list[Rate]:
    """The parsers that have brought the most references."""
    return sorted(_rates(runs, F("source__parser")), key=lambda rate: (-rate.answered, rate.label))[:PARSERS]


def _rates(runs: QuerySet[History], label: Any) -> list[Rate]:
    groups = runs.filter(answered__gt=0).order_by().annotate(label=label).values_list("label")
    return [Rate(*row) for row in groups.annotate(Sum("resolved"), Sum("answered"))]
