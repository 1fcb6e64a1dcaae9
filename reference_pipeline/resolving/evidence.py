"""Compares a citation with one record, field by field. A field that cannot be compared gives no verdict."""

from rapidfuzz.distance import OSA

from reference_pipeline.resolving import authors, journals, titles
from reference_pipeline.resolving.cards import AUTHORS_KEPT, Card
from reference_pipeline.resolving.citation import Citation, Figure, is_content
from reference_pipeline.resolving.identifiers import arxiv_year
from reference_pipeline.resolving.words import words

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


def compare(citation: Citation, card: Card, stems: journals.Stems) -> Evidence:
    title = titles.find(citation, card)
    journal, named = journals.compare(citation, card, title.span, stems)
    evidence = {
        **_identifiers(citation, card),
        **_authors(citation, card),
        "year": _year(citation, card),
        **_place(citation, card, title.span),
        "title": title.verdict,
        "journal": journal,
        "type": _type(citation, card),
    }
    # Words that neither the title nor the journal explains are taken to be another title, or another author.
    ends = citation.venue[-1] + 1 if citation.venue else 0
    spare = [at for at in range(ends) if at not in title.span and at not in named and is_content(citation.tokens[at])]
    if title.verdict in ("", "same start", "shortened", "part") and _is_another_title(
        title.verdict, journal, len(spare), citation, card
    ):
        evidence["title"] = "different"
    if not citation.authors.end and citation.tokens and spare and spare[0] < 3 and not evidence.get("first author"):
        evidence["first author"] = "different"
    if card.doctype in BOOKS and journal in ("unlike", "another") and not (citation.volume and citation.page):
        evidence["journal"] = ""  # a publisher, which catalogues seldom hold
    if card.doctype in ("eprint", "phdthesis", "software") and journal in ("unlike", "another"):
        evidence["journal"] = "elsewhere"
    if _is_mistyped_identifier(evidence, citation, card):
        evidence["identifier"] = "of another work"
    return {field: verdict for field, verdict in evidence.items() if verdict}


def _is_mistyped_identifier(evidence: Evidence, citation: Citation, card: Card) -> bool:
    """Identifiers are given out in sequence, so one with a slip in it names somebody else's paper."""
    return (
        evidence.get("first author") == "different"
        and "same" in (evidence.get("doi"), evidence.get("arxiv"))
        and bool(citation.year and card.surnames and card.doctype in PAPERS)
        and evidence["title"] in ("", "different")
        and evidence.get("page") != "same"
        and evidence.get("co-authors") in (None, "different", "not in the record")
    )


def _is_another_title(title: str, journal: str, spare: int, citation: Citation, card: Card) -> bool:
    if not card.title:
        return False
    if card.doctype in PAPERS:
        return spare >= (2 if journal == "same" or (title and citation.preprint) else 5 - 2 * citation.preprint)
    if card.doctype == "phdthesis":
        return not title and spare >= 7
    return not title and not (citation.page or citation.volume) and spare >= 4


def _identifiers(citation: Citation, card: Card) -> Evidence:
    doi, arxiv, bibcode = citation.identifiers
    evidence = {}
    if doi and card.doi:
        # A DOI that was cut at a line break, or ran into the next word, says nothing.
        broken = card.doi.startswith(doi) or doi.startswith(card.doi)
        evidence["doi"] = "same" if doi == card.doi else "" if broken else "different"
    if arxiv:
        evidence["arxiv"] = "same" if arxiv == card.arxiv else "different" if card.arxiv else "not in the record"
    if bibcode:
        evidence["bibcode"] = "same" if bibcode == card.bibcode or bibcode in card.alternates else "different"
    return evidence


def _authors(citation: Citation, card: Card) -> Evidence:
    cited, group = citation.authors.people, citation.authors.group
    if not cited or not card.surnames:
        lead = cited[0].key if cited else group
        return {
            "first author": "collaboration" if lead in card.groups else "another group" if lead and card.groups else ""
        }
    keys = [surname.rpartition(" ")[2] for surname in card.surnames]

    def listed(name: authors.Name) -> bool:
        return name.key in keys or any(authors.alike(name.surname, surname) for surname in card.surnames)

    first, evidence = cited[0], {}
    if first.key == keys[0] or authors.alike(first.surname, card.surnames[0]):
        evidence["first author"] = "same" if first.key == keys[0] else "similar"
        if first.initial and card.initial and first.initial != card.initial:
            evidence["initial"] = "different"
    elif group in card.groups or first.surname.partition(" ")[0] in card.groups:
        return {"first author": "collaboration"}
    elif listed(first) and card.doctype != "inproceedings":  # a team's abstracts share a page
        evidence["first author"] = "a co-author"
    elif keys[0] in words(citation.text[:40])[:2]:
        return {"first author": "similar"}  # the list was misread
    else:
        evidence["first author"] = "different" if first.initial else "unclear"
    if others := cited[1 : AUTHORS_KEPT - 2]:
        found = sum(map(listed, others))
        if found == len(others) and all(name.key == key for name, key in zip(others, keys[1:], strict=False)):
            evidence["co-authors"] = "same" if found > 1 else "same second"
        elif card.people == 1:
            evidence["co-authors"] = "not in the record"
        else:
            evidence["co-authors"] = "most" if found > len(others) / 2 else "different"
    if citation.authors.more:
        evidence["author count"] = "different" if card.people == len(cited) < 3 and not card.groups else ""
    elif citation.authors.more is not None and len(cited) < AUTHORS_KEPT:
        evidence["author count"] = "same" if len(cited) == card.people else "different"
    return evidence


def _year(citation: Citation, card: Card) -> str:
    if not citation.year or not card.year:
        return ""
    if citation.year == card.year:
        return "same"
    early = citation.preprint or citation.forthcoming
    if citation.year == arxiv_year(card.arxiv) and early:
        return "the preprint's"
    late = card.year - citation.year
    return (
        "near" if abs(late) == 1 or (late == 2 and early) or (card.doctype == "eprint" and late == -2) else "different"
    )


def _type(citation: Citation, card: Card) -> str:
    # VizieR names a table after its paper's volume and page, as in J/ApJS/208/16.
    cites_table = "vizier" in citation.tokens or "ycat" in citation.tokens
    if cites_table and "vizier" not in card.pub + card.title and card.stem != "ycat":
        return "not a data table"
    if card.stem == "ycat" and card.bibcode[10:18].isdigit() and not cites_table and "J/" not in citation.text:
        doi, _, bibcode = citation.identifiers
        if bibcode != card.bibcode and not (doi and doi == card.doi):
            return "a data table"
    if citation.thesis and not _DEGREE_WORDS.intersection(card.title.split()):
        return "thesis" if card.doctype.endswith("thesis") else "not a thesis"
    if card.doctype in PAPERS:
        for word in citation.tokens:
            if word in _OTHER_KINDS and word not in (card.title + card.pub).replace(" ", ""):
                return _OTHER_KINDS[word]
    if citation.preprint and not citation.identifiers.arxiv and not citation.page:
        return "preprint" if citation.year == arxiv_year(card.arxiv) else "no such preprint"
    return "a thesis" if card.doctype.endswith("thesis") else ""


def _place(citation: Citation, card: Card, title: range) -> Evidence:
    figures = [figure for figure in citation.figures if figure.at not in title]
    volume = next((each for each in figures if each.digits in card.volumes and each.role != "page"), None)
    later = [each for each in figures if each.role != "volume" and each is not volume]
    later = [each for each in later if not volume or each.at > volume.at or each.role == "page"]
    pages = [each for each in later if each.digits in card.pages and (each.role != "issue" or not volume)]
    page = pages[-1] if pages else None
    cited_volume, cited_page = (
        each if each and each.at not in title else None for each in (citation.volume, citation.page)
    )
    if page and page is cited_volume and cited_page:
        page = None
    if volume and volume is cited_page and cited_volume and not page:
        volume = None
    if not card.volumes and not card.pages:
        return {"volume": "not in the record" if cited_volume and cited_page else ""}
    if cited_page and (cited_page.role == "issue" or _is_no_page(cited_page, citation, card)):
        cited_page = None
    elif volume and not cited_page:
        cited_page = next((each for each in later if each.role != "issue"), None)
    if cited_volume and not cited_page and not cited_volume.role and not volume and not card.volumes:
        cited_volume, cited_page = None, cited_volume
    evidence = {}
    if volume or (cited_volume and cited_page and _is_dated_volume(cited_volume, card)):
        evidence["volume"] = "same"
    elif cited_volume and cited_volume is not page:
        slip = any(_is_slip(cited_volume.digits, each) for each in card.volumes)
        evidence["volume"] = "typo" if slip else "different" if card.volumes else "not in the record"
    if page:
        evidence["page"] = "same" if _same_letters(citation, page, card) else "another letter"
    elif cited_page:
        evidence["page"] = _other_page(cited_page, card)
    elif card.pages and not volume:
        evidence["page"] = "not cited"
    return evidence


def _is_no_page(figure: Figure, citation: Citation, card: Card) -> bool:
    """The year again, or the issue that opens a six-digit article number."""
    issues = [page[:-4] for page in card.pages if len(page) in (5, 6) and not card.last_page]
    return figure.digits == str(citation.year) or figure.digits in issues


def _is_dated_volume(figure: Figure, card: Card) -> bool:
    """Journals that number their issues by month are cited by 2011, by 1107 or by 7."""
    months = [f"{card.year % 100}{volume:0>2}".lstrip("0") for volume in card.volumes]
    return bool(months) and figure.digits in (str(card.year), *months)


def _same_letters(citation: Citation, page: Figure, card: Card) -> bool:
    """L24 is not page 24, unless the journal's name carries the L. Other letters are often left out."""
    if page.letters and card.page_letters:
        return page.letters == card.page_letters
    if card.page_letters == "l":
        last = citation.tokens[citation.venue[-1]] if citation.venue else ""
        return last in journals.LETTERS or last == f"{card.stem}l"
    return page.letters != "l"


def _other_page(page: Figure, card: Card) -> str:
    if not card.pages:
        return "not in the record"
    first, cited = int(card.pages[0][:18]), int(page.digits)
    if card.last_page and page.letters == card.page_letters and first < cited <= int(card.last_page[:18]) < first + 500:
        return "inside"
    return "typo" if _is_slip(page.digits, card.pages[0]) and abs(cited - first) > NEIGHBOURING_PAGES else "different"


def _is_slip(cited: str, right: str) -> bool:
    return max(len(cited), len(right)) > 1 and OSA.distance(cited, right) == 1
