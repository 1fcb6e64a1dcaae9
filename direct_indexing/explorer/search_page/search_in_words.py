"""Says in words how a search was read."""

from direct_indexing.search.meaning import Reading, as_typed
from iaticloud.api.interface import Clause, Group, Term, operators
from iaticloud.text import countries


def sentence(search: Group) -> str:
    """As in: Searching for activities with “water” and (“wells” or “pumps”), but without “diesel”."""
    if not search.clauses:
        return "The search has no words, so it leaves nothing out."
    return f"Searching for activities {_conditions(_unwrapped(search))}."


def _unwrapped(group: Group) -> Group:
    """Without brackets that hold everything."""
    first = group.clauses[0]
    if len(group.clauses) == 1 and not first.sign and type(first.value) is Group:
        return _unwrapped(first.value)
    return group


def _conditions(group: Group) -> str:
    wanted = _wanted(group)
    unwanted = " or ".join(_thing(clause) for clause in group.clauses if clause.sign == "-")
    if wanted and unwanted:
        return f"with {wanted}, but without {unwanted}"
    if wanted:
        return f"with {wanted}"
    return f"without {unwanted}"


def _wanted(group: Group) -> str:
    conjunction = " or " if operators.is_choice(group.clauses) else " and "
    return conjunction.join(_thing(clause) for clause in group.clauses if clause.sign != "-")


def _thing(clause: Clause) -> str:
    value = clause.value
    if isinstance(value, Reading) and value.country:
        return f"the country {countries.names_of(value.country)[0]} (as a recipient or by name)"
    if type(value) is Group:
        return f"({_conditions(_unwrapped(value)).removeprefix('with ')})"
    typed = as_typed(clause)
    if isinstance(value, Term) and value.is_exact:
        return f"exactly “{typed.removeprefix('=')}”"
    if isinstance(value, Term) and value.form == "phrase":
        return f"the phrase “{typed}”"
    if isinstance(value, Term) and value.text.endswith("*") and not value.text.endswith("\\*"):
        return f"a word that starts with “{typed.removesuffix('*')}”"
    return f"“{typed}”"
