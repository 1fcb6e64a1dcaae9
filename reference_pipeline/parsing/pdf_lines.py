"""Turns a PDF's words into its lines, in reading order, without running heads, page numbers or line numbers."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from reference_pipeline.parsing.pdf_text import Word

_PAGE_NUMBER = re.compile(r"(?i)(?:page |[-–] ?)?\d{1,5}(?: ?(?:of|/) ?\d{1,4}| ?[-–])?")
_DIGITS = re.compile(r"\d+")
# How many lines at the top, and at the bottom, of a page may be running heads.
EDGE_LINES = 3


class Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str  # "" if it has several
    page: int


def lines_of(pages: list[list[Word]]) -> list[Line]:
    """Returns the lines of the body. The order of drawing is trusted, since it follows columns of any shape."""
    by_page = [
        [_line(row, number) for row in _by_column(_rows(_without_line_numbers(words)))]
        for number, words in enumerate(pages)
    ]
    running = _running_heads(by_page)
    return [line for page in by_page for line in page if line not in running]


def _rows(words: list[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    for word in words:
        last = rows[-1][-1] if rows else None
        if last and abs(word.baseline - last.baseline) < 0.7 * max(word.size, last.size) and word.right > last.left:
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _without_line_numbers(words: list[Word]) -> list[Word]:
    """Line numbers stand in the margin, one for almost every line. The numbers of a list are fewer."""
    text = [word for word in words if not word.text.isdecimal()]
    if not text:
        return words
    left, right = min(word.left for word in text), max(word.right for word in text)
    in_margin = {word for word in words if word.text.isdecimal() and (word.right < left or word.left > right)}
    numbered = len({round(word.baseline) for word in in_margin})
    if numbered < 0.8 * len(_rows(text)) - EDGE_LINES or numbered < 2:
        return words
    return [word for word in words if word not in in_margin]


def _by_column(rows: list[list[Word]]) -> list[list[Word]]:
    """Parts the rows of a page whose two columns were drawn together, row by row."""
    gutter = _gutter(rows)
    if gutter is None:
        return rows
    crossing = _crossing(rows, gutter)
    first = [row if row in crossing else [word for word in row if word.left < gutter] for row in rows]
    second = [[word for word in row if word.left >= gutter] for row in rows if row not in crossing]
    return [row for row in first + second if row]


def _gutter(rows: list[list[Word]]) -> float | None:
    """Where the second column begins: many rows resume after a wide gap past mid-page, and few run across it."""
    after_gaps = [word for row in rows for last, word in pairwise(row) if word.left - last.right > 1.2 * word.size]
    if not after_gaps:
        return None
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    starts = [word.left for word in after_gaps if 0.45 < (word.left - left) / max(right - left, 1) < 0.75]
    if len(starts) < max(len(rows) / 4, 3):
        return None
    gutter = min(starts) - 1
    if len(_crossing(rows, gutter)) > len(starts) / 2:
        return None
    return gutter


def _crossing(rows: list[list[Word]], gutter: float) -> list[list[Word]]:
    return [row for row in rows if any(word.left < gutter < word.right for word in row)]


def _line(row: list[Word], page: int) -> Line:
    longest = max(row, key=lambda word: len(word.text))
    font = longest.font if all(word.font == longest.font for word in row) else ""
    text = " ".join(word.text for word in row)
    return Line(text, row[0].left, row[-1].right, longest.baseline, longest.size, font, page)


def _running_heads(pages: list[list[Line]]) -> set[Line]:
    """The lines at a page's edge that stand apart from its body, and are a page number or recur."""
    steps = [above.baseline - below.baseline for page in pages for above, below in pairwise(page)]
    step = median([each for each in steps if each > 0] or [0])
    apart = [line for page in pages for line in _apart(page, step)]
    seen = Counter(map(_likeness, apart))
    heights = Counter(round(line.baseline) for page in pages for line in set(page).difference(apart))
    top, bottom = max(heights, default=0), min(heights, default=0)
    return {
        line
        for line in apart
        if _PAGE_NUMBER.fullmatch(line.text)
        or (seen[_likeness(line)] > 1 and not heights[round(line.baseline)] and not _is_numbers(line))
        or (len(pages) > 1 and not bottom - 2 * step < line.baseline < top + 2 * step)
    }


def _apart(page: list[Line], step: float) -> list[Line]:
    """The few lines above a gap at the top of the page, and below one at its bottom."""
    ordered = sorted(page, key=lambda line: -line.baseline)
    gaps = [at for at in range(1, len(ordered)) if ordered[at - 1].baseline - ordered[at].baseline > 1.3 * step]
    head = min((at for at in gaps if at <= EDGE_LINES), default=0)
    foot = max((at for at in gaps if at >= len(ordered) - EDGE_LINES), default=len(ordered))
    return ordered[:head] + ordered[max(foot, head) :]


def _likeness(line: Line) -> tuple[str, int]:
    return _DIGITS.sub("", line.text).strip(), round(line.baseline)


def _is_numbers(line: Line) -> bool:
    return not any(map(str.isalpha, line.text))
