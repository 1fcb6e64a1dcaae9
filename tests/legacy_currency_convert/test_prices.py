import io
import json

import pytest
from django.conf import settings
from django.core.management import call_command
from django_celery_beat.models import PeriodicTask
from hypothesis import given
from hypothesis import strategies as st

from harness.servers import Reply
from iaticloud import schedules
from iaticloud.errors import Refused
from iaticloud.stack import dispatch
from legacy_currency_convert import tasks
from legacy_currency_convert.jobs import prices
from legacy_currency_convert.prices import deflator, files
from legacy_currency_convert.prices.built_in import BUILT_IN
from legacy_currency_convert.prices.series import Deflator
from tests.legacy_currency_convert.test_web import ADMIN, log_in

INDEX = "year,index_2015_100\n2019,80.5\n2020,100\n2021,125.25\n"
SERIES = Deflator(2019, (80.5, 100, 125.25))
ERROR = '[{"message": [{"id": "120", "key": "Invalid value", "value": "The provided parameter value is not valid"}]}]'


def reply(values, indicator="NY.GDP.DEFL.KD.ZG", country="US", pages=1):
    entries = [
        {"indicator": {"id": indicator}, "country": {"id": country}, "date": str(year), "value": value}
        for year, value in values.items()
    ]
    return json.dumps([{"page": 1, "pages": pages, "per_page": "1000"}, entries or None])


@pytest.fixture
def load(db, tmp_path):
    def import_text(text):
        (tmp_path / "prices.csv").write_text(text)
        return prices.import_file(tmp_path / "prices.csv")

    return import_text


@pytest.fixture
def world_bank(db, remote, monkeypatch):
    """Sets the pages that a stand-in for the World Bank answers with."""
    monkeypatch.setattr(settings, "WORLD_BANK_DEFLATOR_URL", f"{remote.url}/deflator")

    def answer_with(*pages):
        remote.routes["/deflator"] = lambda request: Reply(pages[int(request.query["page"]) - 1].encode())

    return answer_with


def test_a_year_beyond_the_series_takes_the_nearest_index():
    assert [SERIES.index_of(year) for year in (1900, 2020, 2030)] == [80.5, 100, 125.25]
    assert [SERIES.covers(year) for year in (2018, 2019, 2021, 2022)] == [False, True, True, False]


@given(st.lists(st.floats(-40, 90), min_size=1, max_size=20))
def test_chaining_keeps_every_change(percents):
    text = "year,percent\n" + "".join(f"{2030 + offset},{percent:.6f}\n" for offset, percent in enumerate(percents))
    series = files.read(text.encode())
    assert series.first_year == 2029
    assert [series.change_in(year) for year in series.years[1:]] == pytest.approx(percents, abs=1e-5)


@pytest.mark.parametrize(
    "content",
    [
        INDEX.encode("utf-16"),
        f"\fA title\u2028on two lines\n{INDEX}".encode(),
        b'GDP deflator\r\n\r\n" Year ";Index;\r\n2021;125,25;\r\n;;\r\n2.020;100;\r\n2019,0;80,5;\r\n2022;..;\r\n',
        b"index\tyear\n80.5\t2019\n100\t2020\n100\t2020\n125.25\t2021",
        reply({2022: None, 2021: 125.25, 2020: 100, 2019: "80.5"}, "NY.GDP.DEFL.ZS").encode(),
        b'"Data Source","World Development Indicators",\n\n"Country Name","Country Code","Indicator Code","2018","2019","2020","2021",\n'
        b'"Kenya","KEN","NY.GDP.DEFL.ZS","1","2","3","4",\n"United States","USA","NY.GDP.DEFL.ZS","","80.5","100","125.25",\n',
    ],
)
def test_each_form_of_an_index_gives_the_same_series(content):
    assert files.read(content) == SERIES


def test_only_the_changes_of_the_united_states_are_chained():
    series = files.read(b"country,alpha3,year,percent\nKE,KEN,2020,50\nUS,USA,2021,-10%\nUS,USA,2020,25\n")
    assert (series.first_year, series.indexes) == (2019, (100, 125, 112.5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("// Saved today\n" + reply({2020: 1}), "Nothing may stand before a reply"),
        ("indicator_code,2019,2020,2020\nNY.GDP.DEFL.ZS,100,101,102\n", "2 columns for 2020"),
        ("month,index\n2020-01,100\n", "not a known form"),
        ("year,cpi\n2020,100\n", "either index or percent"),
        ("year,index\n2019,100\n2021,103\n", "no figure for 2020"),
        ("year,index\n2019,100\n2020,\n2021,103\n", "no figure for 2020"),
        ("year,index\n2019,100\n2019,101\n", "two different figures for 2019"),
        ("year,index\n2019,100\n", "one year only"),
        ("year,index\n2019,0\n2020,100\n", "above zero"),
        ("year,index\n2019,100\n2020,inf\n", "not a number"),
        ("year,index\n2019,121.2\n2020,12", "-90% in 2020"),
        ("year,index\n2019,100,5\n2020,101,5\n", "Line 2 has 3 cells"),
        ("year,index\n19,100\n", "Line 2: '19' is not a year"),
        ("country,year,percent\nKE,2020,5\n", "no figures for the United States"),
        ("year,percent\n2008,3.839\n2009,-0.356\n", "consumer prices"),
        ("year,percent\n" + "".join(f"{year},9\n" for year in range(1980, 2020)), "not the GDP deflator"),
        (reply({2020: 1}, "FP.CPI.TOTL.ZG"), "indicator FP.CPI.TOTL.ZG"),
        (reply({2020: 1}, country="KE"), "no figures for the United States"),
        (reply({2020: 1}, pages=2), "one of 2 pages"),
        (reply({2020: 1})[:-9], "cut off"),
        (ERROR, "parameter value is not valid"),
        ('{"year": 2020}', "not in the form"),
    ],
)
def test_another_series_or_a_broken_one_is_refused(text, cause):
    with pytest.raises(Refused, match=cause):
        files.read(text.encode())


def test_the_real_files_agree_with_the_built_in_series(shared):
    assert files.read((shared / "prices/us_gdp_deflator.csv").read_bytes()) == BUILT_IN
    chained = files.read((shared / "prices/gdp_deflator_change.csv").read_bytes())
    rebased = [100 * index / chained.index_of(2015) for index in chained.indexes]
    assert rebased == pytest.approx(BUILT_IN.indexes, abs=1e-4)
    with pytest.raises(Refused, match="consumer prices"):
        files.read((shared / "prices/consumer_price_change.csv").read_bytes())


def test_a_stored_series_replaces_the_last_whole_and_a_bad_file_changes_nothing(load, tmp_path):
    assert deflator.current() is BUILT_IN
    load(INDEX)
    assert deflator.current() == SERIES and deflator.current() is deflator.current()
    with pytest.raises(Refused, match=r"prices.csv: It has a gap.* Nothing was imported"):
        load("year,index\n2019,100\n2021,103\n")
    assert deflator.current() == SERIES

    (tmp_path / "short.csv").write_text("year,index\n2020,1\n2021,1.5\n")
    printed, warned = io.StringIO(), io.StringIO()
    call_command("import_prices", tmp_path / "short.csv", stdout=printed, stderr=warned)
    assert "2020 to 2021" in printed.getvalue() and "covered 2019 to 2021" in warned.getvalue()
    assert deflator.current() == Deflator(2020, (1, 1.5))


def test_the_task_reads_every_page_and_passes_over_years_without_a_figure(world_bank, remote):
    world_bank(reply({2022: None, 2021: 50}, pages=2), reply({2020: 25, 2019: None}, pages=2))
    assert tasks.update_prices() == {"fetched": 3, "stored": 3}
    assert deflator.current() == Deflator(2019, (100, 125, 187.5))
    assert [request.query["format"] for request in remote.requests] == ["json", "json"]


def test_a_bad_or_shorter_reply_leaves_the_stored_series(world_bank, load):
    load(INDEX)
    for pages in ([ERROR], [reply({})], ["<html>"], [reply({2021: 1}, pages=2), reply({}, pages=0)]):
        world_bank(*pages)
        with pytest.raises(Refused, match="the one in use stays"):
            prices.update()
    world_bank(reply({2020: 1}))
    assert prices.update() == {"fetched": 2, "stored": 0}
    assert deflator.current() == SERIES


def test_the_task_is_scheduled_and_can_be_switched_off(db):
    schedules.seed()
    assert PeriodicTask.objects.get(name="Update the GDP deflator", enabled=True).task == tasks.update_prices.name
    with pytest.raises(Refused, match="switched off"):
        prices.update()


def test_the_admin_shows_the_series_fetches_it_and_returns_to_the_built_in_one(client, world_bank, monkeypatch):
    address = f"{ADMIN}/deflatorseries/"
    log_in(client, is_superuser=True)
    assert "covers 1960 to 2023" in client.get(address).text

    world_bank(reply({2020: 25}))
    monkeypatch.setattr(dispatch, "queue", lambda task, arguments: tasks.update_prices.app.tasks[task](**arguments))
    page = client.post(address, {"fetch": "1"}, follow=True).text
    assert "came from the World Bank" in page and "25.00%" in page

    assert "Delete the stored series" in client.post(address, {"reset": "1"}).text
    client.post(address, {"confirmed": "1"})
    assert deflator.current() is BUILT_IN
