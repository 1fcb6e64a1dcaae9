"""The part of the world that a close map shows, and the land in it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import ceil, cos, dist, radians
from typing import NamedTuple

from direct_indexing.explorer.maps import outlines
from direct_indexing.explorer.maps.geometry import (
    XY,
    Box,
    Ring,
    area,
    edges,
    inner_point,
    nearest_turn,
    stretches,
    svg_path,
)

WIDTH, HEIGHT = 1000, 720
MARGIN = 1.12
# Outlines are not exact, so a point is in a country if it is in or beside a square of this size that has its land.
SQUARE = 8
LEAST_DEGREES = 0.6
WIDEST_FINE_VIEW = 70  # degrees
OUTLINE_ERROR = 0.04  # degrees
# Most of their islands are too small to have an outline, so the map shows the sea around, and calls no point outside.
SCATTERED_STATES = frozenset("CK FM KI MH MV PF PW SC TK TO TV".split())
_DEGREES_OF_SEA = 10
_SHORTEST_STEP = 3
_LETTER_WIDTH = 13
_SMALLEST_NAMED_AREA = 7000


@dataclass(frozen=True)
class Frame:
    """A view in which a degree east and a degree north have their true proportions at the middle."""

    view: Box

    @classmethod
    def around(cls, box: Box, least_degrees: float = LEAST_DEGREES) -> "Frame":
        """The frame that has the box in its middle."""
        x, y = box.middle
        degrees_across = WIDTH / HEIGHT / max(cos(radians(y)), 0.3)
        height = max(box.height, box.width / degrees_across, least_degrees) * MARGIN
        width = height * degrees_across
        return cls(Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2))

    def place(self, point: XY) -> XY | None:
        """Where a longitude and latitude is in the picture, or None if it is beyond it."""
        turned = nearest_turn(point[0], self.view.middle[0]), point[1]
        return self._projected(turned) if self.view.holds(turned) else None

    def rings(self, country: outlines.Country) -> list[Ring]:
        """The country's land in the picture. It is cut a little beyond the edge, where its outline does not show."""
        shapes = country.fine
        if self.view.width > WIDEST_FINE_VIEW:
            shapes = country.coarse or country.fine
        parts = outlines.within(shapes, self.view.grown(self.view.height / 100))
        return [list(map(self._projected, ring)) for ring in parts]

    def _projected(self, point: XY) -> XY:
        view = self.view
        return (point[0] - view.left) / view.width * WIDTH, (view.high - point[1]) / view.height * HEIGHT


class Label(NamedTuple):
    text: str
    x: int
    y: int


class Land(NamedTuple):
    """SVG paths of the chosen countries and of the others, and the names that there is room for."""

    chosen: str
    others: str
    labels: list[Label]


@lru_cache(maxsize=64)
def land(frame: Frame, chosen: tuple[str, ...], names_chosen: bool) -> Land:
    """The land in a frame."""
    chosen_paths, other_paths, labels = [], [], []
    for code, country in outlines.countries().items():
        rings = frame.rings(country)
        path = svg_path(rings, _SHORTEST_STEP)
        if code in chosen:
            chosen_paths.append(path or _small_circle(frame.place(country.point)))
        else:
            other_paths.append(path)
        if rings and (names_chosen or code not in chosen):
            labels += _label(country.name, max(rings, key=area))
    return Land("".join(chosen_paths), "".join(other_paths), labels)


def _small_circle(middle: XY | None) -> str:
    """Stands for a country that is too small to have an outline."""
    if not middle:
        return ""
    return f"M{middle[0] - 14:.0f} {middle[1]:.0f}a14 14 0 1 0 28 0a14 14 0 1 0-28 0z"


def _label(name: str, ring: Ring) -> list[Label]:
    if not name or area(ring) < _SMALLEST_NAMED_AREA:
        return []
    x, y = inner_point(ring)
    room = max((right - left for left, right in stretches([ring], y)), default=0)
    if room < len(name) * _LETTER_WIDTH or not 20 < y < HEIGHT - 20:
        return []
    return [Label(name, round(x), round(y))]


@lru_cache(maxsize=64)
def of_country(code: str) -> Frame:
    """The frame around a country, without specks of land that are far from the rest of it."""
    country = outlines.countries()[code]
    if not country.fine:
        return Frame.around(Box.around([country.point]), _DEGREES_OF_SEA)
    largest, *others = sorted(country.fine, key=lambda shape: area(shape.ring), reverse=True)
    box = largest.box
    for shape in others:
        corners = [(nearest_turn(x, largest.box.middle[0]), y) for x, y in (shape.box[:2], shape.box[2:])]
        is_near = box.grown(max(box.width, box.height, 5) / 2).meets(Box.around(corners))
        if is_near or area(shape.ring) > area(largest.ring) / 50:
            box = Box.around([box[:2], box[2:], *corners])
    if code in SCATTERED_STATES:
        return Frame.around(box, _DEGREES_OF_SEA)
    return Frame.around(box)


def of_points(points: Collection[XY], least_degrees: float) -> Frame:
    """The frame around some points, across longitude 180 if that is the shorter way."""
    longitudes = sorted(x for x, _ in points)
    gaps = pairwise([longitudes[-1] - 360, *longitudes])
    # The frame begins where the widest gap ends, and the points before that follow a turn later.
    _, west = max((end - start, end) for start, end in gaps)
    from_the_west = [(x, y) for x, y in points if x >= west] + [(x + 360, y) for x, y in points if x < west]
    return Frame.around(Box.around(from_the_west), least_degrees)


@lru_cache(maxsize=64)
def squares_of(code: str) -> frozenset[tuple[int, int]]:
    """The squares of a country's own frame that have its land, or lie beside its outline. Empty if unknown."""
    if code in SCATTERED_STATES:
        return frozenset()
    frame, country = of_country(code), outlines.countries()[code]
    rings = frame.rings(country)
    squares: set[tuple[int, int]] = set()
    for row in range(HEIGHT // SQUARE + 1):
        for left, right in stretches(rings, (row + 0.5) * SQUARE):
            squares.update((column, row) for column in range(int(left // SQUARE), int(right // SQUARE) + 1))
    reach = ceil(OUTLINE_ERROR / frame.view.height * HEIGHT / SQUARE)
    nearby = range(-reach, reach + 1)
    for column, row in {square_of(point) for point in _along(rings)}:
        squares.update((column + across, row + down) for across in nearby for down in nearby)
    return frozenset(squares)


def square_of(place: XY, size: int = SQUARE) -> tuple[int, int]:
    """The column and row of a place in the picture."""
    return int(place[0] // size), int(place[1] // size)


def _along(rings: list[Ring]) -> Iterable[XY]:
    for ring in rings:
        for start, end in edges(ring):
            steps = int(dist(start, end) // SQUARE) + 1
            for step in range(steps):
                yield start[0] + (end[0] - start[0]) * step / steps, start[1] + (end[1] - start[1]) * step / steps
