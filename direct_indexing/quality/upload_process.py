"""The process that validates one upload. It reads the file, and writes the protocol's status, a newline and JSON.

Its argument is a JSON object: `group`, `details` and `meta` for the official report, or `for_page` for /check.
"""

import os
import sys
from typing import Any

import django
import orjson

from direct_indexing.validation.findings import SEVERITIES
from direct_indexing.validation.report import Report

MOST_LISTED = 1000
NICENESS = 10


def main() -> None:
    """Validate the standard input."""
    os.nice(NICENESS)
    django.setup()
    # It needs the models, which cannot be loaded before Django is.
    from direct_indexing.quality.checking import Checker

    form = orjson.loads(sys.argv[1])
    report = Checker().check(sys.stdin.buffer)
    reply = _for_page(report) if form.get("for_page") else report.official(**form)
    sys.stdout.buffer.write(b"%d\n%b" % (report.status, orjson.dumps(reply)))


def _for_page(report: Report) -> dict[str, Any]:
    from direct_indexing.quality.checking import as_listed

    findings = sorted(report.findings, key=lambda finding: (SEVERITIES.index(finding.severity), finding.line or 0))
    return {
        "version": report.version,
        "summary": report.summary,
        "skipped": report.skipped,
        "findings": [as_listed(finding) for finding in findings[:MOST_LISTED]],
        "unlisted": len(findings[MOST_LISTED:]),
    }


if __name__ == "__main__":
    main()
