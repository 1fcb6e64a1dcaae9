"""The engine for HTML: finds a page's reference list, and what the page says of itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml import etree

from reference_pipeline.parsing import lines, marks, sections
from reference_pipeline.parsing.papers import Citation, Paper
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import tidy, without_label


@dataclass(frozen=True)
class Layout:
    name: str
    signature: str
    entries: str = ""  # an XPath; with none, the entries are the blocks that follow the list's heading


LAYOUTS = [
    Layout("AEdRvHTML", r'<p class="reference"', '//p[@class="reference"]'),
    Layout("AnnualReviewsHTML", r'<table[^<>]* class="references"', '//table[@class="references"]//tr/td[last()]'),
    Layout("AnAhtml", r"LaTeX2HTML"),
    Layout("HTML", r"(?i)<(?:html|body|[ou]l|li|p|h[1-4]|table|br)[\s/>]"),
]
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PAGE_ENDS = ("hr", "address", "footer")
_BLOCKS = frozenset("p pre li dd dt td th tr div br ul ol dl table section".split()).union(_HEADINGS, _PAGE_ENDS)
_UNPRINTED_TAGS = frozenset(["script", "style", "annotation"])
# A note on the work, and LaTeXML's label.
_UNPRINTED_CLASS = re.compile(r"annotation$|.*\bltx_tag_bibitem")
_HEADING = re.compile(rf"(?:\d+\.? )?{sections.HEADING}(?: ?\(\d+\))?[.:]?", re.I)
_AFTER_LIST = re.compile(
    r"(?:©|copyright\b"
    r"|(?:cited by|citing (?:articles|literature)|(?:related|recommended) articles|acknowledg\w+)[\W\d]*$)",
    re.I,
)
_LINK_LABEL = re.compile(
    r"\[[^\[\]]*\]|(?:NASA )?ADS|CrossRef|PubMed(?:/NCBI| Central)?|Google Scholar|Web of Science|(?:View )?Article"
    r"|CAS|MATH|MathSciNet|DOI|PDF|Abstract|Full Text",
    re.I,
)
_SCRIPTED_LINK = re.compile(r"genRefLink\([^']*'[^']*', '([^']*)'")
_OWN_DOI_NAMES = ("citation_doi", "dc.identifier")
_AEDRV_CITATION = re.compile(r"Astronomy Education Review, Issue (\d), Volume (\d+):(\d+)\S*, (\d{4})")


def detect(text: str) -> Layout | None:
    """Returns the page's layout, or None if the text is not HTML."""
    return next((layout for layout in LAYOUTS if re.search(layout.signature, text)), None)


def papers(text: str, layout: Layout) -> list[Paper]:
    """Returns the one paper that a page is, with its references."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root = etree.fromstring(text.encode(), parser)
    if root is None:
        return [Paper("")]
    marked: Any = root.xpath(layout.entries) if layout.entries else []
    blocks = [_joined(list(_blocks(entry))) for entry in marked] or _listed(list(_blocks(root)))
    citations = [block.citation() for block in blocks if any(map(str.isalpha, block.text))]
    own = [meta.get("content", "") for meta in root.iter("meta") if meta.get("name", "").lower() in _OWN_DOI_NAMES]
    key = _own_bibcode(root) if "biblio-cite" in text else ""
    return [Paper(key, citations, marks.doi_in(" ".join(own)))]


@dataclass(slots=True)
class _Block:
    tag: str  # that opened it
    text: str
    links: list[str]

    def citation(self) -> Citation:
        doi = next(filter(None, map(marks.doi_in, self.links)), "")
        bibcode = next(filter(None, map(marks.bibcode_in, self.links)), "")
        return Citation(Reference(without_label(self.text), doi=doi), bibcode=bibcode)


def _joined(blocks: list[_Block]) -> _Block:
    if len(blocks) == 1:
        return blocks[0]
    text = tidy(" ".join(block.text for block in blocks))
    return _Block(blocks[0].tag if blocks else "", text, [link for block in blocks for link in block.links])


def _blocks(root: etree._Element) -> Iterator[_Block]:
    """The runs of text, as a browser would break them. Preformatted text is read as a plain list."""
    for tag, pieces, links in _runs(root):
        text = "".join(pieces)
        if tag == "pre":
            yield from (_Block("li", tidy(entry), []) for entry in lines.references(text))
        elif tag == "inner li":
            text = tidy(text)
            yield _Block("li" if text else "links", text, links)
        elif links or tag in _HEADINGS or tag in _PAGE_ENDS or text.strip():
            yield _Block(tag, tidy(text), links)


def _runs(root: etree._Element) -> Iterator[tuple[str, list[str], list[str]]]:
    """The tag that opens each run, its pieces of text and its links."""
    opener, pieces, links = "", list[str](), list[str]()
    items = 0  # how many list items are open: inside one, a line break does not end the reference
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, starts = str(element.tag), event == "start"
        if tag == "li":
            items += 1 if starts else -1
        if tag == "li" or (tag in _BLOCKS and not items):
            yield opener, pieces, links
            opener, pieces, links = "", [], []
            if starts or tag == "br":
                opener = "inner li" if items > 1 else tag
        elif tag in _BLOCKS:
            pieces.append(" ")
        if not starts:
            if element is not root and element.tail:
                pieces.append(element.tail)
        elif _is_printed(element, tag, links):
            pieces.append(element.text or "")
        else:
            walk.skip_subtree()
    yield opener, pieces, links


def _is_printed(element: etree._Element, tag: str, links: list[str]) -> bool:
    """Whether the element's content is part of a reference's text. Either way, its links are added to `links`."""
    if tag in _UNPRINTED_TAGS or (tag == "span" and _UNPRINTED_CLASS.match(element.get("class", ""))):
        links += _SCRIPTED_LINK.findall(element.text or "")
        return False
    if tag == "a" and (target := element.get("href")):
        links.append(target)
        return not _LINK_LABEL.fullmatch(etree.tostring(element, method="text", encoding=str, with_tail=False).strip())
    return True


def _listed(blocks: list[_Block]) -> list[_Block]:
    """The longest list that follows a heading; on a page with no such heading, every block with a year."""
    if lists := _under_headings(blocks):
        return max((list(filter(_is_reference, _whole(listed))) for listed in lists), key=len)
    dated = [block for block in _whole(blocks) if marks.is_dated(block.text)]
    return [block for block in dated if block.tag == "li"] or dated


def _under_headings(blocks: list[_Block]) -> list[list[_Block]]:
    lists: list[list[_Block]] = []
    ends: tuple[str, ...] = ()  # the tags that end the open list
    for block in blocks:
        if _HEADING.fullmatch(block.text):
            lists.append([])
            ends = _PAGE_ENDS + _HEADINGS
        elif ends and not lists[-1] and block.tag in _HEADINGS:
            # A list that opens with a subheading is divided by others of that rank.
            ends = _PAGE_ENDS + _HEADINGS[: _HEADINGS.index(block.tag)]
        elif ends and lists[-1] and (block.tag in ends or _AFTER_LIST.match(block.text)):
            ends = ()
        elif ends and block.tag not in _HEADINGS + _PAGE_ENDS:
            lists[-1].append(block)
    return lists


def _whole(blocks: list[_Block]) -> Iterator[_Block]:
    """Joins the lines of one reference, and gives it the list of links that follows it."""
    parts: list[_Block] = []
    is_dated = False
    for block in blocks:
        if parts and not (block.tag == "links" or (block.tag == "br" and _goes_on(parts[0], is_dated, block.text))):
            yield _joined(parts)
            parts, is_dated = [], False
        parts.append(block)
        is_dated = is_dated or (block.tag != "li" and lines.tells_when(block.text))
    if parts:
        yield _joined(parts)


def _goes_on(first: _Block, is_dated: bool, line: str) -> bool:
    """Each reference tells its date once, and opens with a name or a label."""
    if without_label(line) != line:
        return False
    if is_dated:
        return not (lines.tells_when(line) or lines.starts_with_name(line))
    return lines.starts_with_name(without_label(first.text[:200])) and not lines.starts_with_name(line)


def _is_reference(block: _Block) -> bool:
    text = block.text
    if block.tag == "li" or marks.is_dated(text) or without_label(text) not in (text, ""):
        return True
    return lines.starts_with_name(text) and (lines.tells_when(text) or any(map(str.isdigit, text)))


def _own_bibcode(root: Any) -> str:
    """Astronomy Education Review prints all that its bibcodes are made of."""
    cited_as = _AEDRV_CITATION.search(tidy(root.xpath('string(//p[@id="biblio-cite"])')))
    author = root.xpath('string(//p[@class="author"]/strong)').split()
    if not (cited_as and author):
        return ""
    issue, volume, page, year = cited_as.groups()
    return f"{year}AEdRv{volume:.>4}{chr(ord('a') + int(issue) - 1)}{page:.>4}{author[-1][0]}"
