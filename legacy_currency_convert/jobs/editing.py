"""What an operator does to single rates: correcting, pinning, unpinning and deleting them."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone

from legacy_currency_convert.jobs import storing
from legacy_currency_convert.models import MonthlyAverage

_IDENTITY = {"currency", "month", "source"}


def save_edit(rate: MonthlyAverage, changed: Collection[str]) -> None:
    """Store a rate of which these fields were edited. A typed value pins it, and unpinning restores its source's."""
    if not changed:
        return
    with storing.writing():
        before = MonthlyAverage.objects.filter(pk=rate.pk).first()
        if before is None or _IDENTITY.intersection(changed):
            _pin(rate, source_value=None)
        elif "value" in changed or ("pinned" in changed and rate.pinned):
            _pin(rate, before.source_value if before.pinned else before.value)
        elif "pinned" in changed:
            _unpin(rate, before.source_value)
        rate.save()
        _record_and_announce()


def delete(rates: QuerySet[MonthlyAverage]) -> int:
    """Delete the rates, however many, and return their number."""
    with storing.writing():
        deleted, _ = MonthlyAverage.objects.filter(pk__in=rates.values("pk")).delete()
        if deleted:
            _record_and_announce()
    return deleted


def _pin(rate: MonthlyAverage, source_value: float | None) -> None:
    rate.pinned, rate.pinned_at, rate.source_value = True, timezone.now(), source_value


def _unpin(rate: MonthlyAverage, source_value: float | None) -> None:
    if source_value is None:
        # There is nothing to go back to. As an open month, it gives way to the first figure that its source offers.
        rate.final, rate.days = False, 0
    else:
        rate.value = source_value
    rate.pinned_at, rate.source_value = None, None


def _record_and_announce() -> None:
    storing.record_change()
    storing.announce(in_background=True)
