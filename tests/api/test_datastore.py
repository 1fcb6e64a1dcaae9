"""The official Datastore's dialect, on invented files."""

import csv
import io

import orjson
import pytest
from lxml import etree

from direct_indexing.datastore.cores import collections
from iaticloud import registry
from solr import schema
from tests.direct_indexing.support import activity, budget, iati, transaction, write


def at(*positions):
    return "".join(f"<location><point><pos>{position}</pos></point></location>" for position in positions)


def about(text):
    return f"<description><narrative>{text}</narrative></description>"


WELLS = activity(
    "W",
    about("Boreholes, pumps &amp; tanks")
    + '<recipient-country code="KE"/><sector code="14030"/><sector code="A,B" vocabulary="99"/>'
    + at("-1.28 36.82", "200 10", "0 0")
    + '<participating-org ref="XM-Fund" role="1"/><participating-org ref="xm-small" role="4"/>'
    + '<tag code="COVID-19" vocabulary="99"/>'
    + '<document-link url="https://example.org/Annual_Report-2020.PDF?a=(1)" format="application/pdf"/>'
    + budget(500)
    + transaction(100, body=about("cement"))
    + transaction(7, kind=4, body=about("diesel") + '<recipient-country code="UG"/>'),
    humanitarian="1",
    reporter='ref="XM-T" type="10" secondary-reporter="0"',
)
FILES = {
    "t/all": iati(
        WELLS, activity("W-1", at("-17.5 179.5") + transaction(3), title="Reefs"), activity("S", at("-14 -172"))
    ),
    "u/copy": iati(activity("w-1", title="Reefs", updated="2010-01-01")),
}


@pytest.fixture(scope="module")
def site(indexed, tmp_path_factory):
    return indexed(*write(tmp_path_factory.mktemp("datastore"), FILES))


def get(site, path, status=200, **parameters):
    response = site.client.get(f"/datastore/{path}", parameters, headers={"Ocp-Apim-Subscription-Key": "any"})
    body = response.getvalue()
    assert response.status_code == status, body
    return body


def docs(site, path, **parameters):
    return orjson.loads(get(site, path, **{"sort": "id asc"} | parameters))["response"]["docs"]


def test_an_activity_has_the_datastores_names_and_types(site):
    [wells] = docs(site, "activity/select", q="iati_identifier_exact:W")
    expected = {"xml_lang": "en", "title_narrative_xml_lang": ["en"], "reporting_org_secondary_reporter": False}
    assert wells.items() >= (expected | {"dataset_version": "2.03", "transaction_value": [100, 7]}).items()
    assert wells["dataset_generated_datetime"] == "2021-01-01T00:00:00Z"
    assert not [name for name in wells if "." in name or "usd" in name]


def test_the_key_is_ignored_and_never_repeated(site):
    assert b"secret" not in get(site, "activity/select", q="*:*", **{"subscription-key": "secret"})


def test_a_row_is_its_whole_activity_with_its_own_values_as_lists(site):
    [row] = docs(site, "transaction/select", q="transaction_value:7 AND budget_value:500")
    assert (row["transaction_value"], row["transaction_transaction_type_code"]) == ([7], ["4"])
    assert (row["budget_value"], row["sector_code"], row["humanitarian"]) == ([500], ["14030", "A,B"], True)
    [row] = docs(site, "budget/select", q="transaction_recipient_country_code:ug")
    assert (row["budget_value"], row["transaction_value"]) == ([500], [100, 7])
    assert "transaction_value" not in docs(site, "budget/search", q="boreholes")[0]


@pytest.mark.parametrize(
    ("parameters", "values"),
    [
        ({"q": "boreholes"}, [7, 100]),
        ({"q": "cement"}, [100]),
        ({"q": "cement pump", "q.op": "AND"}, [100]),
        ({"q": "boreholes -cement"}, [7]),
        ({"q": "iati_text:tanks"}, [7, 100]),
        ({"q": "boreholes", "qf": "title_narrative"}, []),
    ],
)
def test_a_rows_text_is_its_own_and_its_activitys_but_not_its_siblings(site, parameters, values):
    assert sorted(row["transaction_value"][0] for row in docs(site, "transaction/search", **parameters)) == values


def test_an_activity_comes_as_published_in_xml_and_nested_json(site):
    [published] = etree.fromstring(get(site, "activity/iati", q="recipient_country_code:KE", fl="id", wt="csv"))
    assert etree.tostring(published, with_tail=False) == etree.tostring(etree.fromstring(WELLS))
    empty = etree.fromstring(get(site, "activity/iati", q="*:*", start=3))
    assert (len(empty), empty.get("generated-datetime")) == (0, "")
    [document] = docs(site, "activity/iati_json", q="iati_identifier:W", fl="id", wt="csv")
    [nested] = document.pop("iati_json")["iati-activity"]
    assert (document, nested["@xml:lang"], nested["iati-identifier"]) == ({}, "en", [{"text()": "W"}])
    assert nested["transaction"][0]["value"] == [{"@value-date": "2020-03-15", "text()": "100"}]
    [texts] = docs(site, "activity/select", q="iati_identifier:W", fl="iati_xml,iati_json")
    assert (texts["iati_xml"], orjson.loads(texts["iati_json"])) == (WELLS.strip(), {"iati-activity": [nested]})


def test_csv_and_xml_are_solrs(site):
    asked = {"q": "iati_identifier:W", "fl": "sector_code,activity_date_iso_date,last_updated_datetime,humanitarian"}
    written = get(site, "activity/select", wt="csv", **asked).decode()
    assert list(csv.reader(io.StringIO(written)))[1] == ["14030,A\\,B", "", "2021-01-01T00:00:00Z", "true"]
    assert written.startswith("sector_code")
    reply = etree.fromstring(get(site, "activity/select", wt="xml", **asked, **{"facet.field": "sector_code"}))
    assert reply.xpath("result[@numFound=1]/doc/arr[@name='sector_code']/str/text()") == ["14030", "A,B"]
    assert sorted(reply.xpath("result/doc/date/@name | result/doc/bool/text()")) == ["last_updated_datetime", "true"]
    assert reply.xpath("lst/lst[@name='facet_fields']/lst/int[@name='A,B']/text()") == ["1"]
    grouped = get(site, "transaction/select", wt="xml", group="true", fl="id", **{"group.field": "iati_identifier"})
    assert sorted(etree.fromstring(grouped).xpath("//result/@numFound")) == ["1", "2"]


@pytest.mark.parametrize("collection", ["activity", "budget"])
@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("document_link_url:pdf", 1),
        ("document_link_url:df", 0),
        ('document_link_url:"annual report"', 1),
        ('document_link_url:"report annual"', 0),
        ("document_link_url:(example.org AND rep*)", 1),
        ('document_link_url:"https://example.org/Annual_Report-2020.PDF?a=(1)"', 1),
        ('document_link_url:"$ / {!"', 0),
        ('document_link_url:"https://example.org"', 1),
        ("document_link_format:pdf", 1),
        ("tag_code:covid-19", 1),
        ("tag_code:Cov*", 1),
        ('tag_code:"Cov*"', 0),
        ("tag_code:covid", 0),
        ('tag_code:"a/b $ {!c} \\" @ # ~"', 0),
        ('sector_code:"a,b"', 1),
    ],
)
def test_an_address_is_found_by_its_words_and_a_code_in_any_case(site, collection, query, found):
    for handler in ("select", "search"):
        assert len(docs(site, f"{collection}/{handler}", q=query, fl="id")) == found


def test_numbers_in_xml_have_solrs_tags(site):
    reply = etree.fromstring(get(site, "activity/select", wt="xml", q="iati_identifier:W", fl="score,hierarchy"))
    assert sorted(reply.xpath("//int/@name | //float/@name")) == ["QTime", "hierarchy", "score", "status"]


@pytest.mark.parametrize(
    ("collection", "more", "counts"),
    [
        ("activity", {"facet.exists": "false"}, ["XM-Fund", 1, "xm-small", 1]),
        ("transaction", {}, ["XM-Fund", 2, "xm-small", 2]),
        ("activity", {"facet.prefix": "XM-F", "json.nl": "map"}, {"XM-Fund": 1}),
        ("activity", {"f.participating_org_ref.facet.contains": "Fu", "json.nl": "arrarr"}, [["XM-Fund", 1]]),
        ("activity", {"facet.excludeTerms": "XM-Small", "json.nl": "arrmap"}, [{"XM-Fund": 1}]),
    ],
)
def test_a_facet_has_references_as_published(site, collection, more, counts):
    reply = orjson.loads(get(site, f"{collection}/select", **{"facet.field": "participating_org_ref"} | more))
    assert reply["facet_counts"]["facet_fields"] == {"participating_org_ref": counts}


def test_pivots_and_groups_have_references_as_published(site):
    asked = {"facet.pivot": "reporting_org_ref,iati_identifier", "group": "true", "group.field": "reporting_org_ref"}
    reply = orjson.loads(get(site, "activity/select", q="iati_identifier:W", **asked))
    [[reporter]] = reply["facet_counts"]["facet_pivot"].values()
    [group] = reply["grouped"]["reporting_org_ref"]["groups"]
    assert (reporter["value"], reporter["pivot"][0]["value"], group["groupValue"]) == ("XM-T", "W", "XM-T")


def test_identifiers_are_counted_with_their_copies(site):
    def post(body):
        return site.client.post("/datastore/iati-identifiers/exist", body, content_type="application/json")

    reply = post({"iati_identifiers": ["W-1", "W", "W", "none"]}).json()
    assert reply["iati_identifiers_found"] == {"W-1": {"count": 2}, "W": {"count": 1}}
    assert (reply["iati_identifiers_not_found"], reply["total_iati_identifier_occurrences"]) == ({"none": {}}, 3)
    for body in (
        "{",
        [],
        {"iati_identifiers": "W"},
        {"iati_identifiers": [1]},
        {"iati_identifiers": [*map(str, range(5001))]},
    ):
        refusal = post(body)
        assert (refusal.status_code, type(refusal.json()["error"])) == (400, str)


def test_a_query_that_finds_no_core_creates_it_with_our_own_schema():
    for name, collection in collections().items():
        assert schema.config_files(collection) == schema.config_files(registry.cores()[name])


def test_the_guards_of_the_api_hold(site):
    assert b"not allowed" in get(site, "activity/select", 400, q="*:*", shards="elsewhere")
    for path in ("activity/update", "transaction/iati", "dataset/select"):
        get(site, path, 404)


def test_rows_are_found_by_their_activitys_points(site):
    near = "{!geofilt sfield=location_point_latlon pt=-17.5,179.5 d=1}"
    assert docs(site, "transaction/select", fq=near, fl="transaction_value") == [{"transaction_value": [3]}]
