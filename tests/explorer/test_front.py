import io
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import ROOT
from tests.explorer.data import AWKWARD_IDENTIFIERS, CHILDREN
from tests.explorer.pages import bar_links, bars, figure, link, listed, section, sheets, text, titles, turned, visit

pytestmark = pytest.mark.usefixtures("indexed")

CHARTS = {f"by-{name}": name for name in ("year", "country", "sector", "funder", "implementer")}
CHARTS["by-publisher"] = "reporting_org"
WELLS, PUMPS = "Water for schools", "Water pumps"


def test_a_country_gets_its_share_from_either_level():
    page = visit(country="ke")
    assert figure(page) == 1600
    assert bars(page, "by-year") == {"2020": 1000, "2021": 600}
    assert bars(page, "by-sector") == {"14030": 1300, "12220": 300}
    assert listed(page)[:2] == [(WELLS, 1200), (PUMPS, 400)]
    assert set(listed(page)[2:]) == {("XM-T-WELLS, second phase: XM-T-WELLS again", None), ("Water", None)}


def test_the_page_says_what_the_total_is_and_what_it_leaves_out():
    about = text(visit(country="KE").find_class("about")[0])
    for statement in (
        "transaction types 3 and 4). Amounts are in USD",
        "It is net",
        "duplicate copies of activities 9,000.00 USD",
        "secondary reporters 700.00 USD",
        "not converted 1 value (46.20 KPW)",
    ):
        assert statement in about


@pytest.mark.parametrize(
    ("state", "total"),
    [
        ({}, 2000 + 500 - 50 + sum(range(1, CHILDREN, 2))),
        ({"q": "water"}, 2500),
        ({"q": "water", "currency": "gbp"}, 2000),
        ({"q": "water", "measure": "commitments"}, 5000),
        ({"measure": "budgets", "country": "UG"}, 1464),
        ({"year": "2019"}, 100),
        ({"year": "2019-2020", "q": "water"}, 1500),
        ({"year": "2021", "country": "KE", "sector": "12220"}, 150),
        ({"status": "4"}, 500),
        ({"status": "2, 4"}, 2500),
        ({"sector": "140xx"}, 1900),
        ({"sector": "140XX,122xx"}, 2400),
        ({"country": ["KE", "UG"]}, 2400),
        ({"country": "298"}, -50),
        ({"country": "KE,UG"}, 2400),
        ({"country": "unspecified"}, 100),
        ({"publisher": "xm-t", "q": "water"}, 2000),
        ({"publisher": "Test agency"}, 500),
    ],
)
def test_every_figure_agrees_with_the_api_and_the_downloads(client, state, total):
    page = visit(**state)
    assert figure(page) == total
    asked = dict(parse_qsl(urlsplit(link(page, "Totals as JSON")).query))
    for chart, dimension in CHARTS.items():
        if chart == "by-country" and asked.get("country") in ("KE", "UG"):
            continue
        rows = client.get("/api/v2/totals", asked | {"group_by": dimension}).json()["rows"]
        assert sorted(filter(None, bars(page, chart).values())) == pytest.approx(sorted(row["value"] for row in rows))
    for label in ("Download totals (Excel)", "Download activities (Excel)"):
        rows, notes = sheets(client.get(link(page, label)).getvalue())
        assert sum(row["value"] or 0 for row in rows) == pytest.approx(total)
        assert notes["Total"] == f"{total:,.2f} {asked['currency']}"
    shown = [each for one in turned("/", "activities", **state) for each in listed(one)]
    assert sorted(title for title, _ in shown) == sorted(row["title"] for row in rows)
    assert sum(value or 0 for _, value in shown) == pytest.approx(total)


def test_a_bar_leads_to_a_page_with_its_figure():
    page = visit(q="water", currency="GBP")
    links = [each for chart in CHARTS for each in bar_links(page, chart).items()]
    assert len(links) == 16
    for address, value in links:
        assert figure(visit(address)) == value


def test_the_largest_come_first_and_those_without_money_last():
    values = [value for page in turned("/", "activities", country="NP") for _, value in listed(page)]
    assert values == [*range(CHILDREN - 2, 0, -2), *[None] * 23]
    assert len(listed(visit(country="NP", page="999"))) == 5
    assert listed(visit(country="NP", page="x")) == listed(visit(country="NP"))


def test_a_search_can_be_ordered_by_amount():
    by_amount = visit(link(visit(q="part"), "Show largest first").partition("#")[0])
    assert titles(by_amount)[:2] == ["Part 43", "Part 41"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("WATER", {WELLS, PUMPS, "Water"}),
        ("water sanitation", {WELLS}),
        ("water AND pumps", {PUMPS}),
        ("water elephants", set()),
        ('"clean water"', {WELLS}),
        ("“water clean”", set()),
        ('"water pumps', {PUMPS}),
        ("sanitation/water", {WELLS}),
        ("pumps:water", {PUMPS}),
        ("water - (pumps) & ~^", {PUMPS}),
        ("ecole 1,000", {WELLS}),
        ("e\u0301cole", {WELLS}),
        ("SANIT*", {WELLS}),
        ("{!lucene}*:*", set()),
        ("${q} water\\", set()),
        ("xm-n-pumps", {PUMPS}),
    ],
)
def test_all_words_are_required_and_solrs_syntax_is_text(typed, found):
    assert set(titles(visit(q=typed))) == found


@pytest.mark.parametrize("identifier", [each for each in AWKWARD_IDENTIFIERS if each != ".."])
def test_an_awkward_identifier_is_found(identifier):
    assert titles(visit(q=identifier)) == ["Awkward"]


def test_an_identifier_finds_its_own_activity_first():
    assert titles(visit(q="xm-t-wells"))[0] == WELLS


PIECES = st.sampled_from([*"\"\\/:*?(){}[]^~!+-&|$' \0_", "AND", "OR", "NOT", "TO", "water", "{!", "²", "水", "\u0345"])


@settings(max_examples=60)
@given(st.lists(PIECES | st.characters(codec="utf-8"), max_size=12).map("".join))
def test_no_search_is_an_error(typed):
    visit(q=typed, year="2020")


@pytest.mark.parametrize("typed", ["水" * 5000, "a/b " * 2000, " ".join(f"{n}:x" for n in range(500))], ids=len)
def test_a_very_long_search_is_cut(typed):
    assert len(visit(q=typed, year="2020").xpath("//input[@name='q']/@value")[0]) == 300


@pytest.mark.parametrize("name", ["country", "sector", "publisher", "status", "funder", "implementer", "marker"])
@pytest.mark.parametrize("value", ['"\\ OR *:*', "${q}{!x}", "\0"])
def test_an_odd_filter_is_refused(name, value):
    assert "This address has a mistake" in section(visit(answered=400, **{name: value, "year": "2020"}), "content")


@pytest.mark.parametrize(
    ("name", "value"),
    [("year", "soon"), ("year", "2021-2019"), ("sector", "555xx"), ("currency", "XYZ"), ("measure", "hopes")],
)
def test_a_mistake_in_the_address_is_named(name, value):
    assert value in section(visit(answered=400, **{name: value}), "content")


def test_the_form_keeps_the_state():
    state = {"q": 'a "b"', "country": "KE", "sector": "14030", "publisher": "XM-T", "year": "2019-2020"}
    state |= {"status": "2", "measure": "budgets", "currency": "GBP"}
    page = visit("/?" + "&".join(f"{name}={value}" for name, value in state.items()) + "&utm_source=mail")
    sent = {name: value for name, value in page.forms[0].form_values() if value}
    assert sent | {"year": "2019-2020"} == state | {"from": "2019", "to": "2020"}
    assert "country" not in link(page, "Remove the filter Country or region: Kenya")


def test_the_filters_offer_what_can_be_found():
    fields = visit().forms[0].inputs
    assert fields["country"].value_options == ["", "KE", "NP", "UG", "298"]
    assert fields["from"].value_options == fields["to"].value_options == ["", "2021", "2020", "2019"]
    assert {"XM-T", "Test agency", "XM-W"} <= set(fields["publisher"].value_options)


def test_hdx_datasets_stand_beside_a_country():
    assert not visit(country="KE").xpath("//*[@id='hdx']")
    call_command("hdx", "register", str(ROOT / "examples/hdx/example-water-points.json"), stdout=io.StringIO())
    page = visit(country="KE")
    assert "Water Points" in section(page, "hdx")
    assert "Example Water Trust" in section(page, "hdx")
    assert page.xpath("//*[@id='hdx']//a/@href") == ["https://data.humdata.org/dataset/example-water-points"]
    assert not visit(country="UG").xpath("//*[@id='hdx']")
    assert not visit().xpath("//*[@id='hdx']")


def test_a_web_process_starts_with_the_filters_made(here):
    code = "import iaticloud.wsgi; from direct_indexing.explorer.search_page.filter_choices import _offered; print(_offered.cache_info())"
    assert "currsize=1" in here.python(code)
