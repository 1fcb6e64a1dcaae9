"""Compares a citation with one record, field by field. A field that cannot be compared gives no verdict."""

from rapidfuzz.distance import OSA

from reference_pipeline.resolving import authors, journals, titles
from reference_pipeline.resolving.citation import Citation, Figure, is_content
from reference_pipeline.resolving.match_record import AUTHORS_KEPT, MatchRecord
from reference_pipeline.text.identifiers import arxiv_year
from reference_pipeline.text.normalising import words

Evidence = dict[str, str]

# Papers submitted together are printed together, so a page this close is more likely a companion than a slip.
NEIGHBOURING_PAGES = 60
_DEGREE_WORDS = frozenset(["phd", "thesis", "doctoral", "dissertation"])
BOOKS = ("book", "proceedings")
PAPERS = ("article", "eprint")
# Works that share their authors and title with a paper, and are not it.
_OTHER_KINDS = {
    **dict.fromkeys("dataset zenodo dryad figshare pangaea dataverse".split(), "not a data set"),
    **dict.fromkeys("presented poster talk".split(), "not a talk"),
    **dict.fromkeys("prep preparation unpublished".split(), "not unpublished"),
}


def compare(citation: Citation, record: MatchRecord, stems: journals.Stems) -> Evidence:
    title = titles.find(citation, record)
    journal, named = journals.compare(citation, record, title.span, stems)
    evidence = {
        **_identifiers(citation, record),
        **_authors(citation, record),
        "year": _year(citation, record),
        **_place(citation, record, title.span),
        "title": title.verdict,
        "journal": journal,
        "type": _type(citation, record),
    }
    # Words that neither the title nor the journal explains are taken to be another title, or another author.
    ends = citation.venue[-1] + 1 if citation.venue else 0
    spare = [at for at in range(ends) if at not in title.span and at not in named and is_content(citation.tokens[at])]
    if title.verdict in ("", "same start", "shortened", "part") and _is_another_title(
        title.verdict, journal, len(spare), citation, record
    ):
        evidence["title"] = "different"
    if not citation.authors.end and citation.tokens and spare and spare[0] < 3 and not evidence.get("first author"):
        evidence["first author"] = "different"
    if record.doctype in BOOKS and journal in ("unlike", "another") and not (citation.volume and citation.page):
        evidence["journal"] = ""  # a publisher, which catalogues seldom hold
    if record.doctype in ("eprint", "phdthesis", "software") and journal in ("unlike", "another"):
        evidence["journal"] = "elsewhere"
    if _is_mistyped_identifier(evidence, citation, record):
        evidence["identifier"] = "of another work"
    return {field: verdict for field, verdict in evidence.items() if verdict}


def _is_mistyped_identifier(evidence: Evidence, citation: Citation, record: MatchRecord) -> bool:
    """Identifiers are given out in sequence, so one with a slip in it names somebody else's paper."""
    return (
        evidence.get("first author") == "different"
        and "same" in (evidence.get("doi"), evidence.get("arxiv"))
        and bool(citation.year and record.surnames and record.doctype in PAPERS)
        and evidence["title"] in ("", "different")
        and evidence.get("page") != "same"
        and evidence.get("co-authors") in (None, "different", "not in the record")
    )


def _is_another_title(title: str, journal: str, spare: int, citation: Citation, record: MatchRecord) -> bool:
    if not record.title:
        return False
    if record.doctype in PAPERS:
        return spare >= (2 if journal == "same" or (title and citation.preprint) else 5 - 2 * citation.preprint)
    if record.doctype == "phdthesis":
        return not title and spare >= 7
    return not title and not (citation.page or citation.volume) and spare >= 4


def _identifiers(citation: Citation, record: MatchRecord) -> Evidence:
    doi, arxiv, bibcode = citation.identifiers
    evidence = {}
    if doi and record.doi:
        # A DOI that was cut at a line break, or ran into the next word, says nothing.
        broken = record.doi.startswith(doi) or doi.startswith(record.doi)
        evidence["doi"] = "same" if doi == record.doi else "" if broken else "different"
    if arxiv:
        evidence["arxiv"] = "same" if arxiv == record.arxiv else "different" if record.arxiv else "not in the record"
    if bibcode:
        evidence["bibcode"] = "same" if bibcode == record.bibcode or bibcode in record.alternates else "different"
    return evidence


def _authors(citation: Citation, record: MatchRecord) -> Evidence:
    cited, group = citation.authors.people, citation.authors.group
    if not cited or not record.surnames:
        lead = cited[0].key if cited else group
        return {
            "first author": "collaboration"
            if lead in record.groups
            else "another group"
            if lead and record.groups
            else ""
        }
    keys = [surname.rpartition(" ")[2] for surname in record.surnames]

    def listed(name: authors.Name) -> bool:
        return name.key in keys or any(authors.alike(name.surname, surname) for surname in record.surnames)

    first, evidence = cited[0], {}
    if first.key == keys[0] or authors.alike(first.surname, record.surnames[0]):
        evidence["first author"] = "same" if first.key == keys[0] else "similar"
        if first.initial and record.initial and first.initial != record.initial:
            evidence["initial"] = "different"
    elif group in record.groups or first.surname.partition(" ")[0] in record.groups:
        return {"first author": "collaboration"}
    elif listed(first) and record.doctype != "inproceedings":  # a team's abstracts share a page
        evidence["first author"] = "a co-author"
    elif keys[0] in words(citation.text[:40])[:2]:
        return {"first author": "similar"}  # the list was misread
    else:
        evidence["first author"] = "different" if first.initial else "unclear"
    if others := cited[1 : AUTHORS_KEPT - 2]:
        found = sum(map(listed, others))
        if found == len(others) and all(name.key == key for name, key in zip(others, keys[1:], strict=False)):
            evidence["co-authors"] = "same" if found > 1 else "same second"
        elif record.people == 1:
            evidence["co-authors"] = "not in the record"
        else:
            evidence["co-authors"] = "most" if found > len(others) / 2 else "different"
    if citation.authors.more:
        evidence["author count"] = "different" if record.people == len(cited) < 3 and not record.groups else ""
    elif citation.authors.more is not None and len(cited) < AUTHORS_KEPT:
        evidence["author count"] = "same" if len(cited) == record.people else "different"
    return evidence


def _year(citation: Citation, record: MatchRecord) -> str:
    if not citation.year or not record.year:
        return ""
    if citation.year == record.year:
        return "same"
    early = citation.preprint or citation.forthcoming
    if citation.year == arxiv_year(record.arxiv) and early:
        return "the preprint's"
    late = record.year - citation.year
    return (
        "near"
        if abs(late) == 1 or (late == 2 and early) or (record.doctype == "eprint" and late == -2)
        else "different"
    )


def _type(citation: Citation, record: MatchRecord) -> str:
    # VizieR names a table after its paper's volume and page, as in J/ApJS/208/16.
    cites_table = "vizier" in citation.tokens or "ycat" in citation.tokens
    if cites_table and "vizier" not in record.pub + record.title and record.stem != "ycat":
        return "not a data table"
    if record.stem == "ycat" and record.bibcode[10:18].isdigit() and not cites_table and "J/" not in citation.text:
        doi, _, bibcode = citation.identifiers
        if bibcode != record.bibcode and not (doi and doi == record.doi):
            return "a data table"
    if citation.thesis and not _DEGREE_WORDS.intersection(record.title.split()):
        return "thesis" if record.doctype.endswith("thesis") else "not a thesis"
    if record.doctype in PAPERS:
        for word in citation.tokens:
            if word in _OTHER_KINDS and word not in (record.title + record.pub).replace(" ", ""):
                return _OTHER_KINDS[word]
    if citation.preprint and not citation.identifiers.arxiv and not citation.page:
        return "preprint" if citation.year == arxiv_year(record.arxiv) else "no such preprint"
    return "a thesis" if record.doctype.endswith("thesis") else ""


def _place(citation: Citation, record: MatchRecord, title: range) -> Evidence:
    figures = [figure for figure in citation.figures if figure.at not in title]
    volume = next((each for each in figures if each.digits in record.volumes and each.role != "page"), None)
    later = [each for each in figures if each.role != "volume" and each is not volume]
    later = [each for each in later if not volume or each.at > volume.at or each.role == "page"]
    pages = [each for each in later if each.digits in record.pages and (each.role != "issue" or not volume)]
    page = pages[-1] if pages else None
    cited_volume, cited_page = (
        each if each and each.at not in title else None for each in (citation.volume, citation.page)
    )
    if page and page is cited_volume and cited_page:
        page = None
    if volume and volume is cited_page and cited_volume and not page:
        volume = None
    if not record.volumes and not record.pages:
        return {"volume": "not in the record" if cited_volume and cited_page else ""}
    if cited_page and (cited_page.role == "issue" or _is_no_page(cited_page, citation, record)):
        cited_page = None
    elif volume and not cited_page:
        cited_page = next((each for each in later if each.role != "issue"), None)
    if cited_volume and not cited_page and not cited_volume.role and not volume and not record.volumes:
        cited_volume, cited_page = None, cited_volume
    evidence = {}
    if volume or (cited_volume and cited_page and _is_dated_volume(cited_volume, record)):
        evidence["volume"] = "same"
    elif cited_volume and cited_volume is not page:
        slip = any(_is_slip(cited_volume.digits, each) for each in record.volumes)
        evidence["volume"] = "typo" if slip else "different" if record.volumes else "not in the record"
    if page:
        evidence["page"] = "same" if _same_letters(citation, page, record) else "another letter"
    elif cited_page:
        evidence["page"] = _other_page(cited_page, record)
    elif record.pages and not volume:
        evidence["page"] = "not cited"
    return evidence


def _is_no_page(figure: Figure, citation: Citation, record: MatchRecord) -> bool:
    """The year again, or the issue that opens a six-digit article number."""
    issues = [page[:-4] for page in record.pages if len(page) in (5, 6) and not record.last_page]
    return figure.digits == str(citation.year) or figure.digits in issues


def _is_dated_volume(figure: Figure, record: MatchRecord) -> bool:
    """Journals that number their issues by month are cited by 2011, by 1107 or by 7."""
    months = [f"{record.year % 100}{volume:0>2}".lstrip("0") for volume in record.volumes]
    return bool(months) and figure.digits in (str(record.year), *months)


def _same_letters(citation: Citation, page: Figure, record: MatchRecord) -> bool:
    """L24 is not page 24, unless the journal's name carries the L. Other letters are often left out."""
    if page.letters and record.page_letters:
        return page.letters == record.page_letters
    if record.page_letters == "l":
        last = citation.tokens[citation.venue[-1]] if citation.venue else ""
        return last in journals.LETTERS or last == f"{record.stem}l"
    return page.letters != "l"


def _other_page(page: Figure, record: MatchRecord) -> str:
    if not record.pages:
        return "not in the record"
    first, cited = int(record.pages[0][:18]), int(page.digits)
    if (
        record.last_page
        and page.letters == record.page_letters
        and first < cited <= int(record.last_page[:18]) < first + 500
    ):
        return "inside"
    return "typo" if _is_slip(page.digits, record.pages[0]) and abs(cited - first) > NEIGHBOURING_PAGES else "different"


def _is_slip(cited: str, right: str) -> bool:
    return max(len(cited), len(right)) > 1 and OSA.distance(cited, right) == 1
