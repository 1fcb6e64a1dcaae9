"""Completes the start of a name. Each thing has one code and any number of names."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from solr.analysis import words

# How well a name fits what was typed, from the best.
_WHOLE, _CODE, _START, _INSIDE, _SCATTERED = range(5)


class Candidate(NamedTuple):
    kind: str
    code: str | None
    names: tuple[str, ...]  # the one to show first
    other_codes: tuple[str, ...] = ()


class Completion(NamedTuple):
    thing: Candidate
    matched: str  # the name or code that was recognised


class Completer:
    """Of two things that fit equally well, the one that was given first is offered first.

    Every name is scanned. An index of their words would save milliseconds, and take seconds to make after each update.
    """

    def __init__(self, things: Iterable[Candidate]) -> None:
        self._things = list(things)
        # These three have an item for each name.
        self._names = [name for thing in self._things for name in thing.names]
        self._owners = [place for place, thing in enumerate(self._things) for _ in thing.names]
        self._phrases = [_phrase(words(name)) for name in self._names]
        self._by_code: dict[str, list[tuple[int, str]]] = {}
        for place, thing in enumerate(self._things):
            for code in filter(None, (thing.code, *thing.other_codes)):
                self._by_code.setdefault(code.casefold(), []).append((place, code))

    def completing(self, text: str, kinds: Collection[str], most: int) -> list[Completion]:
        """Things with this code, or with a name in which each word of `text` starts a word. The best come first."""
        best: dict[int, tuple[int, int, str]] = {}
        for fit, place, name in self._fits(text):
            is_better = place not in best or fit < best[place][0]
            if is_better and self._things[place].kind in kinds:
                best[place] = fit, place, name
        return [Completion(self._things[place], name) for _, place, name in heapq.nsmallest(most, best.values())]

    def _fits(self, text: str) -> Iterator[tuple[int, int, str]]:
        """For each name or code that fits: how well it does, the place of its thing, and itself."""
        for place, code in self._by_code.get(text.casefold(), ()):
            yield _CODE, place, code
        typed = list(dict.fromkeys(words(text)))
        phrase = _phrase(typed)
        for position in self._having(typed):
            yield _fit(self._phrases[position], phrase), self._owners[position], self._names[position]

    def _having(self, typed: list[str]) -> list[int]:
        """The positions of the names in which each typed word starts a word."""
        if not typed:
            return []
        first, *others = (_phrase([word]) for word in typed)
        positions = [position for position, phrase in enumerate(self._phrases) if first in phrase]
        for start in others:
            positions = [position for position in positions if start in self._phrases[position]]
        return positions


def _phrase(parts: list[str]) -> str:
    """The words with a blank before each, so that one phrase is found in another only from the start of a word."""
    return " " + " ".join(parts)


def _fit(name: str, typed: str) -> int:
    if name == typed:
        return _WHOLE
    if name.startswith(typed):
        return _START
    if typed in name:
        return _INSIDE
    return _SCATTERED
