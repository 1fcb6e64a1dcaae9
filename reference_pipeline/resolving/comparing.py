"""Compares a citation with one record, field by field. A field that cannot be compared gives no verdict."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reference_pipeline.resolving import authors, journals, meetings, places, titles
from reference_pipeline.resolving.citation import Citation, is_content, with_year_outside
from reference_pipeline.resolving.match_record import AUTHORS_KEPT, MatchRecord
from reference_pipeline.resolving.verdicts import (
    Arxiv,
    AuthorCount,
    Bibcode,
    CoAuthors,
    Doi,
    Evidence,
    FirstAuthor,
    Identifier,
    Initial,
    Isbn,
    Journal,
    Page,
    Pmid,
    Title,
    Verdict,
    Volume,
    WorkType,
    Year,
)
from reference_pipeline.text.identifiers import arxiv_year
from reference_pipeline.text.normalising import words

Findings = dict[str, Verdict | None]

_DEGREE_WORDS = frozenset(["phd", "thesis", "doctoral", "dissertation"])
BOOKS = ("book", "proceedings")
PAPERS = ("article", "eprint")
# Works that share their authors and title with a paper, and are not it.
_OTHER_KINDS = {
    **dict.fromkeys("dataset zenodo dryad figshare pangaea dataverse".split(), WorkType.NOT_DATA_SET),
    **dict.fromkeys("presented poster talk".split(), WorkType.NOT_TALK),
    **dict.fromkeys("prep preparation unpublished".split(), WorkType.NOT_UNPUBLISHED),
}
_IN_BOOK = re.compile(r"[.,\"] [Ii]n:? [A-Z]")
LONGEST_IN_PRESS = 3  # years
_FOUND_AUTHORS = (FirstAuthor.SAME, FirstAuthor.SIMILAR, FirstAuthor.COLLABORATION)
_WHOLE_TITLES = (Title.SAME, Title.CLOSE, Title.SAME_BUT_SHORT, Title.SAME_START)
_WEAK_TITLES = (None, Title.SAME_START, Title.SHORTENED, Title.PART)
_OTHER_JOURNALS = (Journal.UNLIKE, Journal.ANOTHER)


def compare(citation: Citation, record: MatchRecord, stems: journals.Stems) -> Evidence:
    """Returns the verdict on each field that the citation and the record can be compared by."""
    title, title_span = titles.find(citation, record)
    citation = with_year_outside(citation, title_span)
    journal, journal_words = journals.compare(citation, record, title_span, stems)
    volume, page = places.compare(citation, record, title_span)
    # Words that neither the title nor the journal explains are taken to be another title, or another author.
    spare = _spare_words(citation, title_span, journal_words)
    if title in _WEAK_TITLES and record.title and _is_another_title(title, journal, len(spare), citation, record):
        title = Title.DIFFERENT
    if journal in _OTHER_JOURNALS:
        if record.doctype in ("eprint", "phdthesis", "software"):
            journal = Journal.ELSEWHERE
        elif record.doctype in BOOKS and not (citation.volume and citation.page):
            journal = None  # a publisher, which catalogues seldom hold
    findings = {
        **_identifiers(citation, record),
        **_authors(citation, record),
        "year": _year(citation, record),
        "volume": volume,
        "issue": places.compare_issue(citation, record),
        "page": page,
        "title": title,
        "journal": journal,
        "type": _data_table(citation, record) or _work_type(citation, record),
    }
    if not citation.authors.end and spare and spare[0] < 3 and not findings["first author"]:
        findings["first author"] = FirstAuthor.DIFFERENT
    if title:
        findings |= _in_light_of_title(findings, citation, record, title_span)
    if citation.identifiers.isbn and record.isbns:
        findings["isbn"] = _isbn(findings, citation, record)
    if _is_mistyped_identifier(findings, citation, record):
        findings["identifier"] = Identifier.OF_ANOTHER_WORK
    return {field: verdict for field, verdict in findings.items() if verdict}


def _in_light_of_title(findings: Findings, citation: Citation, record: MatchRecord, title: range) -> Findings:
    """The verdicts that change once the title is found, and with it the words that are not the title."""
    if findings["volume"] is not Volume.SAME and (
        version := _other_version(findings["journal"], citation, record, title)
    ):
        return {"type": version}
    if findings["title"] not in _WHOLE_TITLES:
        return {}
    changed: Findings = {}
    if findings["first author"] not in _FOUND_AUTHORS:
        changed |= _other_author(findings, citation, record, title)
    if findings.get("author count") is AuthorCount.DIFFERENT and record.doctype == "book":
        changed["author count"] = None  # a footnote may name the first author only
    if record.doctype == "article" and findings["journal"] in (Journal.SAME, Journal.SIMILAR):
        # An article may be online for years before it gets its volume, and be cited or catalogued meanwhile.
        if findings["volume"] is Volume.NOT_IN_RECORD and not record.pages:
            changed["volume"] = None
        has_no_volume = findings["volume"] in (None, Volume.NOT_IN_RECORD) and findings["title"] is Title.SAME
        if has_no_volume and findings["year"] is Year.DIFFERENT and 0 < record.year - citation.year <= LONGEST_IN_PRESS:
            changed["year"] = Year.NEAR
    return changed


def _other_version(journal: Verdict | None, citation: Citation, record: MatchRecord, title: range) -> WorkType | None:
    """A conference paper and its later version in a journal share their authors and title, and are two works."""
    if record.doctype == "inproceedings" and meetings.is_journal_cited(citation, title, journal):
        return WorkType.NOT_IN_JOURNAL
    if not meetings.is_journal_article(record):
        return None
    is_other_acronym = journal in _OTHER_JOURNALS and meetings.is_only_acronym_cited(citation, title)
    return WorkType.NOT_AT_MEETING if is_other_acronym or meetings.is_cited(citation, title) else None


def _other_author(findings: Findings, citation: Citation, record: MatchRecord, title: range) -> Findings:
    """A large team may be listed in another order, and a book's editor after its title."""
    if len(citation.authors.people) > 3 and findings.get("co-authors") in (CoAuthors.SAME, CoAuthors.MOST):
        return {"first author": FirstAuthor.SAME_TEAM}
    if record.surnames and not citation.authors.people and not _IN_BOOK.search(citation.text):
        around = citation.tokens[: title.start] + citation.tokens[title.stop :]
        surname = record.surnames[0].rpartition(" ")[2]
        is_named = surname in around or surname in map("".join, pairwise(around))
        if is_named and (title.start == 0 or surname in around[:2]):
            return {"first author": FirstAuthor.NAMED_ELSEWHERE}
    return {}


def _spare_words(citation: Citation, title: range, journal: Sequence[int]) -> list[int]:
    if not citation.venue:
        return []
    before_volume = range(citation.venue[-1] + 1)
    return [at for at in before_volume if at not in title and at not in journal and is_content(citation.tokens[at])]


def _is_mistyped_identifier(findings: Findings, citation: Citation, record: MatchRecord) -> bool:
    """Identifiers are given out in sequence, so one with a slip in it names somebody else's paper."""
    return (
        findings["first author"] is FirstAuthor.DIFFERENT
        and (
            findings.get("doi") is Doi.SAME or findings.get("arxiv") is Arxiv.SAME or findings.get("pmid") is Pmid.SAME
        )
        and bool(citation.year and record.surnames and record.doctype in PAPERS)
        and findings["title"] in (None, Title.DIFFERENT)
        and findings["page"] is not Page.SAME
        and findings.get("co-authors") in (None, CoAuthors.DIFFERENT, CoAuthors.NOT_IN_RECORD)
    )


def _is_another_title(
    title: Title | None, journal: Journal | None, spare: int, citation: Citation, record: MatchRecord
) -> bool:
    """The less else the spare words could be, such as a journal's or a school's name, the fewer it takes."""
    if record.doctype == "phdthesis":
        return not title and spare >= 7
    if record.doctype == "inproceedings" and journal is Journal.SAME and not citation.page:
        return not title and spare >= 4
    if record.doctype not in PAPERS:
        return not (title or citation.page or citation.volume) and spare >= 4
    if journal is Journal.SAME or (title and citation.preprint):
        return spare >= 2
    return spare >= 5 or (citation.preprint and spare >= 3)


def _identifiers(citation: Citation, record: MatchRecord) -> Findings:
    doi, arxiv, bibcode, pmid, _ = citation.identifiers
    findings: Findings = {}
    if doi and doi == record.doi:
        findings["doi"] = Doi.SAME
    # A DOI that was cut at a line break, or ran into the next word, says nothing; nor does an absent one.
    elif not (record.doi.startswith(doi) or doi.startswith(record.doi)):
        findings["doi"] = Doi.DIFFERENT
    if arxiv and record.arxiv:
        findings["arxiv"] = Arxiv.SAME if arxiv == record.arxiv else Arxiv.DIFFERENT
    elif arxiv:
        findings["arxiv"] = Arxiv.NOT_IN_RECORD
    if bibcode:
        findings["bibcode"] = Bibcode.SAME if bibcode in (record.bibcode, *record.alternates) else Bibcode.DIFFERENT
    if pmid and record.pmid:
        findings["pmid"] = Pmid.SAME if pmid == record.pmid else Pmid.DIFFERENT
    return findings


def _isbn(findings: Findings, citation: Citation, record: MatchRecord) -> Isbn:
    """A chapter is cited with the ISBN of its book, and is not the book."""
    if citation.identifiers.isbn not in record.isbns:
        return Isbn.DIFFERENT
    has_other_author = findings["first author"] is FirstAuthor.DIFFERENT
    cites_chapter = has_other_author or bool(_IN_BOOK.search(citation.text))
    return Isbn.SAME_VOLUME if record.is_part_of_book or cites_chapter else Isbn.SAME


def _authors(citation: Citation, record: MatchRecord) -> Findings:
    cited = citation.authors.people
    if not cited or not record.surnames:
        return {"first author": _group(citation.lead, record)}
    keys = [surname.rpartition(" ")[2] for surname in record.surnames]
    if cited[0].given == keys[0] != cited[0].key and cited[0].surname[:1] == record.initial:
        cited = tuple(name.reversed() for name in cited)
    first = cited[0]
    findings: Findings = {}
    if first.key == keys[0] or authors.alike(first.surname, record.surnames[0]):
        findings["first author"] = FirstAuthor.SAME if first.key == keys[0] else FirstAuthor.SIMILAR
        if first.initial and record.initial and first.initial != record.initial:
            findings["initial"] = Initial.DIFFERENT
    elif citation.authors.group in record.groups or first.surname.partition(" ")[0] in record.groups:
        return {"first author": FirstAuthor.COLLABORATION}
    elif _is_listed(first, keys, record) and record.doctype != "inproceedings":  # a team's abstracts share a page
        findings["first author"] = FirstAuthor.CO_AUTHOR
    elif keys[0] in words(citation.text[:40])[:2]:
        return {"first author": FirstAuthor.SIMILAR}  # the list was misread
    else:
        findings["first author"] = FirstAuthor.DIFFERENT if first.initial else FirstAuthor.UNCLEAR
    if len(cited) > 1:
        findings["co-authors"] = _co_authors(cited[1 : AUTHORS_KEPT - 2], keys, record)
    findings["author count"] = _author_count(citation.authors, record)
    return findings


def _group(lead: str, record: MatchRecord) -> FirstAuthor | None:
    if lead in record.groups:
        return FirstAuthor.COLLABORATION
    return FirstAuthor.ANOTHER_GROUP if lead and record.groups else None


def _is_listed(name: authors.Name, keys: list[str], record: MatchRecord) -> bool:
    return name.key in keys or any(authors.alike(name.surname, surname) for surname in record.surnames)


def _co_authors(cited: Sequence[authors.Name], keys: list[str], record: MatchRecord) -> CoAuthors:
    listed = len([name for name in cited if _is_listed(name, keys, record)])
    if listed == len(cited) and all(name.key == key for name, key in zip(cited, keys[1:], strict=False)):
        return CoAuthors.SAME if listed > 1 else CoAuthors.SAME_SECOND
    if record.people == 1:
        return CoAuthors.NOT_IN_RECORD
    return CoAuthors.MOST if listed > len(cited) / 2 else CoAuthors.DIFFERENT


def _author_count(cited: authors.Authors, record: MatchRecord) -> AuthorCount | None:
    count = len(cited.people)
    if cited.more and record.people == count < 3 and not record.groups:
        return AuthorCount.DIFFERENT  # "et al." stands for nobody
    if cited.more is False and count < AUTHORS_KEPT:
        return AuthorCount.SAME if count == record.people else AuthorCount.DIFFERENT
    return None


def _year(citation: Citation, record: MatchRecord) -> Year | None:
    if not citation.year or not record.year:
        return None
    if citation.year == record.year:
        return Year.SAME
    is_early = citation.preprint or citation.forthcoming
    if is_early and citation.year == arxiv_year(record.arxiv):
        return Year.OF_PREPRINT
    delay = record.year - citation.year
    is_near = abs(delay) == 1 or (delay == 2 and is_early) or (delay == -2 and record.doctype == "eprint")
    return Year.NEAR if is_near else Year.DIFFERENT


def _data_table(citation: Citation, record: MatchRecord) -> WorkType | None:
    """VizieR names a table after its paper's volume and page, as in J/ApJS/208/16, so the two are easily confused."""
    cites_table = "vizier" in citation.tokens or "ycat" in citation.tokens
    if cites_table and "vizier" not in record.pub + record.title and record.stem != "ycat":
        return WorkType.NOT_DATA_TABLE
    if record.stem == "ycat" and record.bibcode[10:18].isdigit() and not cites_table and "J/" not in citation.text:
        doi, bibcode = citation.identifiers.doi, citation.identifiers.bibcode
        if bibcode != record.bibcode and not (doi and doi == record.doi):
            return WorkType.UNCITED_DATA_TABLE
    return None


def _work_type(citation: Citation, record: MatchRecord) -> WorkType | None:
    is_thesis = record.doctype.endswith("thesis")
    if citation.thesis and _DEGREE_WORDS.isdisjoint(record.title.split()):
        return WorkType.THESIS if is_thesis else WorkType.NOT_THESIS
    if record.doctype in PAPERS:
        for word in citation.tokens:
            if word in _OTHER_KINDS and word not in (record.title + record.pub).replace(" ", ""):
                return _OTHER_KINDS[word]
    if citation.preprint and not citation.identifiers.arxiv and not citation.page:
        return WorkType.PREPRINT if citation.year == arxiv_year(record.arxiv) else WorkType.NO_SUCH_PREPRINT
    return WorkType.UNCITED_THESIS if is_thesis else None
