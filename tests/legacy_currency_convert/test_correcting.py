"""Rates that an operator types, pins, unpins and deletes in the admin."""

import json

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from harness.site import Site
from legacy_currency_convert import months
from legacy_currency_convert.converting.conversion import Quote, RateTable
from legacy_currency_convert.converting.corrections import corrections_from
from legacy_currency_convert.converting.rates import load_table
from legacy_currency_convert.jobs import storing
from legacy_currency_convert.jobs.dumping import dump_rates
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.reading.rows import Rate
from legacy_currency_convert.sources import STORED
from tests.direct_indexing.support import activity, iati, index_paths, one, transaction, write
from tests.legacy_currency_convert.replies import AVERAGES, MONTH_ENDS

LIST = "/admin/legacy_currency_convert/monthlyaverage/"
MARCH = "2020-03"


@pytest.fixture
def save(client, db):
    """Saves a rate's form with these changes, adding the rate if need be, and returns the page that follows."""
    client.force_login(User.objects.create_superuser("operator"), "django.contrib.auth.backends.ModelBackend")

    def submit(currency, source, month=MARCH, **changes):
        key = {"currency": currency, "source": source, "month": month}
        stored = MonthlyAverage.objects.filter(**key).values("id", "value", "final", "pinned").first()
        address = f"{LIST}{stored['id']}/change/" if stored else f"{LIST}add/"
        return client.post(address, key | (stored or {"final": True}) | changes, follow=True).text

    return submit


@pytest.fixture
def in_dollars(tmp_path):
    """A currency's worth by conversion, and by the dump."""

    def worth(currency, month=MARCH):
        dump_rates(tmp_path / "dump.json")
        entries = json.loads((tmp_path / "dump.json").read_text())
        dumped = {each["currency_id"]: each["value"] for each in entries if each["month"] == int(month[5:])}
        return pytest.approx([load_table().quote(currency, "USD", month).rate, dumped[currency] / dumped["USD"]])

    return worth


def offer(source, final=True, **values):
    storing.store(Rate(currency, source, MARCH, value, final) for currency, value in values.items())


def test_a_pinned_rate_outlasts_the_closing_of_its_month(announced, save, in_dollars):
    offer("imf-average", final=False, KES=0.008, USD=0.8)
    save("KES", "imf-average", value=0.016)
    offer("imf-average", KES=0.004, USD=0.8)
    offer("imf-sdmx", KES=0.006, USD=0.8)
    assert in_dollars("KES") == [0.02, 0.02]
    save("KES", "imf-average", pinned=False)
    assert in_dollars("KES") == [0.005, 0.005]


@pytest.mark.parametrize(
    ("source", "value"),
    [("imf-sdmx", 0.016), ("imf-month-end", 0.02), ("imf-month-end-sdr", 0.016), ("imf-average-usd", 0.02)],
    ids=["outranked", "outranked, in dollars", "added where there is no dollar", "added in dollars"],
)
def test_a_correction_on_any_source_is_used(load, save, in_dollars, source, value):
    load(AVERAGES, MONTH_ENDS)
    offer("imf-sdmx", KES=0.006, USD=0.8)
    assert f"1 KES is 0.02 USD, from {source}." in save("KES", source, value=value)
    assert in_dollars("KES") == [0.02, 0.02]
    assert load_table().quote("EUR", "KES", MARCH) == Quote(pytest.approx(55), source, MARCH, False)
    assert load_table().quote("KES", "USD", "2020-02") == Quote(pytest.approx(0.02), source, MARCH, True)


@pytest.mark.parametrize(("currency", "source", "value"), [("USD", "imf-sdmx", 0.5), ("XDR", "imf-month-end", 2)])
def test_a_corrected_dollar_holds_in_every_source(load, save, in_dollars, currency, source, value):
    load(AVERAGES, MONTH_ENDS + "2020-03,UGX,4000\n2020-03,XDR,0.75\n")
    assert "not in use" not in save(currency, source, value=value)
    assert in_dollars("EUR") == [1.76, 1.76]
    assert load_table().quote("UGX", "USD", MARCH).rate == 1 / 4000


def test_a_correction_in_sdr_reaches_currencies_that_only_the_ecb_has(load, save):
    load(AVERAGES)
    save("EUR", "imf-average", value=1.6)
    table = load_table()
    pounds = 2 * table.quote("USD", "GBP", MARCH).rate
    assert table.quote("EUR", "GBP", MARCH) == Quote(pytest.approx(pounds), "imf-average", MARCH, False)


def test_the_last_correction_counts_and_unpinning_goes_back(load, save, in_dollars):
    load(AVERAGES, MONTH_ENDS)
    save("KES", "imf-month-end", value=0.03)
    save("KES", "imf-average", value=0.016)
    assert in_dollars("KES") == [0.02, 0.02]
    save("KES", "imf-month-end", value=0.04)
    assert in_dollars("KES") == [0.04, 0.04]
    for source in ("imf-average", "imf-month-end"):
        save("KES", source, pinned=False)
    assert in_dollars("KES") == [0.01, 0.01]
    assert MonthlyAverage.objects.get(source="imf-month-end", month=MARCH).value == 1 / 125


def test_what_cannot_take_effect_is_said(load, save):
    load(AVERAGES)
    assert "not in use. It is in SDR" in save("EUR", "imf-average", "2005-01", value=0.9)
    assert "the typed value stays" in save("EUR", "imf-average", "2005-01", pinned=False)
    storing.store([Rate("EUR", "imf-average", "2005-01", 90.0)], downloaded=True)
    assert MonthlyAverage.objects.get(month="2005-01").value == 90


def test_a_correction_reaches_the_indexed_values(solr, save, tmp_path, monkeypatch):
    from direct_indexing.jobs import reconverting

    at_once = reconverting.reconvert
    monkeypatch.setattr(reconverting, "reconvert", lambda in_background: at_once(False))
    offer("imf-average", KES=0.008, USD=0.8)
    offer("imf-month-end", KES=0.009)
    index_paths(*write(tmp_path, {"one/wells": iati(activity("XM-T-1", transaction(1000, currency="KES")))}))
    for change, dollars in (({"value": 0.02}, 20), ({"pinned": False}, 10)):
        save("KES", "imf-month-end", **change)
        assert one("activity", fl="transaction_value_usd")["transaction_value_usd"] == [pytest.approx(dollars)]


def test_correcting_downloading_and_deleting_a_source_in_a_browser(client, load, save, page):
    load(AVERAGES, MONTH_ENDS)
    storing.store(Rate("UGX", "imf-month-end", months.shifted(MARCH, -back), 0.001) for back in range(1, 1200))
    with Site(settings.HOME).web() as url:
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": url}])
        page.goto(f"{url}{LIST}?q=KES+2020-03")
        used = page.locator("tr:has(.field-in_use img[alt=True]) .field-source_name")
        expect(used).to_have_text("imf-average")
        page.locator("#result_list tr", has_text="imf-month-end").get_by_role("link", name=MARCH).click()
        page.get_by_label("Value:").fill("0.02")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(used).to_have_text("imf-month-end")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the dump").click()
        shilling = {"year": 2020, "month": 3, "currency_id": "KES", "value": 0.016}
        assert shilling in json.loads(download.value.path().read_text())

        page.goto(f"{url}{LIST}?source__exact=imf-month-end")
        page.locator("#action-toggle").check()
        page.locator(".actions .question a").click()
        page.locator("select[name=action]").select_option("delete_selected")
        page.locator("button[name=index]").click()
        expect(page.locator("#content")).to_contain_text("no update brings back: 1")
        page.locator("#content [type=submit]").click()
        expect(page.locator(".messagelist")).to_have_text("Deleted 1,202 rates.")
    assert list(MonthlyAverage.objects.values_list("source", flat=True)) == ["imf-average"] * 3


CURRENCIES = st.sampled_from(["USD", "XDR", "KES", "EUR"])
MONTHS = st.sampled_from(["2018-01", "2020-02", MARCH])
ROWS = st.dictionaries(
    st.tuples(CURRENCIES, MONTHS, st.sampled_from([source.name for source in STORED])),
    st.tuples(st.floats(0.01, 100), st.booleans()),
)


@given(ROWS, CURRENCIES, CURRENCIES, MONTHS)
def test_corrections_hold_and_convert_alike_both_ways(rows, one_currency, other, month):
    series = {}
    for (currency, at, source), (value, _) in rows.items():
        series.setdefault(currency, {}).setdefault(source, {})[at] = value, True
    corrections = corrections_from((*key, value) for key, (value, pinned) in rows.items() if pinned)
    table = RateTable(lambda currency: series.get(currency, {}), MARCH, MARCH, corrections)
    for currency, by_month in corrections.items():
        for at, correction in by_month.items():
            assert table.quote(currency, correction.base, at).rate == pytest.approx(correction.value)
    there, back = table.quote(one_currency, other, month), table.quote(other, one_currency, month)
    assert type(there) is type(back)
    if isinstance(there, Quote):
        assert there.rate * back.rate == pytest.approx(1)
