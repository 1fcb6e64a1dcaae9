import threading
import zipfile

import pytest
from django.test import override_settings

from direct_indexing.jobs import operations, recovery, syncing
from direct_indexing.ledger import publishing
from direct_indexing.models import Dataset, Entry
from harness.servers import Reply, web_service
from iaticloud.errors import DownloadFailed, Refused
from iaticloud.http import downloads
from iaticloud.runs.tracking import Cancelled, cancel_all
from solr import collections, schema
from tests.direct_indexing.support import (
    CORES,
    activity,
    budget,
    iati,
    identifiers,
    index_paths,
    job,
    one,
    snapshot,
    totals,
    transaction,
    write,
)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(downloads, "RETRY", downloads.RETRY.new(backoff_factor=0))


def run(service, *arguments, **options):
    with job() as running:
        return service(running, *arguments, **options)


def sync(**options):
    return run(syncing.sync, **options)


def file(name, value=1, **options):
    return iati(activity(name, budget(9) + transaction(value) + '<result type="1"/>'), **options)


@pytest.fixture
def loaded(feed):
    feed.files = {f"{name.lower()}-org/{name.lower()}": file(name) for name in "ABCD"}
    sync()
    assert feed.fetched() == ["/iati-data.zip"]
    return feed


def test_an_update_fetches_and_writes_only_what_changed(loaded, solr):
    loaded.files |= {"a-org/a": file("A", 5), "b-org/b": file("B", generated="2022-01-01"), "e-org/e": file("E")}
    del loaded.files["d-org/d"]
    summary = sync()
    assert loaded.fetched() == ["/a-org/a.xml", "/e-org/e.xml"]
    assert summary["datasets"] == {"loaded": 2, "unchanged": 2, "refused": 0, "failed": 0, "removed": 1}
    assert summary["written"]["activity"] == 2
    for core in ("activity", "transaction", "budget", "result"):
        assert identifiers(core=core) == ["A", "B", "C", "E"]
    assert (solr.count("dataset"), solr.count("publisher"), totals()["total"]) == (4, 4, 8)


def test_withdrawn_datasets_can_be_kept(loaded):
    del loaded.files["d-org/d"]
    sync(drop=False)
    assert identifiers() == list("ABCD")


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (Reply(status=404), "failed"),
        (Reply(b"other bytes"), "refused"),
        (Reply(file("A", 5), cut_after=90), "failed"),
        (None, "failed"),
        ("truncated", "refused"),
    ],
)
def test_a_bad_download_keeps_the_last_good_documents(loaded, fault, status):
    loaded.files["a-org/a"] = {None: None, "truncated": file("A", 5)[:-50]}.get(fault and str(fault), file("A", 5))
    if isinstance(fault, Reply):
        loaded.service.routes["/a-org/a.xml"] = fault
    assert sync()["datasets"][status] == 1
    found = one("dataset", "name:a")
    assert (found["iati_cloud_status"], totals()["total"]) == (status, 4)
    assert found["iati_cloud_error"]
    assert found["iati_cloud_indexed_datetime"]
    loaded.service.routes.clear()
    loaded.files["a-org/a"] = file("A", 5)
    sync()
    assert (one("dataset", "name:a")["iati_cloud_status"], totals()["total"]) == ("indexed", 8)


@pytest.mark.parametrize("fault", [Reply(status=500), Reply(b"<html>"), Reply(b'{"datasets": []}'), "halved"])
def test_a_broken_list_removes_nothing(loaded, fault):
    if fault == "halved":
        loaded.files = dict(list(loaded.files.items())[:2])
    else:
        loaded.service.routes["/datasets-minimal"] = fault
    with pytest.raises(Refused):
        sync()
    run(operations.catch_up)
    assert identifiers() == list("ABCD")


def test_a_dump_that_is_behind_or_down_is_made_up_for(feed):
    feed.files = {"p/a": file("A"), "p/b": file("B")}
    stale = feed.answer(type("Request", (), {"path": "/iati-data.zip"}))
    feed.files["p/a"] = file("A", 5)
    feed.service.routes["/iati-data.zip"] = stale
    assert sync()["datasets"]["loaded"] == 2
    assert (feed.fetched(), totals()["total"]) == (["/iati-data.zip", "/p/a.xml"], 6)


def test_a_feed_cannot_lead_to_another_private_address(loaded):
    loaded.files["a-org/a"] = file("A", 5)
    with web_service() as other:
        for target in (f"{other.url}/a.xml", other.url.replace("127.0.0.1", "localhost"), "file:///a.xml"):
            loaded.service.routes["/a-org/a.xml"] = Reply(status=302, headers={"Location": target})
            assert sync()["datasets"]["failed"] == 1
        assert other.requests == []


def test_downloads_have_a_size_limit(remote):
    remote.routes["/large"] = Reply(b"x" * 3000)
    with pytest.raises(DownloadFailed, match="larger"):
        list(downloads.download(f"{remote.url}/large", max_bytes=2000))


def test_the_first_sync_loads_rates_before_it_indexes(feed, monkeypatch):
    entries_at_the_time = []
    monkeypatch.setattr(syncing, "update_rates", lambda notify: entries_at_the_time.append(Entry.objects.count()))
    feed.files = {"p/a": file("A")}
    feed.service.routes["/codelists/BudgetType.json"] = Reply(b'{"data": [{"code": "1", "name": "First"}]}')
    assert sync()["written"]["activity"] == 1
    sync()
    assert (entries_at_the_time, one("budget")["budget.type.name"]) == ([0], "First")


def test_the_older_lists_and_a_folder_work_by_setting(feed, tmp_path):
    feed.files = {"p/a": file("A"), "p/b": file("B")}
    with override_settings(IATI_SOURCE="legacy"):
        sync()
        feed.files["p/a"] = file("A", 5)
        assert sync()["datasets"] == {"loaded": 1, "unchanged": 1, "refused": 0, "failed": 0, "removed": 0}
    assert (totals()["total"], one("dataset", "name:a")["extras.iati_version"]) == (6, "2.03")
    feed.service.requests.clear()
    write(tmp_path / "folder", {"p/a": file("A", 7), "q/c": file("C")})
    with override_settings(IATI_SOURCE=str(tmp_path / "folder")):
        sync()
        assert sync()["datasets"]["unchanged"] == 2
    assert (identifiers(), totals()["total"], feed.service.requests) == (["A", "C"], 8, [])


def test_with_fresh_off_nothing_is_downloaded_even_after_clearing(loaded, solr):
    before = snapshot(solr)
    run(operations.clear_all)
    run(operations.catch_up)
    assert [solr.count(core) for core in (*CORES, "dataset", "publisher")] == [0] * 8
    with override_settings(FRESH=False):
        sync()
    assert (snapshot(solr), loaded.service.requests) == (before, [])


def test_after_clearing_a_dataset_that_cannot_be_downloaded_comes_back_from_its_stored_file(loaded):
    run(operations.clear_all)
    loaded.files["a-org/a"] = None
    assert sync()["datasets"] == {"loaded": 3, "unchanged": 0, "refused": 0, "failed": 1, "removed": 0}
    assert identifiers() == list("ABCD")


def test_overrides_custom_and_local_datasets_survive_updates_and_rebuilds(loaded, remote, tmp_path):
    remote.routes = {"/a.xml": Reply(file("A", 50)), "/custom.xml": Reply(file("CUSTOM"))}
    run(operations.replace_urls, "https://a-org.example", remote.url)
    run(operations.index_custom, f"{remote.url}/custom.xml", "Mine", "b", "b-org")
    index_paths(*write(tmp_path, {"mine/local": file("LOCAL")}))
    loaded.files["a-org/a"] = file("A", 5)
    for update in (True, False):
        sync(update=update)
        assert (identifiers(), totals()["total"]) == (["A", "B", "C", "CUSTOM", "D", "LOCAL"], 55)
    Dataset.objects.update(override_url="")
    sync()
    run(operations.remove_custom, "b", "b-org", "")
    assert (identifiers(), totals()["total"]) == (["A", "B", "C", "D", "LOCAL"], 9)


def test_a_cancelled_rebuild_changes_nothing(loaded, solr, monkeypatch):
    before = snapshot(solr), collections.aliases(solr), solr.admin("collections", action="LIST")["collections"]
    loaded.files["a-org/a"] = file("A", 5)
    fill = publishing._fill

    def fill_and_cancel(*arguments):
        written = fill(*arguments)
        cancel_all()
        return written

    monkeypatch.setattr(publishing, "_fill", fill_and_cancel)
    with pytest.raises(Cancelled):
        sync(update=False)
    assert (snapshot(solr), collections.aliases(solr)) == before[:2]
    ours = {name for name in solr.admin("collections", action="LIST")["collections"] if name.startswith(solr.prefix)}
    assert ours <= set(before[2])
    assert recovery.unfinished_work() is None


def test_a_reader_never_misses_or_doubles_an_activity_and_a_new_schema_is_noticed(loaded, solr, monkeypatch):
    seen, stop = [], threading.Event()

    def poll():
        while not stop.wait(0.005):
            try:
                seen.append((identifiers("iati_identifier:(B C)"), identifiers("iati_identifier:A", "transaction")))
                seen.append(totals(q="iati_identifier:B")["total"])
            except Exception as error:
                seen.append(error)

    reader = threading.Thread(target=poll)
    reader.start()
    try:
        loaded.files["a-org/a"] = file("A", 5)
        sync()
        real, before = schema.version, collections.aliases(solr)
        with monkeypatch.context() as patched:
            patched.setattr(schema, "version", lambda core: "0" * 8 if core.name == "budget" else real(core))
            assert recovery.unfinished_work() == (recovery.CATCH_UP, {})
            run(operations.catch_up)
        assert collections.aliases(solr)["activity"] != before["activity"]
        sync(update=False)
    finally:
        stop.set()
        reader.join()
    assert len(seen) > 20
    assert [each for each in seen if each not in ((["B", "C"], ["A"]), 1)] == []


@pytest.mark.parametrize(
    "pair", ["agriterra-dgis", "aiddata-senegal-v104", "dhsc-activities-ghs", "dipr-activities", "pa-activities-v103"]
)
def test_old_then_new_equals_new_alone(shared, index, solr, reset, pair):
    with zipfile.ZipFile(shared / "iati" / "versions.zip") as versions:
        old, new = (versions.read(f"{pair}/{name}.xml") for name in ("old", "new"))

    def state():
        [dataset] = Dataset.objects.all()
        found = dataset.problem_set.values_list("line", "kind", "field", "text", "action", "activity")
        return snapshot(solr), sorted(found), [getattr(dataset, name) for name in Dataset.COUNTS]

    index({"p/d": old})
    index({"p/d": new})
    updated = state()
    reset()
    index({"p/d": new})
    assert updated[0]["activity"]
    assert updated == state()
