"""An activity's locations, as a list and on a map."""

from direct_indexing.documents.points import read_point
from direct_indexing.explorer import maps
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.reading.records import Record, group, narrative
from solr.fields import Document


def context(record: Record, pager: Pager) -> Document | None:
    """What the template needs, if the activity has a location with a name or a position."""
    listed = []
    for location in group(record, "location"):
        name = narrative(location, "location_name") or narrative(location, "location_description")
        position = location.get("location_point_pos", "")
        if name or position:
            listed.append({"name": name, "position": position, "point": read_point(position)})
    if not listed:
        return None
    points = [(each["name"] or each["position"], each["point"]) for each in listed if each["point"]]
    countries = [member.get("recipient_country_code", "") for member in group(record, "recipient_country")]
    return {"page": pager.of("locations", listed), "map": maps.activity_map(points, countries)}
