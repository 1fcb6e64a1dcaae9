"""No total or join mixes two updates, or calls a partial index complete."""

import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.core.management import call_command

from direct_indexing import verifying
from direct_indexing.jobs import operations, recovery
from direct_indexing.ledger import index_state, listings
from direct_indexing.ledger.consistent_reads import current_state, read_one_state
from iaticloud.errors import IndexChanging
from iaticloud.stack.preparation import prepare_index
from solr import collections
from solr.client import Solr
from tests.direct_indexing.support import CORES, activity, iati, index_paths, job, totals, transaction, write

# A search for wells finds 1 before the update and 200 after it. A mix of the two finds 2 or 100.
BEFORE = iati(activity("A", transaction(1), title="wells"), activity("B", transaction(2), title="roads"))
AFTER = iati(activity("A", transaction(100), title="roads"), activity("B", transaction(200), title="wells"))
JOIN = "/api/v2/transaction?q=description_narrative:none OR title_narrative:wells&fl=transaction_value"


@pytest.fixture
def update(solr, tmp_path):
    """Indexes BEFORE, and returns a function that indexes AFTER."""
    index_paths(*write(tmp_path, {"p/d": BEFORE}))
    return lambda: index_paths(*write(tmp_path, {"p/d": AFTER}))


def wells():
    reply = totals(q="wells")
    return reply["total"], reply["complete"]


def interrupt(*arguments):
    raise KeyboardInterrupt


@pytest.fixture
def stopped(update, monkeypatch):
    """The update has sent its documents, and was stopped with Ctrl-C before it committed them."""
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(listings, "write", interrupt)
        update()


def test_a_total_asked_between_the_commits_of_two_cores_waits_for_the_second(update, monkeypatch):
    send, answers, one_at_a_time = Solr.update, [], threading.Lock()

    def commit_and_ask(solr, core, body, *options):
        with one_at_a_time:
            send(solr, core, body, *options)
            if body.startswith(b'{"commit"') and core in ("activity", "flow"):
                answers.append(readers.submit(wells))
                # A reader that need not wait gets its answer, however busy the machine is.
                wait(answers[-1:], timeout=0.3 if index_state.current().switching else 30)

    monkeypatch.setattr(Solr, "update", commit_and_ask)
    with ThreadPoolExecutor(4) as readers:
        update()
    assert {answer.result() for answer in answers} == {(1, True), (200, True)}


def test_a_read_that_an_update_overtakes_is_done_again(update, solr):
    versions = []

    def read(state):
        versions.append(state.version)
        small = solr.count("flow", "value:[* TO 50]")
        if len(versions) == 1:
            update()
        return small, solr.count("flow", "value:[50 TO *]")

    assert read_one_state(read) == (0, 2)
    assert versions[0] != versions[1] == current_state().version


def test_a_run_that_finds_nothing_new_keeps_the_version(update):
    update()
    version = current_state().version
    update()
    assert current_state().version == version


def test_a_stopped_update_that_solr_does_not_show_waits_for_the_next_start(stopped):
    assert recovery.unfinished_work() is None
    assert wells() == (1, False)
    assert list(prepare_index()) == []
    assert wells() == (200, True)


def test_a_repair_that_only_deletes_is_published(update, solr):
    solr.update("flow", b'[{"id": "stray", "activity_id": "none"}]')
    update()
    version = current_state().version
    assert verifying.verify(fix=True)["iati surplus documents"] == 1
    assert solr.count("flow") == 2 and current_state().version != version


@pytest.mark.parametrize("shown", [["activity"], ["flow", "transaction"]])
def test_a_stopped_update_that_solr_shows_is_refused_and_taken_up_at_once(stopped, solr, client, shown):
    solr.commit(*shown)  # as a restart does
    for address in ("/api/v2/totals?q=wells", "/?q=wells", JOIN):
        assert client.get(address).status_code == 503, address
    assert recovery.unfinished_work() == (recovery.CATCH_UP, {})


def test_the_next_command_finishes_a_stopped_update(stopped, solr, here):
    solr.commit("activity")
    reply = here.json("totals", "q=wells")
    assert (reply["total"], reply["complete"]) == (200, True)


def test_the_next_start_finishes_a_rebuild_that_stopped_between_two_aliases(update, monkeypatch, tmp_path):
    point = collections._point

    def point_activities_only(solr, core, collection):
        return point(solr, core, collection) if core.name == "activity" else interrupt()

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt), job() as running:
        patched.setattr(collections, "_point", point_activities_only)
        running.finish(rebuild=True)
    with pytest.raises(IndexChanging):
        wells()
    call_command("prepare", stdout=io.StringIO())
    assert wells() == (1, True)


def test_a_total_in_another_vocabulary_is_of_the_published_state_too(stopped):
    assert totals(group_by="sector", sector_vocabulary="99")["total"] == 3


@pytest.mark.parametrize("core", ["flow", "activity"])
def test_a_total_is_not_complete_from_the_clearing_of_a_core_until_it_is_filled_again(update, client, core):
    version = current_state().version
    with job() as running:
        operations.clear_core(running, core)
    assert wells() == (0, False) and current_state().version != version
    assert json.loads(client.get("/api/v2/totals").content)["complete"] is False
    if core == "flow":
        page = client.get("/").content
        assert b"Incomplete" in page and b'"headline">Not known yet<' in page
    with job() as running:
        operations.catch_up(running)
    assert wells() == (1, True)


def test_a_total_is_not_complete_while_datasets_stay_cleared(update, tmp_path):
    with job() as running:
        operations.clear_all(running)
    assert wells() == (0, False)
    index_paths(*write(tmp_path / "more", {"q/e": iati(activity("C", transaction(7), title="wells"))}))
    assert wells() == (7, False)
    update()
    assert wells() == (207, True)


def test_a_total_is_not_complete_when_solr_has_lost_documents(update, solr):
    solr.delete_matching("flow", "value:2")
    solr.commit(*CORES)
    assert wells() == (1, False)


def test_a_total_is_not_complete_during_the_first_load(solr, tmp_path, monkeypatch):
    seen, write_listings = [], listings.write
    monkeypatch.setattr(listings, "write", lambda targets: seen.append(wells()) or write_listings(targets))
    index_paths(*write(tmp_path, {"p/d": BEFORE}))
    assert [*seen, wells()] == [(0, False), (1, True)]
