import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import ROOT
from harness.hdx import invented_package, invented_resource
from harness.site import Site
from hdx_adapter.jobs.storing import map_resource
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.licences import ACCEPTED, accepted_licence
from hdx_adapter.mapping.packages import parse_package
from hdx_adapter.remote import searches
from hdx_adapter.remote.addresses import parse_address
from hdx_adapter.remote.saved import read_package
from iaticloud.errors import Refused

EXAMPLE = ROOT / "examples/hdx/example-water-points.json"
LICENCES = [
    ("cc-by", "Creative Commons Attribution International (CC BY)", "CC-BY"),
    ("cc-by", "Creative Commons Attribution International", "CC-BY"),
    ("hdx-other", "Other", "Other"),
    ("cc-by-igo", "Creative Commons Attribution for Intergovernmental Organisations (CC BY-IGO)", "Other"),
    ("cc-by-igo", "Creative Commons Attribution for Intergovernmental Organisations", "Other"),
    ("other-pd-nr", "Public Domain / No restrictions (CC0)", "Public Domain"),
    ("other-pd-nr", "Public Domain / No Restrictions", "Public Domain"),
    ("hdx-odc-odbl", "Open Database License (ODC-ODbL)", "ODC-ODbL"),
    ("cc-by-sa", "Creative Commons Attribution Share-Alike (CC BY-SA)", "CC-BY-SA"),
    ("cc-by-sa", "Creative Commons Attribution Share-Alike", "CC-BY-SA"),
    ("ODbL", "ODbL", "ODC-ODbL"),
    ("Public Domain", "Public Domain", "Public Domain"),
    ("hdx-pddl", "Open Data Commons Public Domain Dedication and License (PDDL)", "PDDL"),
    ("hdx-odc-by", "Open Data Commons Attribution License (ODC-BY)", "ODC-BY"),
    ("", "", "Other"),
]


def mapped(raw, **wish):
    return map_resource(parse_package(raw), Wish(**wish))


def with_resource(**changes):
    return invented_package(1, resources=[invented_resource(1, 0, **changes)])


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_real_packages_give_the_listed_outcome(shared):
    rows = rows_of(shared / "hdx/samples/INDEX.csv")
    outcomes = {row["file"]: map_resource(read_package(shared / "hdx/samples" / row["file"]), Wish()) for row in rows}
    expected = {row["file"]: row["picked_resource_id"] for row in rows} | {"derived/resource-quarantined.json": ""}
    assert {file: each["metadata"].get("resource", "") for file, each in outcomes.items()} == expected
    for row in rows:
        outcome = outcomes[row["file"]]
        assert outcome["status"] == ("published" if expected[row["file"]] else "failed")
        assert ("has no resources" in outcome["reason"]) == (row["readme_rule_picks"] == "fail: no resources")


def test_every_licence_seen_on_hdx_has_a_case(shared):
    seen = {(row["license_id"], row["license_title"]) for row in rows_of(shared / "hdx/licences_seen.csv")}
    assert seen == {case[:2] for case in LICENCES}


@pytest.mark.parametrize(("identifier", "title", "accepted"), LICENCES)
def test_licence_by_id_or_title(identifier, title, accepted):
    metadata = mapped(invented_package(1, license_id=identifier, license_title=title))["metadata"]
    assert (metadata["license"], metadata["hdxLicense"]) == (accepted, title)
    assert accepted_licence(identifier) == accepted_licence(title) == accepted


def test_licence_order_and_wording():
    assert [accepted_licence(name.lower()) for name in ACCEPTED] == list(ACCEPTED)
    assert mapped(invented_package(1, license="CC BY-NC"))["metadata"]["license"] == "CC BY-NC"
    assert mapped(invented_package(1, license="unheard of"))["metadata"]["license"] == "CC-BY"
    assert accepted_licence("", "cc-by-igo", "Creative Commons Attribution") == "Other"
    assert accepted_licence("Creative Commons Attribution (staff only)") == "Other"
    other = mapped(invented_package(1, license_id="hdx-other", license_title="Other", license_other="Ask first."))
    assert other["metadata"]["hdxLicense"] == "Other: Ask first."


@pytest.mark.parametrize(
    ("formats", "chosen"),
    [
        (("CSV", "json", "CSV"), 1),
        (("JSON", "JSON", " csv "), 2),
        (("GeoJSON", "CSV"), 1),
        (("CSV", "CSV"), None),
        (("JSON", "JSON"), None),
        (("XLSX",), None),
        ((), None),
    ],
)
def test_rule(formats, chosen):
    package = invented_package(1, formats)
    outcome = mapped(package)
    if chosen is None:
        assert (outcome["status"], outcome["metadata"], outcome["tags"]) == ("failed", {}, [])
        assert all(
            each["id"] in outcome["reason"] and each["name"] in outcome["reason"] for each in package["resources"]
        )
    else:
        assert outcome["metadata"]["resource"] == package["resources"][chosen]["id"]


def test_quarantined_resource_is_never_chosen():
    package = invented_package(1, ("JSON", "CSV"))
    package["resources"][0]["in_quarantine"] = True
    assert mapped(package)["resource_name"] == "table-1.csv"
    assert "in quarantine" in mapped(package, resource="table-0.json")["reason"]


def test_named_resource():
    package = invented_package(1, ("CSV", "CSV", "XLSX"))
    assert mapped(package, resource="TABLE-2.xlsx")["metadata"]["resource"] == package["resources"][2]["id"]
    assert mapped(package, resource=package["resources"][1]["id"])["resource_name"] == "table-1.csv"
    package["resources"][1]["name"] = "table-0.csv"
    assert "Give the id" in mapped(package, resource="table-0.csv")["reason"]


@pytest.mark.parametrize(
    ("relative", "url", "expected"),
    [
        ("/dataset/a/b.csv", "https://other.example/x", "{host}/dataset/a/b.csv"),
        ("https://stale.example/page", "https://fresh.example/x.csv", "https://fresh.example/x.csv"),
        ("//stale.example/page", "https://fresh.example/x.csv", "https://fresh.example/x.csv"),
        (None, "ftp://fresh.example/x.csv", "ftp://fresh.example/x.csv"),
        ("https://only.example/x.csv", None, "https://only.example/x.csv"),
        (None, "javascript:alert(1)", None),
    ],
)
def test_download_address(hdx, relative, url, expected):
    metadata = mapped(with_resource(hdx_rel_url=relative, url=url, download_url=None))["metadata"]
    expected = expected and expected.format(host=hdx.url)
    assert metadata.get("dataDownloadUrl") == metadata.get("dataSourceEndpoint") == expected


def test_fallbacks():
    package = with_resource(description=" \n") | {"title": "", "organization": None}
    metadata = mapped(package, name="Asked for")["metadata"]
    assert [metadata[key] for key in ("name", "description", "sourceOrganization")] == [
        "Asked for",
        package["notes"],
        "",
    ]
    assert mapped(package)["metadata"]["name"] == "survey-1"


def test_tags_have_no_repeats():
    tags = [{"name": "x", "display_name": name} for name in ("Sécurité", "dup", "DUP", "hdx api", "rw")]
    assert mapped(invented_package(1, tags=tags), applications=("rw",))["tags"] == ["Sécurité", "dup", "HDX API", "rw"]


def test_countries():
    groups = [{"name": name, "title": name.title()} for name in ("nam", "world", "xkx", "nepal-earthquake")]
    facts = mapped(invented_package(1, groups=groups))["facts"]
    assert (facts["country_code"], facts["country_iso3"], len(facts["country"])) == (["NA", "XK"], ["NAM", "XKX"], 4)


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ("[2023-03-22T00:00:00 TO *]", ("2023-03-22T00:00:00Z", "", True)),
        ("05/16/2016", ("2016-05-16T00:00:00Z", "2016-05-16T23:59:59Z", False)),
        ("01/02/2016-03/04/2017", ("2016-01-02T00:00:00Z", "2017-03-04T23:59:59Z", False)),
        ("5/6/2016 - 7/8/2017", ("2016-05-06T00:00:00Z", "2017-07-08T23:59:59Z", False)),
        ("2016-05-16", ("2016-05-16T00:00:00Z", "2016-05-16T23:59:59Z", False)),
        ("[2016-05-16 TO 2016-05-17]", ("2016-05-16T00:00:00Z", "2016-05-17T23:59:59Z", False)),
        ("[2016-05-16 08:00:00 TO *]", ("2016-05-16T08:00:00Z", "", True)),
        ("[* TO 2016-05-17T00:00:00]", ("", "2016-05-17T00:00:00Z", False)),
        ("[2023-02-30T00:00:00 TO 2023-03-01T02:00:00+03:00]", ("", "2023-02-28T23:00:00Z", False)),
    ],
)
def test_period(dates, expected):
    facts = mapped(invented_package(1, dataset_date=dates))["facts"]
    assert (facts["date_start"], facts["date_end"], facts["ongoing"]) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2024/02/05 09:30", "2024-02-05T09:30:00Z"),
        ("5 February 2024 09:30", "2024-02-05T09:30:00Z"),
        ("Mon, 05 Feb 2024 12:30:00 +0300", "2024-02-05T09:30:00Z"),
        ("25.02.2024", "2024-02-25T00:00:00Z"),
        ("02/25/2024", "2024-02-25T00:00:00Z"),
        ("05/02/2024 09:30", ""),
        ("5 Feb 2024 09:30 GMT", "2024-02-05T09:30:00Z"),
        ("5 Feb 2024 09:30 CST", ""),
        ("February 2024", ""),
        ("2024-02-30", ""),
        ("soon", ""),
    ],
)
def test_a_stamp_is_read_or_named_in_a_warning(caplog, written, expected):
    assert mapped(invented_package(1, metadata_modified=written))["facts"]["modified"] == expected
    assert (f"'survey-1': '{written}' is left out" in caplog.text) == (not expected)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(exclude_categories=()), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "title"]), inner),
    max_leaves=4,
)


@given(
    st.dictionaries(st.sampled_from([key for key in invented_package(1) if key != "id"]), JUNK, max_size=4),
    st.dictionaries(st.sampled_from(list(invented_resource(1, 0))), JUNK, max_size=3),
)
def test_any_junk_maps_to_something_storable(package_junk, resource_junk):
    outcome = mapped(with_resource(**resource_junk) | package_junk)
    assert bool(outcome["metadata"]) != bool(outcome["reason"])
    assert b"\\u0000" not in json.dumps(outcome, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Survey_1\n", ("survey_1", "")),
        ("https://data.humdata.org/dataset/survey-1/?force_layout=desktop#", ("survey-1", "")),
        ("<data.humdata.org/m/dataset/survey-1>", ("survey-1", "")),
        ("https://data.humdata.org/dataset/survey-1/resource/ab-12/download/a%20b.csv", ("survey-1", "ab-12")),
        ("https://data.humdata.org/api/3/action/package_show?id=survey-1", ("survey-1", "")),
    ],
)
def test_addresses(text, expected):
    assert parse_address(text) == expected


def test_search_terms():
    assert searches.filters("YE, som, Haiti", ["WFP"]) == "groups:(hti OR som OR yem) AND organization:wfp"
    assert searches.filters([], "https://data.humdata.org/organization/ocha-yemen") == "organization:ocha-yemen"
    names = ["Congo, The Democratic Republic of the", "Cote d’Ivoire, State of Palestine", "Sudan, South Sudan"]
    assert searches.filters(names, "") == "groups:(civ OR cod OR pse OR sdn OR ssd)"
    for countries, organisations in (("Atlantis", ""), ("", "wfp OR *:*")):
        with pytest.raises(Refused):
            searches.filters(countries, organisations)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_saved_reply_as_editors_write_it(tmp_path, encoding):
    package = invented_package(1, title="Côte d’Ivoire : sécurité")
    path = tmp_path / "saved.json"
    path.write_text(json.dumps({"result": package}, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert read_package(path) == parse_package(package)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<html>", "not JSON"),
        ("[1]", "no package"),
        ('{"result": {"count": 0}}', "no package"),
        ("[" * 10**5, "nested"),
    ],
    ids=range(4),
)
def test_map_names_what_is_wrong_with_a_file(command, tmp_path, content, message):
    (tmp_path / "saved.json").write_text(content)
    assert message in command("map", tmp_path / "saved.json")[1]


def test_map_prints_a_failure(command, tmp_path):
    (tmp_path / "saved.json").write_text(json.dumps({"result": invented_package(1, ())}))
    assert command("map", tmp_path / "saved.json") == (
        {"status": "failed", "reason": "The package has no resources."},
        "",
    )


def test_map_needs_no_solr_and_no_network(hdx, hdx_env, tmp_path):
    site = Site(tmp_path, SOLR_URL="", **hdx_env)
    resource = "a1b2c3d4-0001-4e5f-8a9b-0c1d2e3f4a5b"
    download = f"{hdx.url}/dataset/5d0c7e1a-3f42-4b8e-9a67-0e1f2a3b4c5d/resource/{resource}/download/water-points.csv"
    assert json.loads(site.run("hdx", "map", EXAMPLE).stdout) == {
        "status": "published",
        "userId": "",
        "language": "en",
        "resource": resource,
        "name": "Kenya and Somalia: Water Points (invented example)",
        "description": "One row for each water point.",
        "sourceOrganization": "Example Water Trust",
        "dataDownloadUrl": download,
        "dataSourceUrl": f"{hdx.url}/dataset/example-water-points",
        "dataSourceEndpoint": download,
        "license": "CC-BY",
        "hdxLicense": "Creative Commons Attribution International (CC BY)",
        "tags": ["water sanitation and hygiene-wash", "facilities-infrastructure", "HDX API", "data4sdgs"],
    }
    assert not hdx.requests and not (tmp_path / "solr").exists()
