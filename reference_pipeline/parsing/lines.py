"""The engine for text and OCR: finds where each reference of a list begins."""

import re
from typing import NamedTuple

from reference_pipeline.parsing import marks
from reference_pipeline.parsing.ditto import DITTO
from reference_pipeline.parsing.footnotes import short_form_surname
from reference_pipeline.parsing.sections import HEADING, before_back_matter, is_list
from reference_pipeline.text.cleaning import plain, without_label

_HEADING_LINE = re.compile(rf"^[ \t#*]*+(?:\d{{1,2}}\.? )?{HEADING}[ \t*]*+(?::|\.?[ \t]*$)", re.I | re.M)
_RULE = re.compile(r"[\s=_*~-]*")
# The ways to number a list. Each has the number as its group.
_LABELS = (
    r"\[ ?(\d{1,4}) ?\]",
    r"\((\d{1,3})\)",
    r"(\d{1,3}) ?\)",
    r"(\d{1,3})\.(?!\d)",
    r"(\d{1,3})(?=[ \t]+(?:[^\W\d]|[—_]|--))",
    r"(\d{1,3})(?=[A-Z]\.[ -]|[A-Z][a-z]+,? [A-Z])",  # a superscript
)
_OPENS_WITH_NUMBER = re.compile(r"[\[(]? ?\d{1,3}(?!\d)")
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
_STARTS_WITH_IDENTIFIER = re.compile(
    r"(?i:doi|arxiv|https?:|pmid|isbn)|10\.\d{4}|[a-z-]+/\d{7}|\d{4}\.\d{4}|\d{4}[A-Za-z]\S{14}"
)
_OPENING_NAME = re.compile(rf"{_WORD}(?=,| and )")
_IBID = re.compile(r"(?:Ibid|Ivi|Ebd)")
_ENDS_OPEN = re.compile(r"(?:[,;:&(-]|\b(?:and|in|In|of|the|for|on|by|eds?\.|pp?\.|[Vv]ol\.))$")
_ENDS_WITH_YEAR = re.compile(r"\D{6}\d{4}[a-z]?\)?[.,:]?$")
_UNDATED = re.compile(
    r"in press|in prep|submitted|communication|unpublished|accepted|n\.d\.|\bibid|\bivi\b|\bcit\.", re.I
)
_ENDS_IN_DOI = re.compile(r"(?:\b10\.\d{4,9}/|doi\.org/|\bdoi: ?1)\S*$", re.I)
# A year, a count of pages, or another identifier.
_AFTER_DOI = re.compile(
    r"[(\[]?(?:19|20)\d\d[a-z]?[)\]]?[.,;]?(?: |$)|\d+ ?pp?\b|\[|(?i:arxiv|pm|is[bs]n|http|doi)|10\.\d{4}/"
)
LONGEST_DOI = 200
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])|(?<=\w[-–/])\n")


def references(text: str) -> list[str]:
    """Returns each reference of a list as one line, without its label."""
    text = _after_heading(text)
    entries = _numbered(text) or _keyed(text) or _unnumbered(text)
    return _as_lines(entries)


def labelled(text: str) -> list[str]:
    """Returns the references of a list that opens with a number, key or bullet; otherwise nothing."""
    return _as_lines((_OPENS_WITH_NUMBER.match(text) and _numbered(text)) or _keyed(text))


def is_bare_list(entries: list[str]) -> bool:
    """Returns whether texts that no heading announces are references: most say when, and many open with names."""
    return is_list(entries) and 3 * len(list(filter(starts_with_name, entries))) > len(entries)


def _as_lines(entries: list[str]) -> list[str]:
    return [unwrapped(entry) for entry in entries if any(map(str.isalnum, entry))]


def unwrapped(entry: str) -> str:
    """Returns the lines of one reference as one, with the words and DOIs that they broke made whole."""
    lines = list(filter(None, map(_content, entry.split("\n"))))
    if len(lines) == 1:
        return lines[0]
    pieces = lines[:1]
    for line in lines[1:]:
        if _continues_doi(pieces[-1][-LONGEST_DOI:], line):
            pieces[-1] += line
        else:
            pieces.append(line)
    return _BROKEN_WORD.sub("", "\n".join(pieces)).replace("\n", " ")


def _continues_doi(before: str, line: str) -> bool:
    """A DOI may be broken anywhere, so the line's first word must look more like its rest than like a new word."""
    if not _ENDS_IN_DOI.search(before):
        return False
    word = line.split()[0]
    if before[-1] in "_-/(" or word[0] in "_-/.":
        return not _STARTS_WITH_IDENTIFIER.match(word) or before.endswith("org/") or word[0].isdigit()
    if before[-1] in ",;" or _AFTER_DOI.match(line):
        return False
    return any(map(str.isdigit, word)) or (len(word.rstrip(".")) == 1 and word == line)


def tells_when(text: str) -> bool:
    """Returns whether the text has a year, an identifier, or words such as "in press"."""
    return marks.is_dated(text) or bool(_UNDATED.search(text))


def starts_with_name(text: str) -> bool:
    """Returns whether the text opens with an author or a collaboration."""
    return bool(_STARTS_WITH_NAME.match(text))


def _content(line: str) -> str:
    return "" if _RULE.fullmatch(line) else line.strip()


def _after_heading(text: str) -> str:
    """Leave out what precedes the list: a title, or the paper itself; and what follows it, such as an appendix."""
    before, *lists = map(before_back_matter, _HEADING_LINE.split(text))
    entries = [line for line in before.split("\n") if line.strip()]
    opens_with_list = _count_whole_references(entries) * 2 > len(entries)
    return "\n".join([before, *lists] if opens_with_list or not lists else lists)


def _count_whole_references(lines: list[str]) -> int:
    return len([line for line in lines if _is_whole_reference(line)])


def _is_whole_reference(line: str) -> bool:
    return starts_with_name(without_label(line.strip())) and bool(marks.YEAR.search(line))


def _numbered(text: str) -> list[str]:
    """Nothing, unless the list is numbered. Only a number that carries the count on is a label."""
    best: list[re.Match[str]] = []
    for label in _LABELS:
        found = _labels(text, label, bracketed=label.startswith(r"\["))
        if len(found) > len(best) and (len(found) > 1 or not text[: found[0].start()].strip()):
            best = found
        if 2 * len(best) > text.count("\n") + 2 * LABELS_MISSED:
            break  # no other kind of label can open more lines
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
    if _count_whole_references(text.split("\n")) > 8 * len(entries) or len(earlier) > len(entries):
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
            is_label = bracketed or _opens_reference(found, following, last)
        else:
            is_next = bool(labels) and number == last + 1 and number not in opening_lines
            is_label = is_next and _runs_on(found, following, bracketed)
        if is_label:
            labels.append(found)
            last = number
    return labels


def _opens_reference(label: re.Match[str], following: str, last: int) -> bool:
    """Whether a number at the start of a line carries the count on, or else stands before a name as labels do."""
    number = int(label[1])
    if number == last + 1 or (last < number <= last + LABELS_MISSED and not following[:1].isdigit()):
        return True
    return (number == 1 or not label[0][-1].isdigit()) and starts_with_name(following)


def _runs_on(label: re.Match[str], following: str, bracketed: bool) -> bool:
    """Lists that run on within a line, to save space, mark their numbers with a bracket or follow them with a name."""
    opens_well = following[:1].isalnum() and (not bracketed or following[:1].isupper())
    return opens_well and (label[0][-1] in ")]" or starts_with_name(following))


def _keyed(text: str) -> list[str]:
    """Nothing, unless the list opens with a bullet or a key such as [Smi99]."""
    return _KEY_OR_BULLET.split(text) if _KEY_OR_BULLET.match(text.lstrip()) else []


def _unnumbered(text: str) -> list[str]:
    paragraphs = [[line for line in block.split("\n") if _content(line)] for block in _GAP.split(text.expandtabs())]
    if not any(paragraphs):
        return []
    layout = _layout([line.rstrip() for lines in paragraphs for line in lines])
    entries: list[_OpenReference] = []
    names: set[str] = set()  # the words that references have opened with
    for lines in paragraphs:
        for number, line in enumerate(lines):
            if (
                entries
                and short_form_surname(line.strip().partition(";")[0]) in names
                and entries[-1].lines[-1].endswith(".")
            ):
                entries.append(_OpenReference(dated=True))
            elif not entries or entries[-1].ends_before(line, layout, after_gap=number == 0):
                entries.append(_OpenReference())
                names.update(_OPENING_NAME.findall(line, 0, 40))
            entries[-1].add(line.rstrip())
    texts = ["\n".join(entry.lines) for entry in entries]
    has_title = len(texts) > 1 and not entries[0].dated and not re.search(r"[\d,]", texts[0])
    return texts[1:] if has_title else texts


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


class _Layout(NamedTuple):
    width: int
    is_wrapped: bool
    first_indent: int | None  # of each reference, in a list whose other lines are indented differently

    def is_full(self, line: str, following: str) -> bool:
        """Whether the following line's first word would not have fitted on this one."""
        return self.is_wrapped and len(line) + len(following.partition(" ")[0]) > 0.9 * self.width


def _layout(lines: list[str]) -> _Layout:
    width, first_indent = max(map(len, lines)), _indent(lines[0])
    is_wrapped = width <= WIDEST_WRAPPED and not all(map(tells_when, lines[1:]))
    # Only the first line of each reference stands out, or only the first is set in.
    is_indented = any(abs(_indent(line) - first_indent) > 1 for line in lines)
    return _Layout(width, is_wrapped, first_indent if is_indented else None)


class _OpenReference:
    """A reference whose lines are being gathered."""

    def __init__(self, dated: bool = False) -> None:
        self.lines: list[str] = []
        self.dated = dated

    def add(self, line: str) -> None:
        self.lines.append(line)
        self.dated = self.dated or tells_when(line.strip())

    def ends_before(self, written: str, layout: _Layout, after_gap: bool) -> bool:
        """Whether the line opens the next reference. The surest signs are asked first."""
        line = plain(written)
        is_open = bool(_ENDS_OPEN.search(self.lines[-1][-20:]))
        if self._has_doi_that_runs_into(line):
            return False
        if DITTO.match(line) or (_IBID.match(line) and not is_open):
            return True
        if _STARTS_WITH_IDENTIFIER.match(line):
            return after_gap or (bool(_STARTS_WITH_IDENTIFIER.match(self.lines[0].lstrip())) and not is_open)
        if layout.first_indent is not None and not after_gap:
            if abs(_indent(written) - layout.first_indent) > 1:
                return self.dated and not is_open and _opens_with_names_and_year(line)
            if len(self.lines) > 1 or self.dated:
                return True
        if not _STARTS_AS_A_SENTENCE.match(line):
            return self.dated and not is_open and self._ends_before_odd_name(line, layout)
        if after_gap:
            return starts_with_name(line) or not is_open
        return self._ends_by_wording(line, layout, is_open)

    def _has_doi_that_runs_into(self, line: str) -> bool:
        """A DOI that was broken before a dash or an underscore looks like the mark for "the same authors"."""
        return line[:1] in "_-" and line[1:2].isalnum() and bool(_ENDS_IN_DOI.search(self.lines[-1]))

    def _ends_before_odd_name(self, line: str, layout: _Layout) -> bool:
        """Some authors open in lower case or with a number, as the 1000 Genomes Project does."""
        if not layout.is_wrapped and (number := _NUMBER_IN_NAME.match(line)):
            line = line[number.end() :]
        return _year_follows_names(line) and not layout.is_full(self.lines[-1], line)

    def _ends_by_wording(self, line: str, layout: _Layout, is_open: bool) -> bool:
        """With no gap or indent to go by: whether this reference looks complete, and the line like a new one."""
        last, named = self.lines[-1], starts_with_name(line)
        if is_open:
            return self.dated and last[-1] in ",;:" and _opens_with_names_and_year(line)
        if not self.dated:
            # Page numbers end a reference that has no year, and so does a short line; a list of names goes on.
            is_short = len(last) < layout.width / 2 or layout.width > WIDEST_WRAPPED
            return named and (is_short or any(map(str.isdigit, last[-20:])))
        if len(self.lines) == 1 and _ENDS_WITH_YEAR.search(last[-20:]) and _year_follows_names(last):
            return named and marks.is_dated(line)
        if not layout.is_full(last, line):
            return named or marks.is_dated(line) or len(line) > 0.7 * layout.width
        return (named and len(line) > 20) or (len(line) > 30 and _year_follows_names(line))


def _opens_with_names_and_year(line: str) -> bool:
    return starts_with_name(line) and _year_follows_names(line)


def _year_follows_names(line: str) -> bool:
    year = marks.YEAR.search(line)
    return year is not None and year.start() > 4 and not any(map(str.isdigit, line[: year.start()]))
