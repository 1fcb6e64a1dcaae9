"""The headings that open and close a manuscript's reference list."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.footnotes import short_form_surname

HEADING = r"(?:references?(?: cited| and notes| list)?|bibliography|literature(?: cited)?|works cited)"
_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,4}|[A-Z])[.)]? )?"
_OTHER_HEADINGS = (
    "notes and references|list of references|cited (?:literature|references|works)|selecte?d? bibliography|"
    "bibliographical references|references & notes|bibliogra(?:f[ií]a|phie|fie)|literatur(?:verzeichnis)?|"
    "r[ée]f[ée]rences(?: bibliographiques)?|refer[eê]ncias|riferimenti bibliografici"
)
# Without its spaces, since small capitals come out of a PDF as "R EFERENCES".
_LIST_HEADING = re.compile(f"{_NUMBER}(?:{HEADING}|{_OTHER_HEADINGS})[:.]?".replace(" ", ""), re.I)
_BACK_MATTER = re.compile(
    rf"[#* ]*{_NUMBER}(?=[A-Z])(?i:(?:online |technical |web )?(?:a ?ppendi(?:x|ces)|annex(?:es?)?)\b|"
    r"(?:supplementa(?:ry|l)|supporting) (?:materials?|information|methods|figures?|tables?|data|text|notes?)\b|"
    r"(?:acknowledge?ments?|(?:figure|table) (?:legends|captions)|(?:figures|tables)(?: and \w+)?|funding|index|"
    r"(?:foot|end)notes|about the authors?|biograph(?:y|ies)|authors?'? (?:contributions|biographies)|"
    r"competing interests|conflicts? of interests?|data availability(?: statement)?)[* ]*(?::|\.?$))"
)
_LETTERED = re.compile(r"\w+ [A-Z\d]{1,3}\b")  # "Appendix B: The 2001 data", and not "Appendix to the Journals, 1901"
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|FIG(?:URE|\.)|Table|TABLE) [A-Z]?[\dIVX]{1,4}(?:[.:|]|$| [A-Z|–—-])")
_SUBHEADING = re.compile(r"(?i)[\w .]{0,30}\b(?:sources|works|literature|books|articles|studies|references|websites)")
_REFERENCE = re.compile(
    r"\[\d+\] [A-Z]|(?:\d+\. )?[A-Z][\w'’-]+(?:, [A-Z]\.| [A-Z]{1,3},)"
    r"|(?:[A-Z][\w.-]+ ){1,2}[A-Z][\w-]+, [A-Z]\w+ [A-Z]"
)
_ENDS_OPEN = re.compile(r"[,;:&(-]$|\b[a-z]{1,3}$")
LONGEST_HEADING = 120


def opens_list(line: str) -> bool:
    """Returns whether the line is a heading such as "References"."""
    return len(line) < LONGEST_HEADING and bool(_LIST_HEADING.fullmatch("".join(line.split())))


def opens_back_matter(line: str, before: str = "") -> bool:
    """Returns whether the line opens an appendix or the like, and does not carry on the line before it."""
    found = _BACK_MATTER.match(line)
    if not found or _ENDS_OPEN.search(before[-5:]):
        return False
    if found[0].endswith(":"):
        return True
    return len(line) < LONGEST_HEADING and not (marks.is_dated(line) and not _LETTERED.match(line))


def is_caption(line: str, before: str = "") -> bool:
    """Returns whether the line opens the caption of a figure or a table."""
    return bool(_CAPTION.match(line)) and not _ENDS_OPEN.search(before[-5:])


def is_subheading(line: str) -> bool:
    """Returns whether the line names a part of a list, such as "Primary sources"."""
    return bool(_SUBHEADING.fullmatch(line))


def opens_reference(line: str) -> bool:
    """Returns whether the line opens with a label or a name with initials, as prose and tables seldom do."""
    return bool(_REFERENCE.match(line))


def before_back_matter(text: str) -> str:
    """Returns the text up to the first appendix or caption that follows a reference, and that none follows."""
    written = text.split("\n")
    lines = ["", *map(str.strip, written)]
    has_begun = False
    for at, (before, line) in enumerate(pairwise(lines)):
        is_heading = opens_back_matter(line, before) or (not before and is_caption(line))
        if has_begun and is_heading and not any(map(opens_reference, lines[at + 2 : at + 5])):
            return "\n".join(written[:at])
        has_begun = has_begun or marks.is_dated(line)
    return text


def is_list(entries: Sequence[str]) -> bool:
    """Returns whether the texts are references rather than prose: most of them say when, or point back."""
    cited = [text for text in entries if marks.is_dated(text) or text.startswith("Ibid") or short_form_surname(text)]
    return 2 * len(cited) > len(entries)
