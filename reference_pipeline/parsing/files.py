"""Chooses a file's parser, by its extension and then by its content, and splits the file into citing papers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from iaticloud.text.decoding import decode
from reference_pipeline.parsing import exports, flavours, lines, marks, pages, pairs, tei, tex, xml
from reference_pipeline.parsing.ditto import with_dittos_filled
from reference_pipeline.parsing.flavours import Flavour
from reference_pipeline.parsing.papers import Citation, Paper, ParsedFile, Unreadable
from reference_pipeline.parsing.works import with_works
from reference_pipeline.reference import Reference
from reference_pipeline.text import latex, ris
from reference_pipeline.text.cleaning import plain, tidy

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
SOURCE_EXTENSIONS = tuple(
    ".xml .tagged .raw .refs .txt .tex .new .bbl .html .htm .pairs .pdf .docx .tei .ris .bib".split()
)

# Apart, because a pattern that opens with a fixed character is searched many times faster.
_HEADERS = [
    re.compile(pattern, re.I)
    for pattern in (r"<ADSBIBCODE>([^<>]*)</ADSBIBCODE>", r"\n[ \t]*+%R[ \t]+(\d\S*)", r"\\adsbibcode\{([^{}]*)\}")
]
_HEADER_IN_ATTRIBUTE = re.compile(r"""<(?:references|citation_list)\b[^<>]*\sbibcode=["']([^"'<>]*)["']""")
_LIST_TAG = re.compile(r"^[ \t]*+%Z\b", re.M)
_FIELD_TAG = re.compile(r"%[A-Y](?:\s|$)")
_OTHER_FORMATS = {
    r"\{\\rtf": "It is an RTF document. Save it as .docx or PDF.",
    r"\s*+(?:\[\s*+)?\{\s*\"": "It is JSON, which `references load` reads.",
}

Engine = Callable[[str], list[Paper]]


def parse(name: str, content: bytes) -> ParsedFile:
    """Returns the papers in a file, given its name without folders. Raises `Unreadable` if it has no reference list."""
    parser, papers = _from_document(content) or _from_text(name.lower(), decode(content))
    if not any(paper.citations or paper.key for paper in papers):
        raise Unreadable(f"No references were found in it by the {parser} parser.")
    if parser == "ADStxt" and papers[0].key[4:9] == "arXiv":
        parser = "arXiv"
    return ParsedFile(parser, _by_key(papers, name))


def _from_document(content: bytes) -> tuple[str, list[Paper]] | None:
    """The parser's name and the paper of a PDF or a Word document; None for anything else."""
    if b"%PDF-" in content[:1024]:
        from reference_pipeline.parsing import pdf

        parser, listed = "PDF", pdf.references(content)
    elif content.startswith(b"PK\x03\x04"):
        from reference_pipeline.parsing import word

        parser, listed = "Word", word.references(content)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("It is an Office file in the old format, or with a password. Save it as .docx or PDF.")
    else:
        return None
    if not listed:
        raise Unreadable('No reference list was found in it. Put a heading such as "References" above the list.')
    return parser, [Paper("", [Citation(Reference(plain(raw)), raw) for raw in listed])]


def _from_text(name: str, text: str) -> tuple[str, list[Paper]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    _refuse_other_formats(text)
    if name.endswith(".pairs") or pairs.detect(text):
        return "PairsTXT", pairs.papers(text)
    parser, engine = _export_parser(text) or _markup_parser(name, text) or _text_parser(name, text)
    return parser, list(_papers(text, engine))


def _export_parser(text: str) -> tuple[str, Engine] | None:
    """The name and engine for what a program wrote field by field; None for anything else."""
    if tei.detect(text):
        return "TEI", tei.papers
    # A page or a TeX document may show how to cite it.
    if text.lstrip().startswith("<"):
        return None
    if ris.is_ris(text):
        return "RIS", exports.ris_papers
    if exports.is_bibtex(text) and not tex.has_items(text):
        return "BibTeX", exports.bibtex_papers
    return None


def _refuse_other_formats(text: str) -> None:
    if not text.strip():
        raise Unreadable("It is empty.")
    for signature, cause in _OTHER_FORMATS.items():
        if re.match(signature, text):
            raise Unreadable(cause)
    opening = text[:4000]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", opening)) > 2 + len(opening) / 50:
        raise Unreadable("It is not a text file.")


def _markup_parser(name: str, text: str) -> tuple[str, Engine] | None:
    """The name and engine for XML or HTML; None for anything else."""
    if "<" not in text:
        return None
    publisher, flavour = next((row for ending, row in XML_EXTENSIONS.items() if name.endswith(ending)), ("", None))
    if not (flavour and re.search(flavour.signature, text)):
        # Publishers change their vocabulary and keep their extension.
        flavour = xml.detect(text) or flavour
    if flavour:
        return publisher or flavour.name, partial(xml.papers, flavour=flavour)
    is_xml = name.endswith((".xml", ".tagged"))
    if not (is_xml or tex.has_items(text) or _has_list_tag(text)) and (layout := pages.detect(text)):
        return layout.name, partial(pages.papers, layout=layout)
    if is_xml or text.lstrip().startswith("<?xml"):
        raise Unreadable("It is XML, but has no reference list in a known vocabulary.")
    return None


def _text_parser(name: str, text: str) -> tuple[str, Engine]:
    if tex.has_items(text):
        return "ADStex", _text_papers
    if "\\begin{document}" in text:
        raise Unreadable("It is a TeX document with no reference list. Give its .bbl file.")
    if not (_headers(text) or any(map(marks.is_dated, text.split("\n")))):
        raise Unreadable("It is not a reference list: no line has a year or an identifier.")
    return next((parser for ending, parser in TEXT_EXTENSIONS.items() if name.endswith(ending)), "ADStxt"), _text_papers


def _papers(text: str, engine: Engine) -> Iterator[Paper]:
    headers = _headers(text)
    ends = [start for start, _, _ in headers] + [len(text)]
    for paper in engine(text[: ends[0]]) if text[: ends[0]].strip() else ():
        # Above the first header there may be a title, which is no reference.
        if not headers or any(marks.is_dated(citation.reference.text) for citation in paper.citations):
            yield paper
    for (_, start, key), end in zip(headers, ends[1:], strict=True):
        yield from (replace(paper, key=plain(key)[:200]) for paper in engine(text[start:end]))


def _headers(text: str) -> list[tuple[int, int, str]]:
    """The start, end and bibcode of each."""
    lined = f"\n{text}"
    found = [each for header in _HEADERS for each in header.finditer(lined)] or _HEADER_IN_ATTRIBUTE.finditer(lined)
    return sorted((max(each.start() - 1, 0), each.end() - 1, each[1]) for each in found)


def _has_list_tag(text: str) -> bool:
    return "%Z" in text and bool(_LIST_TAG.search(text))


def _text_papers(text: str) -> list[Paper]:
    if tex.has_items(text):
        return [Paper("", tex.citations(_LIST_TAG.sub("", text)))]
    citations = []
    for raw in lines.references(_list_lines(text)):
        written = tidy(latex.as_text(raw)) if "\\" in raw or "{" in raw else plain(raw)
        if written:
            citations.append(Citation(Reference(written), raw))
    return [Paper("", citations)]


def _list_lines(text: str) -> str:
    """The lines of the `%Z` field, or of the whole text if it has no fields. Other `%` lines are comments."""
    kept = []
    is_tagged = _has_list_tag(text) or bool(re.search(r"^%[ATJD] ", text, re.M))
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
        key = own_key[:240] + paper.key if paper.key.startswith("#") else paper.key or own_key
        citations = with_dittos_filled([_within_limit(citation) for citation in paper.citations])
        merged.setdefault(key, Paper(key, doi=paper.doi)).citations += with_works(citations)
    return list(merged.values())


def _within_limit(citation: Citation) -> Citation:
    """The first authors and the closing numbers say most, so an overlong text loses its middle."""
    text, half = citation.reference.text, MAX_REFERENCE_CHARACTERS // 2
    if len(text) <= MAX_REFERENCE_CHARACTERS:
        return citation
    return replace(citation, reference=replace(citation.reference, text=f"{text[: half - 3]} … {text[-half:]}"))
