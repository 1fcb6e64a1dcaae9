"""PubMed's XML and its MEDLINE text as catalogue records, whose ids are `PMID:` and the number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from io import BufferedIOBase

from lxml import etree

from iaticloud.errors import Refused
from reference_pipeline.catalogue.records import cleaned_record
from reference_pipeline.reference import RecordValues

MEDLINE_START = re.compile(r"^PMID\s?[-–—]\s", re.M)
_MEDLINE_TAG = re.compile(r"([A-Z]{2,4})\s{0,2}[-–—](?:\s|$)")


def from_xml(file: BufferedIOBase) -> Iterator[tuple[int, RecordValues | Refused]]:
    """Yields each article's line and its record, holding one at a time. Raises `Refused` at broken XML."""
    articles = etree.iterparse(file, tag=("PubmedArticle", "PubmedBookArticle"), resolve_entities=False)
    try:
        for _, article in articles:
            yield article.sourceline, _from_article(article)
            article.clear()
            while article.getprevious() is not None:
                del article.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise Refused(f"The XML is broken, and nothing after this was read: {error.msg}.") from None


def _from_article(article: etree._Element) -> RecordValues | Refused:
    pmid = _first(article, "*/PMID")
    if not pmid:
        return Refused("This article has no PMID.")
    work = article.find("MedlineCitation/Article")
    if work is None:
        return _from_book(article, pmid)
    return cleaned_record(
        f"PMID:{pmid}",
        map(_name, work.iterfind("AuthorList/Author")),
        # The paths are exact, since the article's own reference list holds other works' DOIs.
        [_first(article, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']", "*/Article/ELocationID[@EIdType='doi']")],
        title=_title(_first(work, "ArticleTitle", "VernacularTitle")),
        year=_first(work, "Journal/JournalIssue/PubDate/Year", "Journal/JournalIssue/PubDate/MedlineDate"),
        pub=_first(work, "Journal/Title", "Journal/ISOAbbreviation"),
        bibstem=_first(work, "Journal/ISOAbbreviation", "../MedlineJournalInfo/MedlineTA").replace(".", ""),
        volume=_first(work, "Journal/JournalIssue/Volume"),
        issue=_first(work, "Journal/JournalIssue/Issue"),
        pages=_pages(_first(work, "Pagination/MedlinePgn", "Pagination/StartPage", "ELocationID[@EIdType='pii']")),
        pmid=pmid,
        doctype="article",
    )


def _from_book(article: etree._Element, pmid: str) -> RecordValues:
    chapter, book = _first(article, "*/ArticleTitle"), _first(article, "*/Book/BookTitle")
    people = article.findall("*/AuthorList/Author") or article.findall("*/Book/AuthorList/Author")
    return cleaned_record(
        f"PMID:{pmid}",
        map(_name, people),
        [_first(article, "*/ArticleIdList/ArticleId[@IdType='doi']")],
        title=_title(chapter or book),
        year=_first(article, "*/Book/PubDate/Year"),
        pub=book,
        isbn=_first(article, "*/Book/Isbn"),
        pmid=pmid,
        doctype="inbook" if chapter else "book",
    )


def _first(element: etree._Element, *paths: str) -> str:
    """The text, markup dropped, at the first of the paths that has any."""
    for path in paths:
        found = element.find(path)
        if found is not None and (value := "".join(map(str, found.itertext())).strip()):
            return value
    return ""


def _name(author: etree._Element) -> str:
    parts = {child.tag: child.text for child in author}
    if not parts.get("LastName"):
        return _first(author, "CollectiveName")
    return f"{parts['LastName']}, {parts.get('ForeName') or parts.get('Initials') or ''}".rstrip(", ")


def _title(title: str) -> str:
    """PubMed ends a title with a full stop, and puts a translated one in brackets."""
    title = title.removesuffix(".")
    return title[1:-1] if title.startswith("[") and title.endswith("]") else title


def _pages(pages: str) -> str:
    """The first range of "101-9; discussion 110". A publisher's item id, such as S0140-6736(20)30183-5, is no page."""
    return "" if "(" in pages or "/" in pages else re.split("[;,]", pages)[0]


def from_medline(lines: Iterable[str]) -> Iterator[tuple[int, RecordValues]]:
    """Yields each entry's line and its record. A line without a tag continues the one before."""
    start = 0
    tagged: list[list[str]] = []  # each a tag, and then its lines
    for number, line in enumerate(lines, 1):
        tag = _MEDLINE_TAG.match(line)
        if tag and tag[1] == "PMID":
            if tagged:
                yield start, _from_tags(tagged)
            start, tagged = number, []
        if tag and start:
            tagged.append([tag[1], line[tag.end() :]])
        elif tagged:
            tagged[-1].append(line)
    if tagged:
        yield start, _from_tags(tagged)


def _from_tags(tagged: list[list[str]]) -> RecordValues:
    values = defaultdict(list)
    for tag, *lines in tagged:
        values[tag].append(" ".join(map(str.strip, lines)).strip())
    first = defaultdict(str, {tag: listed[0] for tag, listed in values.items()})
    locations = values["LID"] + values["AID"]
    item_ids = [each.removesuffix(" [pii]") for each in values["LID"] if each.endswith("[pii]")]
    doctype = "article"
    if first["BTI"]:
        doctype = "inbook" if first["TI"] else "book"
    return cleaned_record(
        f"PMID:{first['PMID']}",
        (values["FAU"] or values["AU"]) + values["CN"],
        [each.removesuffix(" [doi]") for each in locations if each.endswith("[doi]")],
        title=_title(first["TI"] or first["BTI"]),
        year=first["DP"],
        pub=first["JT"] or first["TA"] or first["BTI"],
        bibstem=first["TA"],
        volume=first["VI"],
        issue=first["IP"],
        pages=_pages(first["PG"] or "".join(item_ids[:1])),
        pmid=first["PMID"],
        isbn=values["ISBN"],
        doctype=doctype,
    )
