import json

import pytest

from iaticloud.errors import Refused
from reference_pipeline.catalogue import files, loading
from reference_pipeline.models import JournalName, Record
from reference_pipeline.reference import RecordValues, Reference, ResolverUnavailable
from reference_pipeline.resolving import service
from reference_pipeline.verifying import verify
from solr.client import Solr

EXPECTED = RecordValues(
    "2003JInvA...4..410M",
    "Müller, Jörg\nvan Dijk, Els",
    "Tides & rings",
    2003,
    "Journal of Invented Astronomy",
    "JInvA",
    "4",
    "410",
    "422",
    "10.5555/a_b",
    "astro-ph/0301999",
    "article",
)
ROW = {
    "bibcode": EXPECTED.bibcode,
    "author": ["Müller, Jörg", "van Dijk, Els"],
    "title": ["Tides & rings"],
    "year": "2003",
    "pub": EXPECTED.pub,
    "volume": 4.0,
    "page": "410",
    "page_range": "410-422",
    "doi": "10.5555/A_B",
    "arxiv": "astro-ph/0301999",
}
CSL = {
    "id": EXPECTED.bibcode,
    "type": "article-journal",
    "author": [
        {"family": "Müller", "given": "Jörg"},
        {"family": "Dijk", "given": "Els", "non-dropping-particle": "van"},
    ],
    "title": "Tides & rings",
    "issued": {"date-parts": [[2003, 5]]},
    "container-title": EXPECTED.pub,
    "volume": "4",
    "page": "410–22",
    "DOI": "https://doi.org/10.5555/a_b",
    "URL": "https://arxiv.org/abs/astro-ph/0301999",
}
BIBTEX = r"""% Exported
@String{jia = "Journal of"}
@ARTICLE{mueller03,
  Author = {{M{\"u}ller}, J{\"o}rg and Els van Dijk and others},
  title = "{Tides \& rings}", journal = jia # { Invented Astronomy},
  year = 2003, month = may, volume = 4, pages = {410--422}, doi = {10.5555/a\_b}, eprint = {astro-ph/0301999},
  adsurl = {https://example.org/abs/2003JInvA...4..410M}
}
"""
FORMATS = {
    "lines": "# Exported\n" + json.dumps(ROW, ensure_ascii=False) + "\n\n",
    "list": json.dumps([ROW], indent=1),
    "csl": json.dumps([CSL], ensure_ascii=False),
    "one csl item": json.dumps(CSL, indent=1),
    "bibtex": BIBTEX,
    "bibtex continued on a new line": BIBTEX.replace("jia #", "jia\n#"),
    "search reply": json.dumps(
        {"response": {"docs": [ROW | {"doi": ["10.48550/arXiv.astro-ph/0301999", ROW["doi"]]}]}}
    ),
    "crossref reply": json.dumps({"message": {"items": [CSL | {"type": "journal-article"}]}}),
    "row with an id": json.dumps({name.replace("bibcode", "id"): value for name, value in ROW.items()}),
}
DUST = Reference("Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101")


def written(tmp_path, text, encoding="utf-8", name="file"):
    (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    return tmp_path / name


def bibcode(reference):
    return service.resolve([reference])[0].bibcode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMATS)
def test_formats_give_the_same_record(tmp_path, name, encoding):
    assert [found for _, found in files.records(written(tmp_path, FORMATS[name], encoding))] == [EXPECTED]


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ("volume={12(3)}, pages={pp. 101--9}", {"volume": "12", "issue": "3", "page": "101", "last_page": "109"}),
        ("volume={47--48}, pages={17:1--17:12}", {"volume": "47", "page": "17"}),
        ("volume={abs/1412.9901}", {"arxiv": "1412.9901", "doctype": "eprint"}),
        ("url={https://example.org/10.5555/j.1600-0706.2008.1.x}", {"doi": "10.5555/j.1600-0706.2008.1.x"}),
        ("note={Erratum: doi:10.5555/e}", {}),
        ("author={Smith JA and van Dijk E. and Ann Ek}", {"authors": "Smith, JA\nvan Dijk, E.\nEk, Ann"}),
    ],
)
def test_values_as_bibliographies_hold_them(tmp_path, fields, values):
    [(_, found)] = files.records(written(tmp_path, f"@article{{a, journal={{J}}, {fields}}}"))
    assert found == RecordValues("a", pub="J", doctype="article")._replace(**values)


def test_bibtex_inherits_from_its_crossref(tmp_path):
    text = "@inproceedings{a, author={{Nebula Team}}, crossref={B}}\n@proceedings{b, title={Meeting #2}, year={1999}}"
    talk = next(files.records(written(tmp_path, text)))[1]
    assert talk == RecordValues("a", "Nebula Team", year=1999, pub="Meeting #2", doctype="inproceedings")


def test_loading_again_updates(solr, example, tmp_path):
    first, again = loading.load([example]), loading.load([example])
    assert (first.added, again.added, again.total, solr.count("bibliography")) == (10, 0, 10, 10)
    moved = json.loads(example.read_text().splitlines()[0]) | {"volume": "77", "page": "900", "page_range": None}
    loading.load([written(tmp_path, f"{json.dumps(moved)}\n{json.dumps(moved)}")])
    assert bibcode(DUST) is None
    assert bibcode(Reference("Abara, N. 2011, JInvA, 77, 900")) == moved["bibcode"]


def test_bad_records_are_named_and_the_rest_loaded(solr, tmp_path):
    paths = [
        written(tmp_path, f'{{"bibcode": "a"}}\n{{"bibcode": \n{{"title": "x"}}\n7\n{json.dumps(ROW)}', name="a"),
        written(tmp_path, "@book{broken, title={x,\n@book{whole, title={y}}", name="b"),
        written(tmp_path, "Dear colleague", name="c"),
        tmp_path / "d",
    ]
    problems = [problem.removeprefix(f"{tmp_path}/").partition(":")[0] for problem in loading.load(paths).problems]
    assert problems == ["a, line 2", "a, line 3", "a, line 4", "b, line 1", "c", "d"]
    assert set(Record.objects.values_list("pk", flat=True)) == {"a", "whole", EXPECTED.bibcode}


@pytest.mark.parametrize(
    "text",
    ["JInvA\tZeitschrift X\n", "Our journals\n\nName;Bibstem\nZeitschrift X;JInvA\n", ',"JInvA",,"Zeitschrift X"'],
)
def test_a_journal_list_teaches_new_names(solr, example, tmp_path, text):
    loading.load([example])
    ditto = Reference("—. 2011, Zeitschrift X, 12, 101")
    assert bibcode(ditto) is None
    assert [loading.load_journals(written(tmp_path, text)) for _ in range(2)] == [1, 0]
    assert bibcode(ditto) == "2011JInvA..12..101A"


def test_a_journal_list_joins_names_where_records_have_no_bibstem(solr, tmp_path):
    loading.load([written(tmp_path, json.dumps(CSL | {"id": "m03"}))])
    loading.load_journals(written(tmp_path, f"X\tZeitschrift X\nX\t{EXPECTED.pub}"))
    assert bibcode(Reference("—. 2003, Zeitschrift X, 4, 410")) == "m03"


def test_a_list_without_names_is_refused(db, tmp_path):
    with pytest.raises(Refused, match="no journal names"):
        loading.load_journals(written(tmp_path, "JInvA\nExPhR\n"))
    assert not JournalName.objects.exists()


def test_verify_finds_and_repairs_each_kind(solr, example):
    loading.load([example])
    assert list(verify(fix=False).values()) == [0, 0, 0]
    solr.delete("bibliography", ["2011JInvA..12..101A"])
    loading.index([RecordValues("stray"), RecordValues("stray too"), RecordValues("stray three")])
    solr.commit("bibliography")
    Record.objects.filter(year=2014).update(volume="16")
    assert [list(verify(fix).values()) for fix in (False, True, False)] == [[1, 2, 3], [1, 2, 3], [0, 0, 0]]
    assert bibcode(DUST)


def test_a_lost_core_is_an_outage_until_it_is_rebuilt(solr, example):
    loading.load([example])
    solr.admin("collections", action="DELETEALIAS", name=f"{solr.prefix}bibliography")
    with pytest.raises(ResolverUnavailable, match="references rebuild"):
        bibcode(DUST)
    assert loading.rebuild() == 10
    assert bibcode(DUST)


def test_an_empty_catalogue_says_so(solr):
    assert service.resolve([DUST])[0].evidence == {"reason": "the catalogue is empty"}


def test_a_failing_solr_is_an_outage(db, remote, monkeypatch):
    monkeypatch.setattr(service, "get_solr", lambda: Solr([remote.url]))
    with pytest.raises(ResolverUnavailable):
        bibcode(DUST)


def test_commands(solr, here, example, tmp_path):
    strings = written(tmp_path, f"{DUST.text}\n\nNobody 1999, X, 1, 2\n", "utf-16")
    assert "catalogue is empty" in here.run("references", "match", strings, check=False).stderr
    done = here.run("references", "load", example, tmp_path / "absent", check=False)
    assert (done.returncode, "holds 10" in done.stdout, "absent: No such file" in done.stderr) == (1, True, True)
    lines = here.run("references", "match", strings, "--json").stdout.splitlines()
    answers = [(each["bibcode"], each["score"] > 0.9) for each in map(json.loads, lines)]
    assert answers == [("2011JInvA..12..101A", True), (None, False), (None, False)]
    assert "Added 1 " in here.run("references", "load-journals", written(tmp_path, "X\tA name")).stdout
    assert "Indexed 10 " in here.run("references", "rebuild").stdout
