"""How a rule is declared: a function of a record, with the checks that it can find failed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from direct_indexing.validation.findings import ERROR, WARNING, Check, Fault

ACTIVITY, ORGANISATION = ("iati-activity",), ("iati-organisation",)

Faults = Iterator[Fault]


class Rule(NamedTuple):
    """`faults` is called with a record, and then with each of the checks."""

    records: tuple[str, ...]
    faults: Callable[..., Faults]
    checks: tuple[Check, ...]
    paths: frozenset[str]  # it is run only on a record that has one of these


def rule(records: tuple[str, ...], faults: Callable[..., Faults], *checks: Check, **settings: Any) -> Rule:
    """Returns a rule for these kinds of record. The `settings` are passed on to `faults`.

    A rule with the setting `path` or `paths` must find nothing in a record that lacks them.
    """
    paths = settings.get("paths", [settings.get("path", "")])
    return Rule(records, partial(faults, **settings), checks, frozenset(paths))


def error(id: str, category: str, kind: str, message: str, mend: str, **limits: tuple[str, ...]) -> Check:
    """Returns a check whose failure is an error. `limits` are its `versions` and the `lists` that it needs."""
    return Check(id, ERROR, category, kind, message, mend, **limits)


def warning(id: str, category: str, kind: str, message: str, mend: str, **limits: tuple[str, ...]) -> Check:
    """Returns a check whose failure is a warning."""
    return Check(id, WARNING, category, kind, message, mend, **limits)
