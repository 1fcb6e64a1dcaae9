"""The result of validating a file, and its form in the official protocol."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from direct_indexing.validation.findings import CRITICAL, SEVERITIES, Finding, Owner, Place, quoted

Json = dict[str, Any]

# The release of the official Validator whose checks and protocol these are.
API_VERSION = "2.4.3"
NOT_WELL_FORMED_ID = "0.1.1"


@dataclass
class Report:
    """What was found in one file. Extras are among the findings, and change neither the summary nor the verdict."""

    findings: list[Finding]
    file_type: str = ""
    version: str = ""
    identifiers: list[str] = field(default_factory=list)  # of every record
    skipped: list[Json] = field(default_factory=list)
    rules_version: str = ""
    lists_version: str = ""
    prefixes_version: str = ""

    @property
    def summary(self) -> dict[str, int]:
        """The number of findings of each severity."""
        counts = Counter(finding.check.severity for finding in self.findings if not finding.extra)
        return {severity: counts[severity] for severity in SEVERITIES}

    @property
    def valid(self) -> bool:
        """Whether the file has no critical finding."""
        return not self.summary[CRITICAL]

    @property
    def status(self) -> int:
        """The HTTP status with which the official protocol sends this report."""
        if self.valid:
            return 200
        if self.findings[0].id == NOT_WELL_FORMED_ID:
            return 400
        return 422

    def official(self, group: bool = True, details: bool = False, meta: bool = False) -> Json:
        """Returns the official report. Its findings also have `line`, `value` and `mend`, and it has `skipped`."""
        report = self.heading()
        if meta and self.file_type:
            report[self.file_type] = self._records()
        if group:
            report["errors"] = [record_entry(findings, details) for findings in self.by_owner()]
        else:
            report["errors"] = [_flat_entry(finding, details) for finding in self.findings]
        return report

    def heading(self) -> Json:
        """Returns the official report without its findings."""
        return {
            "valid": self.valid,
            "fileType": self.file_type,
            "iatiVersion": self.version,
            "rulesetCommitSha": self.rules_version,
            "codelistCommitSha": self.lists_version,
            "orgIdPrefixFileName": self.prefixes_version,
            "apiVersion": API_VERSION,
            "summary": self.summary,
            "skipped": self.skipped,
        }

    def by_owner(self) -> list[list[Finding]]:
        """Returns the findings of each record that has any, and those of the file."""
        groups: dict[Owner, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            groups[finding.owner].append(finding)
        return list(groups.values())

    def _records(self) -> list[Json]:
        invalid = {finding.record for finding in self.findings if finding.severity == CRITICAL and not finding.extra}
        return [
            {"identifier": identifier, "valid": index not in invalid, "index": index}
            for index, identifier in enumerate(self.identifiers)
        ]


def record_entry(findings: list[Finding], details: bool = False) -> Json:
    """Returns one record's findings as the official report groups them."""
    by_category = defaultdict(list)
    for finding in findings:
        by_category[finding.category].append(_entry(finding, details))
    categories = [{"category": category, "errors": entries} for category, entries in by_category.items()]
    return {"identifier": findings[0].identifier, "title": findings[0].title, "errors": categories}


def _flat_entry(finding: Finding, details: bool) -> Json:
    return _entry(finding, details) | {
        "category": finding.category,
        "identifier": finding.identifier,
        "title": finding.title,
    }


def _entry(finding: Finding, details: bool) -> Json:
    check = finding.check
    entry: Json = {
        "id": check.id,
        "severity": check.severity,
        "message": finding.message,
        "context": [_context(check.kind, place) for place in finding.places],
        "line": finding.line,
        "value": finding.value,
        "mend": check.mend,
    }
    if check.kind == "codelist":
        entry["codelist"] = check.lists[0]
    if check.kind == "link":
        entry["details"] = {}
    if details:
        entry["details"] = _details(finding)
    if finding.extra:
        entry["extra"] = True
    return entry


def _context(kind: str, place: Place) -> Json:
    if kind in ("file", "schema"):
        return {"text": f"At line: {place.line}"}
    value = f" = {quoted(place.value)}" if place.value or "@" in place.path else ""
    text = f"For {place.path}{value} at line: {place.line}, column: {place.column}"
    return {"text": text, "lineNumber": place.line, "columnNumber": place.column}


def _position(place: Place) -> Json:
    return {"lineNumber": place.line, "columnNumber": place.column}


def _details(finding: Finding) -> Json:
    check, first = finding.check, finding.places[0]
    if check.kind in ("codelist", "link"):
        return {"xpath": first.path}
    if check.kind in ("file", "schema"):
        return {"errors": [{"line": place.line, "column": place.column} for place in finding.places]}
    about = {"id": check.id, "severity": check.severity, "category": check.category, "message": finding.message}
    paths = [{"xpath": place.path, "value": place.value} | _position(place) for place in finding.places]
    return {
        "ruleName": check.kind,
        "ruleCase": {"ruleInfo": about},
        "xpathContext": {"xpath": first.path.partition("/@")[0]} | _position(first),
        "caseContext": {"paths": paths},
        "failContext": [],
    }
