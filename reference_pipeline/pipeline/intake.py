"""Reads source files, and queues their references."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import orjson
from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from iaticloud.errors import Refused
from iaticloud.storage.database import chunks
from iaticloud.text.decoding import decode
from reference_pipeline.models.catalogue import Record
from reference_pipeline.models.pipeline import History, Resolved, Source
from reference_pipeline.parsing import files, marks
from reference_pipeline.parsing.papers import Citation, ParsedFile, Unreadable
from reference_pipeline.pipeline import classic, departures, discovery, ledger
from reference_pipeline.reference import Reference

logger = logging.getLogger(__name__)

# Stands before an uploaded file's name, in place of a folder.
UPLOADED = "uploaded/"


@dataclass
class Intake:
    files: int = 0
    queued: list[int] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # by file name

    @property
    def counts(self) -> dict[str, int]:
        """The numbers of files, unreadable files and references, for a run's summary."""
        return {"files": self.files, "unreadable": len(self.problems), "references": len(self.queued)}


def filename_of(path: Path) -> str:
    """One name for a file, from whichever folder it is named. A linked file keeps its own name and extension."""
    return os.fsencode(path.parent.resolve() / path.name).decode(errors="backslashreplace")


def parse(path: Path) -> ParsedFile:
    """Reads and parses a source file. Raises `Refused` with the cause."""
    return files.parse(Path(filename_of(path)).name, _content(path))


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise Unreadable("It is a folder. Give it to -p, with an extension.")
        with path.open("rb") as file:
            content = file.read(settings.REFERENCES_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from None
    if len(content) > settings.REFERENCES_MAX_FILE_BYTES:
        raise Unreadable(f"It is larger than REFERENCES_MAX_FILE_MB ({settings.REFERENCES_MAX_FILE_BYTES >> 20}).")
    return content


def take(paths: Iterable[Path], advance: Callable[[], None]) -> Intake:
    """Queues the files' references. One that cannot be read is recorded, keeps its results, and stops no other."""
    intake = Intake()
    newest = Source.objects.aggregate(newest=Max("pk"))["newest"]
    for filename, path in {filename_of(path): path for path in paths}.items():
        intake.files += 1
        # Taken first, so that a file still being written counts as changed at the next scan.
        modified = discovery.modified(path)
        try:
            content = _content(path)
            parsed = files.parse(Path(filename).name, content)
        except Refused as refusal:
            intake.problems[filename] = str(refusal)
        except Exception as error:
            logger.exception("The parser broke on %s", filename)
            intake.problems[filename] = f"The parser broke: {error!r}"
        else:
            digest = hashlib.sha256(content).hexdigest()
            if newest:
                departures.follow_move(filename, digest, parsed, Source.objects.filter(pk__lte=newest))
            intake.queued += _store(filename, modified, digest, parsed, *_classic(path, parsed))
        if modified and filename in intake.problems:
            _record_failure(filename, modified, intake.problems[filename])
        advance()
    return intake


def take_upload(name: str, content: bytes) -> list[int]:
    """Queues the references of an uploaded file, which replaces an earlier upload of that name. Raises `Refused`."""
    return _store(UPLOADED + name, timezone.now(), "", files.parse(name, content), "", {})


def changed(paths: list[Path]) -> list[Path]:
    """The files that are new, or were modified since they were last read."""
    found = []
    for chunk in chunks(paths):
        named = {filename_of(path): path for path in chunk}
        known = set(Source.objects.filter(filename__in=named).values_list("filename", "modified"))
        found += [path for filename, path in named.items() if (filename, discovery.modified(path)) not in known]
    return found


def _classic(path: Path, parsed: ParsedFile) -> tuple[str, dict[str, list[classic.Line]]]:
    result = classic.path_for(path.parent.resolve() / path.name)
    try:
        text = decode(_content(result)) if result.is_file() else ""
    except Refused as refusal:
        logger.warning("%s is not compared: %s", result, refusal)
        text = ""
    return filename_of(result), classic.blocks(text, [paper.key for paper in parsed.papers])


def _sources(filename: str, keys: Iterable[str]) -> dict[str, Source]:
    """All that the file has or has had, locked."""
    new = (Source(filename=filename, key=key, bibcode=key) for key in keys)
    Source.objects.bulk_create(new, ignore_conflicts=True)
    return {
        source.key: source for source in Source.objects.filter(filename=filename).order_by("pk").select_for_update()
    }


@transaction.atomic
def _record_failure(filename: str, modified: datetime, problem: str) -> None:
    sources = Source.objects.filter(filename=filename)
    first, *_ = _sources(filename, [] if sources.exists() else [Path(filename).name]).values()
    sources.update(modified=modified, problem=problem)
    History.objects.create(source=first, status=History.Status.FAILED, source_modified=modified, problem=problem)


@transaction.atomic
def _store(
    filename: str,
    modified: datetime | None,
    digest: str,
    parsed: ParsedFile,
    classic_filename: str,
    classic_lines: dict[str, list[classic.Line]],
) -> list[int]:
    sources = _sources(filename, [paper.key for paper in parsed.papers])
    before = Resolved.objects.filter(source__filename=filename, latest=True)
    links = {
        (source, text): (bibcode, score)
        for source, text, bibcode, score in before.exclude(bibcode="").values_list("source", "text", "bibcode", "score")
    }
    ledger.supersede(before)
    for source in sources.values():
        source.modified, source.parser, source.problem, source.total = modified, parsed.parser, "", 0
        source.digest = digest
        source.classic = classic_lines.get(source.key, [])
        source.classic_filename = classic_filename if source.classic else ""
    entries = {}
    for paper in parsed.papers:
        source = sources[paper.key]
        source.doi = "" if marks.BIBCODE.fullmatch(paper.key) else paper.doi
        # The bibcode that the catalogue supplied is void if the file now holds another paper.
        if source.bibcode != source.key and not _has_doi(source.bibcode, source.doi):
            source.bibcode = source.key
        entries[source] = [
            _queued_reference(item, part, work, citation, *links.get((source.pk, work.text), ("", None)))
            for item, citation in enumerate(paper.citations, 1)
            for part, work in enumerate(citation.cited_works, 1)
        ]
        source.total = len(entries[source])
    changes = ["modified", "digest", "parser", "problem", "total", "classic", "classic_filename", "doi", "bibcode"]
    Source.objects.bulk_create(sources.values(), update_conflicts=True, unique_fields=["id"], update_fields=changes)
    if links:
        ledger.note_changed_links()
    return ledger.start_runs(entries, History.Status.INITIAL)


def _has_doi(bibcode: str, doi: str) -> bool:
    return bool(doi) and Record.objects.filter(pk=bibcode, doi__iexact=doi).exists()


def _queued_reference(
    item: int, part: int, work: Reference, citation: Citation, bibcode: str, score: float | None
) -> ledger.QueuedReference:
    text = work.text
    fields = {name: value for name, value in vars(work).items() if value and name != "text"}
    # Postgres cannot store a NUL.
    raw = "" if citation.raw == text else citation.raw.replace("\0", "")
    stated = citation.bibcode.replace("\0", "")
    return ledger.QueuedReference(item, part, text, raw, orjson.dumps(fields).decode(), stated, bibcode, score)
