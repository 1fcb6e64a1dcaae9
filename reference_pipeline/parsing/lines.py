"""The engine for text and OCR: finds where each reference of a list begins."""

import re
from typing import NamedTuple

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.ditto import DITTO
from reference_pipeline.text.cleaning import plain, without_label

HEADING = r"(?:references?(?: cited| and notes| list)?|bibliography|literature(?: cited)?|works cited)"
_HEADING_LINE = re.compile(rf"^[ \t#*]*+(?:\d{{1,2}}\.? )?{HEADING}[ \t*]*+(?::|\.?[ \t]*$)", re.I | re.M)
_RULE = re.compile(r"[\s=_*~-]*")
# The ways to number a list. Each has the number as its group.
_LABELS = (
    r"\[ ?(\d{1,4}) ?\]",
    r"\((\d{1,3})\)",
    r"(\d{1,3}) ?\)",
    r"(\d{1,3})\.(?!\d)",
    r"(\d{1,3})(?=[ \t]+(?:[^\W\d]|[—_]|--))",
)
# OCR reads (10) as (so) and (16) as (i6).
_MISREAD_LABEL = re.compile(r"^[ \t]*+[(\[][\dIilsSoOzZ]{1,3}[)\]]", re.M)
_KEY_OR_BULLET = re.compile(r"^[ \t]*+(?:\[[A-Za-z][\w+&., ]{0,50}\]|[•·▪*]|[-–](?= [^\W\d]))[ \t]*", re.M)
LABELS_MISSED = 4
WIDEST_WRAPPED = 160
_NEXT_SECTION = re.compile(r"\n[ \t]*+\n[ \t]*+(?i:appendi|acknowledg|supplementary|figure \w|fig\. \d|table \d)")
_NUMBER_IN_NAME = re.compile(r"\d\w{0,4} (?=[A-Z][a-z])")
_GAP = re.compile(r"\n[ \t]*+\n")

_UPPER = "A-ZÀ-ÞĀ-ž"
_PARTICLES = r"(?:(?i:van|von|vander|de[lnr]?|della|d[aiou]|dos|l[ae]|te[nr]|al|el|'t) |d['’]|al-|el-){0,3}"
_WORD = rf"[{_UPPER}][\w'’~-]+"
_STARTS_WITH_NAME = re.compile(
    rf"{_PARTICLES}{_WORD}(?: {_PARTICLES}{_WORD}){{0,2}},? {{1,2}}"
    rf"(?:[{_UPPER}][a-z]?\.|[{_UPPER}]{{1,4}}\b(?!,? \d{{1,3}}\b)|et al"
    rf"|(?:& |and ){_WORD},? \(?\d|\(?\d{{4}}[a-z]?[,.)])"
    rf"|(?:[{_UPPER}]\.[ -]{{0,2}}){{1,4}}{_PARTICLES}{_WORD}(?:[,:.]| and | & | et al)"
    rf"|{_WORD} (?:[{_UPPER}]\. ){{0,2}}{_PARTICLES}{_WORD}(?:, (?:and )?| and )"
    rf"{_WORD} (?:[{_UPPER}]\. ){{0,2}}{_WORD}[,.]"
    r"|(?:\S+ ){1,4}Collaboration\b"
)
_STARTS_AS_A_SENTENCE = re.compile(rf"{_PARTICLES}[\"“]?[^\W\d_a-zß-ÿ]")
_STARTS_WITH_IDENTIFIER = re.compile(r"(?i:doi|arxiv|https?:)|10\.\d{4}|[a-z-]+/\d{7}|\d{4}\.\d{4}|\d{4}[A-Za-z]\S{14}")
_ENDS_OPEN = re.compile(r"(?:[,;:&(-]|\b(?:and|in|In|of|the|for|on|by|eds?\.|pp?\.|[Vv]ol\.))$")
_ENDS_WITH_YEAR = re.compile(r"\D{6}\d{4}[a-z]?\)?[.,:]?$")
_UNDATED = re.compile(r"in press|in prep|submitted|communication|unpublished|accepted|n\.d\.", re.I)
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])|(?<=\w[-–/])\n")


def references(text: str) -> list[str]:
    """Each reference's lines, joined, without its label."""
    text = _after_heading(text)
    entries = _numbered(text) or _keyed(text) or _unnumbered(text)
    joined = (_BROKEN_WORD.sub("", "\n".join(filter(None, map(_content, entry.split("\n"))))) for entry in entries)
    return [entry.replace("\n", " ") for entry in joined if any(map(str.isalnum, entry))]


def tells_when(text: str) -> bool:
    """By a year, an identifier, or words such as "in press"."""
    return marks.is_dated(text) or bool(_UNDATED.search(text))


def starts_with_name(text: str) -> bool:
    return bool(_STARTS_WITH_NAME.match(text))


def _content(line: str) -> str:
    return "" if _RULE.fullmatch(line) else line.strip()


def _after_heading(text: str) -> str:
    """Leave out what precedes the list: a title, or the paper itself. Further headings are dropped."""
    before, *lists = _HEADING_LINE.split(text)
    entries = [line for line in before.split("\n") if line.strip()]
    is_list = sum(map(_is_whole_reference, entries)) * 2 > len(entries)
    return "\n".join([before, *lists] if is_list or not lists else lists)


def _is_whole_reference(line: str) -> bool:
    return starts_with_name(without_label(line.strip())) and bool(marks.YEAR.search(line))


def _numbered(text: str) -> list[str]:
    """Nothing, unless the list is numbered. Only a number that carries the count on is a label."""
    best: list[re.Match[str]] = []
    for label in _LABELS:
        found = _labels(text, label, bracketed=label.startswith(r"\["))
        if len(found) > len(best) and (len(found) > 1 or not text[: found[0].start()].strip()):
            best = found
    if not best:
        return []
    before = text[: best[0].start()]
    ends = [label.start() for label in best[1:]] + [len(text)]
    entries = [_NEXT_SECTION.split(text[label.end() : end], 1)[0] for label, end in zip(best, ends, strict=True)]
    if best[0][0].strip()[0] in "([":
        entries = [part for entry in entries for part in _MISREAD_LABEL.split(entry)]
        before = _MISREAD_LABEL.sub("", before)
    earlier = [entry for entry in _unnumbered(before) if _is_whole_reference(entry)]
    # In an unnumbered list, the numbers that open a few wrapped lines can count up by chance.
    if sum(map(_is_whole_reference, text.split("\n"))) > 8 * len(entries) or len(earlier) > len(entries):
        return []
    return earlier + entries


def _labels(text: str, label: str, bracketed: bool) -> list[re.Match[str]]:
    at_line_start = {found.start(1) for found in re.finditer(rf"^[ \t]*+{label}", text, re.M)}
    if not at_line_start:
        return []
    candidates = list(re.finditer(rf"(?<![^\s-]){label}", text))
    opening_lines = {int(found[1]) for found in candidates if found.start(1) in at_line_start}
    labels: list[re.Match[str]] = []
    last = 0
    for found in candidates:
        number = int(found[1])
        following = text[found.end() : found.end() + 40].lstrip()
        if found.start(1) in at_line_start:
            named = starts_with_name(following)
            counts_on = number == last + 1 or (last < number <= last + LABELS_MISSED and not following[:1].isdigit())
            is_label = bracketed or counts_on or (named and (number == 1 or not found[0][-1].isdigit()))
        else:
            # Lists run on within a line, to save space, mark their numbers with a bracket.
            is_label = bool(labels) and number == last + 1 and number not in opening_lines
            is_label = is_label and (found[0][-1] in ")]" or starts_with_name(following))
            is_label = is_label and following[:1].isalnum() and (not bracketed or following[:1].isupper())
        if is_label:
            labels.append(found)
            last = number
    return labels


def _keyed(text: str) -> list[str]:
    """Nothing, unless the list opens with a bullet or a key such as [Smi99]."""
    return _KEY_OR_BULLET.split(text) if _KEY_OR_BULLET.match(text.lstrip()) else []


def _unnumbered(text: str) -> list[str]:
    paragraphs = [[line for line in block.split("\n") if _content(line)] for block in _GAP.split(text.expandtabs())]
    paragraphs = [lines for lines in paragraphs if lines]
    if not paragraphs:
        return []
    every_line = [line.rstrip() for lines in paragraphs for line in lines]
    indents = [_indent(line) for line in every_line]
    # Only the first line of each reference stands out, or only the first is set in.
    is_indented = any(abs(indent - indents[0]) > 1 for indent in indents)
    width = max(map(len, every_line))
    is_wrapped = width <= WIDEST_WRAPPED and not all(map(tells_when, every_line[1:]))
    layout = _Layout(width, is_wrapped, indents[0] if is_indented else None)
    entries: list[_OpenReference] = []
    for lines in paragraphs:
        for number, line in enumerate(lines):
            if not entries or entries[-1].ends_before(line, layout, after_gap=number == 0):
                entries.append(_OpenReference())
            entries[-1].add(line.rstrip())
    texts = ["\n".join(entry.lines) for entry in entries]
    has_title = len(texts) > 1 and not entries[0].dated and not re.search(r"[\d,]", texts[0])
    return texts[has_title:]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _Layout(NamedTuple):
    width: int
    is_wrapped: bool
    first_indent: int | None  # of each reference, in a list whose other lines are indented differently

    def is_full(self, line: str, following: str) -> bool:
        """Whether the following line's first word would not have fitted on this one."""
        return self.is_wrapped and len(line) + len(following.partition(" ")[0]) > 0.9 * self.width


class _OpenReference:
    """A reference whose lines are being gathered."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.dated = False

    def add(self, line: str) -> None:
        self.lines.append(line)
        self.dated = self.dated or tells_when(line.strip())

    def ends_before(self, written: str, layout: _Layout, after_gap: bool) -> bool:
        line, last = plain(written), self.lines[-1]
        ending = last[-20:]
        is_open = bool(_ENDS_OPEN.search(ending))
        named, dated = starts_with_name(line), marks.is_dated(line)
        opens_with_names_and_year = named and _year_follows_names(line)
        if DITTO.match(line):
            return True
        if _STARTS_WITH_IDENTIFIER.match(line):
            return after_gap or (bool(_STARTS_WITH_IDENTIFIER.match(self.lines[0].lstrip())) and not is_open)
        if layout.first_indent is not None and not after_gap:
            if abs(_indent(written) - layout.first_indent) > 1:
                return self.dated and opens_with_names_and_year and not is_open
            if len(self.lines) > 1 or self.dated:
                return True
        if not _STARTS_AS_A_SENTENCE.match(line):
            if not layout.is_wrapped and (number := _NUMBER_IN_NAME.match(line)):  # 1000 Genomes Project
                line = line[number.end() :]
            return self.dated and not is_open and _year_follows_names(line) and not layout.is_full(last, line)
        if after_gap:
            return named or not is_open
        if not self.dated:
            # Page numbers end a reference that has no year, and so does a short line; a list of names goes on.
            is_short = len(last) < layout.width / 2 or layout.width > WIDEST_WRAPPED
            return named and not is_open and (is_short or any(map(str.isdigit, ending)))
        if is_open:
            return opens_with_names_and_year and last[-1] in ",;:"
        if len(self.lines) == 1 and _ENDS_WITH_YEAR.search(ending) and _year_follows_names(last):
            return named and dated
        if not layout.is_full(last, line):
            return named or dated or len(line) > 0.7 * layout.width
        return (named and len(line) > 20) or (len(line) > 30 and _year_follows_names(line))


def _year_follows_names(line: str) -> bool:
    year = marks.YEAR.search(line)
    return year is not None and year.start() > 4 and not any(map(str.isdigit, line[: year.start()]))
