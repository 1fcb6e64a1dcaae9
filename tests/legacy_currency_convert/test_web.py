import pytest
from django.conf import settings
from django.contrib.auth.models import User
from hypothesis import given
from hypothesis import strategies as st
from kombu.exceptions import OperationalError

from harness.site import Site
from legacy_currency_convert import months
from legacy_currency_convert.admin import chart
from legacy_currency_convert.converting.rates import load_table, rates_version
from legacy_currency_convert.models import MonthlyAverage
from legacy_currency_convert.signals import rates_changed
from tests.legacy_currency_convert.replies import AVERAGES, MONTH_ENDS

ADMIN = "/admin/legacy_currency_convert"
ASKED = {"amount": "1,000.50", "from": "eur", "to": "USD", "date": "2020-03-15"}


def log_in(client, **rights):
    user = User.objects.create(username="operator", is_staff=True, **rights)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")


def test_the_api_converts_and_follows_the_rates(client, load):
    load(AVERAGES)
    reply = client.get("/api/v2/convert", ASKED)
    assert reply["Access-Control-Allow-Origin"] == "*"
    assert reply.json() == {
        "amount": 1000.5,
        "from": "EUR",
        "to": "USD",
        "date": "2020-03-15",
        "value": pytest.approx(1100.55),
        "rate": pytest.approx(1.1),
        "source": "imf-average",
        "month": "2020-03",
        "estimated": False,
    }
    load(AVERAGES.replace("0.88", "0.96"))
    assert client.post("/api/v2/convert/", ASKED).json()["rate"] == pytest.approx(1.2)


def test_the_api_says_why_it_cannot_convert(client, db):
    for change, status, cause in (
        ({"from": "KPW"}, 404, "no rates for KPW"),
        ({"to": "US\0"}, 400, "currency code"),
        ({"amount": "nan"}, 400, "must be a number"),
        ({"amount": "1e999"}, 400, "must be a number"),
        ({"amount": "1,000"}, 400, "decimals or thousands"),
        ({"amount": ["1", "2"]}, 400, "Give amount once"),
        ({"date": ""}, 400, "Give date once"),
        ({"date": "2020-02-30"}, 400, "not a date"),
        ({"date": "2020-13-01"}, 400, "not a date"),
        ({"date": "2020"}, 400, "several months"),
        ({"date": "03/04/2020"}, 400, "several months"),
    ):
        reply = client.get("/api/v2/convert", ASKED | change)
        assert reply.status_code == status and cause in reply.json()["error"]["msg"]


def test_rates_can_be_filtered_and_searched(client, load):
    load(AVERAGES, MONTH_ENDS)
    log_in(client, is_superuser=True)
    for query, count in (
        ("currency=KES", 3),
        ("source__exact=imf-month-end&year=2020", 3),
        ("final__exact=0", 0),
        ("q=kenyan+2020-04", 1),
    ):
        listed = client.get(f"{ADMIN}/monthlyaverage/?{query}").content.decode()
        assert listed.count('class="field-month"') == count
    assert '<td class="field-sdr_per_unit">0.005859375</td>' in listed
    assert "Kenyan Shilling" in client.get(f"{ADMIN}/currency/").content.decode()


def test_an_edit_is_announced_and_outlasts_imports(client, load, announced):
    load(AVERAGES)
    log_in(client, is_superuser=True)
    euro = f"{ADMIN}/monthlyaverage/{MonthlyAverage.objects.get(currency='EUR').pk}"
    form = {"currency": "EUR", "month": "2020-03", "source": "imf-average", "value": "0.88", "final": "on"}
    version = rates_version()
    for wrong in ({"value": "0"}, {"value": "nan"}, {"month": "2020-13"}, {"month": "2999-01"}, {"currency": "USD"}):
        assert "errorlist" in client.post(f"{euro}/change/", form | wrong).content.decode()
    assert client.post(f"{euro}/change/", form).status_code == 302
    assert (announced, rates_version()) == ([False], version)

    client.post(f"{euro}/change/", form | {"value": "1.6"})
    assert announced == [False, True] and rates_version() != version
    assert load(AVERAGES).kept == 1
    assert load_table().quote("EUR", "USD", "2020-03").rate == 2

    client.post(f"{euro}/delete/", {"post": "yes"})
    assert load_table().quote("EUR", "USD", "2020-03").source == "ecb"
    rest = list(MonthlyAverage.objects.values_list("pk", flat=True))
    client.post(f"{ADMIN}/monthlyaverage/", {"action": "delete_selected", "_selected_action": rest, "post": "yes"})
    assert announced == [False, True, True, True] and not MonthlyAverage.objects.exists()


def test_an_edit_is_saved_while_nothing_can_be_queued(client, load):
    def queue(**details):
        raise OperationalError("Redis is down")

    load(AVERAGES)
    log_in(client, is_superuser=True)
    rates_changed.connect(queue)
    typed = {"currency": "USD", "month": "2001-01", "source": "imf-average", "value": "0.5"}
    assert client.post(f"{ADMIN}/monthlyaverage/add/", typed).status_code == 302
    assert load_table().quote("USD", "XDR", "2001-01").rate == 0.5


def test_a_rate_that_would_be_ignored_is_refused(client, load):
    load(AVERAGES)
    log_in(client, is_superuser=True)
    typed = {"currency": "USD", "month": "2001-01", "source": "imf-month-end", "value": "0.5"}
    assert "whose own rate is always 1" in client.post(f"{ADMIN}/monthlyaverage/add/", typed).text


def test_the_pages_need_the_right_to_view_rates(client, db):
    pages = [f"{ADMIN}/currency/coverage/", f"{ADMIN}/currency/USD/chart/", f"{ADMIN}/currency/dump/"]
    assert {client.get(url).status_code for url in pages} == {302}
    log_in(client)
    assert {client.get(url).status_code for url in pages} == {403}


def test_the_pages_work_with_no_stored_rate(client, db):
    log_in(client, is_superuser=True)
    assert "No IMF rate is stored yet" in client.get(f"{ADMIN}/currency/coverage/").content.decode()
    assert "USD per EUR" in client.get(f"{ADMIN}/currency/EUR/chart/?against=x&years=x").content.decode()
    assert client.get(f"{ADMIN}/currency/KPW/chart/").status_code == 404


def test_coverage_leads_to_a_chart_in_a_browser(client, load, page):
    load(AVERAGES, MONTH_ENDS + "2020-08,KES,130\n")
    log_in(client, is_superuser=True)
    with Site(settings.HOME).web() as url:
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": url}])
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{url}{ADMIN}/monthlyaverage/")
        page.get_by_role("link", name="Coverage and charts").click()
        row = page.locator("tr", has_text="Kenyan Shilling")
        assert row.locator("td").all_inner_texts()[1:4] == ["2020-03", "2020-08", "3"]
        assert row.locator("rect").all_text_contents() == [
            "2020-03 to 2020-03: imf-average",
            "2020-04 to 2020-04: imf-month-end",
            "2020-08 to 2020-08: imf-month-end",
        ]
        row.get_by_role("link").click()
        page.get_by_role("link", name="USD", exact=True).click()
        page.get_by_role("heading", name="USD per KES").wait_for()
        assert page.locator(".rates tr", has_text="2020-03").locator("td").all_inner_texts() == [
            "0.01",
            "0.008",
            "imf-average",
        ]
        line = page.locator(".chart .imf-month-end path").first
        assert line.evaluate("line => line.getTotalLength() > 0 && getComputedStyle(line).stroke != 'none'")
    assert all(address.startswith(url) for address in requested)


@given(st.dictionaries(st.integers(0, 1000), st.floats(1e-60, 1e60), min_size=1))
def test_every_point_lies_inside_the_chart(values):
    drawn = chart.draw({"one": {months.shifted("1940-01", at): values[at] for at in sorted(values)}})
    points = "".join(drawn.paths["one"]).replace("h0", "").replace("L", "M").split("M")[1:]
    assert len(points) == len(values)
    for x, y in (map(float, point.split()) for point in points):
        assert chart.LEFT <= x <= chart.RIGHT and chart.TOP <= y <= chart.BOTTOM
    assert 2 <= len(drawn.rate_ticks) <= 10 and 1 <= len(drawn.time_ticks) <= 13
