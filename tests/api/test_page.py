import io

import jsonschema
import lxml.html
import openpyxl
import orjson
import pytest
from playwright.sync_api import expect

from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.parsing import OPTIONS
from iaticloud import registry
from iaticloud.api.query import fields
from tests.api.sample import A1
from tests.explorer.accessibility import serious_faults


@pytest.mark.parametrize("example", registry.declared("api", "EXAMPLES"), ids=lambda example: example.title)
def test_an_example_runs(api, example):
    response = api.client.get(example.address)
    assert response.status_code == 200, response.content


def test_the_openapi_file_describes_the_documents_that_are_returned(api):
    described = orjson.loads(api.client.get("/api/openapi.json").getvalue())
    assert {
        f"/api/v2/{name}"
        for name in (*fields.public_cores(), "totals", "suggest", "convert", "chain", "changes", "tables", "snapshot")
    } == described["paths"].keys()
    for core in ("activity", "transaction", "dataset", "publisher"):
        schema = described["components"]["schemas"][core] | {"additionalProperties": False}
        for document in api.docs("fl=*", core):
            jsonschema.Draft202012Validator(schema).validate(document)


def test_every_parameter_of_totals_is_documented_and_can_be_built(api):
    page = lxml.html.fromstring(api.client.get("/api/").content)
    taken = {*DIMENSIONS, *OPTIONS, "wt"}
    assert set(page.xpath("//*[@id='totals']//dt/code/text()")) == taken
    assert set(page.xpath("//*[@id='build-totals']//input[@type!='hidden' or not(@type)]/@name")) == taken


def test_an_address_is_only_ever_text_on_the_page(api):
    typed = "</textarea><script>alert(1)</script>"
    page = lxml.html.fromstring(api.client.get("/api/", {"endpoint": "totals", "q": typed}).content)
    assert page.xpath("//textarea/text()") == [f"q={typed}"] and len(page.xpath("//script")) == 1
    page = lxml.html.fromstring(api.client.get("/api/", {"endpoint": "../../admin"}).content)
    assert "no such endpoint" in page.get_element_by_id("links").text_content() and not page.xpath("//a[@id='address']")


def test_the_counts_of_any_facet_are_a_table(api):
    heading = ["facet", "value", "count"]
    kenya = "fq=iati_identifier:XM-A-1 OR iati_identifier:XM-A-1-2&wt=facets-csv"
    assert api.csv(f"{kenya}&facet.field=recipient_country_code&facet.mincount=1&facet.query=girls&json.nl=map") == [
        heading,
        ["recipient_country_code", "KE", "2"],
        ["recipient_country_code", "UG", "1"],
        ["query", "girls", "1"],
    ]
    years = "facet.range=activity_date_start_common&facet.range.start=2020&facet.range.end=2021-01-01&facet.range.gap=+1YEAR"
    assert [row[1:] for row in api.csv(f"{kenya}&{years}&facet.range.other=after")[1:]] == [
        ["2020-01-01T00:00:00Z", "1"],
        ["after", "1"],
    ]
    assert api.csv(f"{kenya}&facet.pivot=reporting_org_ref,recipient_country_code")[:2] == [
        ["facet", "value", "value_2", "count"],
        ["reporting_org_ref,recipient_country_code", "xm-a", "KE", "2"],
    ]
    sums = "json.facet={by:{type:terms,field:transaction_type,facet:{usd:'sum(transaction_value_usd)'}}}"
    assert api.csv(f"fq=iati_identifier:XM-A-1&wt=facets-csv&{sums}", "transaction") == [
        [*heading, "usd"],
        ["by", "3", "2", "200"],
        ["by", "4", "1", "-25.5"],
    ]
    called_value = api.csv(f"fq=iati_identifier:XM-A-1&wt=facets-csv&{sums.replace('{usd:', '{value:')}", "transaction")
    assert called_value[:2] == [[*heading, "figure_value"], ["by", "3", "2", "200"]]
    book = openpyxl.load_workbook(io.BytesIO(api.body("wt=facets-xlsx&facet.query=iati_identifier:XM-A-1")))
    assert list(book.active.values) == [tuple(heading), ("query", "iati_identifier:XM-A-1", 1)]
    assert "Add facet.field" in api.refusal("wt=facets-csv")


@pytest.fixture(scope="module")
def url(api, here):
    with here.web() as served:
        yield served


def test_the_page_runs_queries_and_finds_fields_from_this_host_alone(url, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{url}/api/")
    expect(page.locator("#reply")).to_contain_text(A1)
    page.get_by_role("link", name="Count by publisher").click()
    expect(page.locator("#reply")).to_contain_text("Beta Trust")
    page.get_by_label("Parameters, one on each line").fill("q=clinics\nfl=description_narrative")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#reply")).to_contain_text("<x>wells</x>")
    with page.expect_download() as download:
        page.get_by_role("link", name="csv", exact=True).click()
    assert "HYPERLINK" in download.value.path().read_text(encoding="utf-8")
    page.get_by_label("Parameters, one on each line").fill("q=sector_cod:1")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#reply")).to_contain_text("Did you mean sector_code?")
    page.get_by_label("Parameters, one on each line").fill("fl=iati_identifier,titel")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#status")).to_contain_text("fl gave nothing for: titel")
    page.get_by_label("Find a field").fill("any_country")
    expect(page.locator("tbody tr:visible").first).to_contain_text("any_country_code")
    assert all(address.startswith(url) for address in asked)


def test_a_built_total_is_kept_in_the_address(url, page):
    page.goto(f"{url}/api/")
    page.get_by_text("Build a total").click()
    page.get_by_role("checkbox", name="year", exact=True).check()
    page.locator("#build-totals").get_by_role("combobox", name="country").fill("UG")
    page.get_by_role("button", name="Build").click()
    expect(page).to_have_url(f"{url}/api/?endpoint=totals&group_by=year&country=UG")
    expect(page.get_by_label("Parameters, one on each line")).to_have_value("group_by=year\ncountry=UG")
    expect(page.locator("#reply")).to_contain_text('"year": 2021')

    page.go_back()
    expect(page.locator("#reply")).to_contain_text(A1)
    page.go_forward()
    page.reload()
    expect(page.get_by_role("checkbox", name="year", exact=True)).to_be_checked()
    expect(page.locator("#reply")).to_contain_text('"year": 2021')
    page.set_viewport_size({"width": 375, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert serious_faults(page) == []


def test_counts_are_exported_without_scripts(url, chromium):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{url}/api/")
        page.get_by_label("Parameters, one on each line").fill("facet.field=reporting_org_narrative\nfacet.limit=1")
        page.get_by_role("button", name="Run").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="facets-csv").click()
        counts = download.value.path().read_text(encoding="utf-8-sig")
        assert download.value.suggested_filename == "activity.facets.csv"
        assert "Alpha Aid" in counts and "Beta Trust" in counts
