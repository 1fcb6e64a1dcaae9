"""The parts of an edismax query that are written here, because Solr would mistake a word's forms for several words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from iaticloud.api.query import fields, terms
from iaticloud.api.query.syntax import Term
from iaticloud.errors import Refused
from solr.fields import Core, Field

WEIGHTED_FIELD = re.compile(r"([^~^]+)(~\d+)?(\^\d*\.?\d+)?")
# Each option with its slop, and how many neighbouring words make one of its phrases. None is all of them.
PHRASE_OPTIONS = {"pf": ("ps", None), "pf2": ("ps2", 2), "pf3": ("ps3", 3)}


class Weighted(NamedTuple):
    field: Field
    slop: str  # ~2
    weight: str  # ^3


@dataclass
class Edismax:
    """One query's options, as written for Solr, and the plain words that it has met so far."""

    core: Core
    options: list[tuple[str, str]]
    words: list[str] = field(default_factory=list)

    @property
    def _first(self) -> Mapping[str, str]:
        return dict(reversed(self.options))

    @property
    def tie(self) -> str:
        return self._first.get("tie", "").strip() or "0"

    def searches(self, searched: Field) -> bool:
        """Whether `qf` has this field."""
        return any(each.field.name == searched.name for each in self._weighted("qf"))

    def in_each_field(self, value: Term, fuzziness: str) -> str:
        """A word or a phrase, with its forms, in any field of `qf` that can hold it."""
        if value.form == "phrase":
            fuzziness = fuzziness or self._slop("qs")
        clauses = []
        for searched in self._weighted("qf") or [Weighted(fields.BARE_SEARCH, "", "")]:
            name = searched.field.name
            with suppress(Refused):  # a word, where the field holds numbers
                clauses.append(f"({name}:{terms.written(searched.field, name, value, fuzziness)}){searched.weight}")
        return " OR ".join(clauses)

    def for_solr(self) -> list[tuple[str, str]]:
        """The options, with a boost query in place of the phrase fields."""
        kept = [(name, value) for name, value in self.options if name not in PHRASE_OPTIONS]
        # Each word may be in another field, whether or not it has other forms.
        kept.append(("sow", "true"))
        if phrases := " OR ".join(self._phrase_boosts()):
            kept.append(("bq", phrases))
        return kept

    def _phrase_boosts(self) -> Iterator[str]:
        for option, (slop_option, length) in PHRASE_OPTIONS.items():
            for ranked in self._weighted(option):
                if ranked.field.kind not in terms.BY_WORD:
                    continue
                slop = ranked.slop or self._slop(slop_option) or self._slop("ps")
                for phrase in _runs(self.words, length or len(self.words)):
                    yield f"({ranked.field.name}:{terms.in_any_form(Term('phrase', phrase), slop)}){ranked.weight}"

    def _slop(self, option: str) -> str:
        slop = self._first.get(option, "").strip()
        return f"~{slop}" if slop.isdecimal() else ""

    def _weighted(self, option: str) -> list[Weighted]:
        entries = " ".join(value for name, value in self.options if name == option).split()
        return [
            Weighted(self.core.fields.get(match[1], fields.BARE_SEARCH), match[2] or "", match[3] or "")
            for match in map(WEIGHTED_FIELD.fullmatch, entries)
            if match
        ]


def _runs(words: list[str], length: int) -> Iterable[str]:
    if length < 2:
        return []
    return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]
