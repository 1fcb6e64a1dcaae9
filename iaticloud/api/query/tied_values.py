"""Writes `participating_org:(role:4 AND type:21)` as a pattern for the terms that `solr.ties` describes."""

import re

from iaticloud.api.query import operators
from iaticloud.api.query.syntax import Clause, Group, Term, unescaped
from iaticloud.errors import Refused
from solr.fields import Core
from solr.ties import SEPARATOR, TIED_VALUES, Tie, as_held

MOST_VALUES = 100

_END = f"\\{SEPARATOR}"
_CHARACTER = f"[^{SEPARATOR}]"
_WILDCARDS = {"*": f"{_CHARACTER}*", "?": _CHARACTER}
_WILDCARD_OR_TEXT = re.compile(r"[*?]|(?:[^*?\\]|\\.)++", re.DOTALL)


def tie_named(core: Core, name: str) -> Tie | None:
    """The core's element of this name, in either style of name."""
    return core.ties.get(_underscored(name))


def query(tie: Tie, group: Group) -> str:
    """Solr's clause for the documents in which one and the same element meets the conditions."""
    if _count_values(group) > MOST_VALUES:
        raise Refused(f"{tie.element}:(...) takes at most {MOST_VALUES} values. Join several such filters with OR.")
    return f"{TIED_VALUES}:/{_literal(tie.element)}{_END}{_conditions(tie, group, '')}/"


def _count_values(group: Group) -> int:
    return sum(_count_values(each.value) if isinstance(each.value, Group) else 1 for each in group.clauses)


def _conditions(tie: Tie, group: Group, part: str) -> str:
    """In Lucene's patterns, & is "and", | is "or" and ~ is "not"."""
    clauses = group.clauses
    if part:
        clauses = operators.as_choice(clauses)
    clauses = operators.arranged(clauses)
    operator = "|" if operators.is_choice(clauses) else "&"
    return f"({operator.join(_condition(tie, clause, part) for clause in clauses)})"


def _condition(tie: Tie, clause: Clause, inherited: str) -> str:
    part = _underscored(clause.field).removeprefix(f"{tie.element}_") or inherited
    if isinstance(clause.value, Group):
        pattern = _conditions(tie, clause.value, part)
    elif part not in tie.parts:
        rule = f"{tie.element}:(...) takes the parts {', '.join(tie.parts)}"
        if part:
            raise Refused(f"{rule}, not {part[:60]}.")
        raise Refused(f"{rule}, as in {tie.element}:({tie.parts[0]}:... AND {tie.parts[1]}:...).")
    elif isinstance(clause.value, Term) and clause.value.form != "pattern" and not clause.fuzziness:
        earlier_parts = f"{_CHARACTER}*{_END}" * tie.parts.index(part)
        pattern = f"({earlier_parts}{_value(clause.value)}{_END}.*)"
    else:
        raise Refused(f"Inside {tie.element}:(...), {part} takes values and wildcards, but no range, pattern or ~.")
    return f"(~{pattern})" if clause.sign == "-" else pattern


def _value(term: Term) -> str:
    if term.form == "phrase":
        return _literal(unescaped(term.text))
    if term.text == "*":
        return f"{_CHARACTER}+"
    pieces = _WILDCARD_OR_TEXT.findall(term.text)
    return "".join(_WILDCARDS.get(piece) or _literal(unescaped(piece)) for piece in pieces)


def _literal(text: str) -> str:
    return re.sub(r"[^\w\x80-\U0010ffff]", r"\\\g<0>", as_held(text))


def _underscored(name: str) -> str:
    return name.replace(".", "_").replace("-", "_")
