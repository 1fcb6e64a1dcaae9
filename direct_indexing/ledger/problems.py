"""Turns findings into rows of the problem table."""

from collections.abc import Iterable, Iterator

from direct_indexing.reading.records import Finding

LONGEST_PROBLEM_TEXT = 1000

REJECTED = "rejected by Solr"
Row = tuple[int, str | None, str, str, str, int, str, str, str]  # in the order of `Problem.COLUMNS`


def problem_rows(
    dataset: int, key: str | None, identifier: str, stage: str, findings: Iterable[Finding], shift: int = 0
) -> Iterator[Row]:
    """Yields a row for each finding, `shift` lines further down. Plain tuples, since a load may make millions."""
    for kind, line, name, text, action in findings:
        yield dataset, key, identifier, stage, kind, line + shift, name, text[:LONGEST_PROBLEM_TEXT], action
