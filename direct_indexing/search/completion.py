"""Completes the start of a name. Each thing has one code and any number of names."""

import heapq
from bisect import bisect_left
from collections.abc import Collection, Iterable
from operator import itemgetter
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


class _Name(NamedTuple):
    words: list[str]
    text: str
    thing: int


class Completer:
    """Of two things that fit equally well, the one that was given first is offered first."""

    def __init__(self, things: Iterable[Candidate]) -> None:
        self._things = list(things)
        self._names = [
            _Name(words(name), name, place) for place, thing in enumerate(self._things) for name in thing.names
        ]
        self._by_word = sorted({(word, place) for place, name in enumerate(self._names) for word in name.words})
        self._by_code: dict[str, list[tuple[int, str]]] = {}
        for place, thing in enumerate(self._things):
            for code in filter(None, (thing.code, *thing.other_codes)):
                self._by_code.setdefault(code.casefold(), []).append((place, code))

    def completing(self, text: str, kinds: Collection[str], most: int) -> list[Completion]:
        """Things with this code, or with a name in which each word of `text` starts a word. The best come first."""
        typed = list(dict.fromkeys(words(text)))
        fits = [(_fit(name, typed), name.thing, name.text) for name in self._having(typed)]
        fits += [(_CODE, place, code) for place, code in self._by_code.get(text.casefold(), ())]
        best: dict[int, tuple[int, int, str]] = {}
        for fit, place, name in sorted(fits, key=itemgetter(0)):
            if self._things[place].kind in kinds:
                best.setdefault(place, (fit, place, name))
        return [Completion(self._things[place], name) for _, place, name in heapq.nsmallest(most, best.values())]

    def _having(self, typed: list[str]) -> list[_Name]:
        if not typed:
            return []
        places = set.intersection(*map(self._with_word_starting, typed))
        return [self._names[place] for place in sorted(places)]

    def _with_word_starting(self, start: str) -> set[int]:
        first = bisect_left(self._by_word, (start,))
        after = bisect_left(self._by_word, (start + "\U0010ffff",))
        return {place for _, place in self._by_word[first:after]}


def _fit(name: _Name, typed: list[str]) -> int:
    whole, start = " ".join(name.words), " ".join(typed)
    if whole == start:
        return _WHOLE
    if whole.startswith(start):
        return _START
    if f" {start}" in whole:
        return _INSIDE
    return _SCATTERED
