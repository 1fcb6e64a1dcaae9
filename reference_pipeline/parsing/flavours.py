"""The publishers' XML vocabularies. Names are in lower case, without their namespace prefixes.

A selector is `tag`, `tag=value` (any of its attributes has that value) or `ancestor/tag`.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property


def _start_of(tags: str) -> re.Pattern[str]:
    return re.compile(rf"<(?:[\w.-]+:)?({'|'.join(tags.split())})(?=[\s/>])[^<>]*>", re.I)


@dataclass(frozen=True)
class Flavour:
    name: str
    signature: str  # a pattern that tells this vocabulary from those listed after it
    entry: str  # the tags of a list's entries
    parts: str = ""  # the tags of the works in one entry, where an entry can cite several
    # The selectors of each role. Beside the fields of a reference, the roles are: `person` with `surname` and
    # `given`, `etal`, `last_page`, `editors` (whose persons are not authors), `book` (the title, or the journal if
    # there is a title), `text` (the citation as printed), `bibcode`, `skip` (left out of the text), and `other`.
    roles: dict[str, str] = field(default_factory=dict)
    printed: bool = True  # whether the elements come in reading order
    article: str = ""  # the tags of a citing paper, where a file can hold several

    @cached_property
    def selectors(self) -> dict[str, str]:
        """The role of each selector."""
        return {selector: role for role, selectors in self.roles.items() for selector in selectors.split()}

    @cached_property
    def qualified(self) -> frozenset[str]:
        """The tags whose role depends on an attribute or an ancestor."""
        return frozenset(name.split("=")[0].split("/")[-1] for name in self.selectors if "=" in name or "/" in name)

    @cached_property
    def entry_start(self) -> re.Pattern[str]:
        """Matches the start tag of an entry."""
        return _start_of(self.entry)

    @cached_property
    def article_start(self) -> re.Pattern[str] | None:
        """Matches the start tag of a citing paper, if a file can hold several."""
        return re.compile(rf"<(?:{'|'.join(self.article.split())})[\s>]") if self.article else None

    @cached_property
    def part_start(self) -> re.Pattern[str] | None:
        """Matches the start tag of a work within an entry, if an entry can cite several."""
        return _start_of(self.parts) if self.parts else None


JATS = Flavour(
    "JATS",
    r"<(?:mixed|element|nlm)-citation\b|<citation\s[^<>]*citation-type|<ref-list\b|<person-group\b",
    "ref",
    "mixed-citation element-citation nlm-citation citation",
    {
        "person": "name string-name collab anonymous authors",
        "surname": "surname sname",
        "given": "given-names firstname",
        "etal": "etal",
        "editors": "person-group=editor person-group=editors person-group=translator",
        "year": "year",
        "title": "article-title chapter-title part-title data-title",
        "book": "source conf-name",
        "volume": "volume",
        "issue": "issue",
        "page": "fpage page-range elocation-id",
        "last_page": "lpage",
        "doi": "pub-id=doi ext-link=doi object-id=doi",
        "arxiv": "pub-id=arxiv ext-link=arxiv elocation-id=arxiv",
        "bibcode": "pub-id=ads pub-id=bibcode ext-link=bibcode ext-link=ads",
        "text": "mixed-citation",
        "skip": "label object-id issn isbn pub-id=pmid pub-id=pmcid pub-id=coden pub-id=medline tex-math",
        "other": "date-in-citation/year",
    },
    article="article",
)
ELSEVIER = Flavour(
    "ELSEVIER",
    r"<(?:\w+:)?bib-reference\b",
    "bib-reference",
    "reference other-ref",
    {
        "person": "author collaboration",
        "surname": "surname",
        "given": "given-name",
        "etal": "et-al",
        "editors": "editors",
        "year": "date",
        "title": "contribution/maintitle",
        "book": "maintitle",
        "volume": "volume-nr",
        "issue": "issue-nr",
        "page": "first-page article-number",
        "last_page": "last-page",
        "doi": "doi",
        "text": "source-text textref",
        "skip": "label",
    },
)
SPRINGER = Flavour(
    "SPRINGER",
    r"<Bib(?:Article|Chapter|Book)\b|<Citation ID=[^<>]*>\s*<(?:CitationNumber|BibUnstructured)",
    "citation",
    roles={
        "person": "bibauthorname institutionalauthorname",
        "surname": "familyname",
        "given": "initials",
        "etal": "etal",
        "editors": "bibeditorname",
        "year": "year",
        "title": "articletitle chaptertitle",
        "journal": "journaltitle",
        "book": "booktitle seriestitle",
        "volume": "volumeid numberinseries",
        "issue": "issueid",
        "page": "firstpage bibarticlenumber",
        "doi": "occurrence=doi bibarticledoi",
        "bibcode": "occurrence=bibcode",
        "text": "bibunstructured",
        "skip": "citationnumber occurrence",
    },
)
IPAP = Flavour("IPAP", r"<BibUnstructured\b", "bibunstructured")
WILEY = Flavour(
    "WILEY",
    r"<bib\s+xml:id|<pubYear\b",
    "bib",
    "citation",
    {
        "person": "author groupname",
        "surname": "familyname familynameprefix",
        "given": "givennames",
        "editors": "editor",
        "year": "pubyear",
        "title": "articletitle chaptertitle othertitle",
        "journal": "journaltitle",
        "book": "booktitle bookseriestitle",
        "volume": "vol",
        "issue": "issue",
        "page": "pagefirst elocator",
        "skip": "label",
    },
)
BLACKWELL = Flavour(
    "BLACKWELL",
    r"<bb\s|<namegroup\b",
    "bb reference",
    roles={
        "person": "au name",
        "surname": "snm surname",
        "given": "fnms forenames",
        "etal": "etal",
        "editors": "editors namegroup=editor",
        "year": "cd date",
        "title": "tl title=document title=chapter",
        "journal": "title=journal title=abbreviated",
        "book": "pubtl title",
        "volume": "vid volume",
        "issue": "iid issue",
        "page": "ppf page=first",
        "doi": "extlink=doi externallink=doi",
    },
)
IOP = Flavour(
    "IOP",
    r"<ref_(?:citation|authors|journal)\b",
    "reference",
    roles={
        "authors": "ref_authors",
        "year": "ref_year",
        "title": "ref_item_title",
        "journal": "ref_journal",
        "volume": "ref_volume",
        "issue": "ref_issue",
        "page": "ref_start_page",
        "doi": "ref_doi",
        "text": "ref_citation",
        "skip": "ref_label ref_issn",
    },
)
AIP = Flavour(
    "AIP",
    r"<bi(?:augrp|other)\b",
    "citation",
    "ref",
    {
        "person": "biauth",
        "surname": "bilname",
        "given": "bifname",
        "etal": "etal",
        "editors": "biedgrp",
        "year": "year",
        "title": "bititle",
        "journal": "journal",
        "volume": "vol",
        "issue": "issue",
        "page": "pp",
        "doi": "linkkey=doi",
        "skip": "linkkey",
    },
)
APS = Flavour(
    "APS",
    r"<refauth\b|<jcite\b",
    "ref",
    "jcite eprint book conf thesis report unpub refitem",
    {
        "person": "refauth",
        "year": "date",
        "title": "title",
        "journal": "jtitle",
        "book": "booktitle",
        "volume": "volume",
        "issue": "issue",
        "page": "pages",
        "doi": "doi",
        "arxiv": "eprintid",
        "skip": "coden issn",
    },
)
AGU = Flavour(
    "AGU",
    r"<(?:first_author|partOfCode)\b",
    "citation",
    roles={
        "person": "first_author",
        "year": "year",
        "title": "reftitle",
        "journal": "journal_title",
        "volume": "volume",
        "issue": "issue",
        "page": "firstpage citationnumber",
        "doi": "doi",
        "skip": "partofcode papertype",
    },
    printed=False,
)
CROSSREF = Flavour(
    "CrossRef",
    r"<citation_list\b|<citation\s+key=",
    "citation",
    roles={
        "person": "author",
        "year": "cyear",
        "title": "article_title",
        "journal": "journal_title",
        "book": "volume_title series_title",
        "volume": "volume",
        "issue": "issue",
        "page": "first_page elocation_id",
        "doi": "doi",
        "text": "unstructured_citation",
        "skip": "issn isbn",
    },
    printed=False,
    article="journal_article conference_paper content_item doi_citations",
)
EDP = Flavour(
    "EDP",
    r"<bibliomixed\b",
    "bibliomixed",
    roles={"year": "date", "journal": "title", "volume": "volumenum", "page": "artpagenums", "skip": "biblioset"},
)
NATURE = Flavour(
    "NATURE",
    r"<reftxt\b",
    "reftxt",
    roles={
        "person": "refau",
        "surname": "snm",
        "given": "fnm",
        "year": "cd",
        "title": "atl",
        "journal": "jtl",
        "book": "btl",
        "volume": "vid",
        "issue": "iid",
        "page": "ppf",
        "doi": "refdoi",
    },
)
RSC = Flavour(
    "RSC",
    r"<citgroup\b",
    "citgroup",
    "journalcit citation",
    {
        "person": "citauth",
        "surname": "surname",
        "given": "fname",
        "editors": "editor",
        "year": "year",
        "title": "arttitle",
        "book": "title",
        "volume": "volumeno",
        "issue": "issueno",
        "page": "fpage",
        "last_page": "lpage",
        "doi": "link=doi",
    },
)
LIVING_REVIEWS = Flavour(
    "LivingReviews",
    r"<refdb:record\b",
    "record",
    roles={
        "person": "author collaboration",
        "year": "year",
        "title": "title",
        "journal": "journal",
        "book": "booktitle",
        "volume": "volume",
        "page": "pages eid",
        "doi": "doi",
        "arxiv": "eprint",
        "bibcode": "adsurl",
        "skip": "keyword cited gbs_id numpages format archiveprefix primaryclass",
    },
)
ICARUS = Flavour(
    "ICARUS",
    r"<BIBLIST\b|<SERTITLE\b",
    "citation",
    roles={
        "person": "author",
        "surname": "surname",
        "given": "fname init",
        "editors": "editby",
        "year": "date",
        "title": "title",
        "journal": "sertitle",
        "book": "bktitle seriestitle",
        "volume": "vid",
        "page": "fpage",
        "last_page": "lpage",
    },
)
JSTAGE = Flavour("JSTAGE", r"<Original\b", "citation", roles={"text": "original=en original"})
ONCP = Flavour("ONCP", r"<bibtext\b", "bibtext")
AAS = Flavour("AAS", r"<CITATION\b", "citation")
EGU = Flavour("EGU", r"<reference\b", "reference")

FLAVOURS = [
    *(ELSEVIER, JATS, SPRINGER, IPAP, WILEY, BLACKWELL, IOP, AIP, APS, AGU, CROSSREF, EDP, NATURE, RSC),
    *(LIVING_REVIEWS, ICARUS, JSTAGE, ONCP, AAS, EGU),
]
