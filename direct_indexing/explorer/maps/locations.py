"""Close maps: a country with the locations of a search's activities, and one activity's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from direct_indexing.documents.fields import POINTS
from direct_indexing.documents.points import Point
from direct_indexing.explorer.maps import dots, frames, outlines
from direct_indexing.explorer.maps.dots import Dot, Location
from direct_indexing.ledger.consistent_reads import current_state
from direct_indexing.search import asking, solr_query
from iaticloud.remembering import remembered

MOST_ACTIVITIES = 1000
MOST_LOCATIONS = 30_000
LEAST_DEGREES_AROUND_AN_ACTIVITY = 7


@dataclass(frozen=True)
class CloseMap:
    land: frames.Land
    dots: list[Dot]
    activities: int = 1  # how many have a location, anywhere
    activities_read: int = 1  # how many of those the map is made from
    beyond: int = 0  # locations that are not in the picture
    width: int = frames.WIDTH
    height: int = frames.HEIGHT

    @property
    def inside(self) -> int:
        """How many locations are drawn as being in the country."""
        return sum(dot.locations for dot in self.dots if not dot.first.is_outside)

    @property
    def outside(self) -> int:
        """How many locations are in the picture, but not in the country."""
        return sum(dot.locations for dot in self.dots if dot.first.is_outside)


def country_map(code: str, q: str = "", filters: Iterable[str] = ()) -> CloseMap | None:
    """A country with the locations of the activities that match a total's `q` and some filters on the activity core.

    A code that names no country, such as a region's, has no map.
    """
    if not code or code not in outlines.countries():
        return None
    return _country_map(code, solr_query.activity_query(q), tuple(filters), current_state().version)


@remembered(latest=64)
def _country_map(code: str, query: str, filters: tuple[str, ...], version: str) -> CloseMap:
    asked = {
        "q": query,
        "q.op": solr_query.OPERATOR,
        "fl": f"iati_identifier,title_narrative_display,{POINTS.name}",
        # Ids are hashes, so the first thousand are a fair sample.
        "sort": "id asc",
        "rows": MOST_ACTIVITIES,
    }
    found = asking.select("activity", asked, [*filters, f"{POINTS.name}:[-90,-180 TO 90,180]"])["response"]
    frame, squares = frames.of_country(code), frames.squares_of(code)
    locations: list[Location] = []
    read = beyond = 0
    for activity in found["docs"]:
        if len(locations) + beyond >= MOST_LOCATIONS:
            break
        read += 1
        identifier = activity["iati_identifier"]
        for position in dict.fromkeys(activity[POINTS.name]):
            latitude, longitude = map(float, position.split(","))
            place = frame.place((longitude, latitude))
            if not place:
                beyond += 1
                continue
            is_outside = bool(squares) and frames.square_of(place) not in squares
            locations.append(
                Location(place, activity.get("title_narrative_display", identifier), identifier, is_outside)
            )
    land = frames.land(frame, (code,), names_chosen=False)
    return CloseMap(land, dots.gathered(locations), found["numFound"], read, beyond)


def activity_map(named_points: Sequence[tuple[str, Point]], countries: Iterable[str]) -> CloseMap | None:
    """An activity's points, each with its name, on a map that marks its recipient countries. None without points."""
    if not named_points:
        return None
    points = [(point.longitude, point.latitude) for _, point in named_points]
    chosen = tuple(code for code in countries if code and code in outlines.countries())
    frame = frames.of_points(points, LEAST_DEGREES_AROUND_AN_ACTIVITY)
    if len(chosen) == 1 and all(map(frames.of_country(chosen[0]).place, points)):
        frame = frames.of_country(chosen[0])
    places = zip(map(frame.place, points), named_points, strict=True)
    locations = [Location(place, name) for place, (name, _) in places if place]
    return CloseMap(frames.land(frame, chosen, names_chosen=True), dots.gathered(locations))
