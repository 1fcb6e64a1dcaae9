"""Chooses the rate between two currencies for a month."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from legacy_currency_convert import months
from legacy_currency_convert.converting.corrections import DOLLAR, SDR, Correction, Corrections
from legacy_currency_convert.sources import ECB, SOURCES, STORED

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


def yardstick(currency: str) -> str:
    """Return the currency in which this one's rate is shown: the dollar, or for the dollar itself the SDR."""
    return SDR if currency == DOLLAR else DOLLAR


class RateTable:
    """Quotes rates. `series_of` gives a currency's series by source, and is asked once for each that is needed."""

    def __init__(
        self,
        series_of: Callable[[str], Mapping[str, Series]],
        newest_imf: str,
        newest_ecb: str,
        corrections: Corrections | None = None,
    ) -> None:
        self._series_of = cache(series_of)
        self._corrections = corrections or {}
        self._corrected_series_of = cache(self._with_corrected_dollar)
        self._newest_imf = newest_imf
        self._newest_ecb = newest_ecb
        self._quotes: dict[tuple[str, str, str], Quote | NoRate] = {}

    def quote(self, source: str, target: str, month: str) -> Quote | NoRate:
        """Return the rate that turns `source` into `target` in this month, or the reason why there is none."""
        key = source, target, month
        if (known := self._quotes.get(key)) is None:
            if len(self._quotes) >= _MOST_QUOTES_KEPT:
                self._quotes.clear()
            known = self._quotes[key] = self._choose(source, target, month)
        return known

    def source_in_use(self, currency: str, month: str) -> str | None:
        """The source whose rate for this very month turns the currency into dollars, or the dollar into SDR."""
        quote = self.quote(currency, yardstick(currency), month)
        if isinstance(quote, Quote) and quote.month == month:
            return quote.source
        return None

    def history(self, source: str, target: str) -> dict[str, dict[str, float]]:
        """Return every source's own rates between two currencies, by month."""
        return {
            name: {month: _worth(one, month) / _worth(other, month) for month in sorted(shared)}
            for name, one, other in _pairs(source, target, self._series_of)
            if source != target and (shared := _shared_months(one, other))
        }

    def _choose(self, source: str, target: str, month: str) -> Quote | NoRate:
        """Take the month's own rate, else the nearest month's, else the newest of a series that is still current."""
        if source == target:
            return Quote(1.0, SAME_CURRENCY, month, False)
        if not months.PATTERN.match(month):
            return NoRate("The date has no valid month.")
        pairs = list(_pairs(source, target, self._corrected_series_of))
        corrected = {*self._corrections.get(source, ()), *self._corrections.get(target, ())}

        def of_month(wanted: str) -> Quote | None:
            if wanted in corrected:
                return self._by_correction(source, target, wanted) or _best(pairs, wanted)
            return _best(pairs, wanted)

        if exact := of_month(month):
            return exact
        if not pairs and not corrected:
            return self._why_no_pair(source, target)
        for offset in _NEAREST_FIRST:
            if near := of_month(months.shifted(month, offset)):
                return near._replace(estimated=True)
        shared = {each for _, one, other in pairs for each in _shared_months(one, other)}
        shared.update(filter(of_month, corrected))
        first, last = min(shared, default=""), max(shared, default="")
        newest = of_month(last)
        if newest is None:
            return self._why_no_pair(source, target)
        if month < first:
            return NoRate(f"Rates from {source} to {target} begin in {first}.")
        if month < last:
            return NoRate(f"There is no rate from {source} to {target} within {REACH_MONTHS} months of {month}.")
        if not self._is_current(newest):
            return NoRate(f"Rates from {source} to {target} end in {last}.")
        return newest._replace(estimated=True)

    def _by_correction(self, source: str, target: str, month: str) -> Quote | None:
        """A corrected currency goes into its base currency at the pinned rate, and from there by the other rates."""
        ours, theirs = self._correction(source, target, month), self._correction(target, source, month)
        if ours is None and theirs is None:
            return None
        # Of two corrections, the same one leads in both directions, so that converting back gives the amount again.
        leading = min(each.source for each in (ours, theirs) if each)
        ours = ours or Correction(1.0, source, leading)
        theirs = theirs or Correction(1.0, target, leading)
        link = self._link(ours.base, theirs.base, month, leading)
        if isinstance(link, NoRate):
            return None
        return Quote(ours.value * link.rate / theirs.value, leading, month, link.estimated)

    def _correction(self, currency: str, counterpart: str, month: str) -> Correction | None:
        if currency == DOLLAR and counterpart != SDR:
            # It is in the series already, and has no bearing on a rate that is stated in dollars.
            return None
        return self._corrections.get(currency, {}).get(month)

    def _link(self, source: str, target: str, month: str, preferred: str) -> Quote | NoRate:
        """The rest of a corrected conversion, from the correction's own source where that has it."""
        if source == target:
            return self.quote(source, target, month)
        pairs = sorted(_pairs(source, target, self._corrected_series_of), key=lambda pair: pair[0] != preferred)
        if exact := _best(pairs, month):
            return exact
        # The ECB has no SDR, so some currencies can be reached only by way of the dollar.
        there, onward = self._uncorrected.quote(source, DOLLAR, month), self._uncorrected.quote(DOLLAR, target, month)
        if isinstance(there, Quote) and isinstance(onward, Quote):
            return Quote(there.rate * onward.rate, preferred, month, there.estimated or onward.estimated)
        return self._uncorrected.quote(source, target, month)

    @cached_property
    def _uncorrected(self) -> "RateTable":
        """For links that no single source has. Corrections stay out, so that none can depend on itself."""
        return RateTable(self._corrected_series_of, self._newest_imf, self._newest_ecb)

    def _with_corrected_dollar(self, currency: str) -> Mapping[str, Series]:
        """The dollar's worth in SDR is a part of most conversions, so its corrections hold in every IMF source."""
        series = dict(self._series_of(currency))
        corrections = self._corrections.get(DOLLAR)
        if not corrections or currency not in (DOLLAR, SDR):
            return series
        if currency == DOLLAR:
            figures = {month: (correction.value, True) for month, correction in corrections.items()}
        else:
            figures = {month: (1 / correction.value, True) for month, correction in corrections.items()}
        for origin in STORED:
            if origin.base != currency:
                series[origin.name] = {**series.get(origin.name, {}), **figures}
        return series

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


def _pairs(source: str, target: str, series_of: Callable[[str], Mapping[str, Series]]) -> Iterator[_Pair]:
    """Yield each source that has both currencies, in order of preference."""
    ours, theirs = _legs(source, series_of), _legs(target, series_of)
    for name in SOURCES:
        if name in ours and name in theirs:
            yield name, ours[name], theirs[name]


def _legs(currency: str, series_of: Callable[[str], Mapping[str, Series]]) -> dict[str, Series | None]:
    return {**series_of(currency), **{name: None for name, origin in SOURCES.items() if origin.base == currency}}


def _best(pairs: list[_Pair], month: str) -> Quote | None:
    """The first source that has both legs, except that an unfinished average gives way to a finished one."""
    unfinished = None
    for name, one, other in pairs:
        ours = _BASE if one is None else one.get(month)
        theirs = _BASE if other is None else other.get(month)
        if ours and theirs:
            quote = Quote(ours[0] / theirs[0], name, month, estimated=False)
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
