"""Which dataset a file is, and what a failed or missing one may change."""

import shutil
import zipfile

import pytest
from django.test import override_settings

from direct_indexing.jobs import operations, syncing
from direct_indexing.models import Dataset
from direct_indexing.sources.arguments import catalogue_of
from direct_indexing.sources.locations import UPLOADS_FOLDER, copy_of
from harness.servers import Reply
from iaticloud.errors import Refused, SourceDown
from iaticloud.http import downloads
from tests.direct_indexing.support import activity, iati, identifiers, index_paths, job, one, search, values, write


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(downloads, "RETRY", downloads.RETRY.new(backoff_factor=0))


def file(names, **options):
    return iati(*(activity(name, **options) for name in names))


def run(service, *arguments):
    with job() as running:
        return service(running, *arguments)


def datasets():
    return sorted(map(str, Dataset.objects.all()))


def in_turn(*replies):
    """A route that gives each reply once, and then keeps giving the last."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if waiting[1:] else waiting[0]


@pytest.mark.parametrize("runs", [[["oxfam"], ["care"]], [["oxfam", "care"]]])
def test_unrelated_files_with_one_name_are_both_kept(solr, tmp_path, runs):
    write(tmp_path, {"oxfam/2024/activities": file("AB"), "care/2024/activities": file("C")})
    for folders in runs:
        summary = index_paths(*(tmp_path / folder for folder in folders))
    assert (identifiers(), datasets()) == (list("ABC"), ["2024/activities", "2024/care-activities"])
    assert "is the dataset 2024/care-activities" in summary["notes"][0]
    # Each file stays its own dataset, whatever it comes to hold.
    write(tmp_path, {"care/2024/activities": file("D")})
    index_paths(tmp_path / "care")
    assert identifiers() == list("ABD")


def test_a_new_version_in_another_place_replaces_its_namesake(solr, tmp_path):
    write(tmp_path, {"january/p/d": file("ABC"), "other/p/d": file("XY"), "march/p/d": file("YZ")})
    write(tmp_path, {"february/p/d": file("BCD")})
    for folder in ("january", "other", "february", "march"):
        index_paths(tmp_path / folder)
    assert (identifiers(), datasets()) == (list("BCDYZ"), ["p/d", "p/other-d"])


def numbered(letter, count):
    return [f"{letter}{number}" for number in range(count)]


@pytest.mark.parametrize(
    ("first", "second"),
    [(list("ABCDEF"), list("AZ")), (numbered("A", 45), [*numbered("Z", 25), *numbered("A", 20)])],
    ids=["one of two", "twenty among more"],
)
def test_a_namesake_that_repeats_some_activities_is_no_new_version(solr, tmp_path, first, second):
    index_paths(*write(tmp_path, {"oxfam/2024/activities": file(first)}))
    index_paths(*write(tmp_path, {"care/2024/activities": file(second)}))
    assert datasets() == ["2024/activities", "2024/care-activities"]
    assert identifiers() == sorted({*first, *second})


def test_the_summary_says_what_a_version_in_another_place_took_away(solr, tmp_path):
    files = {"january/p/d": file("ABCDEF"), "february/p/d": file("ABCDEFG"), "march/p/d": file("AB")}
    january, february, march = write(tmp_path, files)
    index_paths(january)
    assert "notes" not in index_paths(february)
    assert index_paths(march)["notes"] == [f"{march} replaced {february} as the dataset p/d, which lost 5 identifiers."]
    assert identifiers() == list("AB")


@pytest.mark.parametrize("first_try", [b"<html>", file("")])
def test_an_unreadable_or_empty_namesake_takes_nothing_away(solr, tmp_path, first_try):
    index_paths(*write(tmp_path, {"oxfam/2024/activities": file("A")}))
    for content in (first_try, file("C")):
        index_paths(*write(tmp_path, {"care/2024/activities": content}))
    assert identifiers() == list("AC")


def test_a_folder_is_followed_through_deleted_and_renamed_files(solr, tmp_path):
    folder = tmp_path / "data"
    files = {"p/a": file("AB", title="Old"), "q/gone": file("G"), "q/stays": file("S")}
    renamed, deleted, _ = write(folder, files)
    index_paths(folder, *write(tmp_path, {"data-elsewhere/p/e": file("E")}))
    shutil.rmtree(tmp_path / "data-elsewhere")
    renamed.unlink()
    deleted.unlink()
    write(folder, {"p/z": file("A", title="New")})
    with job() as running, catalogue_of([str(folder)]) as catalogue:
        running.index(catalogue, keep_deleted=True)
        running.finish()
    assert identifiers() == list("ABEGS")
    summary = index_paths(folder)
    assert (identifiers(), one("activity", "iati_identifier:A")["title_narrative"]) == (list("AES"), ["New"])
    assert summary["datasets"]["removed"] == 2
    assert summary["notes"] == [
        f"Removed p/a, because {renamed} is gone.",
        f"Removed q/gone, because {deleted} is gone.",
    ]


def test_a_renamed_file_replaces_its_earlier_self_but_not_its_neighbour(solr, tmp_path):
    for path in write(tmp_path, {"p/a": file("AB"), "p/other": file("O")}):
        index_paths(path)
        path.unlink()
    index_paths(*write(tmp_path, {"p/z": file("A")}))
    assert (identifiers(), datasets()) == (["A", "O"], ["p/other", "p/z"])


def test_a_renamed_folder_replaces_its_earlier_self_but_not_a_folder_that_is_only_away(solr, tmp_path):
    write(tmp_path, {"care/a": file("AB", title="Old"), "away/a": file("O")})
    index_paths(tmp_path / "care", tmp_path / "away")
    shutil.rmtree(tmp_path / "care")
    shutil.rmtree(tmp_path / "away")
    write(tmp_path, {"care-uk/a": file("A", title="New")})
    index_paths(tmp_path / "care-uk")
    assert (identifiers(), datasets()) == (["A", "O"], ["away/a", "care-uk/a"])
    assert one("activity", "iati_identifier:A")["title_narrative"] == ["New"]


def test_an_archive_is_followed_but_an_empty_or_broken_source_removes_nothing(solr, tmp_path):
    folder = tmp_path / "data"
    write(folder, {"p/loose": file("L")})
    for members in ("AB", "A"):
        with zipfile.ZipFile(folder / "more.zip", "w") as archive:
            for name in members:
                archive.writestr(f"p/{name}.xml", file(name))
        index_paths(folder)
        assert identifiers() == [*members, "L"]
    (folder / "more.zip").write_bytes(b"cut short")
    index_paths(folder)
    shutil.rmtree(folder)
    folder.mkdir()
    index_paths(folder)
    assert identifiers() == ["A", "L"]


def test_an_indexed_folder_can_become_the_source(solr, tmp_path):
    *_, last = write(tmp_path, {"p/a": file("A"), "p/b": file("B"), "p/c": file("C")})
    index_paths(tmp_path)
    with override_settings(IATI_SOURCE=str(tmp_path)):
        assert run(syncing.sync)["datasets"]["unchanged"] == 3
        last.unlink()
        run(syncing.sync)
    assert identifiers() == ["A", "B"]


def upload(tmp_path, content, title="Uploaded"):
    [path] = write(tmp_path, {"upload": content})
    with copy_of({"path": str(path)}) as copy:
        stored = copy.store(UPLOADS_FOLDER)
    return run(operations.index_uploaded, stored, title, "mine", "org")


def test_an_upload_replaces_a_url_for_good(solr, remote, tmp_path):
    remote.routes["/mine.xml"] = Reply(file("U"))
    run(operations.index_custom, f"{remote.url}/mine.xml", "Mine", "mine", "org")
    Dataset.objects.update(override_url=f"{remote.url}/mine.xml")
    upload(tmp_path, file("F"))
    run(operations.reindex, [Dataset.objects.get().pk])
    assert (identifiers(), values("dataset", "resources.url")) == (["F"], [None])


def test_a_file_that_does_not_load_is_neither_published_nor_a_replacement(solr, remote, tmp_path):
    with pytest.raises(Refused, match="HTML"):
        upload(tmp_path, b"<html></html>")
    assert (search("dataset"), search("publisher"), datasets()) == ([], [], [])
    remote.routes["/mine.xml"] = Reply(file("U"))
    run(operations.index_custom, f"{remote.url}/mine.xml", "Mine", "mine", "org")
    before = search("dataset"), search("activity")
    with pytest.raises(Refused, match="404"):
        run(operations.index_custom, f"{remote.url}/wrong.xml", "Wrong", "mine", "org")
    with pytest.raises(Refused, match="HTML"):
        upload(tmp_path, b"<html></html>")
    assert (search("dataset"), search("activity")) == before


@pytest.fixture
def loaded(feed):
    feed.files = {f"p/{name.lower()}": file(name) for name in "ABCDE"}
    run(syncing.sync)
    feed.fetched()
    return feed


def test_only_a_url_replacement_that_loads_is_kept(loaded, remote):
    remote.routes["/a.xml"] = Reply(file("X"))
    with pytest.raises(Refused, match="404"):
        run(operations.replace_urls, "https://p.example", remote.url)
    assert list(Dataset.objects.exclude(override_url="").values_list("name", flat=True)) == ["a"]
    assert (identifiers(), set(values("dataset", "iati_cloud_status"))) == (list("BCDEX"), {"indexed"})


def test_a_file_that_is_newer_than_its_listed_hash_is_loaded(loaded):
    loaded.files["p/a"] = file("X")
    loaded.service.routes["/p/a.xml"] = Reply(file("Y"))
    assert run(syncing.sync)["datasets"]["loaded"] == 1
    assert identifiers() == list("BCDEY")
    # The publisher goes back to the version that the list has named all along.
    loaded.service.routes.clear()
    run(syncing.sync)
    assert identifiers() == list("BCDEX")


def test_a_download_that_differs_each_time_is_not_trusted(loaded):
    loaded.files["p/a"] = file("X")
    loaded.service.routes["/p/a.xml"] = in_turn(Reply(file("Y")), Reply(file("Z")))
    assert run(syncing.sync)["datasets"]["failed"] == 1
    assert identifiers() == list("ABCDE")


def test_a_broken_dump_is_fetched_again_and_never_becomes_a_flood(feed, monkeypatch):
    monkeypatch.setattr(syncing, "MOST_SINGLE_DOWNLOADS", 1)
    feed.files = {"p/a": file("A"), "p/b": file("B")}
    whole = feed.answer(type("Request", (), {"path": "/iati-data.zip"}))
    broken = Reply(whole.body, cut_after=50)
    feed.service.routes["/iati-data.zip"] = in_turn(broken, broken, broken, Reply(whole.body[:50]), whole)
    with pytest.raises(SourceDown):
        run(syncing.sync)
    run(syncing.sync)
    assert (identifiers(), feed.fetched()) == (["A", "B"], ["/iati-data.zip"] * 5)


@pytest.mark.parametrize(
    ("damage", "left", "note"),
    [
        (lambda entry: entry | {"reporting_org_short_name": None}, "ABCD", "no longer lists them: p/e."),
        (lambda entry: None, "ABCDE", "could not be read of the list: p/a, p/e."),
    ],
)
def test_a_malformed_entry_holds_back_only_what_it_may_be(loaded, monkeypatch, damage, left, note):
    del loaded.files["p/e"]
    real = loaded.entry
    monkeypatch.setattr(loaded, "entry", lambda path: damage(real(path)) if path == "p/a" else real(path))
    notes = run(syncing.sync)["notes"]
    assert identifiers() == list(left)
    assert notes[0].startswith("Could not read entry 1 of the list")
    assert notes[1].endswith(note)
