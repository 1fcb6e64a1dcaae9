"""`verify` finds each kind of damage to the IATI cores and stored files, and `--fix` undoes it."""

import json
from collections import Counter
from contextlib import nullcontext

import orjson
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from direct_indexing import verifying
from direct_indexing.jobs.recovery import is_run_under_way
from direct_indexing.ledger import checking, stored_files
from direct_indexing.models import Dataset, Entry
from harness import ROOT
from iaticloud import rebuilding
from iaticloud.runs.pool import InlinePool
from tests.direct_indexing.support import activity, budget, iati, index_paths, job, snapshot, transaction, write

CORES = ("activity", "transaction", "budget", "result", "organisation", "flow", "publisher", "dataset")


@pytest.fixture
def files(solr, tmp_path, monkeypatch):
    monkeypatch.setattr(verifying, "command_job", lambda kind: job())
    monkeypatch.setattr(verifying, "process_pool", lambda: nullcontext(InlinePool()))
    monkeypatch.setattr(verifying, "BATCH_ENTRIES", 3)
    stored_files.delete_orphans()
    paths = write(tmp_path, {"p/a": iati(activity("A", transaction(5) + transaction(7) + budget(9)), activity("B"))})
    index_paths(ROOT / "examples/iati", *paths)
    return paths


def differences(fix=False):
    return {name.removeprefix("iati "): count for name, count in verifying.verify(fix).items() if count}


def test_wrong_missing_and_surplus_documents_are_found_and_repaired(files, solr):
    assert differences() == {}
    before = snapshot(solr, CORES)
    for core in CORES:
        first = before[core][0]
        changed = {"value_usd": 1.5} if core == "flow" else {"name": "x"} if core in CORES[-2:] else {}
        name = next(iter(changed), "iati_identifier" if core != "organisation" else "organisation_identifier")
        solr.update(core, orjson.dumps([first | (changed or {name: "wrong"}), first | {"id": "stray"}]))
        solr.commit(core)
    # As many rows as before, so that a count would show nothing.
    lost = before["transaction"][-1]
    solr.delete("transaction", [lost["id"]])
    solr.update("transaction", orjson.dumps([lost | {"id": "ownerless", "activity_id": "gone"}]))
    solr.commit("transaction")
    expected = {"differing documents": 8, "surplus documents": 9, "missing documents": 1}
    assert differences() == expected
    assert differences(fix=True) == expected
    assert (differences(), snapshot(solr, CORES)) == ({}, before)


def test_updates_pass_while_it_compares_and_are_no_difference(files, tmp_path, solr, monkeypatch):
    compare, raced = checking.compare_entries, []

    def overtaken(batch):
        """The batch has been chosen, and then an update changes one of its entries and removes another."""
        if not raced and Entry.objects.filter(key__in=batch["keys"], identifier__in=["A", "B"]).exists():
            assert not is_run_under_way()
            raced.append(batch)
            index_paths(*write(tmp_path, {"p/a": iati(activity("A", transaction(6)), activity("C"))}))
            return compare(batch) + Counter({checking.DIFFERING: 1})
        return compare(batch)

    monkeypatch.setattr(checking, "compare_entries", overtaken)
    assert (differences(), len(raced)) == ({}, 1)

    # Real damage is still found, even a value that is only added or taken away.
    [row] = solr.select("transaction", {"q": "iati_identifier:A"})["response"]["docs"]
    for damaged in (row | {"transaction_ref": "added"}, row | {"transaction_value": None}):
        solr.update("transaction", orjson.dumps([damaged]))
        solr.commit("transaction")
        assert differences() == {"differing documents": 1}


@pytest.mark.parametrize(
    ("module", "look"), [(rebuilding, "is_current"), (checking, "compare_entries"), (checking, "compare_listings")]
)
def test_a_look_that_a_rebuild_cuts_short_is_repeated_under_the_lock(files, solr, monkeypatch, module, look):
    real = getattr(module, look)

    def overtaken(*arguments, **options):
        monkeypatch.setattr(module, look, real)
        return solr.count("a_collection_that_was_swapped_out")

    for core in ("transaction", "dataset"):
        solr.delete(core, [snapshot(solr, [core])[core][0]["id"]])
        solr.commit(core)
    monkeypatch.setattr(module, look, overtaken)
    assert differences() == {"missing documents": 2}


def test_unwritten_entries_and_stored_files(files, here):
    Entry.objects.filter(identifier="A").update(pending=True)
    default_storage.save("iati/00/left-over.xml.zst", ContentFile(b"x"))
    name = Dataset.objects.get(name="a").stored_file
    default_storage.delete(name)
    default_storage.save(name, ContentFile(b"damaged"))
    done = here.run("verify", "--fix", "--json", check=False)
    found, remaining = ({k: n for k, n in counts.items() if n} for counts in json.loads(done.stdout).values())
    assert found == {
        "iati missing stored files": 1,
        "iati orphaned stored files": 1,
        "iati activities and organisations still to be written": 1,
    }
    # Only its owner has a local file.
    assert (done.returncode, remaining) == (1, {"iati missing stored files": 1})
    index_paths(*files)
    assert here.run("verify", check=False).returncode == 0


def test_the_standards_examples_and_the_hard_cases_verify_clean(solr, shared, monkeypatch):
    monkeypatch.setattr(verifying, "command_job", lambda kind: job())
    index_paths(shared / "cases", shared / "iati/standard")
    stored_files.delete_orphans()
    assert solr.count("transaction") > 20
    assert differences() == {}
