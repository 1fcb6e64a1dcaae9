"""Gathers locations into a bounded number of dots."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from direct_indexing.explorer.maps.frames import square_of
from direct_indexing.explorer.maps.geometry import XY

MOST_DOTS = 300
_FINEST_GRID = 14
_RADIUS, _LARGEST_RADIUS = 6, 20


class Location(NamedTuple):
    place: XY  # in the picture
    name: str
    identifier: str = ""  # of its activity
    is_outside: bool = False  # of the country that the map is about


class Dot(NamedTuple):
    x: int
    y: int
    radius: int
    locations: int
    subjects: int  # how many different activities, or named places, they belong to
    first: Location


def gathered(locations: Sequence[Location]) -> list[Dot]:
    """A dot for each square of the finest grid that needs no more than MOST_DOTS. Small dots come last, on top."""
    size = _FINEST_GRID
    while len(groups := _by_square(locations, size)) > MOST_DOTS:
        size += size // 4
    return sorted(map(_dot, groups), key=lambda dot: -dot.locations)


def _by_square(locations: Sequence[Location], size: int) -> list[list[Location]]:
    squares = defaultdict(list)
    for location in locations:
        squares[square_of(location.place, size), location.is_outside].append(location)
    return list(squares.values())


def _dot(group: list[Location]) -> Dot:
    return Dot(
        x=round(fmean(location.place[0] for location in group)),
        y=round(fmean(location.place[1] for location in group)),
        radius=min(round(_RADIUS * len(group) ** 0.22), _LARGEST_RADIUS),
        locations=len(group),
        subjects=len({location.identifier or location.name for location in group}),
        first=group[0],
    )
