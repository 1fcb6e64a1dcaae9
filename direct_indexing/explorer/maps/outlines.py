"""The countries' outlines, as `derive.py` stores them. They come from Natural Earth, which is in the public domain."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import orjson

from direct_indexing.explorer.maps.geometry import XY, Box, Ring, clipped

FILE = Path(__file__).with_name("outlines.json")
STEPS_PER_DEGREE = 200


class Shape(NamedTuple):
    """A ring of longitudes and latitudes. One that crosses longitude 180 runs on past it, as from 179 to 181."""

    ring: Ring
    box: Box


class Country(NamedTuple):
    name: str  # short enough to be written on a map
    point: XY
    coarse: list[Shape]  # for a map of the world; a small state has none
    fine: list[Shape]


@cache
def countries() -> dict[str, Country]:
    """Every country by its code. Land that has no code is under the empty one."""
    return {
        code: Country(name, (point[0], point[1]), list(map(_decoded, coarse)), list(map(_decoded, fine)))
        for code, (name, point, coarse, fine) in orjson.loads(FILE.read_bytes()).items()
    }


def encoded(ring: Ring) -> list[int]:
    """The ring as whole steps east and north, each from the corner before."""
    corners = [(round(x * STEPS_PER_DEGREE), round(y * STEPS_PER_DEGREE)) for x, y in ring]
    moves = [(x2 - x1, y2 - y1) for (x1, y1), (x2, y2) in pairwise([(0, 0), *corners])]
    return [step for move in moves if move != (0, 0) for step in move]


def _decoded(steps: list[int]) -> Shape:
    corners = zip(accumulate(steps[::2]), accumulate(steps[1::2]), strict=True)
    ring = [(x / STEPS_PER_DEGREE, y / STEPS_PER_DEGREE) for x, y in corners]
    return Shape(ring, Box.around(ring))


def within(shapes: list[Shape], view: Box) -> Iterator[Ring]:
    """Yields the parts of the shapes that are in view, on either side of longitude 180."""
    for shape in shapes:
        for turn in (-360, 0, 360):
            if view.meets(shape.box._replace(left=shape.box.left + turn, right=shape.box.right + turn)):
                part = clipped([(x + turn, y) for x, y in shape.ring], view)
                if part:
                    yield part
