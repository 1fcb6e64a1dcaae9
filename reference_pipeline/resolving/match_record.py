"""A record as the resolver compares it, and the keys under which records and citations meet in Solr.

A key opens with a letter for its kind. The lead is the first author's surname, or the collaboration.

    i  identifier            n  year, volume, page    l  lead, volume, page    t  the title's first words
    p  lead, year, page      v  lead, year, volume    a  lead, year            w  lead, the title's first word
    c  first and second author, year
"""

import re
from itertools import combinations
from typing import NamedTuple, Self

import orjson

from reference_pipeline.reference import RecordValues
from reference_pipeline.resolving import authors
from reference_pipeline.resolving.citation import Citation, is_content
from reference_pipeline.text import identifiers
from reference_pipeline.text.normalising import number, plain, words

AUTHORS_KEPT = 12
TITLE_KEY_WORDS = 4
LONGEST_KEY = 200
_SUBTITLE = re.compile(r"[:.?;,(]| - ")


class MatchRecord(NamedTuple):
    bibcode: str
    surnames: list[str]
    initial: str  # the first author's
    people: int
    groups: list[str]
    year: int
    title: str  # its words
    main_title: int  # how many of them come before a subtitle
    pub: str  # its words
    stem: str
    volumes: list[str]  # the record's own, and the bibcode's where that differs
    pages: list[str]
    page_letters: str
    last_page: str
    doi: str
    arxiv: str
    doctype: str
    alternates: list[str]
    issue: str
    pmid: str
    isbns: list[str]

    @classmethod
    def of(cls, values: RecordValues) -> Self:
        """Reduces a record of the catalogue to what is compared."""
        names = [authors.of_record(name) for name in values.authors.split("\n", 4 * AUTHORS_KEPT)[: 4 * AUTHORS_KEPT]]
        people = [name for name in names if not isinstance(name, str) and name.surname]
        title, alternates = plain(values.title), values.alternates.split()
        doctype = _doctype(values)
        volumes, pages, letters = _place(values, doctype)
        eprints = map(identifiers.arxiv_of_bibcode, [values.bibcode, *alternates])
        arxiv = values.arxiv or next(filter(None, eprints), "")
        return cls(
            values.bibcode,
            [name.surname for name in people[:AUTHORS_KEPT]],
            people[0].initial if people else "",
            len(people),
            [name for name in names if isinstance(name, str) and name],
            values.year or 0,
            " ".join(title_words(title)),
            len(title_words(_SUBTITLE.split(title, 1)[0])),
            " ".join(words(plain(values.pub))),
            stem_key(values.bibstem),
            volumes,
            pages,
            letters,
            number(values.last_page).digits,
            values.doi.lower(),
            arxiv,
            doctype,
            alternates,
            number(values.issue.partition("-")[0]).digits,
            values.pmid,
            values.isbn.split(),
        )

    @classmethod
    def loads(cls, text: str) -> Self:
        """Reads what `dumps` wrote."""
        return cls(*orjson.loads(text))

    @property
    def is_part_of_book(self) -> bool:
        """Whether an ISBN of the record is that of the volume that holds it."""
        return self.doctype in ("inbook", "inproceedings") or bool(self.pages and self.doctype == "article")

    def dumps(self) -> str:
        """Returns the record as Solr stores it: a JSON list."""
        return orjson.dumps(tuple(self)).decode()

    def keys(self) -> set[str]:
        """Returns every key under which a citation can find this record."""
        keys = _identifier_keys(self.doi, self.arxiv, self.bibcode, *self.alternates, self.pmid)
        if not self.is_part_of_book:
            keys += _identifier_keys(*self.isbns)
        surnames = [surname.rpartition(" ")[2] for surname in self.surnames[:2]]
        leads = {*surnames[:1], *self.groups[:1], *(first.partition(" ")[0] for first in self.surnames[:1])}
        title = self.title.split()
        for volume in self.volumes:
            keys += [f"n {self.year} {volume} {page}" for page in self.pages]
        for lead in leads:
            keys += [f"p {lead} {self.year} {page}" for page in self.pages]
            for volume in self.volumes:
                keys += [f"v {lead} {self.year} {volume}", *(f"l {lead} {volume} {page}" for page in self.pages)]
            keys += [f"w {lead} {word}" for word in title[:1]]
        for year in {self.year, identifiers.arxiv_year(self.arxiv) or self.year}:
            keys += [namesake_key(lead, year) for lead in leads]
            keys += [f"c {surnames[0]} {second} {year}" for second in surnames[1:]]
        if title:
            keys.append(f"t {' '.join(title[:TITLE_KEY_WORDS])}")
        if 1 < self.main_title < TITLE_KEY_WORDS:
            keys.append(f"t {' '.join(title[: self.main_title])}")
        return _fit(keys)


def _doctype(values: RecordValues) -> str:
    """Bibliographies call almost anything an article; a bibcode knows better."""
    code = values.bibcode if identifiers.is_bibcode(values.bibcode) else ""
    if code[4:8] == "PhDT":
        return "phdthesis"
    return "book" if code[9:18] == "book....." else values.doctype


def _place(values: RecordValues, doctype: str) -> tuple[list[str], list[str], str]:
    """The numbers by which the volume and the page may be cited, and the page's letters."""
    if doctype in ("eprint", "phdthesis", "software") or (doctype == "book" and not values.volume):
        return [], [], ""
    volumes, (page, letters) = [number(values.volume).digits], number(values.page)
    if identifiers.is_bibcode(values.bibcode):
        volume, first_page = values.bibcode[9:13].lstrip(".0"), values.bibcode[14:18].lstrip(".0")
        if volume.isdigit():
            volumes.append(volume)
        if not page and first_page.isdigit() and (volume.isdigit() or volume in ("conf", "book", "proc")):
            page = first_page
        if values.bibstem == "yCat":
            # VizieR's II/246 is volume 2246, and its J/ApJS/224/12 is named after a paper.
            volumes.append(volume[1:].lstrip("0"))
            if values.page.count("/") == 3:
                (volume, _), (page, letters) = map(number, values.page.split("/")[2:])
                volumes.append(volume)
    return [each for each in dict.fromkeys(volumes) if each], [page] if page else [], letters


def title_words(title: str) -> list[str]:
    """Returns the words of a title as they are compared."""
    return [word for word in words(title) if word != "a"]


def stem_key(bibstem: str) -> str:
    """Returns a bibstem as it is compared. Of a conference series' volume, as in SPIE.4539, the series counts."""
    return "".join(words(plain(bibstem[:5] if "." in bibstem and " " not in bibstem else bibstem)))


def namesake_key(lead: str, year: int) -> str:
    """Returns the key that all works of a year by one first author share."""
    return f"a {lead[:60]} {year}"


def exact_keys(citation: Citation) -> set[str]:
    """Returns the keys that find a record that is cited without a mistake."""
    keys = _identifier_keys(*citation.identifiers)
    if citation.page and citation.volume:
        keys.append(f"n {citation.year} {citation.volume.digits} {citation.page.digits}")
    return _fit(keys)


def loose_keys(citation: Citation) -> set[str]:
    """Returns the keys that find a record, and its twins, when any one field is wrong or several are missing."""
    year, people = citation.year, citation.authors.people
    leads = {citation.lead, citation.authors.group, *(first.surname.partition(" ")[0] for first in people[:1])} - {""}
    if not people or people[0].given or len(citation.venue) > 3:
        # The surname may come first with no comma after it, or be in lower case.
        leads.update(words(citation.text[:40])[:1])
    figures = [figure.digits for figure in citation.figures[-5:]]
    pairs = [f"{volume} {page}" for volume, page in combinations(figures, 2)]
    openings = _title_openings(citation)
    keys = [f"n {year} {pair}" for pair in pairs]
    keys += [f"t {' '.join(opening[:length])}" for opening in openings for length in range(2, len(opening) + 1)]
    for lead in leads:
        keys += [f"l {lead} {pair}" for pair in pairs]
        keys += [f"{kind} {lead} {year} {figure}" for figure in figures for kind in "vp"]
        keys += [f"w {lead} {opening[0]}" for opening in openings if opening]
    for near in _years_to_search(citation):
        keys += [namesake_key(lead, near) for lead in leads]
        keys += [f"c {people[0].key} {second.key} {near}" for second in people[1:2]]
    return _fit(keys)


def _title_openings(citation: Citation) -> list[list[str]]:
    """The first words after each punctuation mark, any of which may open the title."""
    if len(list(filter(is_content, citation.tokens))) < 2:
        return []
    stretches = (citation.tokens[start : start + 2 * TITLE_KEY_WORDS] for start in sorted(citation.breaks)[:12])
    return [[token for token in stretch if token != "a"][:TITLE_KEY_WORDS] for stretch in stretches]


def _years_to_search(citation: Citation) -> list[int]:
    """The years in which to look by the authors alone. A work cited without its place may have appeared later."""
    if not (citation.volume and citation.page):
        return [citation.year, citation.year + 1]
    return [citation.year] if len(citation.venue) > 3 else []


def _identifier_keys(*identifiers: str) -> list[str]:
    return [f"i {each.lower()}" for each in identifiers if each]


def _fit(keys: list[str]) -> set[str]:
    """Keys travel to Solr in comma-separated lists, where a backslash escapes."""
    return {key[:LONGEST_KEY].replace(",", ";").replace("\\", "/").rstrip() for key in keys}
