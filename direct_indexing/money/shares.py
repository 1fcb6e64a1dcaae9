"""How money divides between places, between sectors, and over time.

The method is that of the Country Development Finance Data, except that money with no place is kept.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from math import fsum, isclose
from operator import itemgetter
from typing import NamedTuple

from direct_indexing.reading.records import GROUPS, Record, group
from direct_indexing.reading.values import quarter_of

UNSPECIFIED = "unspecified"
DAC = "1"
# A longer period is a placeholder, such as year 1 to 9999, and is not spread.
LONGEST_PERIOD_DAYS = 50 * 366

Published = Sequence[tuple[str | None, float | None]]  # code and percentage
Period = tuple[int, int]  # first and last day, as ordinals


class Shares(NamedTuple):
    parts: tuple[tuple[str, float], ...]  # they add up to 1
    repaired: bool = False


NO_SHARES = Shares(((UNSPECIFIED, 1.0),))


def scaled(weights: Iterable[tuple[str, float]], repaired: bool = False) -> Shares:
    by_code: dict[str, float] = defaultdict(float)
    for code, weight in weights:
        by_code[code] += weight
    positive = {code: weight for code, weight in by_code.items() if weight > 0}
    total = fsum(positive.values())
    return Shares(tuple((code, weight / total) for code, weight in positive.items()) or NO_SHARES.parts, repaired)


def _weights(published: Published) -> list[tuple[str, float]]:
    """A missing percentage weighs 100, and zero drops out."""
    weights = ((code, 100.0 if percentage is None else percentage) for code, percentage in published if code)
    return [(code, weight) for code, weight in weights if weight > 0]


def _shares(kept: Published, published: Published) -> Shares | None:
    weights = _weights(kept)
    if not any(code for code, _ in published):
        return None
    total = fsum(weight for _, weight in weights)
    if total < 100:
        # A percentage that is given to no code is not handed to the others.
        weights += [
            (UNSPECIFIED, percentage) for code, percentage in kept if not code and (percentage or 0) > 0 and percentage
        ]
    adds_up = isclose(fsum(weight for _, weight in weights), 100, abs_tol=0.1)
    return scaled(weights, repaired=not adds_up or len(_weights(kept)) < len(_weights(published)))


def place_shares(countries: Published, regions: Published) -> Shares | None:
    """None if no place is named. Regions are ignored if the countries come to 100, together or each."""
    weights = [weight for _, weight in _weights(countries)]
    are_whole = weights and 100 in (round(fsum(weights)), round(fsum(weights) / len(weights)))
    return _shares(countries if are_whole else [*countries, *regions], [*countries, *regions])


def sector_shares(sectors: Published) -> Shares | None:
    return _shares(sectors, sectors)


def _published(record: Record, name: str, vocabulary: str | None = None) -> Published:
    return [
        (member.get(f"{name}_code"), member.get(f"{name}_percentage"))
        for member in group(record, name)
        if member.get(f"{name}_vocabulary") == vocabulary
    ]


def activity_places(activity: Record) -> Shares | None:
    return place_shares(_published(activity, "recipient_country"), _published(activity, "recipient_region", DAC))


def activity_sectors(activity: Record, vocabulary: str = DAC) -> Shares | None:
    return sector_shares(_published(activity, "sector", vocabulary))


def transaction_places(transaction: Record) -> Shares | None:
    code = transaction.get("transaction_recipient_country_code")
    if not code and transaction.get("transaction_recipient_region_vocabulary") == DAC:
        code = transaction.get("transaction_recipient_region_code")
    return Shares(((code, 1.0),)) if code else None


def transaction_sectors(transaction: Record, vocabulary: str = DAC) -> Shares | None:
    return sector_shares(_published(transaction, "transaction_sector", vocabulary)) if GROUPS in transaction else None


def period_of(budget: Record) -> Period | None:
    """None unless it has both ends, in order, and a believable length."""
    start, end = budget.get("budget_period_start_iso_date"), budget.get("budget_period_end_iso_date")
    if not (start and end):
        return None
    first, last = (date.fromisoformat(day[:10]).toordinal() for day in (start, end))
    return (first, last) if 0 <= last - first <= LONGEST_PERIOD_DAYS else None


def merged(periods: Iterable[Period]) -> tuple[Period, ...]:
    result: list[Period] = []
    for first, last in sorted(periods):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return tuple(result)


def quarter_shares(period: Period, covered: Sequence[Period] = ()) -> list[tuple[int, int, float]]:
    """Year, quarter and share, by days with both ends included. Days in `covered`, which is merged, get none."""
    length = period[1] - period[0] + 1
    return [
        (year, quarter, days / length)
        for year, quarter, first, last in _quarters(period)
        if (days := last - first + 1 - (_days_covered(first, last, covered) if covered else 0))
    ]


@lru_cache(maxsize=1024)
def _quarters(period: Period) -> list[tuple[int, int, int, int]]:
    """Year and quarter, with its first and last day within the period."""
    first, last = period
    quarters = []
    while first <= last:
        day = date.fromordinal(first)
        quarter = quarter_of(day.isoformat())
        end = min(last, date(day.year, 3 * quarter, 31 if quarter in (1, 4) else 30).toordinal())
        quarters.append((day.year, quarter, first, end))
        first = end + 1
    return quarters


def _days_covered(first: int, last: int, covered: Sequence[Period]) -> int:
    overlapping = covered[
        bisect_left(covered, first, key=itemgetter(1)) : bisect_right(covered, last, key=itemgetter(0))
    ]
    return sum(min(last, stop) - max(first, start) + 1 for start, stop in overlapping)
