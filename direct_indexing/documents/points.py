"""Reads the coordinates of an activity's locations, so that they can be searched on a map."""

import re
from typing import NamedTuple

from direct_indexing.documents.fields import POINTS
from direct_indexing.reading.records import LINE, Finding, Record, group

_DEGREES = r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)"
_AS_STANDARD = re.compile(rf"{_DEGREES}(?:\s*[,;]\s*|\s+){_DEGREES}", re.ASCII)
_WITH_DECIMAL_COMMAS = re.compile(r"([+-]?\d+,\d+)[;,]?\s+([+-]?\d+,\d+)", re.ASCII)


class Point(NamedTuple):
    latitude: float
    longitude: float


def read_point(position: str) -> Point | None:
    """The place that a `pos` element names, or None if it names none. Tools write `0 0` for an unknown place."""
    match = _AS_STANDARD.fullmatch(position) or _WITH_DECIMAL_COMMAS.fullmatch(position)
    if not match:
        return None
    point = Point(float(match[1].replace(",", ".")), float(match[2].replace(",", ".")))
    if abs(point.latitude) > 90 or abs(point.longitude) > 180 or point == (0, 0):
        return None
    return point


def add_points(activity: Record) -> list[Finding]:
    """Give the activity the list of its points, and return a finding for each position that is no place."""
    points, findings = [], []
    for location in group(activity, "location"):
        position = location.get("location_point_pos")
        if not position:
            continue
        point = read_point(position)
        if point:
            points.append(f"{point.latitude},{point.longitude}")
        else:
            action = "kept as written, but not put on the map: it is not a latitude and a longitude of a place"
            findings.append(Finding("bad coordinates", location.get(LINE, 0), "location.point.pos", position, action))
    if points:
        activity[POINTS.name] = points
    return findings
