"""Writes the queries that find points on a map: those in a box, and those near a point."""

import re
from collections.abc import Mapping

from iaticloud.api.query import fields
from iaticloud.api.query.syntax import Range, Term
from iaticloud.errors import Refused
from solr.fields import Core, Kind

CIRCLE_OPTIONS = ("sfield", "pt", "d")
_DECIMAL = r"\s*([+-]?(?:\d{1,6}\.?\d{0,30}|\.\d{1,30}))\s*"
_SOUTH_WEST = (-90.0, -180.0)
_NORTH_EAST = (90.0, 180.0)


def box(name: str, value: Term | Range) -> str:
    """A range from the south-west corner to the north-east. If west lies east of east, it crosses longitude 180."""
    if value == Term("word", "*"):
        value = Range("[", None, None, "]")
    if not isinstance(value, Range) or (value.opening, value.closing) != ("[", "]"):
        raise Refused(f"{name} holds points. Search it with a box, such as [-17,32 TO -9,36], or with {{!geofilt}}.")
    south, west = _SOUTH_WEST if value.low is None else _point(name, value.low)
    north, east = _NORTH_EAST if value.high is None else _point(name, value.high)
    if south > north:
        raise Refused(f"A box on {name} goes from its south-west corner to its north-east one, latitude first.")
    return f'["{south:.9f},{west:.9f}" TO "{north:.9f},{east:.9f}"]'


def circle(core: Core, parser: str, options: Mapping[str, str]) -> dict[str, str]:
    """The options of `geofilt` or `bbox` as Solr gets them."""
    if not all(options.get(name) for name in CIRCLE_OPTIONS):
        raise Refused(f"{{!{parser}}} needs sfield (a field of points), pt (latitude,longitude) and d (kilometres).")
    field = fields.usable(core, options["sfield"], "search")
    if field.kind is not Kind.POINT:
        advice = f" Use {field.ranges_in}." if field.ranges_in else ""
        raise Refused(f"sfield is a field of points, and {options['sfield']} is not.{advice}")
    latitude, longitude = _point("pt", options["pt"])
    if not re.fullmatch(_DECIMAL, options["d"], re.ASCII) or float(options["d"]) < 0:
        raise Refused(f"d is a distance in kilometres, not {options['d'][:60]}.")
    return {"sfield": field.name, "pt": f"{latitude:.9f},{longitude:.9f}", "d": f"{float(options['d']):.6f}"}


def _point(name: str, text: str) -> tuple[float, float]:
    match = re.fullmatch(f"{_DECIMAL},{_DECIMAL}", text, re.ASCII)
    if not match or abs(float(match[1])) > 90 or abs(float(match[2])) > 180:
        raise Refused(f"{name} takes a latitude within 90 and a longitude within 180, as in -9.5,36, not {text[:60]}.")
    return float(match[1]), float(match[2])
