import csv
import io
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone
from redis import Redis

from reference_pipeline.models.pipeline import History, Resolved, Source
from reference_pipeline.pipeline import answering, classic, delivery, intake
from reference_pipeline.reference import ResolverUnavailable
from reference_pipeline.resolving import service
from tests.reference_pipeline.pipeline.example import CITED, CITING

ABARA = "Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101"
MISSING = "Nobody, A. 2005, Journal of Missing Papers, 3, 77"


def exported(references, *options):
    return list(csv.DictReader(io.StringIO(references("export", *options, as_json=False))))


@pytest.fixture
def outage(monkeypatch):
    def unavailable(_):
        raise ResolverUnavailable("down")

    def begin():
        monkeypatch.setattr(service, "resolve", unavailable)

    return begin


def test_history_is_kept_and_reprocessing_takes_only_latest_results(references, source):
    references("RESOLVE", "-s", source)
    references("RESOLVE", "-s", source)
    for _ in range(2):
        assert references("RESOLVE", "-y", 2014)["references"] == 2
    runs = History.objects.filter(source__bibcode=CITING).order_by("pk")
    assert [(run.status, run.total, run.resolved) for run in runs] == 2 * [("initial", 8, 7)] + 2 * [("retry", 2, 2)]
    assert sorted(runs.last().references.values_list("item", flat=True)) == [6, 7]
    assert [row["bibcode"] for row in references("STATS", "-s", source)] == CITED
    assert len(exported(references)) == 10


def test_the_cutoff_is_exclusive_and_days_look_at_the_latest_run(references, source):
    references("RESOLVE", "-s", source)
    assert references("RESOLVE", "-c", 0)["references"] == 0
    History.objects.update(date=timezone.now() - timedelta(days=10))
    for selection in (["-c", 2], ["-b", "JInvA"], ["-y", 2011]):
        assert references("RESOLVE", *selection, "-d", 9)["references"] == 0
    assert references("RESOLVE", "-b", "sims", "-d", 11)["references"] == 1
    assert references("RESOLVE", "-c", 2, "-d", 1)["references"] == 1


@pytest.mark.parametrize("extension", ["raw", ".raw", "*.raw", "RAW"])
def test_ways_to_write_an_extension(references, source, tmp_path, extension):
    for name in ("straw", ".hidden.raw", "other.txt"):
        source.with_name(name).write_text(ABARA)
    (source.parent / "loop").symlink_to(tmp_path)
    assert references("RESOLVE", "-p", tmp_path, "-e", extension)["files"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("RESOLVE", "one of the arguments"),
        ("RESOLVE -p .", "go together"),
        ("RESOLVE -p no-such-folder -e raw", "not a folder"),
        ("RESOLVE -p examples -e nothing", "No file under"),
        ("RESOLVE -c 0.5 -y 2001", "not allowed with"),
        ("RESOLVE -c nan", "not a number"),
        ("RESOLVE -y 99", "four digits"),
        ("RESOLVE -s a.raw -d 1", "does not go with"),
        ("STATS -b 1999JInvA...1....1X", "No source"),
        ("STATS -s a.raw", "No source"),
        ("DIAGNOSTICS -b 1999JInvA...1....1X", "No source"),
        ("DIAGNOSTICS -p examples", "It is a folder"),
    ],
)
def test_mistakes_are_refused(references, arguments, message):
    with pytest.raises(CommandError, match=message):
        references(*arguments.split())


def test_an_oversized_file_is_refused(references, source, monkeypatch):
    monkeypatch.setattr("django.conf.settings.REFERENCES_MAX_FILE_BYTES", 100)
    with pytest.raises(CommandError, match="REFERENCES_MAX_FILE_MB"):
        references("RESOLVE", "-s", source)


def test_a_file_that_breaks_keeps_its_results_and_one_that_shrinks_loses_them(references, source):
    references("RESOLVE", "-s", source)
    source.write_text("")
    with pytest.raises(CommandError, match="empty"):
        references("RESOLVE", "-s", source)
    assert len(exported(references)) == 10
    source.write_text(f"%R {CITING}\n%Z {ABARA}")
    references("RESOLVE", "-s", source)
    assert [link["cited"] for link in exported(references)] == CITED[:1]
    assert not Source.objects.exclude(problem="").exists()


def test_an_outage_keeps_links_and_leaves_references_queued(references, source, outage):
    references("RESOLVE", "-s", source)
    outage()
    for again in (["-c", 2], ["-s", source], ["-f"]):
        with pytest.raises(CommandError, match="11 references still queued"):
            references("RESOLVE", *again)
        assert Resolved.objects.filter(state="queued").count() == 11
        assert len(exported(references)) == 10


def test_a_command_finishes_what_its_workers_do_not(references, source, redis_url, monkeypatch):
    monkeypatch.setattr(delivery, "workers_are_up", lambda: True)
    monkeypatch.setattr(delivery, "PATIENCE_SECONDS", 0.1)
    assert references("RESOLVE", "-s", source)["resolved"] == 10
    assert Redis.from_url(redis_url).delete(delivery.QUEUE) == 1


def test_answering_twice_or_late_changes_nothing(references, source):
    stale = intake.take([source], lambda: None).queued
    fresh = intake.take([source], lambda: None).queued
    assert [answering.answer(ids) for ids in (fresh, fresh, stale)] == [11, 0, 0]
    assert sorted(History.objects.values_list("answered", flat=True)) == [0, 0, 3, 8]


def test_a_reference_that_breaks_the_resolver_costs_no_other(references, source, monkeypatch):
    resolve = service.resolve
    with monkeypatch.context() as patched:
        patched.setattr(
            service, "resolve", lambda batch: [1 / ("Petrov" not in each.text) for each in batch] and resolve(batch)
        )
        with pytest.raises(CommandError, match="broke on 1 reference"):
            references("RESOLVE", "-s", source)
    assert len(exported(references)) == 9
    assert references("RESOLVE", "-f")["resolved"] == 1


def test_the_seven_states_of_the_comparison(references, source, tmp_path):
    dots, other = "." * 19, "1990Other...1....1X"
    cases = [
        (ABARA, 1, CITED[0].lower(), "MATCH"),
        (ABARA, 1, other, "DIFF"),
        (MISSING, 1, other, "MISS"),
        (ABARA, 0, dots, "NEW"),
        (MISSING, 0, dots, "NONE"),
        (ABARA, 5, other, "NEWU"),
        (MISSING, 5, other, "UNVER"),
    ]
    source.write_text("\n".join(text for text, *_ in cases))
    result = tmp_path / "resolved/JInvA/25" / f"{source.name}.result"
    result.parent.mkdir(parents=True)
    result.write_text(f"---<{CITING}>---\r\n" + "".join(f"{flag} {cited} -- text\r\n" for _, flag, cited, _ in cases))
    references("RESOLVE", "-s", source)
    references("RESOLVE", "-c", 0.5)
    assert [row["comparison"] for row in references("STATS", "-b", CITING)] == [case[3] for case in cases]
    assert references("STATS", "-c")["compare"] == 10
    assert "1 MATCH" in references("STATS", "-b", CITING, as_json=False)


def test_lists_of_unequal_length_are_paired_by_text_or_bibcode(references, tmp_path):
    path = tmp_path / "list.txt"
    path.write_text(f"Rao, P. 1990, unpublished\n{MISSING}\n{ABARA}")
    path.with_name("list.txt.result").write_text(f"---<x>---\n1 {CITED[0]} -- Abara 2011\n0 {'.' * 19} -- {MISSING}.")
    references("RESOLVE", "-s", path)
    assert [row["comparison"] for row in references("STATS", "-s", path)] == [None, "NONE", "MATCH"]


def test_real_classic_files(shared):
    for path in (shared / "references/classic_results").iterdir():
        text = path.read_text("latin-1")
        assert len(classic.blocks(text, ["a paper"])["a paper"]) == len(text.strip().splitlines()) - 1


def test_stated_bibcodes_count_only_if_catalogued(references, tmp_path):
    (tmp_path / "a.pairs").write_text(f"{CITING};{CITED[1]};see there\n1990Other...1....1X\t{CITING}")
    (tmp_path / "b.raw").write_text(
        f'<CITATION BIBCODE="{CITED[1]}">{ABARA}</CITATION><CITATION BIBCODE="{CITED[1]}">that one</CITATION>'
    )
    references("RESOLVE", "-s", tmp_path / "a.pairs", tmp_path / "b.raw")
    assert [row["bibcode"] for row in references("STATS", "-s", "a.pairs")] == [CITED[1], None]
    assert [row["bibcode"] for row in references("STATS", "-s", "b.raw")] == CITED[:2]


def test_a_paper_that_gives_only_its_doi_takes_its_bibcode_from_the_catalogue(references, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(f'<meta name="dc.Identifier" content="10.5555/jinva.2018.l7"><h2>References</h2><p>{ABARA}')
    for _ in range(2):
        references("RESOLVE", "-s", page)
    assert [(link["citing"], link["cited"]) for link in exported(references)] == [("2018JInvA..19L...7V", CITED[0])]
    page.write_text(page.read_text().replace("2018.l7", "uncatalogued"))
    references("RESOLVE", "-s", page)
    assert [link["citing"] for link in exported(references)] == ["page.html"]


def test_a_publishers_bibcode_is_held_to_the_minimum_score(references, tmp_path, monkeypatch):
    page = tmp_path / "page.html"
    page.write_text(f'<h2>References</h2><ol><li><a href="/abs/{CITED[0]}">Paper I</a>')
    assert references("RESOLVE", "-s", page)["resolved"] == 1
    monkeypatch.setattr("django.conf.settings.REFERENCES_MIN_SCORE", 0.95)
    assert references("RESOLVE", "-s", page)["resolved"] == 0


def test_export_gives_each_link_once_and_no_formula(references, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "=list.txt").write_text(f"{ABARA}\n{ABARA}")
        (tmp_path / folder / "paper.txt").write_text(f"%R {CITING}\n%Z {ABARA}")
    references("RESOLVE", "-p", tmp_path, "-e", "txt")
    assert sorted(link["citing"] for link in exported(references)) == ["'=list.txt", "'=list.txt", CITING]
    assert exported(references, "--min-score", 1.5) == []
    references("export", tmp_path / "links.csv", as_json=False)
    assert list(csv.DictReader((tmp_path / "links.csv").open(encoding="utf-8-sig"))) == exported(references)


def test_files_by_publisher(references, source, tmp_path):
    xml = tmp_path / "a.iop.xml"
    xml.write_text(f"<reference><ref_citation>{ABARA}</ref_citation></reference>")
    references("RESOLVE", "-s", source, xml)
    assert references("STATS", "-p", "iop") == [str(xml)]
    assert references("STATS", "-p", "JInvA") == [str(source)]
    assert "Publishers so far: ADStxt, IOP" in references("STATS", "-p", "AGU", as_json=False)


def test_a_large_job_is_shared_between_processes(references, tmp_path):
    (tmp_path / "long.txt").write_text(f"{ABARA}\n{MISSING}\n" * 300)
    summary = references("RESOLVE", "-s", tmp_path / "long.txt")
    assert (summary["resolved"], summary["unresolved"], summary["queued"]) == (300, 300, 0)
    assert list(History.objects.values_list("total", "answered", "resolved")) == [(600, 600, 300)]


def test_each_work_of_an_entry_is_stored_exported_and_reprocessed(references, source, tmp_path):
    references("RESOLVE", "-s", source)
    [first, second, *_] = references("STATS", "-s", source)
    path = tmp_path / "several.txt"
    path.write_text(f"[1] {MISSING}\n[2] {first['reference']}; {second['reference']}\n[3] Ibid., p. 44.")
    references("RESOLVE", "-s", path)
    references("RESOLVE", "-c", 2)
    rows = [(row["item"], row["part"], row["bibcode"]) for row in references("STATS", "-s", path)]
    assert rows == [(1, 1, None), (2, 1, CITED[0]), (2, 2, CITED[1]), (3, 1, CITED[1])]
    links = {(row["cited"], row["item"]) for row in exported(references) if row["citing"] == path.name}
    assert links == {(CITED[0], "2"), (CITED[1], "2")}
