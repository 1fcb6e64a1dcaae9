"""Plane geometry of rings. A ring is a list of corners, and its last corner joins its first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import asin, cos, radians, sin, sqrt
from typing import NamedTuple

XY = tuple[float, float]
Ring = Sequence[XY]


class Box(NamedTuple):
    left: float
    low: float
    right: float
    high: float

    @classmethod
    def around(cls, points: Iterable[XY]) -> "Box":
        """The smallest box that holds the points."""
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> XY:
        return (self.left + self.right) / 2, (self.low + self.high) / 2

    def holds(self, point: XY) -> bool:
        """Whether the point is in the box or on its edge."""
        return self.left <= point[0] <= self.right and self.low <= point[1] <= self.high

    def meets(self, other: "Box") -> bool:
        """Whether the boxes overlap."""
        across = self.left < other.right and other.left < self.right
        return across and self.low < other.high and other.low < self.high

    def grown(self, margin: float) -> "Box":
        """The box with a margin on every side."""
        return Box(self.left - margin, self.low - margin, self.right + margin, self.high + margin)


def edges(ring: Ring) -> Iterator[tuple[XY, XY]]:
    """Yields the two ends of each side."""
    return pairwise([*ring, *ring[:1]])


def _signed_area(ring: Ring) -> float:
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges(ring)) / 2


def area(ring: Ring) -> float:
    """The area that the ring encloses."""
    return abs(_signed_area(ring))


def centroid(ring: Ring) -> XY:
    """The centre of mass, which lies outside a bent shape."""
    weight = 6 * _signed_area(ring)
    if abs(weight) < 1e-9:
        return Box.around(ring).middle
    x = sum((x1 + x2) * (x1 * y2 - x2 * y1) for (x1, y1), (x2, y2) in edges(ring))
    y = sum((y1 + y2) * (x1 * y2 - x2 * y1) for (x1, y1), (x2, y2) in edges(ring))
    return x / weight, y / weight


def stretches(rings: Iterable[Ring], y: float) -> list[tuple[float, float]]:
    """Where a level line runs inside the rings, from left to right. A ring within another is a hole."""
    crossings = sorted(
        x1 + (y - y1) / (y2 - y1) * (x2 - x1)
        for ring in rings
        for (x1, y1), (x2, y2) in edges(ring)
        if (y1 > y) != (y2 > y)
    )
    return list(zip(crossings[::2], crossings[1::2], strict=True))


def inner_point(ring: Ring) -> XY:
    """A point well inside the ring: the middle of its widest stretch at the height of its centroid."""
    x, y = centroid(ring)
    left, right = max(stretches([ring], y), key=lambda ends: ends[1] - ends[0], default=(x, x))
    return (left + right) / 2, y


def clipped(ring: Ring, box: Box) -> Ring:
    """The part of the ring that is in the box, by the method of Sutherland and Hodgman."""
    for axis, limit, side in ((0, box.left, 1), (0, box.right, -1), (1, box.low, 1), (1, box.high, -1)):
        kept = []
        for start, end in edges(ring):
            start_depth, end_depth = (start[axis] - limit) * side, (end[axis] - limit) * side
            if start_depth >= 0:
                kept.append(start)
            if start_depth * end_depth < 0:
                part = start_depth / (start_depth - end_depth)
                kept.append((start[0] + part * (end[0] - start[0]), start[1] + part * (end[1] - start[1])))
        ring = kept
    return ring


def nearest_turn(longitude: float, to: float) -> float:
    """The same meridian, within 180 degrees of another: -179 is 181 beside 175."""
    return longitude + 360 * round((to - longitude) / 360)


def equal_earth(point: XY) -> XY:
    """A longitude and latitude in the Equal Earth projection (Šavrič, Patterson and Jenny), on a unit sphere."""
    a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
    angle = asin(sqrt(3) / 2 * sin(radians(point[1])))
    slope = a1 + 3 * a2 * angle**2 + 7 * a3 * angle**6 + 9 * a4 * angle**8
    x = 2 / sqrt(3) * radians(point[0]) * cos(angle) / slope
    return x, a1 * angle + a2 * angle**3 + a3 * angle**7 + a4 * angle**9


def svg_path(rings: Iterable[Ring], shortest_step: int = 1) -> str:
    """The rings as an SVG path of whole steps. A corner that is nearer than `shortest_step` to the last is dropped."""
    written = []
    for ring in rings:
        corners: list[tuple[int, int]] = []
        for x, y in ring:
            if not corners or abs(x - corners[-1][0]) + abs(y - corners[-1][1]) >= shortest_step:
                corners.append((round(x), round(y)))
        if len(set(corners)) > 2:
            steps = " ".join(f"{x2 - x1} {y2 - y1}" for (x1, y1), (x2, y2) in pairwise(corners))
            written.append(f"M{corners[0][0]} {corners[0][1]}l{steps}z")
    return "".join(written).replace(" -", "-")
