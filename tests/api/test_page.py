import jsonschema
import orjson
import pytest

from iaticloud import registry
from iaticloud.api.query import fields
from tests.api.sample import A1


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


def test_the_page_runs_queries_and_finds_fields_from_this_host_alone(api, here, page):
    from playwright.sync_api import expect

    with here.web() as url:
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
            page.get_by_role("link", name="csv").click()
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
