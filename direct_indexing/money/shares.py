"""How money divides by percentages, and over time.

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

from direct_indexing.reading.records import Record
from direct_indexing.reading.values import first_plausible, quarter_of

UNSPECIFIED = "unspecified"
DAC = "1"
# Percentages that miss 100 by no more than this add up.
ROUNDING = 0.1
# A longer period is a placeholder, such as year 1 to 9999, and is not spread.
LONGEST_PERIOD_DAYS = 50 * 366
_QUARTER_ENDS = {1: (3, 31), 2: (6, 30), 3: (9, 30), 4: (12, 31)}

Published = Sequence[tuple[str | None, float | None]]  # code and percentage
Period = tuple[int, int]  # first and last day, as ordinals


class Shares(NamedTuple):
    """How money divides between codes."""

    parts: tuple[tuple[str, float], ...]  # they add up to 1
    repair: str = ""  # why the percentages were not used as published


NO_SHARES = Shares(((UNSPECIFIED, 1.0),))


def scaled(weights: Iterable[tuple[str, float]], repair: str = "") -> Shares:
    """Shares in proportion to each code's weights. With no positive weight, all is `unspecified`."""
    by_code: dict[str, float] = defaultdict(float)
    for code, weight in weights:
        by_code[code] += weight
    positive = {code: weight for code, weight in by_code.items() if weight > 0}
    total = fsum(positive.values())
    return Shares(tuple((code, weight / total) for code, weight in positive.items()) or NO_SHARES.parts, repair)


def weighed(published: Published) -> list[tuple[str, float]]:
    """Each code with its weight. A missing percentage weighs 100, and zero drops out."""
    weights = ((code, 100.0 if percentage is None else percentage) for code, percentage in published if code)
    return [(code, weight) for code, weight in weights if weight > 0]


def total_weight(published: Published) -> float:
    """The sum of the codes' weights."""
    return fsum(weight for _, weight in weighed(published))


def are_whole(published: Published) -> bool:
    """Whether the codes come to 100, together or each."""
    count, total = len(weighed(published)), total_weight(published)
    return count > 0 and 100 in (round(total), round(total / count))


def has_known_code(published: Published) -> bool:
    """Whether any code is more than `unspecified`."""
    return any(code and code != UNSPECIFIED for code, _ in published)


def divided(published: Published, repair: str = "") -> Shares:
    """Shares by the published percentages, rescaled to 100. `repair` tells of a change that was made already."""
    weights = weighed(published)
    if total_weight(published) < 100:
        # A percentage that is given to no code is not handed to the others.
        weights += weighed([(UNSPECIFIED, percentage) for code, percentage in published if percentage and not code])
    total = fsum(weight for _, weight in weights)
    repairs = [repair]
    if not isclose(total, 100, abs_tol=ROUNDING):
        repairs.append(_why_not_100(published, total))
    return scaled(weights, ", and ".join(filter(None, repairs)))


def divided_if_named(published: Published) -> Shares | None:
    """Like `divided`, or None if there is no code."""
    if any(code for code, _ in published):
        return divided(published)
    return None


def _why_not_100(published: Published, total: float) -> str:
    percentages = [percentage for code, percentage in published if code]
    missing = percentages.count(None)
    if missing:
        return f"{missing} of the {len(percentages)} codes have no percentage, and each of those weighs 100"
    if total == 0:
        return "no code has a percentage above 0"
    return f"the percentages add up to {total:g}, not 100"


def ends_of(plan: Record, element: str) -> tuple[str, str]:
    """The start and end of a budget or a planned disbursement, as published. One that is missing is empty."""
    return plan.get(f"{element}_period_start_iso_date", ""), plan.get(f"{element}_period_end_iso_date", "")


def period_of(plan: Record, element: str = "budget") -> Period | None:
    """A plan's period, or None unless it has two plausible ends, in order, and a believable length."""
    return _period(*ends_of(plan, element))


@lru_cache(maxsize=1024)
def _period(start: str, end: str) -> Period | None:
    if not (first_plausible(start) and first_plausible(end)):
        return None
    first, last = date.fromisoformat(start[:10]).toordinal(), date.fromisoformat(end[:10]).toordinal()
    return (first, last) if 0 <= last - first <= LONGEST_PERIOD_DAYS else None


def merged(periods: Iterable[Period]) -> tuple[Period, ...]:
    """The same days as sorted periods that neither overlap nor touch."""
    result: list[Period] = []
    for first, last in sorted(periods):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(last, result[-1][1]))
        else:
            result.append((first, last))
    return tuple(result)


def covered_share(period: Period, covered: Sequence[Period]) -> float:
    """The share of a period's days that lie in `covered`, which is merged."""
    first, last = period
    return _days_covered(first, last, covered) / (last - first + 1)


def quarter_shares(period: Period, covered: Sequence[Period] = ()) -> list[tuple[int, int, float]]:
    """Year, quarter and share, by days with both ends included. Days in `covered`, which is merged, get none."""
    length = period[1] - period[0] + 1
    found = []
    for year, quarter, first, last in _quarters(period):
        days = last - first + 1
        if covered:
            days -= _days_covered(first, last, covered)
        if days:
            found.append((year, quarter, days / length))
    return found


@lru_cache(maxsize=1024)
def _quarters(period: Period) -> list[tuple[int, int, int, int]]:
    """Year and quarter, with its first and last day within the period."""
    first, last = period
    quarters = []
    while first <= last:
        day = date.fromordinal(first)
        quarter = quarter_of(day.isoformat())
        end = min(last, date(day.year, *_QUARTER_ENDS[quarter]).toordinal())
        quarters.append((day.year, quarter, first, end))
        first = end + 1
    return quarters


def _days_covered(first: int, last: int, covered: Sequence[Period]) -> int:
    earliest = bisect_left(covered, first, key=itemgetter(1))
    overlapping = covered[earliest : bisect_right(covered, last, key=itemgetter(0))]
    return sum(min(last, stop) - max(first, start) + 1 for start, stop in overlapping)
