"""Each stated limit from both sides, and inputs below the limits whose cost could outgrow their size."""

import io
import zipfile

import pytest
from django.test import override_settings

from direct_indexing.documents import building
from direct_indexing.ledger import codelists
from direct_indexing.money import splitting
from direct_indexing.reading import files
from direct_indexing.reading.values import read_text
from direct_indexing.sources import folders
from direct_indexing.sources.catalogue import Catalogue
from direct_indexing.sources.locations import Unavailable, copy_of
from tests.direct_indexing.support import (
    activity,
    grouped,
    iati,
    index_paths,
    problems,
    totals,
    transaction,
    values,
    write,
)
from tests.limits.shapes import HEAD, SHAPES, capped, classified, codelists_for, each, file, through_to_documents

MEGABYTE = 1 << 20


def outcome(shape, count):
    return through_to_documents(SHAPES[shape](count).encode())


@pytest.mark.parametrize(
    ("shape", "under", "over", "refusal"),
    [
        ("nesting", 256, 258, "deeper than the limit of 256"),
        ("text", 9_999_000, 10_001_000, "longer than 10 MB"),
        ("attributes", 1000, 1001, "limit of 1,000 attributes"),
        ("namespaces", 220, 240, "limit of 4,000 characters"),
        ("late start", MEGABYTE - 100, MEGABYTE, "in the first 1 MB"),
    ],
)
def test_a_limit_of_the_reader(shape, under, over, refusal):
    assert outcome(shape, under)["documents"]["activity"]
    assert refusal in outcome(shape, over)["refused"]


@pytest.mark.parametrize("padding", range(56_000, 68_000, 1500))
def test_too_many_attributes_are_noticed_wherever_the_pieces_end(padding):
    small = f"{HEAD}</iati-activity>"
    crowded = f"{HEAD}<title{each(' a#=@', 1001).replace('@', chr(34) * 2)}/>{'<a/>' * 40_000}</iati-activity>"
    content = file(small * (padding // len(small)) + crowded + small).encode()
    with pytest.raises(files.UnreadableFile, match="1,000 attributes"):
        list(files.IatiFile(io.BytesIO(content)))


def test_the_limits_of_one_activity(monkeypatch):
    monkeypatch.setattr(files, "LARGEST_RECORD_BYTES", 3 * MEGABYTE)
    monkeypatch.setattr(files, "MOST_RECORD_MARKS", 100_000)
    assert outcome("megabytes", 2)["documents"] == outcome("elements", 99_000)["documents"] == {"activity": 1}
    assert "larger than the limit of 3 MB" in outcome("megabytes", 4)["refused"]
    assert "100,000 tags and attributes" in outcome("elements", 140_000)["refused"]
    many = file(f"{HEAD}{'<a/>' * 60_000}</iati-activity>" * 20).encode()
    assert len(list(files.IatiFile(io.BytesIO(many)))) == 20


@pytest.mark.parametrize(
    ("shape", "count"),
    [
        ("elements", 1_000_000),
        ("strays", 1_000_000),
        ("problems", 100_000),
        ("coordinates", 100_000),
        ("digits", 1_000_000),
        ("accents", 300_000),
    ],
)
def test_much_of_one_thing_is_read_within_the_caps(shape, count):
    assert capped(shape, count)["documents"]["activity"] == 1


@pytest.mark.parametrize(("shape", "count"), [("attributes", 300_000), ("namespaces", 20_000)])
def test_far_too_much_is_refused_within_the_caps(shape, count):
    assert "limit" in capped(shape, count)["refused"]


def test_a_long_text_is_still_composed():
    assert read_text("cafe\u0301 " * 1000)[0] == ("caf\xe9 " * 1000).strip()


def test_a_hundred_million_rows_are_not_made_and_no_money_is_lost():
    found = capped("split", 10_000)
    assert found["documents"]["flow"] == 10_000 + 200
    assert found["money"] == pytest.approx(16)
    assert found["problems"]["too finely split"] == 1


def test_a_long_title_is_not_repeated_on_thousands_of_rows():
    found = capped("context", 10_000)
    assert found["written"] < 10 * found["size"]
    assert (found["money"], found["problems"]["too much to repeat"]) == (80_000, 1)


def test_totals_and_problems_beyond_the_limits(solr, tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "MOST_ROWS", 1000)
    monkeypatch.setattr(building, "MOST_CONTEXT_BYTES", MEGABYTE)
    codelists.store(codelists_for(20))
    under = activity("under", classified(10) + transaction(1) * 10)
    over = activity("over", classified(20) + transaction(1) * 100, title="wells " * 3000)
    index_paths(*write(tmp_path, {"p/a": iati(under, over)}))
    assert totals()["total"] == pytest.approx(110)
    assert grouped("country")["C0"] == pytest.approx(10 / 10 + 100 / 20)
    assert grouped("sector")["unspecified"] == pytest.approx(98)
    assert {"too finely split", "too much to repeat"} < {kind for kind, _, _ in problems(activity="over")}
    assert not problems(activity="under", kind__startswith="too ")
    assert values("transaction", "transaction_value", "iati_identifier:over AND sector_code:S0007") == [1] * 100


@override_settings(IATI_MAX_FILE_BYTES=MEGABYTE, IATI_MAX_UNPACKED_BYTES=2 * MEGABYTE)
@pytest.mark.parametrize("extra", [0, 1])
def test_the_limits_of_files_and_archives(tmp_path, extra):
    (tmp_path / "a.xml").write_bytes(content := b" " * (MEGABYTE + extra))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p/a.xml", content)
        archive.writestr("p/b.xml", content[:MEGABYTE])
    folders.add_path(catalogue := Catalogue(), tmp_path / "a.zip")
    assert [reason for _, reason in catalogue.refused] == [
        "The archive unpacks to more than the limit of 2 MB."
    ] * extra
    assert len(catalogue.datasets) == (0 if extra else 2)
    for location in ({"path": str(tmp_path / "a.xml")}, {"path": str(tmp_path / "a.zip"), "member": "p/a.xml"}):
        if extra:
            with pytest.raises(Unavailable, match="limit of 1 MB"), copy_of(location):
                pass
        else:
            with copy_of(location) as copy:
                assert copy.size == MEGABYTE
