import io
import os
import re
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from django.conf import settings

from direct_indexing.ledger import codelists
from direct_indexing.ledger.published import published_identifiers
from direct_indexing.sources import arguments
from direct_indexing.sources.catalogue import SourceDataset, storable
from direct_indexing.sources.locations import Unavailable, pieces
from direct_indexing.validation.engine import validate
from direct_indexing.validation.findings import CRITICAL, ERROR, SEVERITIES, Finding
from direct_indexing.validation.report import Report, record_entry
from iaticloud.console.commands import ProductCommand, invocation
from iaticloud.errors import Refused


class Command(ProductCommand):
    help = "Check IATI files as the official Validator does. Exits with 1 if any has an error or worse."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, a ZIP or a URL")
        parser.add_argument("--json", action="store_true", help="print each file's official report on one line")
        parser.add_argument("--strict", action="store_true", help="let an extra error fail the run too")

    def handle(self, *args: Any, **options: Any) -> None:
        self._lists = codelists.for_validation()
        self._counts: Counter[str] = Counter()
        self._missing_lists: set[str] = set()
        # Not the shared scratch folder, which an update may be using.
        with TemporaryDirectory(dir=settings.HOME) as downloads:
            catalogue = arguments.gathered(options["paths"], Path(downloads))
            if not catalogue.datasets and not catalogue.refused:
                raise Refused(f"There is no XML file in {', '.join(options['paths'])}.")
            for name, cause in catalogue.refused:
                self._note_unread(_shown(name), cause)
            for dataset in catalogue.datasets:
                self._validate(dataset, options["json"])
        self._print_summary(options["json"])
        failing = [CRITICAL, ERROR, "unread"] + (["extra errors"] if options["strict"] else [])
        if any(self._counts[kind] for kind in failing):
            sys.exit(1)

    def _validate(self, dataset: SourceDataset, as_json: bool) -> None:
        name = _shown(dataset.found_at or f"{dataset.publisher}/{dataset.name}")
        try:
            if dataset.location is None:
                raise Unavailable(dataset.unavailable)
            stream = io.BufferedReader(_Joined(pieces(dataset.location, settings.IATI_MAX_UNPACKED_BYTES)))
            report = validate(stream, self._lists, published_identifiers)
        except Refused as refusal:
            self._note_unread(name, str(refusal))
            return
        self._count(report)
        if as_json:
            self._print_report(name, report)
            return
        for finding in sorted(report.findings, key=lambda finding: finding.line):
            self.stdout.write(f"{name}:{finding.line}: {_described(finding)}")

    def _note_unread(self, name: str, cause: str) -> None:
        self._counts["unread"] += 1
        self.stderr.write(f"{name}: {cause}")

    def _count(self, report: Report) -> None:
        extras = [finding for finding in report.findings if finding.extra]
        grave = [finding for finding in extras if finding.severity in (CRITICAL, ERROR)]
        self._counts.update(report.summary | {"files": 1, "extra": len(extras), "extra errors": len(grave)})
        self._missing_lists.update(skipped["list"] for skipped in report.skipped)

    def _print_report(self, name: str, report: Report) -> None:
        """A record at a time, since the whole report takes ten times the memory of its findings."""
        heading = orjson.dumps({"file": name} | report.heading() | {"errors": []}).decode()
        self.stdout.write(heading.removesuffix("]}"), ending="")
        separator = ""
        for findings in report.by_owner():
            self.stdout.write(separator + orjson.dumps(record_entry(findings)).decode(), ending="")
            separator = ","
        self.stdout.write("]}")

    def _print_summary(self, as_json: bool) -> None:
        counts = self._counts
        if not as_json:
            files = "1 file" if counts["files"] == 1 else f"{counts['files']:,} files"
            summary = f"Checked {files}: " + ", ".join(f"{counts[each]:,} {each}" for each in SEVERITIES) + "."
            if counts["extra"]:
                summary += f" {counts['extra']:,} extra, which the official Validator misses."
            if counts["unread"]:
                summary += f" {counts['unread']:,} could not be read."
            self.stdout.write(summary)
        if self._missing_lists:
            output = self.stderr if as_json else self.stdout
            output.write(
                f"Skipped the checks that need these lists: {', '.join(sorted(self._missing_lists))}. "
                f"`{invocation()} import_codelists` fetches them."
            )


def _described(finding: Finding) -> str:
    line = f"{finding.severity} {finding.id} {finding.message} {finding.mend}"
    if len(finding.places) > 1:
        others = sorted({place.line for place in finding.places} - {finding.line})
        if others:
            line += f" See also line {', '.join(map(str, others[:5]))}{' and more' if others[5:] else ''}."
    return f"{line} (extra)" if finding.extra else line


def _shown(found_at: str) -> str:
    """A path from the present folder if it lies under it, as editors and CI services expect."""
    return re.sub(r"[\r\n]", " ", storable(found_at).removeprefix(os.getcwd().rstrip(os.sep) + os.sep))


class _Joined(io.RawIOBase):
    """Pieces of bytes as a stream."""

    def __init__(self, source: Iterator[bytes]) -> None:
        self._source = source
        self._piece = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._piece.readinto(buffer):
            return size
        self._piece = io.BytesIO(next(self._source, b""))
        return self._piece.readinto(buffer)
