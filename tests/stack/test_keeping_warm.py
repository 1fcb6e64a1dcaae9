"""A web process fills its caches by itself after a change."""

from direct_indexing.totals import code_names, suggestions
from direct_indexing.totals.engine import sums
from direct_indexing.warming import WARMERS
from iaticloud.stack.keeping_warm import Warmer, warm
from tests.direct_indexing.support import activity, iati, index_paths, totals, transaction, write


def test_steps_run_once_for_a_version_and_stop_when_it_is_overtaken():
    versions, done = [1], []
    warmer = Warmer(lambda: versions[-1], [lambda: versions.append(2), lambda: done.append(versions[-1])])
    assert (warm(warmer, None), done) == (1, [])
    assert (warm(warmer, 1), done) == (2, [2])
    assert (warm(warmer, 2), done) == (2, [2])


def test_after_an_update_a_visitor_finds_the_new_names_ready(solr, client, tmp_path):
    [warmer] = WARMERS
    version = warm(warmer, None)
    partner = '<participating-org ref="XM-W" role="4"><narrative>Wells Trust</narrative></participating-org>'
    index_paths(*write(tmp_path, {"p/a": iati(activity("A", partner + transaction(5)))}))
    assert warm(warmer, version) != version

    caches = suggestions._completer, code_names._organisation_names
    misses = [cache.cache_info().misses for cache in caches]
    assert b"Wells Trust" in client.get("/api/v2/suggest", {"q": "wells t"}).content
    assert [client.get(path).status_code for path in ("/", "/activity/A")] == [200, 200]
    assert [cache.cache_info().misses for cache in caches] == misses


def test_a_recent_total_is_added_up_again_before_it_is_asked_for(solr, tmp_path, monkeypatch):
    index_paths(*write(tmp_path, {"p/a": iati(activity("A", transaction(5)))}))
    assert totals(group_by="year")["total"] == 5
    index_paths(*write(tmp_path, {"p/a": iati(activity("A", transaction(7)))}))
    sums.ask_recent_again()
    monkeypatch.delattr(sums, "Cells")
    assert totals(group_by="year")["total"] == 7
