"""Chooses the rate between two currencies for a month."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from legacy_currency_convert import months
from legacy_currency_convert.sources import ECB, SOURCES

SAME_CURRENCY = "same-currency"
# How far an estimate may reach, and how far a series may lag behind the newest rates and still be current.
REACH_MONTHS = 12
# Stored rates that end this long before the ECB's are an archive, in which no series is current.
ARCHIVE_MONTHS = 120
# The public API can ask for any number of different quotes.
_MOST_QUOTES_KEPT = 100_000
_NEAREST_FIRST = [side * distance for distance in range(1, REACH_MONTHS + 1) for side in (-1, 1)]

# One currency in one source: by month, its worth in the source's base currency and whether the month is final.
Series = Mapping[str, tuple[float, bool]]
# A source's name and the two legs. The leg of its base currency is None: that is worth 1 in every month.
_Pair = tuple[str, Series | None, Series | None]
_BASE = (1.0, True)


class Quote(NamedTuple):
    rate: float  # target units per source unit
    source: str
    month: str
    estimated: bool


class NoRate(NamedTuple):
    reason: str


class RateTable:
    """`series_of` gives a currency's series by source, and is asked once for each currency that is needed."""

    def __init__(self, series_of: Callable[[str], Mapping[str, Series]], newest_imf: str, newest_ecb: str) -> None:
        self._series_of = cache(series_of)
        self._newest_imf = newest_imf
        self._newest_ecb = newest_ecb
        self._quotes: dict[tuple[str, str, str], Quote | NoRate] = {}

    def quote(self, source: str, target: str, month: str) -> Quote | NoRate:
        key = source, target, month
        if (known := self._quotes.get(key)) is None:
            if len(self._quotes) >= _MOST_QUOTES_KEPT:
                self._quotes.clear()
            known = self._quotes[key] = self._choose(source, target, month)
        return known

    def history(self, source: str, target: str) -> dict[str, dict[str, float]]:
        """Every source's own rates, by month."""
        return {
            name: {month: _worth(one, month) / _worth(other, month) for month in sorted(shared)}
            for name, one, other in self._pairs(source, target)
            if source != target and (shared := _shared_months(one, other))
        }

    def _choose(self, source: str, target: str, month: str) -> Quote | NoRate:
        if source == target:
            return Quote(1.0, SAME_CURRENCY, month, False)
        if not months.PATTERN.match(month):
            return NoRate("The date has no valid month.")
        pairs = list(self._pairs(source, target))
        if exact := _best(pairs, month, estimated=False):
            return exact
        if not pairs:
            return self._why_no_pair(source, target)
        for offset in _NEAREST_FIRST:
            if near := _best(pairs, months.shifted(month, offset), estimated=True):
                return near
        shared = {each for _, one, other in pairs for each in _shared_months(one, other)}
        first, last = min(shared, default=""), max(shared, default="")
        newest = _best(pairs, last, estimated=True)
        if newest is None:
            return self._why_no_pair(source, target)
        if month < first:
            return NoRate(f"Rates from {source} to {target} begin in {first}.")
        if month < last:
            return NoRate(f"There is no rate from {source} to {target} within {REACH_MONTHS} months of {month}.")
        return newest if self._is_current(newest) else NoRate(f"Rates from {source} to {target} end in {last}.")

    def _pairs(self, source: str, target: str) -> Iterator[_Pair]:
        ours, theirs = self._series_of(source), self._series_of(target)
        for name, origin in SOURCES.items():
            if (name in ours or source == origin.base) and (name in theirs or target == origin.base):
                yield (
                    name,
                    None if source == origin.base else ours[name],
                    None if target == origin.base else theirs[name],
                )

    def _is_current(self, newest: Quote) -> bool:
        """Judged by the rates and not the clock, so that a quote changes only when the rates do."""
        allowance = 0 if newest.source == ECB.name else ARCHIVE_MONTHS
        horizon = max(self._newest_imf, months.shifted(self._newest_ecb, -allowance))
        return months.shifted(newest.month, REACH_MONTHS) >= horizon

    def _why_no_pair(self, source: str, target: str) -> NoRate:
        bases = {origin.base for origin in SOURCES.values()}
        for currency in (source, target):
            if currency not in bases and not self._series_of(currency):
                return NoRate(f"There are no rates for {currency}.")
        return NoRate(f"No source has both {source} and {target}.")


def _best(pairs: list[_Pair], month: str, estimated: bool) -> Quote | None:
    """The first source that has both legs, except that an unfinished average gives way to a finished one."""
    unfinished = None
    for name, one, other in pairs:
        ours = _BASE if one is None else one.get(month)
        theirs = _BASE if other is None else other.get(month)
        if ours and theirs:
            quote = Quote(ours[0] / theirs[0], name, month, estimated)
            if not SOURCES[name].is_imf_average:
                return unfinished or quote
            if ours[1] and theirs[1]:
                return quote
            unfinished = unfinished or quote
    return unfinished


def _worth(leg: Series | None, month: str) -> float:
    return 1.0 if leg is None else leg[month][0]


def _shared_months(one: Series | None, other: Series | None) -> set[str]:
    return set.intersection(*(set(leg) for leg in (one, other) if leg is not None))
