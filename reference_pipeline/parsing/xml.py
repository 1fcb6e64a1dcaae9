"""The engine for publishers' XML: finds a list's entries, and makes a reference of each work that they cite."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.elements import Elements, read_elements
from reference_pipeline.parsing.flavours import FLAVOURS, Flavour
from reference_pipeline.parsing.marked_up import composed
from reference_pipeline.parsing.papers import Citation, Paper
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import plain, tidy, without_label
from reference_pipeline.text.normalising import ROMAN_NUMERALS

_ANY_SIGNATURE = re.compile("|".join(flavour.signature for flavour in FLAVOURS))
_OWN_DOI = re.compile(
    r"""<article-id pub-id-type=["']doi["']>([^<]+)|<citation_list\s+doi=["']([^"']+)"""
    r"|<doi_(?:data|citations)>\s*+<doi>([^<]+)"
)
_LIVING_REVIEW = re.compile(r'pubNo="([\w-]+)"')
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<\?[^<>]*>|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_STATED_BIBCODE = re.compile(r'\sBIBCODE="([^"]+)"')
_PRINTED_AND_TAGGED = (["element-citation", "mixed-citation"], ["mixed-citation", "nlm-citation"])
_IN_ENGLISH = re.compile(r"""<[^<>]*\sxml:lang=["']en""")
_DOUBLED_SEPARATOR = re.compile(r",(?=[,.;:])| (?=-\d)(?<=\d )")
_FOUR_DIGITS = re.compile(r"\d{4}")
_AROUND_VOLUME = re.compile(r"^vol(?:ume|s?\.?) ?|(?<=\w) ?\(.*", re.I)
_SERIES_VOLUME = re.compile(r"\b(?:Vol\. |SP-)(\d+)\b")
_PAGE = re.compile(r"(?:pp?\.? ?(?=\d|[A-Z]\d))?(\d{1,2}[ ,]\d{3}\b|[^\s,(–—-]*)")
_VOLUME_AND_PAGE = re.compile(r"[.,]{0,2} (?:[A-Z]\.?, )?(?P<volume>\d{1,4}) ?[,:] ?(?P<page>[A-Z]?\d+)\b")
_VOLUME_AND_PAGES = re.compile(r", (\d{1,3}), (\d+)[–-]\d")
# Without tags for its parts, a citation still has its journal in italics and its volume in bold.
_STYLED_PLACE = re.compile(r"<italic>([^<>]+)</italic>[\s,]*+<bold>(\d+)</bold>(?:\s*+\(\d{4}\))?[\s,]++([A-Z]?\d+)\b")
_PAGE_AFTER_VOLUME = re.compile(r"(?: ?\([^()]{1,12}\))?[,:]? ?(?:pp?\. ?)?(?P<page>[A-Za-z]?\d\w*)")


def detect(text: str) -> Flavour | None:
    """Returns the first vocabulary whose signature is in the text, or None."""
    if not _ANY_SIGNATURE.search(text):
        return None
    return next(flavour for flavour in FLAVOURS if re.search(flavour.signature, text))


def papers(text: str, flavour: Flavour) -> list[Paper]:
    """Returns the text's citing papers, at least one. Several are told apart by their DOIs, or else their places."""
    text = _HIDDEN.sub(lambda hidden: html.escape(hidden[1] or "", quote=False), text)
    starts = [each.start() for each in flavour.article_start.finditer(text)] if flavour.article_start else []
    found = [_paper(text[start:end], flavour) for start, end in pairwise([0, *starts, len(text)])]
    if len(starts) < 2:
        return [paper for paper in found if paper.citations] or found[-1:]
    for place, paper in enumerate(found):
        paper.key = paper.doi[:200] or f"#{place}"
    return [paper for paper in found if paper.citations] or [Paper("")]


def _paper(text: str, flavour: Flavour) -> Paper:
    first = flavour.entry_start.search(text)
    opening = text[: first.end()] if first else text
    paper = Paper("", list(filter(None, (_citation(markup, flavour) for markup in _works(text, flavour)))))
    if review := _LIVING_REVIEW.search(opening):
        paper.doi = f"10.12942/{review[1]}"
    elif own := _OWN_DOI.search(opening):
        paper.doi = plain(own[own.lastindex or 0])
    return paper


def _works(text: str, flavour: Flavour) -> Iterator[str]:
    """The markup of each cited work. Works are also looked for between entries, where a fragment lost a tag."""
    position = 0
    for _, start, end in _spans(text, flavour.entry_start):
        yield from _parts(text[position:start], flavour)
        yield from _parts(text[start:end], flavour) or [text[start:end]]
        position = end
    yield from _parts(text[position:], flavour)


def _parts(markup: str, flavour: Flavour) -> list[str]:
    if not (flavour.part_start and (spans := _spans(markup, flavour.part_start))):
        return []
    is_entry = flavour.entry_start.match(markup)
    is_pair = sorted(tag.lower() for tag, _, _ in spans) in _PRINTED_AND_TAGGED
    if is_pair and (is_entry or not markup[spans[0][2] : spans[1][1]].strip()):
        return [markup[spans[0][1] : spans[1][2]]]
    if markup.count("<citation-alternatives") == 1 and markup.find("</citation-alternatives") >= spans[-1][2]:
        forms = [markup[start:end] for _, start, end in spans]
        return [next(filter(_IN_ENGLISH.match, forms), forms[0])]
    # What follows a work, such as its printed form, is its own, unless that is the next one's label.
    ends = [start for _, start, _ in spans[1:]] + [len(markup) if is_entry else spans[-1][2]]
    return [markup[start:end] for (_, start, _), end in zip(spans, ends, strict=True)]


def _spans(text: str, start_tag: re.Pattern[str]) -> list[tuple[str, int, int]]:
    """Each element's tag, start and end. One that is never closed ends where the next begins."""
    starts = list(start_tag.finditer(text))
    limits = [start.start() for start in starts[1:]] + [len(text)]
    spans = []
    for start, limit in zip(starts, limits, strict=False):
        end = start if start[0].endswith("/>") else _end_tag(start[1]).search(text, start.end(), limit)
        spans.append((start[1], start.start(), end.end() if end else limit))
    return spans


@lru_cache(maxsize=256)
def _end_tag(tag: str) -> re.Pattern[str]:
    return re.compile(rf"</(?:[\w.-]+:)?{tag}\s*>", re.I)


def _citation(markup: str, flavour: Flavour) -> Citation | None:
    found = read_elements(markup, flavour)
    fields = _tagged_fields(found)
    text = next(filter(None, map(tidy, found.values.get("text", ()))), "")
    if not text and not flavour.printed:
        text = composed(fields)
    text = without_label(text or _DOUBLED_SEPARATOR.sub("", tidy(found.text))).strip(", ")
    if not any(map(str.isalnum, text)):
        return None
    if not any(fields.values()) and (styled := _STYLED_PLACE.search(markup)):
        fields["journal"], fields["volume"], fields["page"] = map(plain, styled.groups())
    _complete(fields, text, plain(" ".join([found.text, *found.links])))
    stated = _STATED_BIBCODE.search(markup, 0, 400)
    bibcode = marks.bibcode_in(plain(stated[1]) if stated else _first(found, "bibcode"))
    return Citation(Reference(text, **fields), markup.strip(), bibcode)


def _first(found: Elements, role: str) -> str:
    for value in found.values.get(role, ()):
        if (value := plain(value).strip(" ,")) and value != "null":
            return value
    return ""


def _tagged_fields(found: Elements) -> dict[str, str]:
    title, journal, book = _first(found, "title"), _first(found, "journal"), _first(found, "book")
    volume = _AROUND_VOLUME.sub("", _first(found, "volume"))
    page = _PAGE.match(_first(found, "page"))
    persons = dict.fromkeys(filter(None, map(str.strip, found.values.get("person", ()))))
    authors = plain(", ".join(persons)) or _first(found, "authors")
    year = _FOUR_DIGITS.search(_first(found, "year"))
    arxiv = _first(found, "arxiv")
    # A work with no title of its own and no place in a volume is the book itself.
    if not (title or journal or volume or (page and page[1])):
        title, book = book, ""
    return {
        "authors": f"{authors}, et al." if authors and "etal" in found.values else authors,
        "year": year[0] if year else "",
        "title": title,
        "journal": journal or book,
        "volume": ROMAN_NUMERALS.get(volume.lower(), volume) if len(volume) > 1 else volume,
        "issue": _first(found, "issue"),
        "page": page[1].rstrip(".").replace(" ", "").replace(",", "") if page else "",
        "doi": marks.doi_in(_first(found, "doi").replace(" ", "")),
        "arxiv": arxiv and marks.arxiv_in(f"arXiv:{arxiv}"),
    }


def _complete(fields: dict[str, str], text: str, everything: str) -> None:
    """Add what the publisher printed and did not tag. Wholly untagged text is for the resolver to split."""
    is_tagged = any(fields.values())
    fields["year"] = fields["year"] or marks.year_in(text)
    if is_tagged and not fields["page"]:
        fields |= _printed_place(text, fields["journal"], fields["volume"], fields["year"])
    if is_tagged and not fields["volume"] and (series := _SERIES_VOLUME.search(text)):
        fields["volume"] = series[1]
    fields["doi"] = fields["doi"] or marks.doi_in(text) or marks.doi_in(everything)
    fields["arxiv"] = fields["arxiv"] or marks.arxiv_in(everything)


def _printed_place(text: str, journal: str, volume: str, year: str) -> dict[str, str]:
    """The page, and the volume if that is not tagged either, from what is printed after the journal."""
    first = not volume and _VOLUME_AND_PAGES.search(text)
    if first and (not journal or first.start() < text.find(journal)):
        # An entry that runs several works together stands for the first.
        return {"journal": "", "volume": first[1], "page": first[2]}
    after = journal and text.partition(journal)[2]
    numbers = _PAGE_AFTER_VOLUME.match(after.partition(volume)[2]) if volume else _VOLUME_AND_PAGE.match(after)
    if numbers and year not in numbers.groups():
        return numbers.groupdict()
    return {}
