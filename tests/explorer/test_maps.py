import io
import random

import lxml.html
import pycountry
import pytest
from django.core.management import call_command
from django.template.loader import render_to_string

from direct_indexing.explorer import maps
from direct_indexing.explorer.maps import derive, dots, frames, outlines, world
from direct_indexing.explorer.maps.geometry import Box, area, clipped, equal_earth, svg_path
from direct_indexing.explorer.shared.state import State
from harness import SHARED
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write
from tests.explorer.data import KENYA, RATES, SCRIPT
from tests.explorer.pages import link, section, text, visit

NAIROBI, MOMBASA, KAMPALA, LIMA = "-1.28 36.82", "-4.05 39.67", "0.31 32.58", "-12.05 -77.04"


def location(position, name="Site"):
    return f"<location><name><narrative>{name}</narrative></name><point><pos>{position}</pos></point></location>"


@pytest.fixture(scope="module")
def located(reset, tmp_path_factory):
    reset()
    folder = tmp_path_factory.mktemp("maps")
    (folder / "rates.csv").write_text(RATES)
    call_command("import_rates", folder / "rates.csv", stdout=io.StringIO())
    everywhere = "".join(map(location, (NAIROBI, MOMBASA, KAMPALA, LIMA, "95 10")))
    fiji = '<recipient-country code="FJ"/>' + location("-16.8 179.95") + location("-16.8 -179.9")
    activities = (
        activity("XM-T-1", KENYA + everywhere + transaction(100), title="Wells"),
        activity("XM-T-2", KENYA + location(NAIROBI, "&lt;script&gt;") + transaction(5), title="Clinics"),
        activity("XM-T-3", fiji + transaction(7), title="Reefs"),
        activity("XM-T-4", '<recipient-region code="298"/>' + transaction(40)),
        activity("XM-T-5", transaction(9)),
    )
    index_paths(*write(folder, {"agency/main": iati(*activities)}))


def is_in(code, latitude, longitude):
    place = frames.of_country(code).place((longitude, latitude))
    return bool(place) and frames.square_of(place) in frames.squares_of(code)


def test_every_country_has_a_place_on_both_maps():
    codes = [country.alpha_2 for country in pycountry.countries] + ["XK"]
    drawn = maps.world_map(dict.fromkeys(codes, 1.0), str, str)
    assert {country.code for country in drawn.countries if country.drawing.path or country.drawing.dot} == set(codes)
    dotted = {country.code: country.drawing.dot for country in drawn.countries if country.drawing.dot}
    assert {"TV", "TK", "RE", "MV", "GD"} <= dotted.keys()
    assert not {"KE", "NA", "AU"} & dotted.keys()
    assert all(0 < x < drawn.width and 0 < y < drawn.height for x, y in dotted.values())
    assert [code for code in codes if not frames.of_country(code).place(outlines.countries()[code].point)] == []


@pytest.mark.parametrize(
    ("code", "latitude", "longitude", "inside"),
    [
        ("KE", -4.05, 39.67, True),  # Mombasa, on the coast
        ("KE", 0.31, 32.58, False),
        ("NA", -22.56, 17.08, True),
        ("XK", 42.66, 21.16, True),
        ("SO", 9.56, 44.06, True),  # Hargeisa
        ("CY", 35.34, 33.32, True),
        ("UA", 44.95, 34.1, True),
        ("AU", -23.7, 133.9, True),
        ("ZA", -29.6, 28.3, False),  # Lesotho is a hole
        ("FJ", -16.8, -179.95, True),
        ("RU", 66.3, -175.0, True),
        ("RE", -21.1, 55.5, True),
        ("FR", -21.1, 55.5, False),
    ],
)
def test_what_is_in_a_country(code, latitude, longitude, inside):
    assert is_in(code, latitude, longitude) == inside


def test_no_shape_runs_across_the_world():
    for code in ("RU", "FJ"):
        for ring in outlines.within(outlines.countries()[code].coarse, Box(-180, -90, 180, 90)):
            assert Box.around(ring).width < 160


def test_the_world_keeps_areas():
    def square(latitude):
        corners = [(10, latitude - 0.5), (11, latitude - 0.5), (11, latitude + 0.5), (10, latitude + 0.5)]
        return area(list(map(equal_earth, corners)))

    assert square(60) == pytest.approx(square(0) / 2, rel=1e-3)


def test_the_pieces_of_a_cut_ring_make_up_its_area():
    chance = random.Random(1)
    for _ in range(200):
        triangle = [(chance.uniform(-9, 9), chance.uniform(-9, 9)) for _ in range(3)]
        quarters = [Box(x, y, x + 10, y + 10) for x in (-10, 0) for y in (-10, 0)]
        assert sum(area(clipped(triangle, box)) for box in quarters) == pytest.approx(area(triangle))
    assert svg_path([[(0, 0), (4.4, 0), (4, -3)], [(0, 0), (0.1, 0), (0, 0.1)]]) == "M0 0l4 0 0-3z"


def test_each_amount_is_in_the_band_of_its_shade_or_beside_the_map():
    chance = random.Random(2)
    for _ in range(50):
        codes = chance.sample(sorted(outlines.countries().keys() - {""}), chance.randint(1, 60))
        values = {code: 10 ** chance.uniform(-1, 10) for code in codes}
        values |= {codes[0]: -5.0, "298": 3.0, "YU": 2.0, "unspecified": 1.0}
        drawn = maps.world_map(values, str, str)
        assert (drawn.regional, drawn.unplaced, drawn.unspecified) == (3, 2, 1)
        assert {country.code for country in drawn.countries} == set(codes)
        bands = {band.shade: band for band in drawn.legend} | {world.NEGATIVE: world.Band("", -10, -1)}
        for country in drawn.countries:
            assert (bands[country.shade].start or 0) <= country.value < (bands[country.shade].end or 1e11)
    assert maps.world_map({"298": 3.0}, str, str) is None


def test_any_number_of_locations_makes_few_dots():
    chance = random.Random(3)
    locations = [dots.Location((chance.uniform(0, 1000), chance.uniform(0, 720)), "") for _ in range(5000)]
    gathered = dots.gathered(locations)
    assert dots.MOST_DOTS / 2 < len(gathered) <= dots.MOST_DOTS
    assert sum(dot.locations for dot in gathered) == 5000


def test_a_country_with_the_locations_of_a_search(located):
    drawn = maps.country_map("KE", filters=["any_country_code:KE"])
    assert (drawn.activities, drawn.inside, drawn.outside, drawn.beyond) == (2, 3, 1, 1)
    page = lxml.html.fromstring(render_to_string("explorer/maps/_country.html", {"map": drawn, "state": State()}))
    assert "3 locations in the country" in text(page)
    assert "1 more is outside its outline, and drawn hollow. 1 lies beyond this map." in text(page)
    assert page.xpath("//a/@href") == ["/activity/XM-T-1"] * 2
    assert maps.country_map("KE", "clinics").inside == 1
    assert maps.country_map("FJ", "reefs").inside == 2
    assert maps.country_map("298") is None


def test_a_sample_is_called_one(located, monkeypatch):
    monkeypatch.setattr(maps.locations, "MOST_ACTIVITIES", 1)
    drawn = maps.country_map("KE", "wells OR clinics")
    page = render_to_string("explorer/maps/_country.html", {"map": drawn, "state": State()})
    assert "a sample of 1 of the 2 activities" in page


def test_an_activity_shows_its_locations(located):
    page = visit("/activity/XM-T-1")
    assert "Site -1.280, 36.820" in section(page, "locations")
    assert "Impossible coordinates" in section(page, "locations")
    assert "Natural Earth" in section(page, "locations")
    assert len(page.xpath("//*[@id='locations']//circle")) == 4
    assert len(visit("/activity/XM-T-3").xpath("//*[@id='locations']//circle")) == 2
    assert SCRIPT[:8] in section(visit("/activity/XM-T-2"), "locations")
    assert not visit("/activity/XM-T-4").xpath("//*[@id='locations']")


@pytest.mark.skipif(not (SHARED / "map").exists(), reason="needs Natural Earth's outlines")
def test_the_stored_outlines_are_what_the_script_makes(tmp_path):
    derive.write(SHARED / "map", tmp_path / "outlines.json")
    assert (tmp_path / "outlines.json").read_bytes() == outlines.FILE.read_bytes()


def test_the_search_page_has_the_world_or_the_country(located):
    page = visit(currency="GBP")
    assert page.xpath("//*[@id='map']//a/@href") == ["/?country=KE&currency=GBP", "/?country=FJ&currency=GBP"]
    assert section(page, "not-on-the-map") == "Not on the map: £32 for whole regions £7 with no place given"
    assert "imply no position" in section(page, "map")
    page = visit(country="Kenya", q="clinics")
    assert "1 location in the country" in section(page, "map")
    assert link(page, "Open the country brief") == "/country/KE"
    assert not visit(country="298").xpath("//*[@id='map']")
