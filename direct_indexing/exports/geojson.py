"""Exports the locations of the matching activities as GeoJSON, with one feature for each location that has a point."""

from collections.abc import Iterator

import orjson

from direct_indexing.documents.points import read_point
from iaticloud.api.interface import Format, Results
from iaticloud.exports.cells import gathered
from solr.fields import Document

_POSITION = "location_point_pos"
# A feature's properties, each with the field that it comes from.
_OF_ACTIVITY = {
    "iati_identifier": "iati_identifier",
    "title": "title_narrative_display",
    "reporting_org_ref": "reporting_org_ref",
    "activity_status_code": "activity_status_code",
}
_OF_LOCATION = {
    "name": "location_name_narrative",
    "ref": "location_ref",
    "reach_code": "location_reach_code",
    "exactness_code": "location_exactness_code",
    "class_code": "location_class_code",
}


def _collection(results: Results) -> Iterator[bytes]:
    yield b'{"type":"FeatureCollection","features":['
    separator = b"\n"
    for activity in results.rendered():
        for feature in _features(activity):
            yield separator + orjson.dumps(feature)
            separator = b",\n"
    yield b"\n]}\n"


def _features(activity: Document) -> Iterator[Document]:
    of_activity = {name: activity.get(field) for name, field in _OF_ACTIVITY.items()}
    lists = {name: activity[field] for name, field in _OF_LOCATION.items() if field in activity}
    for place, position in enumerate(activity.get(_POSITION, ())):
        point = read_point(position)
        if point:
            of_location = dict.fromkeys(_OF_LOCATION) | {name: values[place] or None for name, values in lists.items()}
            geometry = {"type": "Point", "coordinates": [point.longitude, point.latitude]}
            yield {"type": "Feature", "geometry": geometry, "properties": of_activity | of_location}


GEOJSON = Format(
    name="geojson",
    extension="geojson",
    content_type="application/geo+json",
    description="A point for each location of the matching activities, for maps.",
    write=lambda results: gathered(_collection(results)),
    cores=("activity",),
    parameters=(("fl", ",".join([_POSITION, *_OF_ACTIVITY.values(), *_OF_LOCATION.values()])),),
)
