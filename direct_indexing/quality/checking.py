"""Runs the checks of `validation` with this installation's lists and identifiers."""

import hashlib
import io
from typing import IO

from direct_indexing.ledger import codelists
from direct_indexing.ledger.published import published_identifiers
from direct_indexing.models import Codelist
from direct_indexing.validation.engine import CHECKS_VERSION, validate
from direct_indexing.validation.findings import Finding
from direct_indexing.validation.report import Report
from solr.fields import Document

SEVERITIES = ("critical", "error", "warning", "advisory")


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


def unreadable_report(reason: str) -> Document:
    """Returns the official report for a file that was refused as unreadable, and so was not stored."""
    report = Checker().check(io.BytesIO(b"<")).official()
    [finding] = report["errors"][0]["errors"][0]["errors"]
    finding |= {"message": reason, "context": [], "line": None}
    return report
