"""The engine for lists of links: `citing;cited;optional text`, or `cited<TAB>citing`."""

import re

from reference_pipeline.parsing.marks import BIBCODE
from reference_pipeline.parsing.papers import Citation, Paper
from reference_pipeline.reference import Reference
from reference_pipeline.text.cleaning import plain

_CITING_FIRST = re.compile(rf"({BIBCODE.pattern})\s*(?:;([^;]*)|,\s*({BIBCODE.pattern}))[;,]?(.*)")
_QUOTED_BIBCODE = re.compile(rf'"({BIBCODE.pattern})"')
_CITED_FIRST = re.compile(rf"({BIBCODE.pattern})\s+({BIBCODE.pattern})")


def _lines(text: str) -> list[str]:
    lines = map(str.strip, _QUOTED_BIBCODE.sub(r"\1", text).split("\n"))
    return [line for line in lines if line.strip(";,") and not line.startswith("#")]


def detect(text: str) -> bool:
    """Returns whether most of the text's first lines are pairs of bibcodes."""
    opening = _lines(text[:5000])[:10]
    pairs = [line for line in opening if _CITING_FIRST.match(line) or _CITED_FIRST.match(line)]
    return 2 * len(pairs) > len(opening)


def papers(text: str) -> list[Paper]:
    """Returns a paper for each line. A line that is no pair names none, so it is kept under the file's name."""
    found = []
    for line in _lines(text):
        citing, cited, words = "", "", line
        if pair := _CITING_FIRST.match(line):
            citing, cited, words = pair[1], pair[3] or pair[2].strip(), pair[4]
        elif pair := _CITED_FIRST.match(line):
            citing, cited, words = pair[2], pair[1], ""
        if written := plain(f"{words} {cited}"):
            found.append(Paper(citing, [Citation(Reference(written), line, cited)]))
    return found
