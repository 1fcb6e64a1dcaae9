"""The resolver's precision and recall: on an invented catalogue full of near twins, and on real citations."""

import json
from typing import NamedTuple

import pytest

from harness import SHARED
from harness.typesetting import manuscript
from reference_pipeline.catalogue import loading
from reference_pipeline.parsing.files import parse
from reference_pipeline.reference import Reference
from reference_pipeline.resolving.service import resolve

SURNAMES = """Abara Bellweather Castellano Dubrovin Eriksdottir Fontaine Gunawardena Hoshino Iwasaki Jablonski Kowalczyk
    Lindqvist Mbeki Nakagawa Oyelaran Petrescu Quintero Rasmussen Szabados Tremblay""".split()
SUBJECTS = ["Magnetic braking", "Tidal heating", "Chemical gradients", "Radio bursts", "Dust settling"]
OBJECTS = ["imaginary dwarf galaxies", "fictional binary pulsars", "unreal icy moons", "pretend molecular clouds"]
JOURNALS = [
    ("Journal of Invented Astronomy", "J. Invent. Astron."),
    ("Example Physics Reviews", "Ex. Phys. Rev."),
    ("Annals of Supposed Geoscience", "Ann. Supp. Geosci."),
]


class Work(NamedTuple):
    first: str
    second: str
    title: str
    year: int
    journal: str
    short: str
    volume: int
    page: int
    doi: str

    def record(self):
        place = {"pub": self.journal, "volume": self.volume, "page_range": f"{self.page}-{self.page + 9}"}
        authors = [f"{self.first}, A.", f"{self.second}, B."]
        return {"id": self.doi, "doi": self.doi, "author": authors, "title": self.title, "year": self.year, **place}

    def cited(self, style):
        return style.format(**self._asdict())


FIRST_PARTS = [
    Work(
        surname,
        SURNAMES[n - 7],
        f"{SUBJECTS[n % 5]} in {OBJECTS[n % 4]}. I. Observations",
        1995 + n,
        *JOURNALS[n % 3],
        volume=40 + n,
        page=113 + 31 * n,
        doi=f"10.5555/first.{n}",
    )
    for n, surname in enumerate(SURNAMES)
]
# By the same authors, and printed straight after the first part.
SECOND_PARTS = [
    work._replace(
        title=work.title.replace("I. Observations", "II. Models"),
        page=work.page + 10,
        doi=work.doi.replace("first", "second"),
    )
    for work in FIRST_PARTS
]
# Of every other pair, the catalogue lacks the second part.
CATALOGUED, ABSENT = FIRST_PARTS + SECOND_PARTS[::2], SECOND_PARTS[1::2]

STYLES = [
    "{first}, A., & {second}, B. {year}, {short}, {volume}, {page}",
    "A. {first} and B. {second}, {short} {volume}, {page} ({year}).",
    "{first} A, {second} B. {title}. {short} {year};{volume}(2):{page}.",
    "{first}, A., & {second}, B. ({year}). {title}. {journal}, {volume}, {page}. https://doi.org/{doi}",
    '[7] A. {first} and B. {second}, "{title}," {journal}, vol. {volume}, p. {page}, {year}.',
    "{first}, A. and {second}, B. ({year}) {title}. {journal}, in press",
]
SLIPS = {
    "year": lambda work: work._replace(year=work.year + 1),
    "volume": lambda work: work._replace(volume=work.volume + 30),
    "surname": lambda work: work._replace(first=work.first[:3] + work.first[4:]),
    "journal": lambda work: work._replace(short=""),
}


def links(texts):
    return [resolution.bibcode for resolution in resolve([Reference(text) for text in texts])]


class TestInventedCatalogue:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def _loaded(cls, reset, tmp_path_factory):
        reset()
        path = tmp_path_factory.mktemp("accuracy") / "catalogue.jsonl"
        path.write_text("\n".join(json.dumps(work.record()) for work in CATALOGUED))
        assert loading.load([path]).total == len(CATALOGUED)

    @pytest.mark.parametrize("style", STYLES)
    def test_every_work_is_told_from_its_twin(self, style):
        assert links(work.cited(style) for work in CATALOGUED) == [work.doi for work in CATALOGUED]

    @pytest.mark.parametrize("slip", SLIPS)
    def test_one_slip_loses_no_link(self, slip):
        assert links(SLIPS[slip](work).cited(STYLES[0]) for work in CATALOGUED) == [work.doi for work in CATALOGUED]

    @pytest.mark.parametrize("style", STYLES)
    def test_a_twin_that_is_not_catalogued_stays_unresolved(self, style):
        assert links(work.cited(style) for work in ABSENT) == [None] * len(ABSENT)

    def test_a_citation_that_fits_both_twins_stays_unresolved(self):
        style = "{first}, A., & {second}, B. {year}, {short}, {volume}"
        assert set(links(work.cited(style) for work in FIRST_PARTS[::2])) == {None}

    def test_a_comment_on_a_work_is_not_the_work(self):
        style = 'Zielinski, C. ({year}). Comment on "{title}". {journal}, {volume}, 9001.'
        assert set(links(work.cited(style) for work in CATALOGUED)) == {None}


@pytest.mark.parametrize(("folder", "least_recall"), [("references", 0.99), ("references/other-fields", 0.985)])
def test_real_citations_keep_their_precision_and_recall(reset, folder, least_recall):
    gold = SHARED / folder / "gold.jsonl"
    if not gold.exists():
        pytest.skip(f"{gold} is not there")
    reset()
    assert not loading.load([gold.with_name("catalogue.jsonl")]).problems
    rows = [json.loads(line) for line in gold.read_bytes().splitlines()]
    found = links(row.get("refstring") or row["text"] for row in rows)
    right = [link for link, row in zip(found, rows, strict=True) if link and link == row["expected"]]
    assert len(right) / len([link for link in found if link]) >= 0.998
    assert len(right) / len([row for row in rows if row["expected"]]) >= least_recall
    # The benchmark typesets every string in every style.
    texts = [row.get("refstring") or row["text"] for row in rows][:: len(rows) // 100]
    plain = set(links(texts)) - {None}
    for style, columns in ("numbered", 2), ("hanging", 1), ("spaced", 2):
        [paper] = parse("paper.pdf", manuscript(texts, style, columns)).papers
        assert len(plain.intersection(links(each.reference.text for each in paper.citations))) >= 0.97 * len(plain)
