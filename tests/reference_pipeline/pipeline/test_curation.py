"""Decisions on links, files that move or go, a catalogue that grows, and who cites whom."""

import csv
import io
import json
import shutil

import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from reference_pipeline import tasks
from reference_pipeline.models import Decision, History, Resolved, Source
from reference_pipeline.pipeline import answering, decisions, intake, rates
from reference_pipeline.verifying import verify
from tests.reference_pipeline.pipeline.example import CITED, CITING

ABARA = "Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101"
OKONKWO = "Okonkwo, A., Müller, J., & Tanaka, R. 2014, JInvA, 15, 233"
MISSING = "Nobody, A. 2005, Journal of Missing Papers, 3, 77"
PAGES = "/admin/reference_pipeline"


def links(references):
    rows = csv.DictReader(io.StringIO(references("export", as_json=False)))
    return sorted((row["citing"], row["cited"]) for row in rows)


def listing(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"[{number}] {line}\n" for number, line in enumerate(lines, 1)))
    return path


def decide(words, bibcode):
    return decisions.decide(Resolved.objects.filter(latest=True, text__contains=words).first(), bibcode, "ann")


def test_decisions_outlive_reprocessing_and_edits_elsewhere(references, tmp_path):
    path = listing(tmp_path / "a.txt", ABARA, OKONKWO, MISSING)
    references("RESOLVE", "-s", path)
    made = [decide("Abara", CITED[0]), decide("Abara", ""), decide("Okonkwo", CITED[6]), decide("Nobody", CITED[1])]
    assert [each.kind for each in made] == ["confirmed", "removed", "changed", "changed"]
    expected = [("a.txt", CITED[1]), ("a.txt", CITED[6])]
    assert links(references) == expected
    references("RESOLVE", "-c", 2)
    assert links(references) == expected
    listing(path, "Rao, P. 1990, unpublished", MISSING, OKONKWO.replace(", JInvA", ",\n  JInvA"), ABARA)
    references("RESOLVE", "-s", path)
    assert links(references) == expected
    assert [row.text[:3] for row in decisions.doubtful(Resolved.objects.all())] == ["Rao"]


def test_a_decision_holds_for_its_paper_in_every_file_and_for_no_other(references, tmp_path):
    for folder in "ab":
        listing(tmp_path / folder / f"{CITING}.txt", ABARA)
        listing(tmp_path / folder / "list.txt", OKONKWO)
    references("RESOLVE", "-p", tmp_path, "-e", "txt")
    decide("Abara", "")
    decide("Okonkwo", "")
    assert links(references) == [("list.txt", CITED[5])]
    references("RESOLVE", "-p", tmp_path, "-e", "txt")
    assert links(references) == [("list.txt", CITED[5])]


def test_a_decision_on_a_queued_reference_stands(references, tmp_path):
    queued = intake.take([listing(tmp_path / "a.txt", ABARA)], lambda: None).queued
    decide("Abara", CITED[1])
    answering.answer(queued)
    assert links(references) == [("a.txt", CITED[1])]


@pytest.mark.parametrize(("new_name", "added"), [("a.txt", []), ("renamed.txt", []), ("a.txt", [MISSING])])
def test_a_moved_file_keeps_its_paper_and_decisions(references, tmp_path, new_name, added):
    old = listing(tmp_path / "old" / "a.txt", ABARA, OKONKWO)
    references("RESOLVE", "-s", old)
    decide("Abara", "")
    old.unlink()
    references("RESOLVE", "-s", listing(tmp_path / "new" / new_name, ABARA, OKONKWO, *added))
    assert (Source.objects.count(), links(references)) == (1, [(new_name, CITED[5])])


@pytest.mark.parametrize("entries", [[f"{ABARA}; {OKONKWO}"], [ABARA, "Ibid., p. 44.", "Ibid., p. 45.", OKONKWO]])
def test_a_moved_and_edited_file_is_known_by_its_works(references, tmp_path, entries):
    old = listing(tmp_path / "old" / "a.txt", *entries)
    references("RESOLVE", "-s", old)
    decide("Abara", "")
    old.unlink()
    references("RESOLVE", "-s", listing(tmp_path / "new" / "a.txt", *entries, MISSING))
    assert (Source.objects.count(), links(references)) == (1, [("a.txt", CITED[5])])


def test_another_paper_of_the_same_name_is_no_move(references, tmp_path):
    references("RESOLVE", "-s", listing(tmp_path / "old" / "a.txt", ABARA))
    shutil.rmtree(tmp_path / "old")
    references("RESOLVE", "-s", listing(tmp_path / "new" / "a.txt", OKONKWO))
    assert len(links(references)) == 2
    assert references("remove", "--missing") == {"files": 1, "papers": 1}
    assert links(references) == [("a.txt", CITED[5])]
    with pytest.raises(CommandError, match="names 0 files"):
        references("remove", "b.txt")
    references("remove", tmp_path / "new" / "a.txt")
    assert not Resolved.objects.exists()


def test_a_deleted_file_loses_its_links_until_it_is_back(references, tmp_path, monkeypatch):
    monkeypatch.setattr("django.conf.settings.REFERENCES_FOLDER", tmp_path)
    monkeypatch.setattr(tasks.delivery, "send", answering.answer)
    path = listing(tmp_path / "a.txt", ABARA, OKONKWO)
    tasks.scan_reference_folder()
    decide("Abara", "")
    for sweep in (tasks.scan_reference_folder, lambda: references("RESOLVE", "-p", tmp_path, "-e", "txt")):
        path.unlink()
        references("RESOLVE", "-p", tmp_path, "-e", "txt", "--keep-deleted")
        assert links(references) == [("a.txt", CITED[5])]
        sweep()
        assert links(references) == []
        listing(path, ABARA, OKONKWO)
        tasks.scan_reference_folder()


def test_retries_do_not_move_the_resolution_rate(references, source):
    for again in (["-s", source], ["-s", source], ["-c", 0.5], ["-c", 0.5]):
        references("RESOLVE", *again)
    runs = History.objects.all()
    assert [rate[1:] for rate in rates.by_parser(runs) + rates.by_day(runs)] == [(10, 11), (10, 11)]


def test_a_grown_catalogue_retries_only_what_it_can_answer(references, tmp_path):
    late = "Latecomer, B. 2007, Annals of Delay, 8, 90"
    references("RESOLVE", "-s", listing(tmp_path / "a.txt", MISSING, late, ABARA))
    record = {
        "id": "late",
        "author": ["Latecomer, Bo"],
        "year": 2007,
        "pub": "Annals of Delay",
        "volume": 8,
        "page": 90,
    }
    (tmp_path / "more").write_text(json.dumps(record))
    assert [references("load", tmp_path / "more")["retried"] for _ in range(2)] == [1, 0]
    assert links(references) == [("a.txt", CITED[0]), ("a.txt", "late")]


def test_who_cites_whom(references, client, tmp_path, monkeypatch):
    def most_cited():
        documents = client.get("/api/v2/bibliography/?sort=citation_count desc&rows=2").json()["response"]["docs"]
        assert set(documents[0]) == {"id", "year", "citation_count"}
        return [(each["id"], each["citation_count"]) for each in documents if each["citation_count"]]

    papers = [listing(tmp_path / "a.txt", ABARA, ABARA, OKONKWO), listing(tmp_path / "b.txt", ABARA)]
    references("RESOLVE", "-s", *papers)
    found = references("cited-by", "https://doi.org/10.5555/JINVA.2011.101")
    assert (found["count"], [each["citing"] for each in found["cited_by"]]) == (2, ["a.txt", "b.txt"])
    assert client.get(f"/v1/reference/cited-by/{CITED[0]}").json() == found
    assert client.get("/v1/reference/cited-by/nothing").status_code == 404
    assert "is cited by 0 papers" in references("cited-by", CITED[1], as_json=False)
    assert most_cited() == [(CITED[0], 2), (CITED[5], 1)]
    decide("Okonkwo", "")
    assert most_cited() == [(CITED[0], 2)]
    assert not any(verify(fix=False).values())
    monkeypatch.setattr("django.conf.settings.REFERENCES_API_TOKEN", "secret")
    assert {client.get(path).status_code for path in ("/api/v2/bibliography", "/v1/reference/cited-by/x")} == {401}


def test_the_admin_guards_uploads_decisions_and_removal(references, client):
    def upload(text, **more):
        return client.post(f"{PAGES}/source/add/", {"file": SimpleUploadedFile("a.txt", text.encode()), **more})

    User.objects.all().delete()
    client.force_login(User.objects.create_superuser("curator"))
    assert upload(ABARA).status_code == 302
    assert "uploaded before" in upload(OKONKWO).text
    assert "empty" in upload(" ", replace="on").text
    upload(OKONKWO, replace="on")
    assert references("remove", "--missing")["files"] == 0
    address = f"{PAGES}/doubtfulreference/{Resolved.objects.get(latest=True).pk}/change/"
    assert "no record" in client.post(address, {"typed": "10.5555/none"}, follow=True).text
    assert client.post(address, {"typed": "10.5555/exphr.44.3021", "back": "//example.org"}).url == address
    assert links(references) == [("a.txt", CITED[1])]

    reader = User.objects.create_user("reader", is_staff=True)
    reader.user_permissions.add(*Permission.objects.filter(codename__in=["view_source", "view_resolved"]))
    client.force_login(reader)
    refused = [client.post(address, {"bibcode": ""}), upload(ABARA), client.get(f"{PAGES}/record/add/")]
    assert [each.status_code for each in refused] == [403] * 3
    removal = {"action": "remove", "_selected_action": Source.objects.get().pk, "confirmed": "yes"}
    client.post(f"{PAGES}/source/", removal)
    assert Decision.objects.count() == 1
    client.force_login(User.objects.get(username="curator"))
    client.post(f"{PAGES}/source/", removal)
    assert not Source.objects.exists()
