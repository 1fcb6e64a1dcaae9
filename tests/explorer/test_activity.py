import io

import openpyxl
import pytest

from direct_indexing.explorer.shared.addresses import activity_url
from tests.explorer.data import AWKWARD_IDENTIFIERS, CHILDREN, PAYMENTS, SCRIPT
from tests.explorer.pages import figure, link, section, text, titles, turned, visit

pytestmark = pytest.mark.usefixtures("indexed")

WELLS = "/activity/XM-T-WELLS"


def test_it_shows_what_was_published(indexed):
    page = visit(WELLS)
    for name, expected in (
        ("content", "Water for schools Published by Test agency Implementation"),
        ("about", "Clean water and sanitation"),
        ("organisations", "The Treasury Funding"),
        ("transactions", "1 Mar 2021 Expenditure 800.00 EUR 1,000.00"),
        ("transactions", "77.00 KPW not converted"),
        ("results", "Wells working Baseline: 12% (2018) Period Target Actual 1 Jan 2020 to 31 Dec 2020 85% 71%"),
        ("source", "agency/main"),
        ("problems", "Not converted"),
    ):
        assert expected in section(page, name)
    assert "Actual start 15 Jan 2019 Countries and regions Kenya 60% Uganda 40%" in text(page)
    assert link(page, "The plan") == "https://example.org/plan.pdf"
    assert str(indexed) not in text(page)


@pytest.mark.parametrize(("currency", "rate"), [("USD", 1), ("GBP", 0.8)])
def test_its_money_agrees_with_the_totals(client, currency, rate):
    page = visit(WELLS, currency=currency)
    for name, types, value in (("spending", "3,4", 2000), ("commitments", "2", 5000), ("budgets", "budget", 3660)):
        asked = {"type": types, "q": 'iati_identifier:"XM-T-WELLS"', "currency": currency}
        assert figure(page, name) == client.get("/api/v2/totals", asked).json()["total"] == value * rate
    assert f"Loan Repayment {30 * rate:.2f} {currency}" in section(page, "money")
    assert "not converted 1 value (77.00 KPW)" in section(page, "money")


def test_money_by_year():
    assert "2020 3,660 5,000 1,000 2021 – – 1,000 Total 3,660 5,000 2,000" in section(visit(WELLS), "money")


def test_funding_shows_on_both_sides_though_only_one_declares_it():
    wells, pumps = visit(WELLS), visit("/activity/XM-N-PUMPS")
    assert titles(wells, "funded") == ["Water pumps"]
    assert titles(pumps, "funding") == ["Water for schools"]
    assert not wells.xpath("//*[@id='funding']") + pumps.xpath("//*[@id='funded']")
    assert "Village trust – 1,000" in section(wells, "recipients")
    assert "The Treasury" in section(wells, "funders")
    assert "Test agency – 1,000" in section(pumps, "funders")


def test_children_and_transactions_are_paged():
    pages = list(turned("/activity/XM-T-BIG", "children"))
    children = [text(each) for page in pages for each in page.xpath("//*[@id='children']//li/div/a")]
    assert (len(pages), sorted(children)) == (3, sorted(f"Part {n}" for n in range(CHILDREN)))
    assert "Part 11 Test agency Nepal 11 USD Part 12 Test agency Nepal None counted" in section(pages[0], "children")
    assert "XM-T-ABSENT Not in this index" in section(pages[0], "children")
    assert link(visit("/activity/XM-T-BIG-7"), "Wells") == "/activity/XM-T-BIG"

    pages = list(turned("/activity/XM-T-BIG", "transactions"))
    values = [float(text(each)) for page in pages for each in page.xpath("//td[@data-label='In USD']")]
    assert (len(pages), sorted(values)) == (3, list(range(PAYMENTS)))


def test_its_downloads_are_whole(client):
    page = visit("/activity/XM-T-BIG")
    book = openpyxl.load_workbook(io.BytesIO(client.get(link(page, "Download transactions (Excel)")).getvalue()))
    assert book["Data"].max_row == PAYMENTS + 1
    assert client.get(link(page, "IATI XML")).getvalue().count(b"<transaction>") == PAYMENTS
    assert client.get(link(page, "JSON")).json()["response"]["numFound"] == 1


@pytest.mark.parametrize("identifier", AWKWARD_IDENTIFIERS)
def test_any_identifier_has_an_address(identifier):
    assert activity_url(identifier) in visit(q="awkward").xpath("//a/@href")
    assert text(visit(activity_url(identifier)).find_class("identifier")[0]) == identifier


def test_a_typed_address_may_have_slashes_and_another_case():
    assert "Awkward" in section(visit("/activity/xm-t/2020//a b/"), "content")


def test_a_hidden_duplicate_says_which_copy_counts():
    [address] = visit(WELLS).xpath("//*[@id='copies']//a/@href")
    hidden = visit(address)
    assert "Old water" in section(hidden, "content")
    assert figure(hidden, "spending") == 9000
    assert "The copy that counts is in agency/main" in text(hidden.find_class("notice")[0])
    assert link(hidden, "The copy that counts") == WELLS
    assert not visit(WELLS).find_class("notice")


def test_a_secondary_report_says_that_it_is_not_counted():
    assert "totals leave it out unless" in text(visit("/activity/XM-W-1"))


@pytest.mark.parametrize("path", ["/activity/nothing", "/activity/", "/activity/%00", "/activity/%3Cb%3Ex"])
def test_an_unknown_activity(path):
    page = visit(path, answered=404)
    assert "Activity not found" in text(page)
    assert not page.xpath("//b")


def test_publishers_text_stays_text_and_only_web_links_are_links(client):
    page = visit("/activity/XM-T-EVIL")
    assert page.xpath("//*[@id='documents']//a/@href") == ['https://example.org/"onmouseover="x']
    for each in (page, visit(country="298"), visit(q=SCRIPT, publisher=SCRIPT)):
        assert SCRIPT in text(each)
        assert not each.xpath("//script[not(@src='/static/explorer/search.js')] | //@onmouseover | //@style")
    assert "default-src 'none'" in client.get("/activity/XM-T-EVIL")["Content-Security-Policy"]
