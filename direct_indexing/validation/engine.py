"""Runs every check on a file, in one pass and a record at a time."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import IO

from direct_indexing.reading.files import UnreadableFile, line_of
from direct_indexing.standard.structure import ROOTS, VERSIONS
from direct_indexing.validation import codes, links, rules
from direct_indexing.validation.findings import (
    CRITICAL,
    ERROR,
    FILE,
    Check,
    Element,
    Fault,
    Finding,
    Owner,
    Place,
    clipped,
    literal,
)
from direct_indexing.validation.lists import Lists
from direct_indexing.validation.parsing import StrictFile
from direct_indexing.validation.records import Record, Setting
from direct_indexing.validation.report import NOT_WELL_FORMED_ID, Json, Report
from direct_indexing.validation.schema import SchemaChecker, schema_check
from direct_indexing.validation.source import text_of, written_name

# Raise it when the same file would get other findings, so that stored reports are made again.
CHECKS_VERSION = 1

# Returns those of the activity identifiers that are published elsewhere.
Published = Callable[[set[str]], set[str]]

_NOT_IATI = Check(
    "0.2.1",
    CRITICAL,
    "iati",
    "file",
    "The file is not IATI XML: its root element is {value}.",
    "Make <iati-activities> or <iati-organisations> the root, in no namespace.",
)
_UNSUPPORTED = Check(
    "0.6.1",
    CRITICAL,
    "documents",
    "file",
    f"The file's version is {{value}}, and the supported ones are {', '.join(VERSIONS)}.",
    f'Write the file in version {VERSIONS[-1]}, and say version="{VERSIONS[-1]}" on its root.',
)
_REPEATED = Check(
    "1.1.2",
    ERROR,
    "identifiers",
    "unique",
    "The identifier {value} is used more than once in the file.",
    "Merge the records, or give each an identifier of its own.",
)
_STRAY = schema_check("{value} stands outside the file's records.", "Remove it, or move it into a record.")
_NO_RECORDS = schema_check("The file has no {value}.", "Add one, or withdraw the file.")
_IDENTIFIER_AND_TITLE = {
    "iati-activity": ("iati-identifier", "title"),
    "iati-organisation": ("organisation-identifier", "name"),
}
_STAGES = {"schema": 0, "codelist": 1, "link": 3}
_STAGE_OF_RULES = 2


def validate(stream: IO[bytes], lists: Lists, published: Published | None = None, now: float | None = None) -> Report:
    """Returns the report on a file, however bad it is. Without `published`, links are not checked."""
    try:
        file = StrictFile(stream)
        version = file.root.get("version", "")
        if file.root.tag not in ROOTS or version not in VERSIONS:
            file.read_to_end()
            return _refusal(file, version)
        return _Validation(file, Setting(version, lists, now or time.time()), published).report()
    except UnreadableFile as refusal:
        mend = "Correct the XML at that line." if refusal.line else "Save the data as plain IATI XML."
        check = Check(NOT_WELL_FORMED_ID, CRITICAL, "iati", "file", literal(" ".join(str(refusal).split())), mend)
        return Report([Finding(check, FILE, (Place(refusal.line or 1),))])


def _refusal(file: StrictFile, version: str) -> Report:
    root = file.root
    if root.tag not in ROOTS:
        return Report([Finding(_NOT_IATI, FILE, (file.source.place((root, "")),), clipped(root.tag))])
    finding = Finding(_UNSUPPORTED, FILE, (file.source.place((root, "version")),), clipped(version))
    return Report([finding], root.tag, clipped(version))


class _Validation:
    """The checking of one file of a supported version."""

    def __init__(self, file: StrictFile, setting: Setting, published: Published | None) -> None:
        self._file = file
        self._setting = setting
        self._published = published
        self._schema = SchemaChecker(file.root.tag, setting.version)
        self._codes = codes.CodeChecker(self._schema.record_tag, setting)
        possible = [*self._codes.checks, *rules.checks_of(self._schema.record_tag)]
        if self._schema.record_tag == "iati-activity":
            possible += links.CHECKS
        self._applicable = [check for check in possible if setting.version in check.versions]
        self._enabled = {check for check in self._applicable if not self._missing_for(check)}
        self._findings: list[Finding] = []
        self._identifiers: list[str] = []
        self._occurrences: Counter[str] = Counter()
        self._linkable: set[str] = set()
        self._repeats: dict[str, Finding] = {}

    def report(self) -> Report:
        root, lists = self._file.root, self._setting.lists
        root_place = self._file.source.place((root, ""))
        of_root = self._located(self._schema.root_faults(root), FILE)
        for element in self._file.records(self._schema.record_tag):
            self._check(Record(element, self._setting), of_root)
        if self._identifiers:
            self._note_strays(FILE, root_place, is_after_last=True)
        else:
            self._findings += [*of_root, Finding(_NO_RECORDS, FILE, (root_place,), self._schema.record_tag)]
        self._note_repeats()
        findings = self._without_resolved_links()
        findings.sort(key=lambda finding: _STAGES.get(finding.check.kind, _STAGE_OF_RULES))
        versions = (f"iaticloud-{CHECKS_VERSION}", lists.fingerprint, lists.prefixes_version)
        return Report(findings, root.tag, self._setting.version, self._identifiers, self._skipped(), *versions)

    def _check(self, record: Record, of_root: list[Finding]) -> None:
        owner = self._owner_of(record)
        # A fault of the root makes each record invalid, as it does for the official Validator.
        self._findings += [Finding(finding.check, owner, finding.places, finding.value) for finding in of_root]
        if self._file.strays:
            self._note_strays(owner, self._file.source.place((record.element, "")))
        self._findings += self._located(self._schema.record_faults(record.element), owner)
        faults = chain(self._codes.faults(record), rules.faults(record), links.unresolved(record, self._linkable))
        self._findings += self._located((fault for fault in faults if fault.check in self._enabled), owner)

    def _owner_of(self, record: Record) -> Owner:
        identifier_tag, title_tag = _IDENTIFIER_AND_TITLE[record.element.tag]
        spots = record.spots(identifier_tag) or [(record.element, "")]
        written = [text_of(element) for element in record.at(identifier_tag)]
        self._linkable.update(written)
        identifier = next(iter(written), "") or "noIdentifier"
        self._occurrences[identifier] += 1
        if self._occurrences[identifier] > 1:
            self._repeats.pop(identifier, None)  # so that the latest repeat is last
            place = self._file.source.place(spots[0])
            self._repeats[identifier] = Finding(_REPEATED, FILE, (place,), clipped(identifier), extra=True)
            identifier += f"({self._occurrences[identifier]})"
        self._identifiers.append(identifier)
        narratives = (child for title in record.at(title_tag) for child in title if child.tag == "narrative")
        return Owner(identifier, next(map(text_of, narratives), ""), len(self._identifiers) - 1)

    def _located(self, faults: Iterable[Fault], owner: Owner) -> list[Finding]:
        findings = []
        for check, spots, extra, value in faults:
            places = tuple(map(self._file.source.place, spots))
            findings.append(Finding(check, owner, places, places[0].value if value is None else value, extra))
        return findings

    def _note_strays(self, owner: Owner, near: Place, is_after_last: bool = False) -> None:
        """The official Validator gives the first to the next record, and misses those after the last."""
        strays = self._file.strays
        if is_after_last:
            strays = [stray for stray in strays if isinstance(stray, str) or not stray.tag.startswith("{")]
        for number, stray in enumerate(strays):
            place = _place_of_stray(stray, near)
            self._findings.append(Finding(_STRAY, owner, (place,), place.value, extra=is_after_last or number > 0))

    def _note_repeats(self) -> None:
        """The official Validator names only the last."""
        repeats = list(self._repeats.values())
        if repeats:
            repeats[-1].extra = False
        self._findings += repeats

    def _without_resolved_links(self) -> list[Finding]:
        targets = {finding.value for finding in self._findings if finding.check.kind == "link"}
        lost = targets - self._linkable
        if lost and self._published:
            lost -= self._published(set(lost))
        return [finding for finding in self._findings if finding.check.kind != "link" or finding.value in lost]

    def _missing_for(self, check: Check) -> list[str]:
        if check.kind == "link" and self._published is None:
            return ["published activities"]
        return [name for name in check.lists if not self._setting.lists[name]]

    def _skipped(self) -> list[Json]:
        ids_by_list: dict[str, dict[str, None]] = defaultdict(dict)
        for check in self._applicable:
            for name in self._missing_for(check):
                ids_by_list[name][check.id] = None
        return [
            {"list": name, "ids": list(ids), "reason": f"The list {name} is missing."}
            for name, ids in sorted(ids_by_list.items())
        ]


def _place_of_stray(stray: Element | str, near: Place) -> Place:
    if isinstance(stray, str):
        return Place(near.line, value=clipped(stray.strip()))
    return Place(line_of(stray), value=f"<{written_name(stray)}>")
