"""The geometry of a line chart of monthly rates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from legacy_currency_convert import months

WIDTH, HEIGHT = 960, 380
LEFT, RIGHT, TOP, BOTTOM = 72, WIDTH - 24, 14, HEIGHT - 30
# Over a wider range, a linear axis flattens all but the highest years.
LOGARITHMIC_FROM = 30

# Rates by source, the preferred one first, and then by month.
History = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Chart:
    paths: dict[str, tuple[str, str]]  # by source, SVG path data for its line and for the months that stand alone
    rate_ticks: list[tuple[float, str]]
    time_ticks: list[tuple[float, str]]
    logarithmic: bool


def draw(history: History) -> Chart:
    """Lay out a line for each source, whose months must be in order. A line breaks where months are missing."""
    rates = [rate for series in history.values() for rate in series.values()]
    moments = [months.ordinal(month) for series in history.values() for month in series]
    first, last = min(moments), max(moments)
    if first == last:
        first, last = first - 1, last + 1
    lowest, highest = min(rates), max(rates)
    logarithmic = highest > LOGARITHMIC_FROM * lowest
    ticks_between = _powers_of_ten if logarithmic else _round_steps
    ticks = ticks_between(lowest, highest)
    scale = math.log10 if logarithmic else float
    low, high = scale(ticks[0]), scale(ticks[-1])

    def x(moment: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * (moment - first) / (last - first), 1)

    def y(rate: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (scale(rate) - low) / (high - low), 1)

    def paths(series: Mapping[str, float]) -> tuple[str, str]:
        line, dots = [], []
        for month, rate in series.items():
            point = f"{x(months.ordinal(month))} {y(rate)}"
            if months.shifted(month, -1) in series:
                line.append(f"L{point}")
            elif months.shifted(month, 1) in series:
                line.append(f"M{point}")
            else:
                dots.append(f"M{point}h0")
        return "".join(line), "".join(dots)

    # The preferred source is drawn last, over the others.
    lines = {source: paths(history[source]) for source in reversed(list(history))}
    rate_ticks = [(y(tick), f"{tick:,g}") for tick in ticks]
    time_ticks = [(x(moment), label) for moment, label in _round_months(first, last)]
    return Chart(lines, rate_ticks, time_ticks, logarithmic)


def _round_months(first: int, last: int) -> list[tuple[int, str]]:
    every = next((step for step in (1, 3, 6, 12, 24, 60, 120) if (last - first) / step <= 12), 1200)
    moments = range(math.ceil(first / every) * every, last + 1, every)
    if every >= 12:
        return [(moment, f"{moment // 12}") for moment in moments]
    return [(moment, f"{moment // 12}-{moment % 12 + 1:02}") for moment in moments]


def _round_steps(low: float, high: float) -> list[float]:
    if high - low < high / 100:
        low, high = low * 0.99, high * 1.01
    rough = (high - low) / 7
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _powers_of_ten(low: float, high: float) -> list[float]:
    bottom, top = math.floor(math.log10(low)), math.ceil(math.log10(high))
    step = math.ceil((top - bottom) / 8)
    return [10.0**power for power in range(bottom, top + step, step)]
