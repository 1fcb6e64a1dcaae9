"""A country's brief. A dollar is 100 KES, from 2019 on. Kenya's years start in July."""

import io
from datetime import date
from urllib.parse import parse_qsl, urlsplit

import openpyxl
import pypdfium2
import pytest
from django.core.management import call_command
from django.test import Client

from direct_indexing.explorer.country_page import years
from harness import ROOT
from legacy_currency_convert.countries import editing
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write
from tests.explorer.accessibility import serious_faults
from tests.explorer.pages import bar_links, bars, figure, link, listed, section, text, visit

NEXT_YEAR = date.today().year + 1  # noqa: DTZ011
AHEAD = f"{NEXT_YEAR}/{(NEXT_YEAR + 1) % 100:02}"
RATES = "month,currency,sdr_per_unit\n" + "".join(
    f"{year}-{month:02},{currency},{rate}\n"
    for year in range(2019, 2023)
    for month in range(1, 13)
    for currency, rate in (("USD", 0.8), ("KES", 0.008), ("ETB", 0.02), ("EUR", 1))
)
LONG = "International Programme for the Sustainable Improvement of Everything " * 6
FORMULA = "=1+1 &lt;script&gt;alert(1)&lt;/script&gt;"
FILL_LISTS = """(count) => {
    const caveats = document.querySelector(".caveats");
    caveats.innerHTML = caveats.firstElementChild.outerHTML.repeat(count);
    const dataset = "<li><div><a>Title</a><p class=facts>Source</p></div></li>";
    document.querySelector("#hdx > :last-child").outerHTML = `<ul class=listing>${dataset.repeat(5)}</ul>`;
}"""


def project(place, sector, funder, finance=110, name=None):
    return (
        f'<participating-org ref="XM-{funder}" role="1"><narrative>{name or funder}</narrative></participating-org>'
        f'<recipient-country code="{place}"/><sector code="{sector}"/><default-finance-type code="{finance}"/>'
        "<location><point><pos>0.5 37.5</pos></point></location>"
    )


def plan(element, value, year=NEXT_YEAR):
    period = f'<period-start iso-date="{year}-08-01"/><period-end iso-date="{year}-08-31"/>'
    return f'<{element}>{period}<value value-date="2020-03-01">{value}</value></{element}>'


def crowded(number):
    """One of Ethiopia's, where every list overflows, every name is long and nearly every caveat applies."""
    body = project("ET", 99000 + number, f"F{number}", (110, 421, 510, 1100, "")[number % 5], f"{number} {LONG}")
    body += "".join(transaction(10**9 + number, day=f"{year}-03-01") for year in range(1990, 2026))
    body += transaction(5, currency=f"KP{'ABCDEFGHIJKL'[number]}") + transaction("much") + transaction(5, day="never")
    body += transaction(5, kind=99) + plan("planned-disbursement", 5, NEXT_YEAR - 1 + number) + plan("budget", 5)
    body += '<sector code="72010" percentage="30"/>'
    return activity(f"XM-T-ET{number}", body, title=LONG)


WELLS = project("KE", 14030, "Sweden") + plan("budget", 70) + plan("planned-disbursement", 30)
WELLS += transaction(100, day="2020-06-30") + transaction(200, day="2020-07-01") + transaction(40, day="2010-03-01")
RELIEF = project("KE", 72010, "Bank", 421) + transaction(5000, day="2021-03-01", currency="KES")
IN_ETHIOPIA = '<recipient-country code="ET"/>' + transaction(9)
FILES = {
    "agency/main": iati(
        activity("XM-T-WELLS", WELLS),
        activity("XM-T-RELIEF", RELIEF, title=FORMULA, humanitarian="1"),
        activity("XM-T-UG", project("UG", 14030, "Sweden") + transaction(7)),
        activity("XM-T-AFRICA", '<recipient-region code="298"/>' + transaction(11)),
        activity("XM-T-NOWHERE", transaction(13)),
        activity("XM-T-TWICE", IN_ETHIOPIA),
        *map(crowded, range(12)),
    ),
    "copier/old": iati(activity("XM-T-TWICE", IN_ETHIOPIA, updated="2015-01-01")),
    "watcher/main": iati(activity("XM-W-1", IN_ETHIOPIA, reporter='ref="XM-W" secondary-reporter="1"')),
}


@pytest.fixture(scope="module", autouse=True)
def indexed(reset, tmp_path_factory):
    reset()
    folder = tmp_path_factory.mktemp("brief")
    (folder / "rates.csv").write_text(RATES)
    call_command("import_rates", folder / "rates.csv", stdout=io.StringIO())
    index_paths(*write(folder, FILES))
    call_command("hdx", "register", str(ROOT / "examples/hdx/example-water-points.json"), stdout=io.StringIO())


@pytest.fixture(scope="module")
def address(indexed, here):
    with here.web() as served:
        yield served


def totals(**parameters):
    return Client().get("/api/v2/totals", parameters).json()


def test_a_brief_is_in_the_countrys_currency_and_fiscal_years():
    page = visit("/country/KE")
    assert figure(page) == 35_000 and "2019/20 to 2020/21" in section(page, "summary")
    assert "years start on 1 July. That default is from the CIA World Factbook of 2019." in section(page, "terms")
    assert bars(page, "by-year") == {"2019/20": 10_000, "2020/21": 25_000}
    assert bars(page, "by-funder") == {"Sweden": 30_000, "Bank": 5_000}
    assert bars(page, "by-finance_group") == {"Grants": 30_000, "Loans": 5_000}
    assert bars(page, "by-humanitarian") == {"Development": 30_000, "Humanitarian": 5_000}
    assert "Known grants 86% Humanitarian 14%" in section(page, "summary")
    assert listed(page) == [("Wells", 30_000), ("=1+1 <script>alert(1)</script>", 5_000)] and not page.xpath("//script")
    assert f"{AHEAD} 7.00k 3.00k" in section(page, "plans")
    assert "has no country or region 1,300.00 KES" in section(page, "caveats")
    assert "Water Points" in section(page, "hdx") and "2 locations" in section(page, "map")
    assert link(page, "Sweden") == "/organisation/XM-SWEDEN?currency=KES"


@pytest.mark.parametrize("chosen", [{}, {"currency": "eur", "prices": 2020, "year_start": 1, "from": 2010, "to": 2021}])
def test_every_figure_is_that_of_the_totals_and_of_its_link(chosen):
    page = visit("/country/KE", **chosen)
    explorer = link(page, "Open in the explorer")
    asked = dict(parse_qsl(urlsplit(explorer).query))
    assert figure(page) == figure(visit(explorer)) == pytest.approx(totals(**asked)["total"], abs=0.005)
    for name in ("funder", "sector", "finance_group", "humanitarian"):
        values = sorted(row["value"] for row in totals(**asked, group_by=name)["rows"])
        assert sorted(bars(page, f"by-{name}").values()) == pytest.approx(values, abs=0.005)
    linked = {each.get("href"): float(each.find("data").get("value")) for each in page.xpath("//*[@id='plans']//td/a")}
    for name in ("year", "sector", "finance_group", "humanitarian"):
        linked |= {url: value for url, value in bar_links(page, f"by-{name}").items() if value}
    assert len(linked) >= 10
    assert {url: figure(visit(url)) for url in linked} == linked


def test_money_from_before_the_rates_is_stated():
    page = visit(link(visit("/country/KE"), "Show all years"))
    assert figure(page) == 35_000
    assert (
        "lacks exchange rates for some or all of 2009/10, when US$40 was spent. In all, 1 value is left out"
        in section(page, "rate-gap")
    )
    assert figure(visit(link(page, "Show this in US dollars"))) == 390
    assert "could be converted into KES" in section(visit("/country/KE", currency="KES", to=2010), "summary")


@pytest.mark.parametrize(
    ("path", "total", "reason"),
    [
        ("/country/UG", 7, "UGX, the currency of Uganda, has no exchange rates here"),
        ("/country/KE?fiscal_year=2009/10", 40, "no exchange rates for most of this spending"),
        ("/country/KE?prices=2010&year=2010", 40, "no exchange rates for 2010"),
        ("/country/298", 11, "A region has only the money that names no country"),
    ],
)
def test_dollars_serve_where_the_own_currency_cannot(path, total, reason):
    page = visit(path)
    assert section(page, "total") == f"{total}.00 USD" and reason in section(page, "terms")
    assert not page.xpath("//*[@class='bar']//svg"), "a lone value is not drawn"


def test_an_operators_edit_shows_at_once():
    editing.save("KE", "EUR", 1)
    page = visit("/country/KE")
    editing.reset("KE")
    assert bars(page, "by-year") == {"2020": 240, "2021": 40} and "operator set" in section(page, "terms")


def test_names_redirect_and_mistakes_are_explained():
    for typed in ("ke", "KEN", "kenya", "KE/"):
        assert Client().get(f"/country/{typed}?prices=2020")["Location"] == "/country/KE?prices=2020"
    assert Client().get("/country/Côte d'Ivoire")["Location"] == "/country/CI"
    assert "No spending in Tuvalu is published in the data here" in section(visit("/country/TV"), "summary")
    assert "is published for these years" in section(visit("/country/KE", year="2015"), "summary")
    for path, status, words in (
        ("Kenyya", 404, "Did you mean KE"),
        ("KE,UG", 404, "one country or region"),
        ("unspecified", 404, "one country or region"),
        ("K%00E", 404, "not found"),
        ("KE?sector=140", 400, "no parameter sector"),
        ("KE?year_start=5", 400, "1, 4, 7 or 10"),
        ("KE?currency=XYZ", 400, "no rates for XYZ"),
        ("KE?from=soon", 400, "take a year"),
        ("KE?from=0001", 400, "take a year from 1900"),
        ("KE?year=2019,2021", 400, "one run of years"),
        ("KE?year=2019&year_start=7", 400, "calendar year"),
        ("KE?format=pdf", 400, "downloads as xlsx"),
    ):
        assert words in text(visit(f"/country/{path}", answered=status))


@pytest.mark.parametrize(
    ("spending", "expected"),
    [
        (dict.fromkeys(range(2000, 2027), 5), (2021, 2026)),
        (dict.fromkeys(range(2000, 2021), 100) | {2024: 1, 2109: 500}, (2016, 2020)),
        (dict.fromkeys(range(2018, 2026), 100) | {2019: 10**6}, (2021, 2025)),
        ({2010: 5, 2020: -5}, (2020, 2020)),
        ({2030: 5}, (2030, 2030)),
        ({}, (2026, 2026)),
    ],
)
def test_the_usual_years(spending, expected):
    shown = years.usual_range(spending, this_year=2026)
    assert (shown[0], shown[-1]) == expected


def test_the_workbook_has_a_sheet_for_each_table():
    response = Client().get(link(visit("/country/KE", **{"from": 2009}), "Download the workbook"))
    book = openpyxl.load_workbook(io.BytesIO(response.getvalue()))
    tables = {sheet.title: list(sheet.values) for sheet in book}
    assert tables["Years"] == [("Fiscal year", "Spending (KES)"), ("2019/20", 10_000), ("2020/21", 25_000)]
    for title in ("Funders", "Sectors", "Grants and loans", "Humanitarian and development", "Largest activities"):
        assert [row[-1] for row in tables[title][1:]] == [30_000, 5_000]
    assert tables["Forward budgets"][1:] == [(AHEAD, 7_000, 3_000)]
    assert "Water Points" in tables["HDX datasets"][1][0]
    assert book["Largest activities"]["B3"].data_type == "s"
    notes = dict(tables["Notes"])
    assert notes["Total"] == "35,000.00 KES" and "40.00 USD" in notes["Years without exchange rates"]
    assert "1 July" in notes["Start of the year"] and "KE" in response["Content-Disposition"]


def test_the_workbook_shows_whole_names_and_amounts_with_their_thousands_apart(client):
    book = openpyxl.load_workbook(io.BytesIO(client.get("/country/KE?format=xlsx").getvalue()))
    assert {cell.number_format for cell in book["Sectors"]["C"][1:]} == {"#,##0.00"}
    assert book["Sectors"].column_dimensions["B"].width > 60 and book["Sectors"]["A1"].font.bold


def test_it_works_by_keyboard_without_scripts_or_other_hosts(chromium, address):
    with chromium.new_context(java_script_enabled=False) as context:
        page, requested = context.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{address}/country/kenya")
        page.get_by_label("Currency", exact=True).focus()
        for key in ("ArrowDown", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        page.wait_for_url("**/country/KE?*currency=USD*")
        assert page.inner_text("#total") == "350.00 USD"
        assert all(url.startswith(address) for url in requested)


def test_the_fullest_brief_is_accessible_fits_a_phone_and_prints_on_two_sheets(page, address):
    page.goto(f"{address}/country/ET?currency=ETB&from=1980&to=2030")
    assert page.locator(".notice").count() == 2 and page.locator(".caveats > div").count() >= 9
    assert serious_faults(page) == []
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    # No data has every caveat and five datasets at once, so the lists are filled here. Past eleven, the layout changes.
    for caveats in (11, 17):
        page.evaluate(FILL_LISTS, caveats)
        sheets = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
        assert [tuple(round(side * 25.4 / 72) for side in sheet.get_size()) for sheet in sheets] == [(210, 297)] * 2
        first, second = (sheet.get_textpage().get_text_range() for sheet in sheets)
        assert "Humanitarian and development" in first and "The workbook has every row" in " ".join(second.split())


def test_a_search_and_its_rankings_say_when_their_currency_lacks_rates():
    for path in ("/?country=KE&currency=KES", "/ranking?by=funder&country=KE&currency=KES"):
        assert "of 2010, when US$40 was spent. In all, 1 value is left out." in section(visit(path), "rate-gap")
    assert figure(visit(link(visit(country="KE", currency="KES"), "Show this in US dollars"))) == 390
    assert not visit(country="KE", currency="KES", year="2020").xpath("//*[@id='rate-gap']")


def test_a_search_offers_the_countrys_currency_only_if_it_can_show_the_money():
    assert "Show in KES" in section(visit(country="KE"), "map")
    for asked in ({"year": "2010"}, {"prices": "2010"}):
        assert "KES" not in section(visit(country="KE", **asked), "map")


def test_a_brief_says_what_its_figures_cannot_show():
    assert "so they are estimates" in section(visit("/country/KE", currency="USD", prices="2090"), "terms")
    assert "that of the whole world" in section(visit("/country/KE"), "caveats")
    assert "may be loans too" in section(visit("/country/ET"), "by-finance_group")
    assert "may be loans too" not in section(visit("/country/KE"), "by-finance_group")
