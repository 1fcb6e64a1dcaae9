"""The engine for HTML: finds a page's reference list, and what the page says of itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree, html

from reference_pipeline.parsing import lines, marks
from reference_pipeline.parsing.cleaning import tidy, without_label
from reference_pipeline.parsing.papers import Citation, Paper
from reference_pipeline.reference import Reference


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
_BLOCKS = frozenset("p li dd dt td th tr div br ul ol dl table h1 h2 h3 h4 h5 h6 hr address footer section".split())
_LIST_ENDS = frozenset("h1 h2 h3 hr address footer".split())
_UNPRINTED = '//style | //script[not(contains(., "genRefLink"))] | //span[@class="annotation"]'
_HEADING = re.compile(rf"(?:\d+\.? )?{lines.HEADING}[.:]?", re.I)
_LINK_LABEL = re.compile(r"\[[^\[\]]*\]|(?:NASA )?ADS|CrossRef|PubMed|Google Scholar|Web of Science", re.I)
_OWN_DOI = '//meta[@name="citation_doi" or @name="dc.Identifier" or @name="dc.identifier"]/@content'
_AEDRV_CITATION = re.compile(r"Astronomy Education Review, Issue (\d), Volume (\d+):(\d+)\S*, (\d{4})")


def detect(text: str) -> Layout | None:
    return next((layout for layout in LAYOUTS if re.search(layout.signature, text)), None)


def paper(text: str, layout: Layout) -> Paper:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(), parser)
    if root is None:
        return Paper("")
    for element in root.xpath(_UNPRINTED):
        element.drop_tree()
    marked = root.xpath(layout.entries) if layout.entries else []
    blocks = [_Block.of(entry) for entry in marked] or _listed(list(_blocks(root)))
    citations = [block.citation() for block in blocks if any(map(str.isalpha, block.text))]
    return Paper(_own_bibcode(root), citations, marks.doi_in(" ".join(root.xpath(_OWN_DOI))))


@dataclass
class _Block:
    tag: str  # that opened it
    pieces: list[str]
    links: list[str]

    @classmethod
    def of(cls, element: html.HtmlElement) -> "_Block":
        inner = list(_blocks(element))
        return cls("p", [" ".join(block.text for block in inner)], [link for block in inner for link in block.links])

    @property
    def text(self) -> str:
        return tidy("".join(self.pieces))

    def citation(self) -> Citation:
        doi = next(filter(None, map(marks.doi_in, self.links)), "")
        bibcode = next(filter(None, map(marks.bibcode_in, self.links)), "")
        return Citation(Reference(without_label(self.text), doi=doi), bibcode=bibcode)


def _blocks(root: html.HtmlElement) -> Iterator[_Block]:
    """The page's runs of text, as a browser would break them."""
    block = _Block("", [], [])
    items = 0  # how many list items are open: inside one, a line break does not end the reference
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts = event == "start"
        if element.tag == "li":
            items += 1 if starts else -1
        if element.tag == "li" or (element.tag in _BLOCKS and not items):
            yield block
            block = _Block(element.tag if starts else "", [], [])
        elif element.tag in _BLOCKS:
            block.pieces.append(" ")
        if not starts:
            block.pieces.append((element is not root and element.tail) or "")
        elif element.tag == "script":
            block.links += re.findall(r"genRefLink\([^']*'[^']*', '([^']*)'", element.text or "")
        else:
            if target := element.get("href"):
                block.links.append(target)
            if target and _LINK_LABEL.fullmatch(element.text_content().strip()):
                walk.skip_subtree()
            else:
                block.pieces.append(element.text or "")
    yield block


def _listed(blocks: list[_Block]) -> list[_Block]:
    """The longest list that follows a heading; on a page with no such heading, every block with a year."""
    texts = [block.text for block in blocks]
    lists: list[list[_Block]] = []
    is_open = False
    for block, text in zip(blocks, texts, strict=True):
        if _HEADING.fullmatch(text):
            lists.append([])
            is_open = True
        elif is_open and lists[-1] and block.tag in _LIST_ENDS:
            is_open = False
        elif is_open and (block.tag == "li" or marks.is_dated(text) or without_label(text) not in (text, "")):
            lists[-1].append(block)
    dated = [block for block, text in zip(blocks, texts, strict=True) if marks.is_dated(text)]
    return max(lists, key=len) if lists else [block for block in dated if block.tag == "li"] or dated


def _own_bibcode(root: html.HtmlElement) -> str:
    """Astronomy Education Review prints all that its bibcodes are made of."""
    cited_as = _AEDRV_CITATION.search(tidy(root.xpath('string(//p[@id="biblio-cite"])')))
    author = root.xpath('string(//p[@class="author"]/strong)').split()
    if not (cited_as and author):
        return ""
    issue, volume, page, year = cited_as.groups()
    return f"{year}AEdRv{volume:.>4}{chr(ord('a') + int(issue) - 1)}{page:.>4}{author[-1][0]}"
