"""Makes `outlines.json` from Natural Earth's countries, in the TopoJSON of the npm package world-atlas 2.0.2.

npm pack world-atlas@2.0.2 && tar xf world-atlas-2.0.2.tgz
.venv/bin/python manage.py shell -c 'from direct_indexing.explorer.maps import derive; derive.write("package")'
"""

import json
from collections import defaultdict
from itertools import accumulate
from math import dist
from pathlib import Path
from typing import Any

import pycountry

from direct_indexing.explorer.maps import outlines
from direct_indexing.explorer.maps.geometry import XY, Box, Ring, area, inner_point, nearest_turn

Arcs = list[int]  # a ring, as indexes of the topology's arcs; ~index is that arc backwards

WORLD_TOLERANCE = 0.22  # degrees
COUNTRY_TOLERANCE = 1 / 600  # of a country's size
# Shapes without a numeric code. Aid is reported by ISO 3166, so land goes with the code that the standard gives it.
_CODES_BY_NAME = {"Kosovo": "XK", "Somaliland": "SO", "N. Cyprus": "CY"}
# Land that Natural Earth draws as a part of another country: its code, that country's, and a box around it.
_DRAWN_WITH_ANOTHER = (
    ("BQ", "NL", Box(-69, 11, -62, 19)),
    ("CC", "", Box(96, -13, 98, -11)),
    ("CX", "", Box(105, -11, 106, -10)),
    ("GF", "FR", Box(-55, 1, -51, 7)),
    ("GP", "FR", Box(-62, 15.7, -60, 17)),
    ("MQ", "FR", Box(-62, 14, -60, 15)),
    ("RE", "FR", Box(55, -22, 56, -20)),
    ("SJ", "NO", Box(-10, 74, 40, 82)),
    ("SJ", "NO", Box(-10, 70, -7, 72)),
    ("TK", "NZ", Box(-173, -10, -171, -8)),
    ("UA", "RU", Box(32, 44, 36.7, 46.5)),
    ("YT", "FR", Box(44, -14, 46, -12)),
)
# Too small for either map, or, for Antarctica, a ring around the pole that no flat map can close.
_ONLY_A_POINT = {"AQ": (0, -72), "BV": (3.35, -54.42), "GI": (-5.35, 36.13), "TV": (179.2, -8.5), "UM": (-162.08, 5.88)}


def write(folder: str | Path, target: Path = outlines.FILE) -> None:
    """Write the outlines, a country a line, from the folder that holds countries-110m.json and countries-50m.json."""
    coarse = _Topology(Path(folder, "countries-110m.json")).simplified(least_tolerance=WORLD_TOLERANCE)
    detailed = _Topology(Path(folder, "countries-50m.json"))
    fine = detailed.simplified(least_tolerance=0)
    lines = []
    for code in sorted({*fine, *_ONLY_A_POINT}):
        x, y = _ONLY_A_POINT.get(code) or inner_point(max(fine[code], key=area))
        point = [round(nearest_turn(x, 0), 2), round(y, 2)]
        rings = [[outlines.encoded(ring) for ring in each.get(code, ())] for each in (coarse, fine)]
        entry = [detailed.names.get(code, ""), point, *rings]
        lines.append(f'"{code}":{json.dumps(entry, separators=(",", ":"), ensure_ascii=False)}')
    target.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


class _Topology:
    """Neighbours share the arc of their border, so they still fit together when each arc has been simplified."""

    def __init__(self, path: Path) -> None:
        topology = json.loads(path.read_bytes())
        self.arcs = [_in_degrees(arc, topology["transform"]) for arc in topology["arcs"]]
        self.names: dict[str, str] = {}
        self.rings: dict[str, list[Arcs]] = defaultdict(list)
        for geometry in topology["objects"]["countries"]["geometries"]:
            code = _code_of(geometry)
            if code in _ONLY_A_POINT:
                continue
            # Of two shapes with one code, the country itself comes first.
            if code and geometry["properties"]["name"] not in ("Somaliland", "N. Cyprus"):
                self.names.setdefault(code, geometry["properties"]["name"])
            polygons = geometry["arcs"] if geometry["type"] == "MultiPolygon" else [geometry["arcs"]]
            for polygon in polygons:
                self._add(self._owner(code, polygon[0]), polygon)

    def _owner(self, code: str, ring: Arcs) -> str:
        middle = Box.around(_corners(ring, self.arcs)).middle
        for own_code, drawn_with, box in _DRAWN_WITH_ANOTHER:
            if code == drawn_with and box.holds(middle):
                return own_code
        return code

    def _add(self, code: str, polygon: list[Arcs]) -> None:
        """A ring that touches one of the same country becomes one with it, so that no border runs between them."""
        outer, *holes = polygon
        for other in list(self.rings[code]):
            if any(~arc in other for arc in outer):
                self.rings[code].remove(other)
                outer = _joined(outer, other)
        self.rings[code] += [outer, *holes]

    def simplified(self, least_tolerance: float) -> dict[str, list[Ring]]:
        """Each country's rings. An arc keeps the detail that the smaller of its countries needs."""
        tolerances: dict[int, float] = {}
        for rings in self.rings.values():
            box = Box.around(max((_corners(ring, self.arcs) for ring in rings), key=area))
            needed = least_tolerance or max(box.width / 2, box.height) * COUNTRY_TOLERANCE
            for arc in (max(arc, ~arc) for ring in rings for arc in ring):
                tolerances[arc] = min(needed, tolerances.get(arc, needed))
        arcs = [_simplified(arc, tolerances.get(index, 0)) for index, arc in enumerate(self.arcs)]
        drawn = {code: [_corners(ring, arcs) for ring in rings] for code, rings in self.rings.items()}
        return {code: [ring for ring in rings if len(ring) > 2] for code, rings in drawn.items()}


def _code_of(geometry: dict[str, Any]) -> str:
    if "id" in geometry:
        return pycountry.countries.lookup(geometry["id"]).alpha_2
    return _CODES_BY_NAME.get(geometry["properties"]["name"], "")


def _in_degrees(arc: list[list[int]], transform: dict[str, list[float]]) -> list[XY]:
    (x_scale, y_scale), (west, south) = transform["scale"], transform["translate"]
    xs, ys = (accumulate(steps) for steps in zip(*arc, strict=True))
    return _unbroken([(x * x_scale + west, y * y_scale + south) for x, y in zip(xs, ys, strict=True)])


def _unbroken(points: list[XY]) -> list[XY]:
    """The line without a jump where it crosses longitude 180."""
    line = points[:1]
    for x, y in points[1:]:
        line.append((nearest_turn(x, line[-1][0]), y))
    return line


def _corners(ring: Arcs, arcs: list[list[XY]]) -> list[XY]:
    corners: list[XY] = []
    for index in ring:
        arc = arcs[index] if index >= 0 else arcs[~index][::-1]
        corners += arc[:-1]
    return _unbroken(corners)


def _joined(ring: Arcs, other: Arcs) -> Arcs:
    shared = next(arc for arc in ring if ~arc in other)
    here, there = ring.index(shared), other.index(~shared)
    around_both = [*ring[:here], *other[there + 1 :], *other[:there], *ring[here + 1 :]]
    return [arc for arc in around_both if ~arc not in around_both]


def _simplified(line: list[XY], tolerance: float) -> list[XY]:
    """The line without the points that are within the tolerance of it, by the method of Douglas and Peucker."""
    if len(line) < 3:
        return line
    distance, farthest = max((_distance(line[at], line[0], line[-1]), at) for at in range(1, len(line) - 1))
    if distance <= tolerance:
        return [line[0], line[-1]]
    return _simplified(line[: farthest + 1], tolerance)[:-1] + _simplified(line[farthest:], tolerance)


def _distance(point: XY, start: XY, end: XY) -> float:
    """From the point to the straight line through two others, which are the same point on an island."""
    if start == end:
        return dist(point, start)
    return 2 * area([point, start, end]) / dist(start, end)
