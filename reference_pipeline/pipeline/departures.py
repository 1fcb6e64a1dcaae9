"""Follows source files that have moved, and withdraws the links of those that were deleted."""

import os
from collections.abc import Iterable
from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet

from iaticloud.storage.database import chunks
from reference_pipeline.models.pipeline import Resolved, Source
from reference_pipeline.parsing.papers import ParsedFile
from reference_pipeline.pipeline import ledger
from reference_pipeline.pipeline.identity import is_named

DELETED = "The file was deleted, so its links are withdrawn."
# How many files of the same content, or of the same paper, are looked at for one that has gone.
LOOKALIKES = 20


def is_missing(filename: str) -> bool:
    """Returns whether a file is known to be gone. One that cannot be looked at is not, and nor is an upload."""
    # A name with bytes that are not UTF-8 is stored with escapes, and cannot be looked up.
    if not os.path.isabs(filename) or "\\x" in filename:
        return False
    try:
        os.stat(filename)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def follow_move(filename: str, digest: str, parsed: ParsedFile, earlier: QuerySet[Source]) -> None:
    """If the file is one of the earlier ones in a new place, gives it that one's papers, runs and decisions."""
    keys = [paper.key for paper in parsed.papers]
    alike = earlier.exclude(filename=filename).values_list("filename", flat=True)
    gone = set(filter(is_missing, alike.filter(Q(digest=digest) | Q(bibcode__in=keys[:LOOKALIKES]))[:LOOKALIKES]))
    if not gone and alike.filter(bibcode__in=keys[:1])[LOOKALIKES - 1 : LOOKALIKES]:
        # Many files share the name, so only the content can tell.
        gone = set(filter(is_missing, alike.filter(digest=digest)[:LOOKALIKES]))
    if not gone or Source.objects.filter(filename=filename).exists():
        return
    for old_name in sorted(gone):
        sources = list(Source.objects.filter(filename=old_name).order_by("pk"))
        if any(source.digest == digest for source in sources) or _is_edition_of(sources, parsed):
            _move(sources, filename, keys)
            return


def _is_edition_of(sources: list[Source], parsed: ParsedFile) -> bool:
    """Whether the file names the same paper, or else keeps most of the references."""
    keys = {paper.key for paper in parsed.papers}
    if any(is_named(source) and source.key in keys for source in sources):
        return True
    before = set(Resolved.objects.filter(source__filename=sources[0].filename).values_list("text", flat=True))
    now = {work.text for paper in parsed.papers for citation in paper.citations for work in citation.cited_works}
    return len(before & now) > len(now) / 2


@transaction.atomic
def _move(sources: list[Source], filename: str, keys: list[str]) -> None:
    """A paper that went by the file's old name takes the new one."""
    known = {source.key for source in sources}
    new_keys = (key for key in keys if key not in known)
    for source in sources:
        is_named_after_file = Path(source.filename).name.startswith(source.key.partition("#")[0])
        if is_named_after_file and source.key not in keys and source.total:
            source.key = source.bibcode = next(new_keys, source.key)
        source.filename = filename
        source.save(update_fields=["filename", "key", "bibcode"])


def deleted_from(folder: Path) -> list[str]:
    """Returns the names of the files that have left the folder, and whose links still stand."""
    inside = Source.objects.filter(filename__startswith=os.path.join(folder.resolve(), "")).exclude(problem=DELETED)
    return list(filter(is_missing, inside.values_list("filename", flat=True).distinct()))


def withdraw_deleted(folder: Path) -> int:
    """Withdraws the links of the files that have left the folder, and returns the number of files.

    Their runs and decisions are kept, so nothing is lost if a file comes back or turns up elsewhere.
    """
    gone = deleted_from(folder)
    for filenames in chunks(gone):
        with transaction.atomic():
            sources = Source.objects.filter(filename__in=filenames)
            ledger.lock(sources.values_list("pk", flat=True))
            ledger.supersede(Resolved.objects.filter(source__in=sources, latest=True))
            sources.update(problem=DELETED, modified=None)
            ledger.note_changed_links()
    return len(gone)


def remove(source_ids: Iterable[int]) -> int:
    """Deletes the sources with their runs, links and decisions, and returns their number."""
    ids = list(source_ids)
    for chunk in chunks(ids, 100):
        with transaction.atomic():
            ledger.lock(chunk)
            Source.objects.filter(pk__in=chunk).delete()
            ledger.note_changed_links()
    return len(ids)
