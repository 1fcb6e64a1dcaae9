import json

import pytest

from harness.hdx import error_reply, invented_package, invented_resource
from harness.servers import Reply
from hdx_adapter.cores import HDX
from hdx_adapter.jobs import bulk, storing
from hdx_adapter.models import Dataset, Harvest
from hdx_adapter.remote.client import SearchRefused
from hdx_adapter.verifying import verify
from iaticloud.models import Run
from solr import collections, schema
from solr.fields import Core
from tests.hdx_adapter.states import IN_LINE, documents, searchable, statuses

pytestmark = pytest.mark.usefixtures("solr")


def test_name_id_address_and_file_are_one_dataset(hdx, command, tmp_path):
    hdx.add(package := invented_package(1))
    (tmp_path / "saved.json").write_text(json.dumps({"result": package}))
    spellings = ["survey-1", package["id"], "https://data.humdata.org/dataset/survey-1", tmp_path / "saved.json"]
    rows, error = command("register", *spellings)
    assert ({row["id"] for row in rows}, error) == ({package["id"]}, "")
    assert (statuses(), searchable(), len(hdx.requests)) == ([("survey-1", "published")], ["survey-1"], 3)


def test_mistakes_are_reported_and_stop_nothing(hdx, command):
    hdx.add(invented_package(1), invented_package(2, ("CSV", "CSV")))
    rows, error = command("register", "no-such", "absent.json", "two words", "survey-2", "survey-1")
    assert [row["status"] for row in rows] == ["failed"] * 4 + ["published"]
    assert "4 of 5" in error and "--each-resource" in error
    assert (statuses(), searchable()) == ([("survey-1", "published"), ("survey-2", "failed")], ["survey-1"])
    assert "table-1.csv" in command("register", "survey-2", "--resource", "typo")[0][0]["reason"]
    assert [row["package"] for row in command("list", "--status", "failed")[0]] == ["survey-2"]


def test_named_resource_replaces_the_failure_and_survives_a_new_upload(hdx, command):
    hdx.add(package := invented_package(1, ("CSV", "CSV")))
    command("harvest")
    command("register", "survey-1", "--resource", "table-1.csv")
    command("harvest")
    assert (statuses(), searchable("title")) == ([("survey-1", "published")], ["Somalia: Survey 1 (table-1.csv)"])
    package["resources"][1]["id"] = "new-id"
    command("refresh")
    assert (statuses(), searchable("resource")) == ([("survey-1", "published")], ["new-id"])


def test_each_resource_follows_the_package(hdx, command):
    hdx.add(package := invented_package(1, ("CSV", "CSV", "JSON", "PDF")))
    command("register", "survey-1")
    command("register", "survey-1", "--each-resource")
    assert searchable("resource_name") == ["table-0.csv", "table-1.csv", "table-2.json"]
    package["resources"][0] = invented_resource(1, 7)
    command("refresh")
    assert searchable("resource_name") == ["table-1.csv", "table-2.json", "table-7.csv"]
    resources, package["resources"] = package["resources"], []
    command("refresh")
    assert (statuses(), searchable()) == ([("survey-1", "failed")], [])
    package["resources"] = resources
    command("refresh")
    storing.remove(Dataset.objects.filter(resource_name="table-7.csv"))
    command("refresh")
    assert (len(statuses()), searchable("resource_name")) == (2, ["table-1.csv", "table-2.json"])


def test_registration_during_an_outage_is_finished_later(hdx, command):
    hdx.add(invented_package(1, ("CSV", "CSV")))
    hdx.trouble = lambda request: Reply(status=503)
    rows, error = command("register", "survey-1", "no-such", "--resource", "table-1.csv", "--application", "rw")
    assert [row["status"] for row in rows] == ["pending"] * 2 and "asks HDX again" in error
    hdx.trouble = lambda request: None
    bulk.catch_up()
    assert statuses() == [("no-such", "failed"), ("survey-1", "published")]
    assert [(each["resource_name"], each["tags"][-1]) for each in documents()] == [("table-1.csv", "rw")]
    hdx.requests.clear()
    assert (bulk.catch_up(), hdx.requests) == ({}, [])


def test_registering_again_respects_the_fault_rules(hdx, command):
    hdx.add(invented_package(1))
    command("register", "survey-1")
    hdx.trouble = lambda request: Reply(status=503)
    assert "1 of 1" in command("register", "survey-1")[1]
    assert (statuses(), searchable()) == ([("survey-1", "published")], ["survey-1"])
    hdx.trouble = lambda request: error_reply(404, "Not Found Error")
    command("register", "survey-1")
    assert (statuses(), searchable()) == ([("survey-1", "withdrawn")], [])


def test_package_that_is_renamed_or_made_anew_stays_one_dataset(hdx, command):
    hdx.add(first := invented_package(1), second := invented_package(2))
    command("harvest")
    first["name"], second["id"] = "renamed", "another-id"
    command("refresh")
    assert statuses() == [("renamed", "published"), ("survey-2", "published")]
    assert searchable("id") == sorted([first["id"], "another-id"])


def test_package_that_search_omits_is_not_withdrawn(hdx, command):
    hdx.add(invented_package(1), invented_package(2))
    command("harvest")
    empty = Reply(b'{"success": true, "result": {"count": 0, "results": []}}')
    hdx.trouble = lambda request: empty if "search" in request.path else None
    assert command("refresh")[0]["unchanged"] == 2


def test_large_refresh_reads_whole_pages_and_writes_nothing(hdx, command):
    hdx.add(*map(invented_package, range(1100)))
    counts = command("harvest")[0]
    assert (counts["new"], counts["written"], counts["requests"]) == (1100, 1100, 2)
    versions = searchable("_version_")
    hdx.packages["survey-5"]["total_res_downloads"] = 99
    hdx.add(invented_package(2000))

    hdx.trouble = lambda request: Reply(status=502)
    hdx.requests.clear()
    assert "502" in command("refresh")[1] and len(hdx.requests) == 4
    assert Dataset.objects.exclude(fault="").count() == 1100

    hdx.trouble = lambda request: None
    counts = command("refresh")[0]
    assert (counts["unchanged"], counts["written"], counts["requests"]) == (1100, 0, 3)
    assert searchable("_version_") == versions and not Dataset.objects.exclude(fault="").exists()


def test_small_share_of_hdx_is_fetched_by_id(hdx, command):
    hdx.add(*map(invented_package, range(310)))
    command("harvest")
    huge = Reply(b'{"success": true, "result": {"count": 30000, "results": []}}')
    hdx.trouble = lambda request: None if "fq" in request.query else huge
    counts = command("refresh")[0]
    assert (counts["unchanged"], counts["requests"]) == (310, 5)
    assert [request.method for request in hdx.requests[-4:]] == ["POST"] * 4


def test_redirected_search_keeps_its_filter(hdx, command):
    hdx.add(*map(invented_package, range(3)))
    hdx.trouble = lambda request: Reply(status=301, headers={"Location": request.path}) if request.body else None
    command("harvest", "--country", "Yemen")
    assert searchable() == ["survey-0"]


@pytest.mark.parametrize("hidden", [{"private": True}, {"state": "deleted"}])
def test_private_or_deleted_package_is_withdrawn_until_it_is_public_again(hdx, command, hidden):
    hdx.add(invented_package(1), invented_package(2))
    command("harvest")
    hdx.add(invented_package(1, **hidden))
    assert (command("refresh")[0]["withdrawn"], searchable()) == (1, ["survey-2"])
    assert "private or deleted" in command("list", "--status", "withdrawn")[0][0]["reason"]
    hdx.add(invented_package(1))
    command("refresh")
    assert searchable() == ["survey-1", "survey-2"]


def test_removed_package_stays_out_until_it_is_registered(hdx, command):
    hdx.add(invented_package(1), invented_package(2))
    command("harvest")
    storing.remove(Dataset.objects.exclude(package_name="survey-2"))
    for arguments in (["harvest"], ["harvest", "--each-resource"], ["refresh"]):
        command(*arguments)
        assert searchable() == ["survey-2"]
    hdx.trouble = lambda request: Reply(status=503)
    command("register", "survey-1")
    hdx.trouble = lambda request: None
    bulk.catch_up()
    assert searchable() == ["survey-1", "survey-2"]


def test_removed_resource_stays_out_after_a_new_upload(hdx, command):
    hdx.add(package := invented_package(1, ("CSV", "CSV")))
    command("harvest", "--each-resource")
    storing.remove(Dataset.objects.filter(resource_name="table-0.csv"))
    package["resources"][0]["id"] = "uploaded-again"
    for arguments in (["harvest", "--each-resource"], ["refresh"], ["harvest"]):
        command(*arguments)
        assert searchable("resource_name") == ["table-1.csv"]
    command("register", "survey-1", "--resource", "table-0.csv")
    assert searchable("resource_name") == ["table-0.csv", "table-1.csv"]


def test_own_tags_outlast_refreshes_choices_and_new_uploads(hdx, command):
    hdx.add(package := invented_package(1))
    command("harvest")
    command("tag", "survey-1", "SDG  6, wash", "HXL")
    assert searchable("tags") == [["needs assessment", "hxl", "HDX API", "data4sdgs", "SDG 6", "wash"]]
    command("tag", package["id"], "WASH", "hxl", "--remove")
    package["tags"] = []
    for arguments in (["refresh"], ["harvest", "--each-resource"], ["refresh"]):
        command(*arguments)
        assert searchable("tags") == [["HDX API", "data4sdgs", "SDG 6"]]
        package["resources"][0]["id"] += "-again"
    assert verify(fix=False) == IN_LINE and "No registered dataset" in command("tag", "no-such", "wash")[1]


def test_refresh_copes_without_the_filter_by_id(hdx, command):
    hdx.add(*map(invented_package, range(40)))
    command("harvest")
    hdx.trouble = lambda request: error_reply(409, "Search Error") if "fq" in request.query else None
    counts = command("refresh")[0]
    assert (counts["unchanged"], counts["requests"]) == (40, 3)


def test_bad_packages_stop_no_harvest(hdx, command):
    hdx.add(
        invented_package(1, title="half \ud83d a pair\x00", notes="word " * 20_000, tags=[{"name": "x" * 40_000}]),
        invented_package(2, resources="none"),
        invented_package(3, id=None, name=""),
        invented_package(4, tags=None, groups=[7], dataset_date="[0001-01-01T00:00:00 TO 9999-12-31T23:59:59]"),
    )
    counts = command("harvest")[0]
    assert (counts["published"], counts["failed"], counts["unreadable"]) == (2, 1, 1)
    assert verify(fix=False) == IN_LINE


def test_refused_search_is_not_kept(command):
    assert "HDX refused the search" in command("harvest", "water (")[1]
    assert not Harvest.objects.exists()


def test_catch_up_names_its_harvests_and_fails_with_a_refused_one(hdx):
    hdx.add(invented_package(1))
    for search in ("water (", "survey"):
        bulk.plan_harvest(search, "", False)
    with pytest.raises(SearchRefused, match="Dropped the harvest of 'water"):
        bulk.catch_up()
    assert list(Run.objects.values_list("state", "arguments")) == [("failed", {"harvests": ["water (", "survey"]})]
    assert (searchable(), bulk.catch_up()) == (["survey-1"], {})


@pytest.mark.parametrize("pages_served", [0, 1])
def test_harvest_outlasts_an_outage_of_hdxs_search_engine(hdx, command, pages_served):
    hdx.add(*map(invented_package, range(4)))
    hdx.most_rows = 2
    hdx.trouble = lambda request: error_reply(409, "Search Error") if len(hdx.requests) > pages_served else None
    assert "takes the harvest up again" in command("harvest", "survey")[1]
    hdx.trouble = lambda request: None
    bulk.catch_up()
    assert (len(searchable()), Harvest.objects.count()) == (4, 0)


def test_cancelled_harvest_is_not_taken_up_again(hdx, command, monkeypatch):
    monkeypatch.setattr("iaticloud.runs.tracking.SECONDS_BETWEEN_SAVES", 0)
    hdx.add(*map(invented_package, range(6)))
    hdx.most_rows = 2
    hdx.trouble = lambda request: Run.objects.update(state="cancelled") and None
    assert "cancelled" in command("harvest")[1]
    assert (len(searchable()), bulk.catch_up()) == (2, {})


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("q=households somalia&q.op=AND", [1, 4]),
        ('q="household in somalia" AND title:surveys', [1, 4]),
        ('fq=tags:"Needs Assessment"&fq=organisation:"Agency 0"', [0, 2, 4]),
        ("fq=country_code:YE&fq=license:CC-BY", [0, 3]),
        ("fq=date_start:[2023-01-01T00:00:00Z TO *]", [3, 4]),
    ],
)
def test_search(hdx, command, client, query, numbers):
    hdx.add(*map(invented_package, range(5)))
    command("harvest")
    found = client.get(f"/api/v2/hdx?{query}&fl=page_url&sort=created asc").json()["response"]["docs"]
    assert found == [{"page_url": f"{hdx.url}/dataset/survey-{number}"} for number in numbers]


def test_verify_finds_and_repairs(hdx, command, solr):
    hdx.add(*map(invented_package, range(3)))
    command("harvest")
    good = documents()
    solr.delete("hdx", [good[0]["id"]])
    solr.update("hdx", json.dumps([good[1] | {"license": "Other"}, {"id": "stray"}]).encode())
    solr.commit("hdx")
    assert verify(fix=False) == verify(fix=True) == dict.fromkeys(IN_LINE, 1)
    assert (verify(fix=False), documents()) == (IN_LINE, good)


def test_core_is_rebuilt_from_the_database(hdx, command, solr):
    hdx.add(*map(invented_package, range(3)))
    command("harvest")
    good = documents()
    solr.delete_matching("hdx", "*:*")
    solr.commit("hdx")
    assert (command("refresh")[0]["written"], documents()) == (3, good)

    with collections.staging(solr, [Core("hdx", [])]):
        pass
    command("refresh")
    assert schema.version(HDX) in collections.aliases(solr)["hdx"] and documents() == good

    hdx.requests.clear()
    assert (command("rebuild"), documents(), hdx.requests) == (({"written": 3}, ""), good, [])
