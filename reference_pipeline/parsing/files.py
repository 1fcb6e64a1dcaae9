"""Chooses a file's parser, by its extension and then by its content, and splits the file into citing papers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from iaticloud.text import decode
from reference_pipeline.parsing import flavours, latex, lines, marks, pages, pairs, tex, xml
from reference_pipeline.parsing.cleaning import plain, tidy
from reference_pipeline.parsing.ditto import with_dittos_filled
from reference_pipeline.parsing.flavours import Flavour
from reference_pipeline.parsing.papers import Citation, Paper, ParsedFile, Unreadable
from reference_pipeline.reference import Reference

MAX_REFERENCE_CHARACTERS = 10_000

# Each XML extension's publisher, and the vocabulary that it writes.
XML_EXTENSIONS: dict[str, tuple[str, Flavour]] = {
    ".agu.xml": ("AGU", flavours.AGU),
    ".aip.xml": ("AIP", flavours.AIP),
    ".ana.xml": ("AnA", flavours.EDP),
    ".aps.xml": ("APS", flavours.APS),
    ".blackwell.xml": ("BLACKWELL", flavours.BLACKWELL),
    ".cup.xml": ("CUP", flavours.JATS),
    ".edp.xml": ("EDP", flavours.EDP),
    ".egu.xml": ("EGU", flavours.EGU),
    ".elsevier.xml": ("ELSEVIER", flavours.ELSEVIER),
    ".iop.xml": ("IOP", flavours.IOP),
    ".iopft.xml": ("IOPFT", flavours.JATS),
    ".ipap.xml": ("IPAP", flavours.IPAP),
    ".jats.xml": ("JATS", flavours.JATS),
    ".jst.xml": ("JSTAGE", flavours.JSTAGE),
    ".living.xml": ("LivingReviews", flavours.LIVING_REVIEWS),
    ".mdpi.xml": ("MDPI", flavours.JATS),
    ".meta.xml": ("ONCP", flavours.ONCP),
    ".mnras.xml": ("MNRAS", flavours.BLACKWELL),
    ".nature.xml": ("NATURE", flavours.NATURE),
    ".nlm3.xml": ("NLM", flavours.JATS),
    ".oup.xml": ("OUP", flavours.JATS),
    ".oupft.xml": ("OUPFT", flavours.JATS),
    ".pasa.xml": ("PASA", flavours.JATS),
    ".ref.xml": ("APS", flavours.APS),
    ".rsc.xml": ("RSC", flavours.RSC),
    ".spie.xml": ("SPIE", flavours.JATS),
    ".springer.xml": ("SPRINGER", flavours.SPRINGER),
    ".tagged": ("APS", flavours.APS),
    ".ucp.xml": ("UCP", flavours.JATS),
    ".versita.xml": ("VERSITA", flavours.JATS),
    ".wiley.xml": ("MNRAS", flavours.BLACKWELL),
    ".wiley2.xml": ("WILEY", flavours.WILEY),
    ".xref.xml": ("CrossRef", flavours.CROSSREF),
}
# One engine reads these and every other plain list; the names are those that operators know.
TEXT_EXTENSIONS = {
    ".ocr.txt": "ADSocr",
    ".ref.raw": "ThreeBibsTxt",
    ".refs": "ThreeBibsTxt",
    ".ref.txt": "ThreeBibsTxt",
}
SOURCE_EXTENSIONS = (".xml", ".tagged", ".raw", ".refs", ".txt", ".tex", ".new", ".bbl", ".html", ".htm", ".pairs")

_HEADER = re.compile(r"<ADSBIBCODE>([^<>]*)</ADSBIBCODE>|^[ \t]*+%R[ \t]+(\d\S*)|\\adsbibcode\{([^{}]*)\}", re.I | re.M)
_HEADER_IN_ATTRIBUTE = re.compile(r"""<(?:references|citation_list)\b[^<>]*\sbibcode=["']([^"'<>]*)["']""")
_LIST_TAG = re.compile(r"^[ \t]*+%Z\b", re.M)
_FIELD_TAG = re.compile(r"%[A-Y](?:\s|$)")
_OWN_DOI = re.compile(r"""<article-id pub-id-type=["']doi["']>([^<]+)|<citation_list\s+doi=["']([^"']+)""")
_LIVING_REVIEW = re.compile(r'\bpubNo="([\w-]+)"')
_OTHER_FORMATS = {
    r"%PDF-": "It is a PDF. Save its reference list as text.",
    r"\{\\rtf": "It is an RTF document. Save its reference list as text.",
    r"\s*+(?:%.*+\s*+)*+@\w+\s*\{|\s*+(?:\[\s*+)?\{\s*\"": "It is BibTeX or JSON, which `references load` reads.",
}

Engine = Callable[[str], Paper]


def parse(name: str, content: bytes) -> ParsedFile:
    """`name` is the file's, without its folders. Raises `Unreadable` if the file has no reference list."""
    text = decode(content).replace("\r\n", "\n").replace("\r", "\n")
    _refuse_other_formats(text)
    if name.lower().endswith(".pairs") or pairs.detect(text):
        parser, papers = "PairsTXT", pairs.papers(text)
    else:
        parser, engine = _choose(name.lower(), text)
        papers = list(_papers(text, engine))
    if not any(paper.citations or paper.key for paper in papers):
        raise Unreadable(f"No references were found in it by the {parser} parser.")
    if parser == "ADStxt" and papers[0].key[4:9] == "arXiv":
        parser = "arXiv"
    return ParsedFile(parser, _by_key(papers, name))


def _refuse_other_formats(text: str) -> None:
    if not text.strip():
        raise Unreadable("It is empty.")
    for signature, cause in _OTHER_FORMATS.items():
        if re.match(signature, text):
            raise Unreadable(cause)
    opening = text[:4000]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", opening)) > 2 + len(opening) / 50:
        raise Unreadable("It is not a text file.")


def _choose(name: str, text: str) -> tuple[str, Engine]:
    is_xml = name.endswith((".xml", ".tagged"))
    if "<" in text:
        publisher, usual = next((row for ending, row in XML_EXTENSIONS.items() if name.endswith(ending)), ("", None))
        # Publishers change their vocabulary and keep their extension.
        flavour = usual if usual and re.search(usual.signature, text) else xml.detect(text) or usual
        if flavour:
            return publisher or flavour.name, partial(_xml_paper, flavour)
        if not tex.ITEM.search(text) and not _LIST_TAG.search(text) and (layout := pages.detect(text)) and not is_xml:
            return layout.name, partial(pages.paper, layout=layout)
        if is_xml or text.lstrip().startswith("<?xml"):
            raise Unreadable("It is XML, but has no reference list in a known vocabulary.")
    if tex.ITEM.search(text):
        return "ADStex", _text_paper
    if "\\begin{document}" in text:
        raise Unreadable("It is a TeX document with no reference list. Give its .bbl file.")
    if not (_HEADER.search(text) or any(map(marks.is_dated, text.split("\n")))):
        raise Unreadable("It is not a reference list: no line has a year or an identifier.")
    return next((parser for ending, parser in TEXT_EXTENSIONS.items() if name.endswith(ending)), "ADStxt"), _text_paper


def _papers(text: str, engine: Engine) -> Iterator[Paper]:
    headers = list(_HEADER.finditer(text)) or list(_HEADER_IN_ATTRIBUTE.finditer(text))
    ends = [header.start() for header in headers] + [len(text)]
    opening = engine(text[: ends[0]]) if text[: ends[0]].strip() else Paper("")
    # Above the first header there may be a title, which is no reference.
    if not headers or any(marks.is_dated(citation.reference.text) for citation in opening.citations):
        yield opening
    for header, end in zip(headers, ends[1:], strict=True):
        yield replace(engine(text[header.end() : end]), key=plain(header[header.lastindex or 0])[:200])


def _xml_paper(flavour: Flavour, text: str) -> Paper:
    opening = text[:10_000]
    doi = plain(own[own.lastindex or 0]) if (own := _OWN_DOI.search(opening)) else ""
    if review := _LIVING_REVIEW.search(opening):
        doi = f"10.12942/{review[1]}"
    return Paper("", xml.citations(text, flavour), doi)


def _text_paper(text: str) -> Paper:
    if tex.ITEM.search(text):
        return Paper("", tex.citations(_LIST_TAG.sub("", text)))
    citations = []
    for raw in lines.references(_list_lines(text)):
        written = tidy(latex.as_text(raw)) if "\\" in raw or "{" in raw else plain(raw)
        if written:
            citations.append(Citation(Reference(written), raw))
    return Paper("", citations)


def _list_lines(text: str) -> str:
    """The lines of the `%Z` field, or of the whole text if it has no fields. Other `%` lines are comments."""
    kept = []
    is_tagged = bool(_LIST_TAG.search(text) or re.search(r"^%[ATJD] ", text, re.M))
    in_list = not is_tagged
    for line in text.split("\n"):
        if tag := _LIST_TAG.match(line):
            in_list = True
            kept.append(line[tag.end() :].lstrip())
        elif _FIELD_TAG.match(line):
            in_list = not is_tagged
        elif in_list and not line.lstrip().startswith("%"):
            kept.append(line)
    return "\n".join(kept)


def _by_key(papers: list[Paper], name: str) -> list[Paper]:
    """A paper that the file lists in several places is one paper."""
    own_key = name[:19] if marks.BIBCODE.fullmatch(name[:19]) and name[19:20] in ("", ".") else name
    merged: dict[str, Paper] = {}
    for paper in papers:
        key = paper.key or own_key
        citations = with_dittos_filled([_within_limit(citation) for citation in paper.citations])
        merged.setdefault(key, Paper(key, doi=paper.doi)).citations += citations
    return list(merged.values())


def _within_limit(citation: Citation) -> Citation:
    """The first authors and the closing numbers say most, so an overlong text loses its middle."""
    text, half = citation.reference.text, MAX_REFERENCE_CHARACTERS // 2
    if len(text) <= MAX_REFERENCE_CHARACTERS:
        return citation
    return replace(citation, reference=replace(citation.reference, text=f"{text[: half - 3]} … {text[-half:]}"))
