"""The `.result` files of ADS's classic resolver, and how our results compare with theirs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from reference_pipeline.text.cleaning import plain

_BLOCK = re.compile(r"^-{3}<([^<>\n]+)>-{3}", re.M)
_LINE = re.compile(r"^[ \t]*+([015]) (\S{19}) --(.*)", re.M)
# By classic's flag: the state if we resolved the reference, and if we did not.
_STATES = {1: ("DIFF", "MISS"), 0: ("NEW", "NONE"), 5: ("NEWU", "UNVER")}


class Line(NamedTuple):
    flag: int  # 1 resolved, 0 not resolved, 5 guessed but not verified
    bibcode: str
    text: str


def path_for(source: Path) -> Path:
    """Returns where classic's result is: in the tree `resolved` beside the nearest `sources`, or beside the file."""
    folders = list(source.parent.parts)
    if "sources" in folders:
        folders[len(folders) - 1 - folders[::-1].index("sources")] = "resolved"
    return Path(*folders, source.name + ".result")


def blocks(text: str, citing: Sequence[str]) -> dict[str, list[Line]]:
    """The lines of each citing paper that has any."""
    pieces = _BLOCK.split(text)
    found: dict[str, list[Line]] = {}
    for bibcode, block in zip(pieces[1::2], pieces[2::2], strict=True):
        for flag, cited, words in _LINE.findall(block):
            found.setdefault(bibcode, []).append(Line(int(flag), cited if cited.strip(".") else "", plain(words)))
    # Classic files a paper under its present bibcode, which may not be the one that the source has.
    return {citing[0]: next(iter(found.values()))} if len(found) == len(citing) == 1 else found


class Pairing:
    """By position if classic's list is as long as ours; otherwise by equal text, then by equal bibcode."""

    def __init__(self, lines: Iterable[Sequence[int | str]], total: int) -> None:
        self._lines = [Line(int(flag), str(bibcode), str(text)) for flag, bibcode, text in lines]
        self._by_position = len(self._lines) == total
        self._by_text = {_letters(line.text): line for line in self._lines}
        self._by_bibcode = {line.bibcode.lower(): line for line in self._lines if line.bibcode}

    def line(self, item: int, text: str, bibcode: str) -> Line | None:
        """Returns classic's line for one of our references, or None."""
        if self._by_position:
            return self._lines[item - 1]
        return self._by_text.get(_letters(text)) or self._by_bibcode.get(bibcode.lower())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def state(line: Line, bibcode: str) -> str:
    """Returns how our bibcode, which is "" if unresolved, compares with classic's line."""
    if line.flag == 1 and bibcode and bibcode.lower() == line.bibcode.lower():
        return "MATCH"
    if_resolved, if_unresolved = _STATES[line.flag]
    return if_resolved if bibcode else if_unresolved
