import itertools
import json
import zipfile

import pytest
from django.test import override_settings

from direct_indexing.jobs import operations, recovery
from direct_indexing.ledger import changes, loading, writing
from direct_indexing.models import Dataset, Problem
from direct_indexing.reading.records import READER_VERSION, read_record
from harness.servers import Reply
from iaticloud.errors import Interrupted
from solr.client import Solr
from solr.errors import SolrUnavailable
from tests.direct_indexing.support import (
    CORES,
    activity,
    budget,
    iati,
    identifiers,
    index_paths,
    job,
    one,
    problems,
    search,
    snapshot,
    totals,
    transaction,
    values,
    write,
)

ROWS = budget(9) + transaction(1) + transaction(2) + '<result type="1"/>'


def remove(name):
    with job() as running:
        operations.remove(running, [Dataset.objects.get(name=name).pk])


def test_indexing_again_replaces_and_writes_only_what_changed(index, solr):
    index({"p/d": iati(activity("A", ROWS), activity("B", ROWS), activity("C", ROWS))})
    assert (
        index({"p/d": iati(activity("A", ROWS), activity("B", ROWS), activity("C", ROWS), generated="2022-02-02")})[
            "written"
        ]["activity"]
        == 0
    )
    summary = index({"p/d": iati(activity("B", transaction(7)), activity("A", ROWS))})
    assert summary["written"]["activity"] == 1
    assert [summary["cores"][core] for core in CORES] == [2, 3, 1, 1, 0, 7]
    assert totals()["total"] == 10


def test_problems_follow_their_activity_through_the_file(index):
    bad = activity("A", transaction("x"))
    index({"p/d": iati(bad)})
    assert Problem.objects.get().line == 7
    index({"p/d": b"\n" + iati(activity("B"), bad)})
    assert (Problem.objects.get().line, Problem.objects.get().activity) == (14, "A")
    index({"p/d": iati(activity("A"))})
    assert problems() == []


def test_a_refused_file_leaves_the_last_good_documents(index):
    good = iati(activity("A", ROWS), activity("B"))
    index({"p/d": good})
    summary = index({"p/d": iati(activity("A", title="Changed"), activity("C"))[:-30]})
    assert "cut short" in summary["refused"][0]["reason"]
    assert values("activity", "title_narrative_first") == ["Wells", "Wells"]
    dataset = one("dataset")
    assert (dataset["iati_cloud_status"], dataset["iati_cloud_indexed"]) == ("refused", True)
    assert dataset["iati_cloud_indexed_datetime"]
    index({"p/d": good})
    assert (one("dataset")["iati_cloud_status"], problems()) == ("indexed", [])


def test_an_activity_without_an_identifier_is_refused_by_position(index):
    index({"p/d": iati(activity("A"), activity(" ", ROWS))})
    assert identifiers() == ["A"]
    assert "activity 2 of the file has no identifier (2 transactions, 1 budgets" in Problem.objects.get().action


COPIES = {
    "own/old": activity("X-1", transaction(1), updated="2019-01-01"),
    "other/new": activity("x-1", transaction(20), updated="2021-01-01"),
    "own/secondary": activity(
        "X-1", transaction(300), reporter='ref="XM-T" secondary-reporter="1"', updated="2022-01-01"
    ),
}


@pytest.mark.parametrize("order", list(itertools.permutations(COPIES))[::2])
def test_one_copy_counts_whatever_the_order(index, order):
    for name in order:
        index({name.replace("own", "xm-t"): iati(COPIES[name])})
    assert values("transaction", "transaction_value") == [1]
    assert len(search("transaction", duplicates="all")) == 3
    assert Problem.objects.filter(kind="duplicate identifier").values("dataset").distinct().count() == 3
    remove("old")
    assert totals()["total"] == 20
    remove("new")
    assert (values("transaction", "transaction_value"), problems()) == ([300], [])


def test_the_latest_copy_wins_and_ties_are_fixed(index):
    index({"p/b": iati(activity("A", title="b first"), activity("A", title="b second")), "p/c": iati(activity("A"))})
    assert values("activity", "title_narrative_first") == ["b first"]
    index({"p/c": iati(activity("A", title="later", updated="2021-01-02"))})
    assert values("activity", "title_narrative_first") == ["later"]


def test_a_run_that_fails_half_way_is_finished_by_the_next(index, solr, monkeypatch, tmp_path):
    index({"p/d": iati(activity("A", ROWS), activity("B", ROWS))})

    def outage(*arguments):
        raise SolrUnavailable("down")

    with monkeypatch.context() as patched, pytest.raises(SolrUnavailable):
        patched.setattr(writing, "delete_leftovers", outage)
        index({"p/d": iati(activity("A", ROWS * 3))})
    assert (totals()["total"], totals()["complete"]) == (6, False)
    index({"p/d": iati(activity("A", transaction(5)))})
    assert totals()["complete"]
    assert [solr.count(core) for core in CORES] == [1, 1, 0, 0, 0, 1]


def test_documents_lost_from_solr_are_written_again(index, solr):
    index({"p/d": iati(activity("A", ROWS))})
    before = snapshot(solr)
    solr.delete_matching("transaction", "transaction_value:2")
    solr.commit("transaction")
    index({"p/d": iati(activity("A", ROWS))})
    assert snapshot(solr) == before


def forget(monkeypatch, opening, times):
    """Solr takes the first updates of transactions that open so, and has lost them when it commits."""
    update, left = Solr.update, iter(range(times))

    def forgetful(solr, core, body, *options):
        if not (core == "transaction" and body.startswith(opening) and next(left, None) is not None):
            update(solr, core, body, *options)

    monkeypatch.setattr(Solr, "update", forgetful)


@pytest.mark.parametrize("opening", [b"[", b'{"delete"'])
def test_what_solr_forgets_before_the_commit_is_sent_again(index, monkeypatch, opening):
    index({"p/d": iati(activity("A", ROWS))})
    forget(monkeypatch, opening, 1)
    index({"p/d": iati(activity("A", transaction(5)))})
    assert values("transaction", "transaction_value") == [5]


def test_a_solr_that_keeps_forgetting_interrupts_the_run(index, monkeypatch):
    forget(monkeypatch, b"[", 3)
    with pytest.raises(Interrupted, match="Solr lost documents"):
        index({"p/d": iati(activity("A", ROWS))})
    index_paths()
    assert values("transaction", "transaction_value") == [1, 2]


def test_documents_that_reach_empty_cores_twice_are_held_once(index, monkeypatch):
    update = Solr.update
    monkeypatch.setattr(Solr, "update", lambda *arguments: [update(*arguments), update(*arguments)])
    summary = index({"p/d": iati(activity("A", ROWS))})
    assert [summary["cores"][core] for core in CORES] == [1, 2, 1, 1, 0, 6]


def archive(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in members.items():
            made.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def test_both_dump_layouts(solr, tmp_path):
    entry = {"id": "id-1", "short_name": "d", "reporting_org_short_name": "p", "source_url": "https://p.example/d"}
    organisation = {"id": "id-p", "short_name": "p", "human_readable_name": "P", "organisation_identifier": "XM-P"}
    new = {
        "iati-data/datasets/p/d.xml": iati(activity("A")),
        "iati-data/datasets-minimal.json": {"datasets": [entry, entry | {"id": "id-2", "short_name": "never"}]},
        "iati-data/reporting-orgs.json": {"reporting_orgs": [organisation]},
    }
    package = {"id": "id-1", "name": "d", "license_id": "cc-by", "extras": [{"key": "iati_version", "value": "1.05"}]}
    old = {
        "iati-data-main/data/p/d.xml": iati(activity("B")),
        "iati-data-main/data/p/never.xml": b"",
        "iati-data-main/metadata.json": {"created_at": "2021"},
        "iati-data-main/metadata/p.json": {},
        "iati-data-main/metadata/p/d.json": package,
        "iati-data-main/metadata/p/never.json": {"id": "id-2", "name": "never"},
    }
    for members, identifier in ((new, "A"), (old, "B")):
        summary = index_paths(archive(tmp_path / f"{identifier}.zip", members))
        assert [each["dataset"] for each in summary["refused"]] == ["p/never"]
        found = one("activity")
        assert (found["iati_identifier"], found["dataset.id"]) == (identifier, "id-1")
        assert (found["dataset_publisher_iati_id"], found["dataset.resources.url"]) == ("XM-P", "https://p.example/d")
    assert (one("dataset", "name:d")["extras.iati_version"], one("publisher")["title"]) == ("2.03", "P")


def test_archives_stay_in_their_folder_and_within_the_limits(solr, tmp_path):
    file = iati(activity("A"))
    members = {"../out.xml": file, "/abs.xml": file, "inner.zip": b"PK", "__MACOSX/p/._d.xml": b"x", "p/D.XML": file}
    path = archive(tmp_path / "a.zip", members | {"p/large.xml": file + b" " * 3_000_000})
    with override_settings(IATI_MAX_FILE_BYTES=2 << 20):
        summary = index_paths(path)
    assert (summary["datasets"]["loaded"], len(summary["refused"])) == (1, 4)
    assert "limit of 2 MB" in summary["refused"][-1]["reason"]
    with override_settings(IATI_MAX_UNPACKED_BYTES=1 << 20):
        assert "unpacks to more" in index_paths(path)["refused"][0]["reason"]


def test_namesakes_of_two_publishers_and_urls_stay_apart(index, remote):
    index({"p/d": iati(activity("A")), "q/d": iati(activity("B"))})
    remote.routes = {"/1/d.xml": Reply(iati(activity("C"))), "/2/d.xml": Reply(iati(activity("D")))}
    summary = index_paths(*(f"{remote.url}/{number}/d.xml" for number in (1, 2, 3)))
    assert identifiers() == ["A", "B", "C", "D"]
    assert "404" in summary["refused"][0]["reason"]


def test_a_new_reader_version_rereads_the_stored_files(index, tmp_path, monkeypatch):
    def read_in_capitals(element, *arguments):
        title = element.find("title/narrative")
        title.text = title.text.upper()
        return read_record(element, *arguments)

    def catch_up():
        with job() as running:
            return operations.catch_up(running)["written"]["activity"]

    index({"p/a": iati(activity("A"))})
    (tmp_path / "p/a.xml").unlink()
    monkeypatch.setattr(changes, "read_record", read_in_capitals)
    assert (recovery.unfinished_work(), catch_up()) == (None, 0)

    for module in (changes, loading):
        monkeypatch.setattr(module, "READER_VERSION", READER_VERSION + 1)
    assert recovery.unfinished_work() == (recovery.CATCH_UP, {})
    assert (catch_up(), values("activity", "title_narrative")) == (1, [["WELLS"]])
    assert (recovery.unfinished_work(), catch_up()) == (None, 0)


def test_a_copy_that_loses_its_place_leaves_the_other_duplicates_of_its_file_reported(solr, tmp_path):
    index_paths(*write(tmp_path, {"p/a": iati(activity("A"), activity("B")), "p/b": iati(activity("B"))}))
    reported = problems(activity="B")
    index_paths(*write(tmp_path, {"q/c": iati(activity("A", updated="2022-01-01"))}))
    assert len(reported) == len(problems(activity="A")) == 2
    assert problems(activity="B") == reported
