"""Searching and exporting the points of activities' locations."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from direct_indexing.documents.points import read_point
from tests.direct_indexing.support import activity, iati, problems, write


def at(position, name=""):
    return f"<location><name><narrative>{name}</narrative></name><point><pos>{position}</pos></point></location>"


ACTIVITIES = (
    activity("W", at("200 10", "Nowhere") + "<location/>" + at("-1.28 36.82", "Nairobi") + at("0 0")),
    activity("W-1", at("-17.5 179.5")),
    activity("S", at("-14 -172")),
)


@pytest.fixture(scope="module")
def site(indexed, tmp_path_factory):
    return indexed(*write(tmp_path_factory.mktemp("places"), {"t/places": iati(*ACTIVITIES)}))


def test_geojson_has_a_feature_for_each_point_with_its_own_name(site):
    features = site.json("wt=geojson&sort=iati_identifier asc")["features"]
    found = [(each["properties"]["iati_identifier"], each["properties"]["name"]) for each in features]
    assert found == [("S", None), ("W", "Nairobi"), ("W-1", None)]
    assert features[1]["geometry"] == {"type": "Point", "coordinates": [36.82, -1.28]}
    assert site.json("wt=geojson&q=absent") == {"type": "FeatureCollection", "features": []}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=location_point_latlon:[-5,33 TO 5,42]", ["W"]),
        ("q=location_point_latlon:[-20,170 TO -10,-170]", ["S", "W-1"]),
        ("q=location_point_latlon:[-1,-1 TO 1,1]", []),
        ("q=location.point.latlon:*", ["S", "W", "W-1"]),
        ("fq={!geofilt sfield=location_point_latlon pt=-17.5,-179.9 d=70}", ["W-1"]),
        ("fq={!geofilt}&sfield=location_point_latlon&pt=-2,36&d=100", []),
        ("fq={!bbox}&sfield=location_point_latlon&pt=-2,36&d=100", ["W"]),
    ],
)
def test_points_are_found_by_box_and_distance(site, query, expected):
    assert site.hits(query) == expected


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("q=location_point_pos:[-17 TO -9]", "Use location_point_latlon"),
        ("q=location_point_latlon:[5,33 TO -5,42]", "south-west"),
        ("q=location_point_latlon:[100,33 TO 120,42]", "latitude within 90"),
        ("q=location_point_latlon:12", "a box"),
        ("fq={!geofilt pt=1,1}", "needs sfield"),
        ("facet.field=location_point_latlon", "holds points"),
    ],
)
def test_a_search_that_cannot_mean_a_place_is_refused(site, query, advice):
    assert advice in site.refusal(query)


def test_impossible_coordinates_are_a_problem(site):
    assert [text for _, _, text in problems(kind="bad coordinates")] == ["200 10", "0 0"]
    assert site.docs("q=iati_identifier:W&fl=location_point_latlon") == [{"location_point_latlon": ["-1.28,36.82"]}]


@given(
    st.floats(0.001, 90), st.floats(-180, 180), st.sampled_from(["{:f} {:f}", "{:f}, {:f}", "{:f};{:f}", "{:e}  {:e}"])
)
def test_a_position_is_read_however_it_is_parted(latitude, longitude, form):
    assert read_point(form.format(latitude, longitude)) == pytest.approx((latitude, longitude), abs=1e-4)
    assert read_point(f"{latitude:f} {longitude:f}".replace(".", ",")) == pytest.approx((latitude, longitude), abs=1e-4)
