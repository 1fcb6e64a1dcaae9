"""What every reader produces."""

from collections import Counter
from typing import NamedTuple

from iaticloud.errors import Refused
from legacy_currency_convert import months
from legacy_currency_convert.models import LARGEST_RATE, SMALLEST_RATE
from legacy_currency_convert.sources import Source


class Rate(NamedTuple):
    currency: str
    source: str
    month: str
    value: float  # the source's base currency per unit
    final: bool = True
    days: int = 0


def is_usable(value: float | None) -> bool:
    """Tell whether a figure is present and within the range of a rate."""
    return value is not None and SMALLEST_RATE <= value <= LARGEST_RATE


class Reading:
    """The rates of one file or reply, and how many figures were left out for each reason."""

    def __init__(self) -> None:
        self._rates: dict[tuple[str, str, str], Rate] = {}
        self.skipped: Counter[str] = Counter()
        self._running_month = months.month_of(months.today())

    @property
    def rates(self) -> list[Rate]:
        return list(self._rates.values())

    def add(
        self,
        source: Source,
        currency: str,
        month: str,
        value: float | None,
        per_base: bool = False,
        final: bool = True,
        days: int = 0,
    ) -> None:
        """Keep a rate, or count why not. `per_base` says that the value is units per SDR or dollar."""
        if value is None or not is_usable(value):
            self.skipped["no usable value"] += 1
        elif month > self._running_month:
            self.skipped["month has not begun"] += 1
        else:
            final = final and month < self._running_month
            rate = Rate(currency, source.name, month, 1 / value if per_base else value, final, days)
            if self._rates.setdefault(rate[:3], rate) != rate:
                raise Refused(f"{currency} has two different rates for {month}. Remove one.")
