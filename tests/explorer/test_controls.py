"""The search form's years, currencies, prices and further filters, and rankings in full."""

import io
from urllib.parse import parse_qsl, urlencode, urlsplit

import lxml.etree
import pytest
from django.core.management import call_command
from django.http import QueryDict

from direct_indexing.explorer.search_page.listing import Listing
from direct_indexing.explorer.shared import year_ranges
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals.engine.tables import Tables
from legacy_currency_convert.prices import deflator
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write
from tests.explorer.data import KENYA, RATES
from tests.explorer.pages import bar_links, bars, figure, link, listed, section, sheets, text, turned, visit

pytestmark = pytest.mark.usefixtures("indexed")

PARTNERS = 60
SHILLINGS = "".join(f"{year}-03,KES,0.008,\n" for year in (2019, 2020, 2021))  # 100 to the dollar
DAM = f"""{KENYA}<activity-status code="2"/><default-finance-type code="421"/>
<participating-org ref="XM-BANK" role="1"><narrative>The Bank</narrative></participating-org>
<policy-marker vocabulary="1" code="7" significance="2"/>
<planned-disbursement><period-start iso-date="2021-01-01"/><period-end iso-date="2021-06-30"/>
<value value-date="2021-03-01">9000</value></planned-disbursement>
{transaction(1000, day="2019-03-01")}{transaction(2000, day="2020-03-01")}
{transaction(4000, day="2020-09-01", value_date="2020-03-01")}"""
RELIEF = f"""{KENYA}<activity-status code="4"/><default-finance-type code="110"/>
<policy-marker vocabulary="1" code="7" significance="1"/>{transaction(300, day="2021-03-01")}"""
GRANTS = "".join(
    transaction(n, body=f'<receiver-org ref="XM-R{n}"><narrative>Trust {n}</narrative></receiver-org>')
    for n in range(1, PARTNERS + 1)
)
NEPAL_AND_MALI = '<recipient-country code="NP" percentage="70"/><recipient-country code="ML" percentage="30"/>'


@pytest.fixture(scope="module")
def indexed(reset, tmp_path_factory):
    reset()
    folder = tmp_path_factory.mktemp("controls")
    (folder / "rates.csv").write_text(RATES + SHILLINGS)
    call_command("import_rates", folder / "rates.csv", stdout=io.StringIO())
    activities = (
        activity("XM-T-DAM", DAM, title="Dam"),
        activity("XM-T-RELIEF", RELIEF, title="Relief", humanitarian="1"),
        activity("XM-T-IDLE", KENYA + '<activity-status code="4"/>', title="Idle"),
        activity("XM-T-GRANTS", NEPAL_AND_MALI + GRANTS, title="Grants"),
    )
    index_paths(*write(folder, {"agency/main": iati(*activities)}))


def ranked(page):
    return [(text(row.find("th/a")), float(row.find("td/data").get("value"))) for row in page.xpath("//tbody/tr")]


@pytest.mark.parametrize(
    ("asked", "total", "titles"),
    [
        ({"from": "2020"}, 6300, {"Dam", "Relief"}),
        ({"to": "2019"}, 1000, {"Dam"}),
        ({"from": "2020", "to": "2019"}, 7000, {"Dam"}),
        ({"year": "2019,2021"}, 1300, {"Dam", "Relief"}),
        ({"from": "2020", "to": "2020", "year_start": "country"}, 4300, {"Dam", "Relief"}),
        ({"from": "2019", "year_start": "10"}, 6300, {"Dam", "Relief"}),
        ({"to": "2019", "year_start": "4"}, 3000, {"Dam"}),
        ({"fiscal_year": "2019/20"}, 2000, {"Dam"}),
        ({"fiscal_year": "2020", "year_start": "1"}, 6000, {"Dam"}),
        ({"currency": "kes"}, 730_000, {"Dam", "Relief", "Idle"}),
        ({"currency": "local", "prices": "2020", "year": "2020"}, 600_000, {"Dam"}),
        ({"marker": "7"}, 7300, {"Dam", "Relief"}),
        ({"marker": "7:2"}, 7000, {"Dam"}),
        ({"humanitarian": "yes"}, 300, {"Relief"}),
        ({"humanitarian": "false", "finance_group": "loan"}, 7000, {"Dam"}),
        ({"finance_group": "grant"}, 300, {"Relief"}),
        ({"status": "closed"}, 300, {"Relief", "Idle"}),
        ({"measure": "planned", "fiscal_year": "2020/21"}, 9000, {"Dam"}),
        ({"funder": "The Bank"}, 7000, {"Dam"}),
        ({"implementer": "Trust 7", "country": ""}, 7, {"Grants"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_each_control_reaches_the_total_the_list_the_downloads_and_the_feed(client, asked, total, titles):
    page = visit(**{"country": "KE"} | asked)
    assert figure(page) == total
    assert {title for title, _ in listed(page)} == titles
    assert client.get(link(page, "Totals as JSON")).json()["total"] == pytest.approx(total)
    rows, _ = sheets(client.get(link(page, "Download activities (Excel)")).getvalue())
    assert sum(row["value"] or 0 for row in rows) == pytest.approx(total)
    feed = lxml.etree.fromstring(client.get(link(page, "Feed")).content)
    assert {each.text for each in feed.findall("{*}entry/{*}title")} == titles
    sent_again = State.read(QueryDict(urlencode(page.forms[0].form_values()))).with_codes()
    assert sent_again.url("feed") == link(page, "Feed")


def test_fiscal_years_say_their_start_and_keep_it():
    assert bars(visit(country="KE"), "by-year") == {"2019": 1000, "2020": 6000, "2021": 300}
    page = visit(link(visit(country="KE"), "Show in KES and its fiscal years"))
    assert bars(page, "by-year") == {"2018/19": 100_000, "2019/20": 200_000, "2020/21": 430_000}
    assert "start on 1 July. That default is from" in section(page, "year-start")
    assert dict(parse_qsl(urlsplit(link(page, "Totals as JSON")).query))["group_by"].startswith("fiscal_year,")
    for address, value in bar_links(page, "by-year").items():
        assert figure(visit(address)) == value
    everywhere = visit(link(visit(country="KE", fiscal_year="2020/21"), "Remove the filter Country or region: Kenya"))
    assert (figure(everywhere), section(everywhere, "year-start")) == (4300, "Fiscal years start on 1 July.")


def test_constant_prices_are_named():
    series = deflator.current()
    in_2019, in_2020 = (series.indexes[year - series.first_year] for year in (2019, 2020))
    page = visit(prices="2020", year="2019")
    assert figure(page) == pytest.approx(1000 * in_2020 / in_2019, abs=0.01)
    assert "In USD at 2020 prices" in section(page, "by-year")
    assert "not adjusted" not in text(page)


def test_further_controls_are_folded_away_until_one_is_used():
    assert visit(country="KE").xpath("//details[@class='further'][not(@open)]")
    page = visit(funder="XM-BANK", marker="7:2", to="2020")
    assert page.xpath("//details[@class='further'][@open]")
    assert page.forms[0].fields["funder"] == "The Bank"
    assert [text(chip) for chip in page.xpath("//*[@class='chips']//span")] == [
        "Funder The Bank",
        "Year up to 2020",
        "Policy marker Climate change adaptation (principal)",
    ]


@pytest.mark.parametrize(
    "asked",
    [{"from": "soon"}, {"to": "٢٠٢٠"}, {"year_start": "5"}, {"prices": "x"}, {"fiscal_year": "2019/21"}],
    ids=str,
)
def test_a_mistake_in_a_control_is_named(asked):
    assert next(iter(asked.values())) in section(visit(answered=400, **asked), "content")


@pytest.mark.parametrize("month", [1, 4, 7, 10])
@pytest.mark.parametrize("ends", [("2018", "2020"), ("1999", "1999"), ("", "2020"), ("2018", "")])
def test_a_range_comes_back_to_the_form(ends, month):
    assert year_ranges.ends(year_ranges.from_form(*ends, month)) == ends


def test_a_ranking_opens_in_full(client):
    page = visit(q="grants", currency="GBP")
    assert page.xpath("//*[@id='by-implementer']//*[@class='label']/a/@href")[0] == "/organisation/XM-R60?currency=GBP"
    address = urlsplit(link(page, f"List all {PARTNERS}: Implementers"))
    first, second = turned(address.path, "page", **dict(parse_qsl(address.query)))
    assert ranked(first) + ranked(second) == [(f"Trust {n}", round(n * 0.8, 2)) for n in range(PARTNERS, 0, -1)]
    assert (second.findtext(".//tbody//td"), second.xpath("//rect/@width")[0]) == ("51", "16.67%")
    assert figure(visit(link(second, "Filter by Trust 5"))) == 4
    rows, _ = sheets(client.get(link(first, "Download (Excel)")).getvalue())
    assert [row["implementer_name"] for row in rows[:2]] == ["Trust 60", "Trust 59"]


def test_an_organisations_and_an_activitys_rankings_open_in_full():
    assert ranked(visit(link(visit("/organisation/XM-T"), f"List all {PARTNERS}: To whom")))[0] == ("Trust 60", 60)
    page = visit(link(visit("/activity/XM-T-GRANTS"), "List all 2: Spending by country or region"))
    assert page.xpath("//tbody//data/@value") == ["1281.00", "549.00"]
    for path in ("/ranking", "/organisation/XM-T", "/activity/XM-T-IDLE"):
        assert "hopes" in section(visit(path, answered=400, by="hopes"), "content")


def test_no_page_draws_a_single_bar():
    for path in ("/?year=2021", "/ranking?by=funder&year=2019", "/activity/XM-T-RELIEF", "/ranking?by=publisher"):
        page = visit(path)
        assert page.xpath("//data") and not page.xpath("//svg/rect"), path


def test_the_other_pages_follow_into_any_currency():
    page = visit("/activity/XM-T-RELIEF", currency="KES")
    assert figure(page, "spending") == 30_000
    assert "300.00 USD 30,000.00" in section(page, "transactions")
    assert figure(visit("/organisation/XM-R7", currency="KES"), "total-receives") == 700
    visit("/organisation/XM-R7", answered=400, currency="XYZ")


@pytest.mark.parametrize("query", ["marker=7&finance_group=grant", "funder=XM-BANK&q=dam", "country=KE&currency=KES"])
def test_a_second_visit_adds_nothing_up_and_lists_no_keys(query, monkeypatch):
    first = visit(f"/?{query}")
    for name in ("rows", "table"):
        monkeypatch.delattr(Tables, name)
    monkeypatch.delattr(Listing, "_select")
    assert text(visit(f"/?{query}")) == text(first)
