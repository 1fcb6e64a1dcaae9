"""The deflator in use: the stored series, or else the built-in one."""

from datetime import datetime
from functools import lru_cache

from legacy_currency_convert.models import DeflatorSeries
from legacy_currency_convert.prices.built_in import BUILT_IN
from legacy_currency_convert.prices.series import Deflator

__all__ = ["Deflator", "current"]


def current() -> Deflator:
    """The GDP deflator of the United States. It is the same object until another series is stored."""
    return _stored_at(DeflatorSeries.objects.values_list("stored_at", flat=True).first())


@lru_cache(1)
def _stored_at(moment: datetime | None) -> Deflator:
    stored = DeflatorSeries.objects.first()
    if moment is None or stored is None:
        return BUILT_IN
    return Deflator(stored.first_year, tuple(stored.indexes))
