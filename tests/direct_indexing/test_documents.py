import csv
import json

import pytest
from lxml import etree

from direct_indexing.cores import CORES
from direct_indexing.ledger import codelists
from iaticloud.api.select import public_core, select
from tests.direct_indexing.support import (
    activity,
    budget,
    iati,
    identifiers,
    index_paths,
    job,
    one,
    problems,
    search,
    transaction,
    values,
)

BODY = f"""
<description><narrative>Clean water for l'école de Ségou</narrative></description>
<participating-org ref="XM-F" role="1"><narrative>Funder</narrative><narrative xml:lang="fr">Bailleur</narrative></participating-org>
<participating-org role="4"/>
<participating-org ref="xm-f" role="2"><narrative>Funder</narrative></participating-org>
<activity-date type="1" iso-date="2019-11-01"/><activity-date type="2" iso-date="2020-01-05"/>
<activity-date type="3" iso-date="2022-12-31"/>
<recipient-country code="ML"/>
<sector code="14030" percentage="60"><narrative>Their own words</narrative></sector>
<sector code=" 007 " vocabulary="99"/><sector code="14030" percentage="40"/>
<policy-marker code="1" significance="2"/>
{budget(100)}{budget("1,500", "2021-01-01", "2021-12-31")}{budget(100, "2022-01-01", "2022-12-31")}
{transaction(5, body='<receiver-org ref="XM-R"><narrative>Village council</narrative></receiver-org>')}
{transaction(5, day="2020-07-01", body='<recipient-country code="SN"/>')}
<document-link url="https://example.org/a"><category code="A01"/><category code="A02"/></document-link>
<document-link url="https://example.org/b"><language code="fr"/></document-link>
<result type="1"><indicator measure="1"/><indicator measure="1"><period><actual value="16.10"/></period><period/></indicator></result>
"""


@pytest.fixture
def indexed(index):
    index({"test/one": iati(activity("XM-T-1", BODY), activity("XM-T-1-B", title="Roads"))})
    return one("activity", "iati_identifier:xm-t-1")


def test_lists_keep_their_positions_under_both_names(indexed):
    assert indexed["sector.code"] == indexed["sector_code"] == ["14030", "007", "14030"]
    assert indexed["sector_vocabulary"] == ["1", "99", "1"]
    assert indexed["sector_percentage"] == [60, None, 40]
    assert indexed["budget_value"] == indexed["budget_value_usd"] == [100, None, 100]
    assert indexed["budget_status"] == ["1", "1", "1"]
    assert indexed["transaction_receiver_org_ref"] == ["XM-R", ""]
    assert indexed["transaction.transaction-date.quarter"] == [1, 3]
    assert indexed["participating_org_ref"] == ["XM-F", "", "xm-f"]
    assert indexed["participating_org_narrative"] == ["Funder", "", "Funder", "Bailleur"]
    assert indexed["participating-org.narrative-index"] == [0, -1, 2]
    assert indexed["document_link_language_code"] == ["", "fr"]
    assert indexed["document-link.category-codes-combined"] == ["A01,A02", ""]


def test_derived_fields_and_defaults(indexed):
    assert (indexed["hierarchy"], indexed["title_narrative_first"]) == (1, "Wells")
    assert indexed["activity_date_start_common"] == "2020-01-05T00:00:00Z"
    assert indexed["activity-date.common.end"] == "2022-12-31T00:00:00Z"
    assert indexed["policy-marker.combined"] == ["1__2"]
    assert indexed["recipient_country_name"] == ["Mali"]
    assert (indexed["dataset.name"], indexed["dataset_iati_version"]) == ("one", "2.03")
    assert indexed["dataset.resources.hash"] == one("dataset")["resources.hash"][0]


def test_json_fields_have_the_shapes_that_clients_parse(indexed):
    assert json.loads(one("activity", "sector_code:007", "json.transaction")["json.transaction"][0]) == {
        "transaction-type": {"code": 3},
        "transaction-date": {"iso-date": "2020-03-15"},
        "value": 5,
        "value.currency": "USD",
        "value.value-date": "2020-03-15",
        "receiver-org": {"ref": "XM-R", "narrative": "Village council", "narrative.lang": "en"},
    }
    assert json.loads(indexed["json.budget"][2])["period-start"] == [{"iso-date": "2022-01-01"}]
    assert [json.loads(each)["role"] for each in indexed["json.participating-org"]] == [1, 4, 2]


def test_rows_carry_their_activity_but_not_their_siblings(indexed):
    first, second = search("transaction")
    assert (first["transaction_value"], first["transaction.value"], first["transaction_value_usd"]) == (5, [5], 5)
    assert (first["iati_identifier"], first["title_narrative"]) == ("XM-T-1", ["Wells"])
    assert first["activity_description_narrative"] == indexed["description_narrative"]
    for name in ("sector.code", "sector.percentage", "participating_org_narrative", "participating-org.ref-index"):
        assert first[name] == indexed[name]
    assert (first["any_country_code"], second["any_country_code"]) == (["ML"], ["SN"])
    assert "transaction_receiver_org_ref" not in second
    assert not [name for name in first if name.startswith(("budget_value", "document", "location"))]
    result = one("result")
    assert result["result.indicator.period-index"] == [-1, 0]
    assert result["result.indicator.period.actual-index"] == [0, -1]
    assert result["result_indicator_period_actual_value"] == ["16.10"]


@pytest.mark.parametrize(
    "q", ["water", "WATER", "ecole", "segou", "council", "bailleur", "mali", 'description.narrative:"clean water"']
)
def test_words_are_found_in_any_case_and_without_accents(indexed, q):
    assert identifiers(q) == ["XM-T-1"]


def test_gaps_are_no_facet_value(indexed):
    reply = select(public_core("activity"), [("facet", "on"), ("facet.field", "participating_org_ref")])
    assert reply["facet_counts"]["facet_fields"]["participating_org_ref"] == ["xm-f", 1]
    assert identifiers("sector_code:7") == []


def test_imported_names_replace_the_publishers_words(indexed, tmp_path):
    assert indexed["sector.name"] == ["Their own words", "", ""]
    (tmp_path / "Sector.json").write_text(
        '{"data": [{"code": "14030", "name": "Basic water"}, {"code": "007", "name": "No"}]}'
    )
    with job() as running:
        assert codelists.store(codelists.fetch(str(tmp_path / "Sector.json"))[0]) == ["Sector"]
        running.finish()
    assert values("activity", "sector.name", "sector_code:007") == [["Basic water", "", "Basic water"]]


def test_very_long_values_do_not_fail_their_document(index):
    long = "é word " * 12_000
    index({"test/long": iati(activity("A", f'<sector code="{"9" * 40_000}"/>{transaction(1)}', title=long))})
    assert one("transaction")["title_narrative"] == one("activity", "word")["title_narrative"] == [long.strip()]
    assert [kind for kind, _, _ in problems()] == ["value too long"]


def test_no_name_means_two_fields():
    for core in CORES:
        names = [name.text for field in core.fields.values() for name in field.names]
        assert len(names) == len(set(names)), core


def test_every_live_name_of_iati_cloud_is_here(shared):
    for core in CORES[:7]:
        with (shared / "clients" / "fields" / f"{core.name}.tsv").open() as file:
            listed = {
                row["name"] for row in csv.DictReader(file, delimiter="\t") if row["filled"] not in ("dead", "solr")
            }
        if core.parent:
            listed = {name for name in listed if name.startswith((f"{core.name}.", f"{core.name}_"))}
            # An activity's sums are not repeated on its rows, where adding them up would count them many times.
            listed = {name for name in listed if not name.endswith("sum")}
        assert listed - core.names.keys() <= {"budget_not_provided", "result_type_name"}, core


def published_values(element, path=""):
    for name, text in element.items():
        yield f"{path}.{etree.QName(name).localname}".lstrip("."), text
    if (element.text or "").strip():
        yield path, element.text.strip()
    for child in element.iterchildren(etree.Element):
        yield from published_values(child, f"{path}.{child.tag}".lstrip("."))


def means(held, text):
    if isinstance(held, bool):
        return held == (text in ("1", "true"))
    if isinstance(held, int | float):
        return held == float(text)
    return held in (text, f"{text}T00:00:00Z")


@pytest.mark.parametrize("kind", ["activity", "organisation"])
def test_every_value_of_the_standards_example_can_be_read_back(solr, shared, kind):
    path = shared / "iati" / "standard" / "examples" / f"{kind}-standard-example-annotated-2.03.xml"
    index_paths(path)
    [record] = etree.parse(path).getroot().iterchildren(f"iati-{kind}")
    checks = [(one(kind), record, "")]
    if kind == "activity":
        checks += [(one(row), record.find(row), row) for row in ("transaction", "budget", "result")]
    for document, element, prefix in checks:
        unclaimed = {name: list(held) if isinstance(held, list) else [held] for name, held in document.items()}
        for name, text in published_values(element, prefix):
            matches = [held for held in unclaimed.get(name, ()) if means(held, text)]
            assert matches, (prefix, name, text)
            unclaimed[name].remove(matches[0])
