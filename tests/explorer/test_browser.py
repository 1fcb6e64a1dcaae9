import pytest

from direct_indexing.explorer.shared.addresses import activity_url
from tests.explorer.accessibility import serious_faults
from tests.explorer.data import AWKWARD_IDENTIFIERS
from tests.explorer.pages import sheets

PAGES = (
    *("/", "/?country=KE&year_start=7&prices=2020&q=water", "/ranking?by=implementer", "/?year=soon"),
    *("/activity/XM-T-WELLS", "/organisation/XM-T", "/check", "/publisher/agency"),
)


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

    page.locator("#activities").get_by_role("link", name="Water for schools").click()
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
    for path in (*PAGES, "/?q=" + "x" * 200, "/activity/XM-T-EVIL", "/activity/XM-T-BIG"):
        page.goto(address + path)
        assert page.evaluate("document.documentElement.scrollWidth") == width, path


@pytest.mark.parametrize("path", PAGES)
def test_axe_finds_no_serious_fault(page, address, path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    assert page.goto(address + path).status == (400 if "soon" in path else 200)
    assert serious_faults(page) == []
    assert all(url.startswith(address) for url in requested)


def test_the_map_the_form_and_a_ranking_work_without_scripts(chromium, address):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        page.locator("#map a[href='/?country=KE']").click()
        page.wait_for_url("**/?country=KE")
        assert page.locator("#map circle").count() == 1

        page.get_by_label("From", exact=True).select_option("2020")
        page.get_by_text("More filters").click()
        page.get_by_label("Years", exact=True).select_option(label="The country’s fiscal year")
        page.get_by_role("button", name="Apply").click()
        page.wait_for_url("**/*from=2020*")
        assert page.inner_text("#total") == "600.00 USD"
        assert page.inner_text("#year-start").startswith("Fiscal years start on 1 July.")

        page.get_by_role("link", name="List all 2: Sectors").click()
        assert page.locator(".ranked data").all_inner_texts() == ["450", "150"]


def test_a_script_completes_names_and_keeps_the_address_short(page, address):
    page.goto(address)
    page.get_by_text("More filters").click()
    page.get_by_label("Funder", exact=True).fill("treas")
    offered = page.wait_for_selector("#funder-names option", state="attached")
    assert (offered.get_attribute("value"), offered.text_content()) == ("XM-TREASURY", "The Treasury")
    page.get_by_label("Funder", exact=True).fill("The Treasury")
    page.keyboard.press("Enter")
    page.wait_for_url("**/?measure=spending&currency=USD&funder=The+Treasury")
    assert "Funder The Treasury" in page.inner_text(".chips")
