"""Reads Lucene's query syntax into a tree. Solr never sees a client's text, only what is written from this tree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from iaticloud.api.protocol import limits
from iaticloud.errors import Refused


class BadSyntax(Refused):
    pass


@dataclass
class Term:
    """`text` is as written, with its escapes, and without its quotes or slashes."""

    form: Literal["word", "phrase", "pattern"]
    text: str
    is_exact: bool = False  # =girl, which does not find girls
    with_neighbour: str = ""  # covid19, on both words of covid 19


@dataclass
class Range:
    """A bound of None is open."""

    opening: str
    low: str | None
    high: str | None
    closing: str


@dataclass
class Embedded:
    """Local parameters in the middle of a query."""

    text: str


@dataclass
class Clause:
    value: "Term | Range | Embedded | Group"
    field: str = ""
    operator: str = ""  # AND or OR, before the clause
    sign: str = ""  # + or -
    fuzziness: str = ""  # ~2
    boost: str = ""  # ^3


@dataclass
class Group:
    clauses: list[Clause] = field(default_factory=list)
    is_filter: bool = False


QUOTED = r'"(?:[^"\\]|\\.)*+"'
SINGLE_QUOTED = r"'(?:[^'\\]|\\.)*+'"
# As word processors and phones write them. A straight mark may pair with a curly one, and an apostrophe closes nothing.
CURLY_QUOTED = r"""["“”„«»][^"“”„«»]*+["“”«»]|[‘‚](?:[^‘’]|’(?=\w))*+[‘’]"""
LOCAL_PARAMETERS = rf"""\{{!(?:{QUOTED}|{SINGLE_QUOTED}|[^}}"'])*+\}}"""
_WORD = r"""(?:[^\s+\-!():^\[\]"{}~/\\]|\\.)(?:[^\s():^\[\]"{}~\\]|\\.)*+"""
_ENDS = r"""(?![^\s():^\[\]"{}~])"""
_BOUND = rf"({QUOTED}|[^\s\]}}]++)"
_NUMBER = r"\d+(?:\.\d+)?"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.DOTALL)


_SPACE = _pattern(r"(?:\s|/\*.*?\*/)*+")
_OPERATOR = _pattern(rf"(?:AND|OR|&&|\|\|){_ENDS}")
_NOT = _pattern(f"NOT{_ENDS}")
_SIGN = _pattern(rf"{_NOT.pattern}|[+!-](?=\S)")
_FIELD = _pattern(rf"({_WORD})\s*+:\s*+")
_OPENING = _pattern(r"(filter)?\(")
_EMBEDDED = _pattern(rf"{LOCAL_PARAMETERS}[^\s)^]*+")
_RANGE = _pattern(rf"([\[{{])\s*+{_BOUND}\s++TO\s++{_BOUND}\s*+([\]}}])")
_PHRASE = _pattern(QUOTED)
_ANY_PHRASE = _pattern(f"(=)?({QUOTED}|{CURLY_QUOTED})")
_REGULAR_EXPRESSION = _pattern(r"/(?!\*)(?:[^/\\]|\\.)++/")
# Beyond Solr: a moment or a negative number needs no escapes after a field's name.
_FIELD_VALUE = _pattern(rf"\d{{4}}-\d\d-\d\dT\d+:\d+:[\d.]+Z[\w/+-]*+{_ENDS}|-{_NUMBER}{_ENDS}")
_TERM = _pattern(rf"{_WORD}|[+!-](?=\s|$)")
_SUFFIX = _pattern(rf"\s*+(?:(~(?:{_NUMBER})?)|(\^=?{_NUMBER}))")
_ESCAPE = _pattern(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def unescaped(text: str, letters: Mapping[str, str] | None = None) -> str:
    """Returns the text without its escapes. `letters` stand for another character after a backslash."""
    if "\\" not in text:
        return text
    meanings = letters or {}

    def meaning_of(escape: re.Match[str]) -> str:
        if code_point := escape[1]:
            return chr(int(code_point, 16))
        return meanings.get(escape[2], escape[2])

    plain = _ESCAPE.sub(meaning_of, text)
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def parse(text: str) -> Group:
    """Returns the tree of a query, or raises BadSyntax."""
    return _Reader(text).group(0)


class Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def _peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self._text, self._at)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match


class _Reader(Scanner):
    _clauses = 0

    def _mistake(self, what: str) -> BadSyntax:
        near = self._text[max(0, self._at - 30) : self._at + 30]
        return BadSyntax(f"The query has {what} at character {self._at + 1}, in: {near}")

    def group(self, depth: int) -> Group:
        limits.check_nesting(depth)
        group = Group()
        while self._take(_SPACE) and self._text[self._at : self._at + 1] not in ("", ")"):
            operator = self._take(_OPERATOR)
            if operator and not group.clauses:
                raise self._mistake(f"nothing before {operator[0]}")
            group.clauses.append(clause := self._clause(depth))
            if operator:
                clause.operator = "AND" if operator[0] in ("AND", "&&") else "OR"
        is_at_closing = self._at < len(self._text)
        if depth and not is_at_closing:
            raise self._mistake("a ( that is never closed")
        if is_at_closing and not depth:
            raise self._mistake("a ) that was never opened")
        if depth and not group.clauses:
            raise self._mistake("empty brackets")
        self._at += 1
        return group

    def _clause(self, depth: int) -> Clause:
        self._clauses += 1
        if self._clauses > limits.CLAUSES:
            raise Refused(f"The query has more than {limits.CLAUSES:,} clauses.")
        self._take(_SPACE)
        sign = self._take(_SIGN)
        self._take(_SPACE)
        name = None if self._peek(_ANY_PHRASE) else self._take(_FIELD)
        clause = Clause(self._value(depth, bool(name)))
        if name:
            clause.field = unescaped(name[1])
        if sign:
            clause.sign = "+" if sign[0] == "+" else "-"
        while suffix := self._take(_SUFFIX):
            clause.fuzziness = suffix[1] or clause.fuzziness
            clause.boost = suffix[2] or clause.boost
        return clause

    def _value(self, depth: int, has_field: bool) -> Term | Range | Embedded | Group:
        if match := self._take(_OPENING):
            return Group(self.group(depth + 1).clauses, bool(match[1]))
        if match := self._take(_EMBEDDED):
            return Embedded(match[0])
        if match := self._take(_RANGE):
            return Range(match[1], _bound(match[2]), _bound(match[3]), match[4])
        if match := self._take(_ANY_PHRASE):
            return Term("phrase", match[2][1:-1], is_exact=bool(match[1]))
        if match := self._take(_REGULAR_EXPRESSION):
            return Term("pattern", match[0][1:-1])
        if not has_field and (match := self._peek(_OPERATOR) or self._peek(_NOT)):
            raise self._mistake(f"a second operator, {match[0]},")
        if match := (has_field and self._take(_FIELD_VALUE)) or self._take(_TERM):
            return Term("word", match[0], is_exact=match[0].startswith("="))
        found = self._text[self._at : self._at + 1]
        known = {
            "": "a missing term",
            '"': "a quote that is never closed",
            **dict.fromkeys("[{", "a range that is not written as [low TO high]"),
        }
        raise self._mistake(known.get(found, f"an unexpected {found} (put the value in quotes)"))


def _bound(text: str) -> str | None:
    if text == "*":
        return None
    return unescaped(text[1:-1] if _PHRASE.fullmatch(text) else text)
