"""The geometry of a line chart of monthly rates."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from legacy_currency_convert import months

WIDTH, HEIGHT = 960, 380
LEFT, RIGHT, TOP, BOTTOM = 72, WIDTH - 24, 14, HEIGHT - 30
# Over a wider range, a linear axis flattens all but the highest years.
LOGARITHMIC_FROM = 30


@dataclass(frozen=True)
class Chart:
    paths: dict[str, tuple[str, str]]  # by source, SVG path data for its line and for the months that stand alone
    rate_ticks: list[tuple[float, str]]
    time_ticks: list[tuple[float, str]]
    logarithmic: bool


def draw(history: Mapping[str, Mapping[str, float]]) -> Chart:
    """Each source's months must be in order. A line breaks where months are missing."""
    rates = [rate for series in history.values() for rate in series.values()]
    moments = [months.ordinal(month) for series in history.values() for month in series]
    first, last = min(moments), max(moments)
    if first == last:
        first, last = first - 1, last + 1
    logarithmic = max(rates) > LOGARITHMIC_FROM * min(rates)
    ticks = (_powers_of_ten if logarithmic else _round_steps)(min(rates), max(rates))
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

    every = next((step for step in (1, 3, 6, 12, 24, 60, 120) if (last - first) / step <= 12), 1200)
    return Chart(
        {source: paths(series) for source, series in history.items()},
        [(y(tick), f"{tick:,g}") for tick in ticks],
        [
            (x(moment), f"{moment // 12}" if every >= 12 else f"{moment // 12}-{moment % 12 + 1:02}")
            for moment in range(first + -first % every, last + 1, every)
        ],
        logarithmic,
    )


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
