"""A map of the world, with each country shaded by its amount."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from math import floor, fsum, log10
from typing import NamedTuple

from direct_indexing.explorer.maps import outlines
from direct_indexing.explorer.maps.geometry import XY, Box, area, equal_earth, svg_path
from direct_indexing.money.shares import UNSPECIFIED

WIDTH, HEIGHT = 1600, 690
SHADES = 5
NEGATIVE = "below"
# A country with less area than this on the map would be hard to see or to point at, so it gets a dot.
SMALLEST_SHAPE = 45
_GLOBE = Box(-180, -90, 180, 90)
_SCALE = (WIDTH - 20) / 2 / equal_earth((180, 0))[0]
_TOP = equal_earth((0, 85))[1]
_FARTHEST_SOUTH = HEIGHT - 10


class Drawing(NamedTuple):
    path: str
    dot: tuple[int, int] | None


class Shaded(NamedTuple):
    code: str
    name: str
    value: float
    url: str
    shade: str
    drawing: Drawing


class Band(NamedTuple):
    """The amounts that have one shade. The lowest band has no `start`, and the highest no `end`."""

    shade: str
    start: float | None
    end: float | None


@dataclass(frozen=True)
class WorldMap:
    countries: list[Shaded]  # those with a dot come last, so that no shape covers one
    other_land: str
    legend: list[Band]
    has_negative: bool
    # The countries' amounts and these three add up to the total.
    regional: float
    unspecified: float
    unplaced: float  # under codes that name no country of today
    width: int = WIDTH
    height: int = HEIGHT


def world_map(
    values: Mapping[str, float], name_of: Callable[[str], str], link: Callable[[str], str]
) -> WorldMap | None:
    """The map of amounts by country or region code, or None if no country has any."""
    drawings = _drawings()
    placed = {code: value for code, value in values.items() if code and code in drawings and value}
    if not placed:
        return None
    limits = band_limits([value for value in placed.values() if value > 0])
    legend = _bands(limits)
    countries = []
    for code, value in placed.items():
        shade = NEGATIVE if value < 0 else legend[bisect_right(limits, value)].shade
        countries.append(Shaded(code, name_of(code), value, link(code), shade, drawings[code]))
    elsewhere = {code: value for code, value in values.items() if code not in placed and code != UNSPECIFIED}
    return WorldMap(
        countries=sorted(countries, key=lambda country: (bool(country.drawing.dot), country.value)),
        other_land="".join(drawing.path for code, drawing in drawings.items() if code not in placed),
        legend=legend if max(placed.values()) > 0 else [],
        has_negative=min(placed.values()) < 0,
        regional=fsum(value for code, value in elsewhere.items() if code.isdigit()),
        unspecified=values.get(UNSPECIFIED, 0.0),
        unplaced=fsum(value for code, value in elsewhere.items() if not code.isdigit()),
    )


def band_limits(amounts: list[float]) -> list[float]:
    """Round numbers between the shades, at about equal ratios, since aid to countries differs a thousandfold."""
    if not amounts:
        return []
    ordered = sorted(amounts)
    # The smallest amounts are often trifles, which would stretch the scale.
    low, high = max(ordered[len(ordered) // 6], ordered[-1] / 10**SHADES), ordered[-1]
    limits = {_round_number(low * (high / low) ** (step / SHADES)) for step in range(1, SHADES)}
    return sorted(limit for limit in limits if ordered[0] < limit <= high and limit >= 1)


def _round_number(amount: float) -> float:
    """The nearest of 1, 2, 5, 10, 20 and so on."""
    power = 10.0 ** floor(log10(amount))
    return min((digit * power for digit in (1, 2, 5, 10)), key=lambda number: abs(log10(number / amount)))


def _bands(limits: list[float]) -> list[Band]:
    """If there are fewer bands than shades, they take the darkest."""
    shades = range(SHADES - len(limits), SHADES + 1)
    return [Band(f"s{shade}", *ends) for shade, *ends in zip(shades, [None, *limits], [*limits, None], strict=True)]


@cache
def _drawings() -> dict[str, Drawing]:
    drawings = {}
    for code, country in outlines.countries().items():
        rings = [list(map(_projected, ring)) for ring in outlines.within(country.coarse, _GLOBE)]
        dot = None
        if max(map(area, rings), default=0) < SMALLEST_SHAPE:
            x, y = _projected(country.point)
            dot = round(x), min(round(y), _FARTHEST_SOUTH)
        drawings[code] = Drawing(svg_path(rings), dot)
    return drawings


def _projected(point: XY) -> XY:
    x, y = equal_earth(point)
    return WIDTH / 2 + x * _SCALE, (_TOP - y) * _SCALE
