"""Keeps the stored records and the `bibliography` core in step. The records are the truth."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import transaction

from iaticloud import rebuilding
from iaticloud.console.terminal import ShowProgress, printable
from iaticloud.errors import Refused
from iaticloud.runs.tracking import Tracker, tracked
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks, insert_rows
from reference_pipeline.catalogue import files
from reference_pipeline.cores import BIBLIOGRAPHY, CORES, KEYS
from reference_pipeline.models.catalogue import JournalName, Record
from reference_pipeline.models.curation import Change
from reference_pipeline.reference import RecordValues
from reference_pipeline.resolving.journals import name_key
from reference_pipeline.resolving.match_record import MatchRecord, stem_key
from solr import collections
from solr.fields import Document
from solr.writer import BatchWriter

CHUNK = 2000
PROBLEMS_SHOWN = 20
# Where, in the file storage, an uploaded catalogue waits for a worker.
UPLOADS_FOLDER = "catalogue-uploads"


@dataclass
class Loaded:
    """What one load did."""

    read: int = 0
    added: int = 0
    total: int = 0
    problems: list[str] = field(default_factory=list)

    def refusal(self) -> str:
        """Returns a message that lists the first of the problems."""
        shown = "\n".join(map(printable, self.problems[:PROBLEMS_SHOWN]))
        if len(self.problems) > PROBLEMS_SHOWN:
            shown += f"\n... and {len(self.problems) - PROBLEMS_SHOWN:,} more"
        return f"These were not loaded:\n{shown}"


def writing(kind: str, show: ShowProgress | None = None, wait: bool = True) -> AbstractContextManager[Tracker]:
    """Returns a run that holds the catalogue's lock. If another holds it, it waits, or else raises `Busy`."""
    return tracked(kind, lock=BIBLIOGRAPHY.name, show=show, wait=wait)


def load(paths: Sequence[Path], show: ShowProgress | None = None) -> Loaded:
    """Add or replace records by bibcode. A bad record or file is reported, and the rest are loaded."""
    solr, loaded = get_solr(), Loaded()
    with writing("Load catalogue", show) as tracker:
        before = Record.objects.count()
        _prepare_core(tracker)
        tracker.phase("Loading records")
        for chunk in chunks(_records(paths, loaded.problems), CHUNK):
            records = list({record.bibcode: record for record in chunk}.values())
            with transaction.atomic():
                insert_rows(Record, RecordValues._fields, records, replace_on="bibcode")
                _add_names({(each.bibstem, name) for each in records for name in _journal_names(each)})
                Change.objects.create(kind=Change.Kind.RECORDS, bibcodes=[each.bibcode for each in records])
            index(records)
            loaded.read += len(chunk)
            tracker.advance(len(chunk))
        solr.commit(BIBLIOGRAPHY.name)
        loaded.total = Record.objects.count()
        loaded.added = loaded.total - before
        tracker.summary = {"read": loaded.read, "added": loaded.added, "problems": len(loaded.problems)}
    return loaded


def load_journals(path: Path) -> int:
    """Adds a list of journal names, and returns the number that were new."""
    names = files.journal_names(path)
    with transaction.atomic():
        before = JournalName.objects.count()
        _add_names(names)
        Change.objects.create(kind=Change.Kind.JOURNALS)
        return JournalName.objects.count() - before


def rebuild(show: ShowProgress | None = None, wait: bool = True) -> int:
    """Builds the core anew from the stored records, and returns their number."""
    with writing("Rebuild bibliography", show, wait) as tracker:
        return _rebuild(tracker)


def set_citation_counts(counts: Mapping[str, int], tracker: Tracker) -> int:
    """Gives every record its count, or 0, and returns how many changed. The caller holds the catalogue's lock."""
    _prepare_core(tracker)
    before = dict(Record.objects.filter(citations__gt=0).values_list("pk", "citations"))
    changed = [each for each in before.keys() | counts.keys() if before.get(each, 0) != counts.get(each, 0)]
    with BatchWriter(get_solr()) as writer:
        for chunk in chunks(changed):
            for records in stored(pk__in=chunk):
                writer.add(BIBLIOGRAPHY.name, (document(each, counts.get(each.bibcode, 0)) for each in records))
    get_solr().commit(BIBLIOGRAPHY.name)
    # Stored last, so that after a crash the counts still differ and are sent again.
    by_count = defaultdict(list)
    for bibcode in changed:
        by_count[counts.get(bibcode, 0)].append(bibcode)
    for count, bibcodes in by_count.items():
        for chunk in chunks(bibcodes):
            Record.objects.filter(pk__in=chunk).update(citations=count)
    return len(changed)


def index(records: Iterable[RecordValues]) -> None:
    """Sends the records to the core, without committing them."""
    with BatchWriter(get_solr()) as writer:
        writer.add(BIBLIOGRAPHY.name, _with_stored_counts(records))


def document(record: RecordValues, citations: int = 0) -> Document:
    """Returns the record as the core holds it."""
    match_record = MatchRecord.of(record)
    made: Document = {"id": record.bibcode, KEYS: list(match_record.keys()), "card": match_record.dumps()}
    if record.year:
        made["year"] = record.year
    return made | {"citation_count": citations}


def _with_stored_counts(records: Iterable[RecordValues]) -> Iterator[Document]:
    for chunk in chunks(records):
        cited = Record.objects.filter(pk__in=[record.bibcode for record in chunk], citations__gt=0)
        counts = dict(cited.values_list("pk", "citations"))
        yield from (document(record, counts.get(record.bibcode, 0)) for record in chunk)


def stored(**filters: Any) -> Iterator[list[RecordValues]]:
    """Yields the stored records that pass the filters, a chunk at a time."""
    rows, last = Record.objects.filter(**filters).order_by("pk").values_list(*RecordValues._fields), ""
    while records := [RecordValues(*row) for row in rows.filter(pk__gt=last)[:CHUNK]]:
        yield records
        last = records[-1].bibcode


def documents(tracker: Tracker) -> Iterator[Document]:
    """Yields the document of every stored record, and counts it as work done."""
    for records in stored():
        yield from _with_stored_counts(records)
        tracker.advance(len(records))


def _prepare_core(tracker: Tracker) -> None:
    solr = get_solr()
    if rebuilding.is_outdated(BIBLIOGRAPHY) or (Record.objects.exists() and collections.missing(solr, CORES)):
        _rebuild(tracker)
    collections.ensure(solr, CORES)


def _rebuild(tracker: Tracker) -> int:
    tracker.phase("Indexing records", Record.objects.count())
    return rebuilding.rebuild_from(BIBLIOGRAPHY, documents(tracker))


def _records(paths: Sequence[Path], problems: list[str]) -> Iterator[RecordValues]:
    for path in paths:
        empty = True
        try:
            for place, found in files.records(path):
                empty = False
                if isinstance(found, Refused):
                    problems.append(f"{path}, {place}: {found}")
                else:
                    yield found
        except (OSError, Refused) as error:
            problems.append(f"{path}: {getattr(error, 'strerror', None) or error}")
        else:
            if empty:
                problems.append(f"{path}: It holds no records in {files.FORMATS}.")


def _journal_names(record: RecordValues) -> tuple[str, ...]:
    # Without a volume, `pub` is a publisher, a school or a meeting rather than a journal.
    return (record.pub, record.bibstem) if record.volume and record.doctype == "article" else ()


def _add_names(names: Iterable[tuple[str, str]]) -> None:
    """A journal that has no bibstem goes by its name."""
    keyed = {(key, stem_key(stem)[:200] or key): name for stem, name in names if (key := name_key(name))}
    rows = (JournalName(key=key, bibstem=stem, name=name) for (key, stem), name in keyed.items())
    JournalName.objects.bulk_create(rows, batch_size=300, ignore_conflicts=True)
