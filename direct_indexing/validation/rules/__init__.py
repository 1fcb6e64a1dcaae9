"""The rules of the standard ruleset, by subject. Each module lists its own in `RULES`."""

from collections.abc import Iterator

from direct_indexing.validation.findings import Check, Fault
from direct_indexing.validation.records import Record
from direct_indexing.validation.rules import completeness, dates, identifiers, results, shares
from direct_indexing.validation.rules.declaring import ACTIVITY, ORGANISATION

_ALL = [rule for subject in (identifiers, completeness, dates, shares, results) for rule in subject.RULES]
_BY_RECORD = {tag: [rule for rule in _ALL if tag in rule.records] for tag in ACTIVITY + ORGANISATION}


def checks_of(record_tag: str) -> list[Check]:
    """Returns every check that the rules make on this kind of record, in any version."""
    return [check for rule in _BY_RECORD[record_tag] for check in rule.checks]


def faults(record: Record) -> Iterator[Fault]:
    """Yields a record's faults under the rules of all versions. The engine keeps those of the file's version."""
    present = set(record.by_path)
    for rule in _BY_RECORD[record.element.tag]:
        if not present.isdisjoint(rule.paths):
            yield from rule.faults(record, *rule.checks)
