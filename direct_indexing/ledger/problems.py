"""Turns findings into rows of the problem table."""

from collections.abc import Iterable, Iterator
from typing import Any

from direct_indexing.reading.records import Finding

LONGEST_PROBLEM_TEXT = 1000


def problem_rows(
    dataset: int, key: str | None, identifier: str, stage: str, findings: Iterable[Finding], shift: int = 0
) -> Iterator[tuple[Any, ...]]:
    for kind, line, name, text, action in findings:
        yield dataset, key, identifier, stage, kind, line + shift, name, text[:LONGEST_PROBLEM_TEXT], action
