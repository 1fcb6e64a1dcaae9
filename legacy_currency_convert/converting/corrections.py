"""Pinned rates. Each corrects its currency for one month, whatever the other sources say."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from legacy_currency_convert.sources import SOURCES

DOLLAR, SDR = "USD", "XDR"


class Correction(NamedTuple):
    value: float  # units of `base` for one unit of the currency
    base: str
    source: str


# By currency, then by month.
Corrections = Mapping[str, Mapping[str, Correction]]


def corrections_from(pinned: Iterable[tuple[str, str, str, float]]) -> Corrections:
    """Arrange rows of currency, month, source and value. Of two for one currency and month, the later row counts."""
    found: dict[str, dict[str, Correction]] = defaultdict(dict)
    for currency, month, source, value in pinned:
        base = SOURCES[source].base
        if currency == base:
            continue
        if currency == SDR:
            # The SDR in dollars and the dollar in SDR are one fact, which is kept as the dollar's.
            found[DOLLAR][month] = Correction(1 / value, SDR, source)
        else:
            found[currency][month] = Correction(value, base, source)
    return dict(found)
