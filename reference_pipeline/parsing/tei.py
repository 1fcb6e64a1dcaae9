"""TEI as GROBID writes it: a `biblStruct` for each reference, and one in the header for the paper itself."""

import re

from lxml import etree

from reference_pipeline.parsing import marked_up, marks
from reference_pipeline.parsing.papers import Citation, Paper, Unreadable
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import plain

_SIGNATURE = re.compile(r"<(?:\w+:)?(?:TEI|teiCorpus|listBibl|biblStruct)[\s>]")
_OWN_DOI = "{*}teiHeader/{*}fileDesc/{*}sourceDesc//{*}idno[@type='DOI']"


def detect(text: str) -> bool:
    """Returns whether the text opens as TEI, or as a list of its references."""
    return bool(_SIGNATURE.search(text, 0, 5000))


def papers(text: str) -> list[Paper]:
    """Returns the paper of a document, or those of a corpus, which are told apart by their DOIs or places."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"It is TEI, but not well-formed XML: {error.msg}.") from None
    found = [_paper(document) for document in root.findall("{*}TEI") or [root]]
    if len(found) > 1:
        for place, paper in enumerate(found, 1):
            paper.key = paper.doi[:200] or f"#{place}"
    return found


def _paper(document: etree._Element) -> Paper:
    entries = [each for each in document.iter("{*}biblStruct", "{*}bibl") if _is_listed(each)]
    return Paper("", list(filter(None, map(_citation, entries))), marks.doi_in(_text(document, _OWN_DOI)))


def _is_listed(entry: etree._Element) -> bool:
    parent = entry.getparent()
    return parent is None or parent.tag.endswith("listBibl")


def _citation(entry: etree._Element) -> Citation | None:
    raw = etree.tostring(entry, encoding="unicode", with_tail=False)
    if entry.tag.endswith("bibl"):
        text = _text(entry, ".")
        return Citation(Reference(text), raw) if text else None
    title, holder = _text(entry, "{*}analytic/{*}title"), _text(entry, "{*}monogr/{*}title")
    pages = _scope(entry, "page")
    is_book = not (title or pages or _text(entry, "{*}monogr/{*}title[@level='j']"))
    people = entry.findall("*/{*}author") or (entry.findall("*/{*}editor") if is_book else [])
    date = entry.find(".//{*}imprint/{*}date")
    identifiers = {idno.get("type", "").upper(): _text(idno, ".") for idno in entry.iter("{*}idno")}
    work = marked_up.Work(
        people=[_name(person) for person in people],
        date="" if date is None else date.get("when") or _text(date, "."),
        title=holder if is_book else title,
        journal="" if is_book else holder,
        volume=_scope(entry, "volume"),
        issue=_scope(entry, "issue"),
        pages=pages,
        links=[*identifiers.values(), *(pointer.get("target", "") for pointer in entry.iter("{*}ptr"))],
        pmid=identifiers.get("PMID", ""),
        isbn=identifiers.get("ISBN", ""),
        is_book=is_book,
        is_thesis="thesis" in _text(entry, ".//{*}note[@type='report_type']").lower(),
        printed=_text(entry, "{*}note[@type='raw_reference']"),
    )
    return work.citation(raw)


def _text(element: etree._Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else plain("".join(found.itertext()))


def _scope(entry: etree._Element, unit: str) -> str:
    scope = entry.find(f".//{{*}}biblScope[@unit='{unit}']")
    return "" if scope is None else scope.get("from") or _text(scope, ".")


def _name(person: etree._Element) -> str:
    surname = _text(person, ".//{*}surname")
    initials = " ".join(f"{name[0]}." for each in person.iter("{*}forename") if (name := _text(each, ".")))
    if surname and initials:
        return f"{surname}, {initials}"
    return surname or _text(person, "{*}orgName") or _text(person, "{*}persName") or plain(person.text or "")
