import pytest

from direct_indexing.explorer.shared.addresses import activity_url
from tests.explorer.data import AWKWARD_IDENTIFIERS
from tests.explorer.pages import sheets


@pytest.fixture(scope="module")
def address(indexed, here):
    with here.web() as served:
        yield served


def test_search_filter_open_and_download(page, address):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)
    page.get_by_role("searchbox").fill("water")
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**/?q=water*")
    assert page.inner_text("#total") == "2,500.00 USD"

    page.get_by_label("Country or region", exact=True).select_option(label="Kenya")
    page.get_by_label("Currency").select_option("GBP")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("**/*country=KE*")
    assert (total := page.inner_text("#total")) == "1,280.00 GBP"

    with page.expect_download() as download:
        page.get_by_role("link", name="Download totals (Excel)").click()
    rows, notes = sheets(download.value.path().read_bytes())
    assert f"{sum(row['value'] for row in rows):,.2f} GBP" == notes["Total"] == total

    page.get_by_role("link", name="Water for schools").click()
    page.wait_for_url("**/activity/XM-T-WELLS?currency=GBP")
    assert page.inner_text("#spending") == "£1,600"
    assert all(url.startswith(address) for url in requested)
    # A breach of the content security policy, or a missing file, would be logged.
    assert complaints == []


def test_by_keyboard_alone(page, address):
    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                return
        pytest.fail(f"{selector} cannot be reached")

    page.goto(address)
    tab_to("[name=q]")
    page.keyboard.type("pumps\n")
    page.wait_for_url("**/?q=pumps*")
    tab_to("#by-year a")
    page.keyboard.press("Enter")
    page.wait_for_url("**/*year=2019")
    tab_to("#activities a.title")
    page.keyboard.press("Enter")
    page.wait_for_url("**/activity/XM-N-PUMPS")


def test_awkward_addresses_survive_the_browser(page, address):
    for identifier in AWKWARD_IDENTIFIERS:
        page.goto(address + activity_url(identifier))
        assert page.inner_text(".identifier") == identifier


@pytest.mark.parametrize("width", [320, 768])
def test_nothing_runs_off_a_small_screen(page, address, width):
    page.set_viewport_size({"width": width, "height": 700})
    for path in ("/", "/?q=" + "x" * 200, "/activity/XM-T-WELLS", "/activity/XM-T-EVIL", "/activity/XM-T-BIG"):
        page.goto(address + path)
        assert page.evaluate("document.documentElement.scrollWidth") == width, path
