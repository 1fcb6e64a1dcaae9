"""Finds the reference list of a PDF, and where each reference begins, by the look of the page."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from reference_pipeline.parsing import lines, pdf_text, sections
from reference_pipeline.parsing.ditto import DITTO
from reference_pipeline.parsing.papers import Unreadable
from reference_pipeline.parsing.pdf_lines import Line, lines_of
from reference_pipeline.text.cleaning import without_label

_FIRST_LABEL = re.compile(r"\[1\]|\(1\) |1[.)]? ?(?=[A-Z])")
# "Gu, Xiaodong and ..." or "Holger Schwenk. 2018."
_NAMES_IN_FULL = re.compile(r"[A-Z][\w'’-]+, [A-Z][\w-]+(?: [A-Z][\w.]*)? and |(?:[A-Z]\S+ ){1,2}[A-Z]\S+ \d{4}\. ")
_ENDS_REFERENCE = re.compile(r"[.\d)\]]$")
DEEPEST_INDENT = 45  # points


class _Placed(NamedTuple):
    """A line of the list, measured against its column."""

    text: str
    is_indented: bool
    drop: float | None  # from the line above; None at the top of a column
    room: float  # left at its end, in characters


def references(content: bytes) -> list[str]:
    """Returns each reference of the PDF's list as one line."""
    pages = pdf_text.pages(content)
    if isinstance(pages, str):
        raise Unreadable(pages)
    if not any(pages):
        raise Unreadable("It is a PDF without a text layer, such as a scan. Run OCR on it first.")
    return in_pages(pages)


def in_pages(pages: list[list[pdf_text.Word]]) -> list[str]:
    """Returns the references under each heading of a list. Without one, a numbered list or the whole may be it."""
    body = lines_of(pages)
    headings = [at for at, line in enumerate(body) if sections.opens_list(line.text) and line.text[-1] != "."]
    lists = [_entries(_list(body[at + 1 : end], body[at])) for at, end in pairwise([*headings, len(body)])]
    if found := [entry for entries in lists if sections.is_list(entries) for entry in entries]:
        return found
    firsts = [at for at, line in enumerate(body) if _FIRST_LABEL.match(line.text)]
    for start in [*reversed(firsts[-10:]), _after_title(body)]:
        entries = _entries(_list(body[start:], None))
        if lines.is_bare_list(entries):
            return entries
    return []


def _after_title(body: list[Line]) -> int:
    return next((at for at, line in enumerate(body[:10]) if lines.starts_with_name(without_label(line.text))), 0)


def _list(following: list[Line], heading: Line | None) -> list[Line]:
    """The lines up to the next section, without the figures and tables among them."""
    if not following:
        return []
    size = median(line.size for line in following[:7])
    heading_font = _font_of_headings(heading, following)
    kept: list[Line] = []
    is_in_figure = False
    for at, line in enumerate(following):
        before = kept[-1].text if kept else ""
        is_heading = (line.size > 1.08 * size or line.font == heading_font) and any(map(str.isalpha, line.text))
        if sections.is_subheading(line.text) and (is_heading or not kept):
            continue
        if _opens_back_matter(line, is_heading, before, following[at + 1 : at + 3]):
            break
        if sections.is_caption(line.text, before):
            is_in_figure = True
        elif is_in_figure:
            is_in_figure = not (sections.opens_reference(line.text) and abs(line.size - size) < 0.3)
        elif is_heading and kept:
            break
        if not is_in_figure:
            kept.append(line)
    return kept


def _font_of_headings(heading: Line | None, following: list[Line]) -> str | None:
    """The font of the list's own heading, if it tells a heading from the first references."""
    if heading is None or heading.font in {"", *(line.font for line in following[1:7])}:
        return None
    return heading.font


def _opens_back_matter(line: Line, is_heading: bool, before: str, next_lines: list[Line]) -> bool:
    """A line such as "Appendix" that is not set as a heading ends the list only if no reference follows it."""
    if is_heading:
        return sections.opens_back_matter(line.text, "")
    if not sections.opens_back_matter(line.text, before):
        return False
    return not any(sections.opens_reference(each.text) for each in next_lines)


def _entries(listed: list[Line]) -> list[str]:
    if not listed:
        return []
    if labelled := lines.labelled("\n".join(line.text for line in listed)):
        return labelled
    placed = _placed(listed)
    entries = [[placed[0].text]]
    is_indented = any(line.is_indented for line in placed)
    drops = [line.drop for line in placed if line.drop]
    # A drop greater than this is a gap between references, in a list that has such gaps.
    gap = sorted(drops)[len(drops) // 20] * 1.12 if drops else 0
    has_gaps = len([drop for drop in drops if drop > gap]) > len(drops) / 12
    for before, line in pairwise(placed):
        if is_indented:
            begins = line.is_indented == placed[0].is_indented
        elif has_gaps and line.drop:
            begins = line.drop > gap
        else:
            begins = _begins_by_wording(entries[-1], before, line.text)
        if begins:
            entries.append([])
        entries[-1].append(line.text)
    return [lines.unwrapped("\n".join(entry)) for entry in entries]


def _begins_by_wording(entry: list[str], before: _Placed, text: str) -> bool:
    """With no indent or gap to go by: the line before stopped short, or it ends a reference and names follow."""
    if before.room > 1.3 * len(text.partition(" ")[0]) + 2:
        return True
    is_whole = bool(_ENDS_REFERENCE.search(before.text)) and any(map(lines.tells_when, entry[-20:]))
    return is_whole and (lines.starts_with_name(text) or bool(DITTO.match(text) or _NAMES_IN_FULL.match(text)))


def _placed(listed: list[Line]) -> list[_Placed]:
    columns = [[listed[0]]]
    for above, line in pairwise(listed):
        if line.page != above.page or line.baseline > above.baseline + line.size:
            columns.append([])
        columns[-1].append(line)
    # Facing pages may have different margins.
    edges = defaultdict(set)
    for column in columns:
        edges[column[0].page % 2].add(
            (round(min(line.left for line in column)), round(max(line.right for line in column)))
        )
    placed = []
    for column in columns:
        left, right = _edges(column, edges[column[0].page % 2], edges[0] | edges[1])
        drops = [None, *(above.baseline - below.baseline for above, below in pairwise(column))]
        for line, drop in zip(column, drops, strict=True):
            character = max(line.right - line.left, 1) / len(line.text)
            placed.append(
                _Placed(line.text, line.left - left > 0.5 * line.size, drop, (right - line.right) / character)
            )
    return placed


def _edges(column: list[Line], same_side: set[tuple[int, int]], every: set[tuple[int, int]]) -> tuple[float, float]:
    """A column that holds only the end of a reference has its margins from the columns like it."""
    own_left = min(line.left for line in column)
    others = every if len(column) < 3 else same_side
    alike = [(left, right) for left, right in others if -1 <= own_left - left < DEEPEST_INDENT]
    has_margin = any(line.left - own_left > 0.5 * line.size for line in column)
    return own_left if has_margin else min(left for left, _ in alike), max(right for _, right in alike)
