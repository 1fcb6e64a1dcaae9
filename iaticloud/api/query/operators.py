"""Gives AND, OR and NOT their everyday meaning. Lucene's own reading of `a b OR c` needs only `a`."""

from dataclasses import replace

from iaticloud.api.query.syntax import Clause, Group


def arranged(clauses: list[Clause]) -> list[Clause]:
    """The same clauses, bracketed so that one operator joins them all. Brackets among them are left as they are.

    AND binds most tightly, then OR, then a plain space, which means AND: `a b OR c AND d` is `a AND (b OR (c AND d))`.
    """
    needed: list[list[list[Clause]]] = []
    for clause in clauses:
        if not needed or not clause.operator:
            needed.append([[clause]])
        elif clause.operator == "OR":
            needed[-1].append([clause])
        else:
            needed[-1][-1].append(clause)
    if len(needed) == 1 and len(needed[0]) == 1:
        return joined("AND", needed[0][0])
    choices = [joined("OR", [_as_one(joined("AND", each)) for each in alternatives]) for alternatives in needed]
    if len(choices) == 1:
        return choices[0]
    return joined("AND", [_as_one(choice) for choice in choices])


def joined(operator: str, clauses: list[Clause]) -> list[Clause]:
    """The clauses with the operator between each two, so that Lucene reads them as a person would."""
    written: list[Clause] = []
    for clause in clauses:
        if clause.sign == "+":
            clause = replace(clause, sign="")
        if clause.sign == "-" and operator == "OR" and len(clauses) > 1:
            # Without brackets, Lucene would take it from the other alternatives.
            clause = Clause(Group([replace(clause, operator="")]))
        written.append(replace(clause, operator=operator if written else ""))
    return written


def is_choice(clauses: list[Clause]) -> bool:
    """Whether OR joins these arranged clauses."""
    return clauses[-1].operator == "OR"


def as_choice(clauses: list[Clause]) -> list[Clause]:
    """For the values of a code, where `(KE UG)` means either: a plain space between two values becomes OR."""
    written = clauses[:1]
    for clause in clauses[1:]:
        if not clause.operator and not clause.sign and not written[-1].sign:
            clause = replace(clause, operator="OR")
        written.append(clause)
    return written


def _as_one(clauses: list[Clause]) -> Clause:
    if len(clauses) == 1:
        return clauses[0]
    return Clause(Group(clauses))
