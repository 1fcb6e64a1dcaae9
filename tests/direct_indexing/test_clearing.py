"""Clearing every core leaves nothing of the activities behind, in the ledger or in totals."""

import pytest

from direct_indexing.jobs import operations, syncing
from direct_indexing.models import Dataset, Entry, FileOutline, FlowFile, FundingLink, OrganisationClaims, Problem
from tests.direct_indexing.support import (
    activity,
    grouped,
    iati,
    index_paths,
    job,
    problems,
    related,
    totals,
    transaction,
    values,
    write,
)

GRANT = transaction(100, body='<receiver-org ref="XM-R" receiver-activity-id="RECEIVER"/>')
PAYER = activity("PAYER", GRANT + related("RECEIVER", 2))
RECEIVER = activity("RECEIVER", transaction(60, kind=4) + transaction("many"), reporter='ref="XM-R" type="22"')


@pytest.fixture
def filled(solr, tmp_path, monkeypatch):
    monkeypatch.setattr("direct_indexing.ledger.outlines.SMALLEST_FILE_BYTES", 0)
    index_paths(*write(tmp_path, {"p/d": iati(PAYER, RECEIVER)}))
    assert (totals()["total"], totals()["passed_on"]) == (100, 60)


def clear():
    with job() as running:
        operations.clear_all(running)


def test_nothing_that_was_made_from_an_activity_is_kept(filled):
    details = [relation.related_model for relation in Entry._meta.related_objects]
    models = [Entry, *details, FlowFile, FileOutline, OrganisationClaims]
    assert [model for model in models if not model.objects.exists()] == []
    clear()
    assert [model for model in models if model.objects.exists()] == []


def test_cleared_money_does_not_come_back_with_another_dataset(filled, tmp_path):
    clear()
    index_paths(*write(tmp_path, {"q/e": iati(activity("OTHER", transaction(7)))}))
    assert grouped("activity") == {"OTHER": 7}


def test_an_activity_that_left_its_file_while_the_cores_were_clear_is_in_no_total(filled, tmp_path):
    clear()
    index_paths(*write(tmp_path, {"p/d": iati(RECEIVER)}))
    assert (totals()["total"], totals()["passed_on"], totals()["complete"]) == (60, 0, True)


def test_the_same_file_gives_the_same_totals_after_clearing(filled, tmp_path):
    before = grouped("activity")
    clear()
    index_paths(*write(tmp_path, {"p/d": iati(PAYER, RECEIVER)}))
    assert grouped("activity") == before


def update():
    with job() as running:
        syncing.sync(running)


def test_a_local_file_that_never_loaded_does_not_keep_totals_incomplete(filled, feed, tmp_path):
    feed.files["q/e"] = iati(activity("OTHER", transaction(7)))
    index_paths(*write(tmp_path, {"p/broken": b"<iati-activities><"}))
    before = problems(dataset__name="broken")
    clear()
    update()
    assert (totals()["total"], totals()["complete"], totals()["left_out"]["unread_datasets"]) == (107, True, 1)
    assert values("dataset", "iati_cloud_status", "name:broken") == ["refused"]
    assert problems(dataset__name="broken") == before != []


def test_cleared_organisations_are_not_suggested_and_have_no_page(filled, client):
    def shown():
        suggested = client.get("/api/v2/suggest", {"q": "XM-R", "kind": "organisation"}).json()["suggestions"]
        return [each["code"] for each in suggested], client.get("/organisation/XM-R").status_code

    assert shown() == (["XM-R"], 200)
    clear()
    assert shown() == ([], 404)


def test_a_cleared_dataset_whose_next_file_does_not_load_has_its_last_good_one_back(filled, tmp_path, client):
    cursor = client.get("/api/v2/changes?since=now").json()["cursor"]
    clear()
    summary = index_paths(*write(tmp_path, {"p/d": b"<iati-activities>\n<"}))
    assert (summary["datasets"]["refused"], summary["datasets"]["loaded"]) == (1, 0)
    assert (totals()["total"], totals()["passed_on"], totals()["complete"]) == (100, 60, True)
    assert client.get("/api/v2/changes", {"since": cursor}).json()["changes"] == []
    assert values("dataset", "iati_cloud_status") == ["refused"]
    assert list(Problem.objects.filter(stage="attempt").values_list("kind", "line")) == [("file refused", 2)]


def test_a_new_reader_reads_the_last_good_file_of_a_dataset_that_fails_to_download(feed):
    feed.files["p/d"] = iati(PAYER, RECEIVER)
    update()
    feed.files["p/d"] = None
    update()
    # As release 0.2.0 left it.
    FundingLink.objects.all().delete()
    Entry.objects.update(content_hash="of another reader")
    Dataset.objects.update(reader_version=1)
    with job() as running:
        operations.catch_up(running)
    assert list(FundingLink.objects.values_list("entry__identifier", flat=True)) == ["PAYER"]
    assert values("dataset", "iati_cloud_status") == ["failed"]


def clear_core(name):
    with job() as running:
        operations.clear_core(running, name)


@pytest.mark.parametrize(
    "address",
    ["/", "/ranking?by=funder", "/organisation/XM-R", "/activity/PAYER", "/publisher/p"],
)
def test_a_page_of_money_says_when_the_index_is_incomplete(filled, client, address):
    def warns():
        page = client.get(address)
        assert page.status_code == 200
        return "incomplete" in page.text.lower()

    assert not warns()
    clear_core("flow")
    assert warns()


def test_a_chain_says_when_its_neighbours_may_only_be_cleared(solr, tmp_path, client):
    def chain():
        reply = client.get("/api/v2/chain?id=PAYER").json()
        return [node["kind"] for node in reply["nodes"]], reply["complete"]

    payer, receiver = write(tmp_path, {"p/d": iati(PAYER), "q/e": iati(RECEIVER)})
    index_paths(payer, receiver)
    assert chain() == (["activity", "activity"], True)
    clear()
    index_paths(payer)
    assert chain() == (["activity", "missing"], False)


def test_a_publishers_report_is_incomplete_without_its_transactions(filled, client):
    assert client.get("/publisher/p.json").json()["complete"]
    clear_core("transaction")
    assert not client.get("/publisher/p.json").json()["complete"]
