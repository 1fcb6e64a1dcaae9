"""Runs the checks of `validation` with this installation's lists and identifiers."""

import hashlib
from typing import IO

from direct_indexing.ledger import codelists
from direct_indexing.ledger.published import published_identifiers
from direct_indexing.models import Codelist
from direct_indexing.validation.engine import CHECKS_VERSION, validate
from direct_indexing.validation.findings import CRITICAL, FILE, Check, Finding, Place, literal
from direct_indexing.validation.report import NOT_WELL_FORMED_ID, Report
from solr.fields import Document


class Checker:
    """Validates any number of files against the lists as they are now."""

    def __init__(self) -> None:
        self.version = checks_version()
        self._lists = codelists.for_validation()

    def check(self, stream: IO[bytes]) -> Report:
        """Returns the report on a file. Its links must lead to its own activities or to indexed ones."""
        return validate(stream, self._lists, published_identifiers)


def checks_version() -> str:
    """Changes with the checks, and when a list is first imported. Not with the lists' contents, which change daily."""
    names = " ".join(sorted(Codelist.objects.values_list("name", flat=True)))
    return f"{CHECKS_VERSION}-{hashlib.sha1(names.encode()).hexdigest()[:12]}"


def as_listed(finding: Finding) -> Document:
    """Returns what pages and the terminal show of a finding."""
    return {
        **{name: getattr(finding, name) for name in ("id", "severity", "category", "extra", "line")},
        "activity": "" if finding.record is None else finding.identifier.strip(),
        "message": f"{finding.message} {finding.mend}".strip(),
    }


def unreadable_report(reason: str, line: int | None) -> Document:
    """Returns the official report for a file that was refused as unreadable, and so was not stored."""
    check = Check(NOT_WELL_FORMED_ID, CRITICAL, "iati", "file", literal(reason), "Publish the file as IATI XML.")
    return Report([Finding(check, FILE, (Place(line or 1),))]).official()
