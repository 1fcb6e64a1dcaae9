"""Builds a draft's documents from its file alone. Of the database it reads only exchange rates and names of codes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import orjson
import zstandard

from direct_indexing.documents.building import Circumstances, build
from direct_indexing.documents.code_changes import CodeChange
from direct_indexing.documents.fields import DATASET_FIELDS, ROW_CORES
from direct_indexing.ledger import codelists
from direct_indexing.ledger.changes import family_links, identifier_of
from direct_indexing.ledger.content import identity_of
from direct_indexing.ledger.rates import current_exchange
from direct_indexing.listing_cores import as_record_fields
from direct_indexing.money.accounts import Accounts, Family
from direct_indexing.push.draft_cores import RECORD_CORES
from direct_indexing.reading.files import IatiFile
from direct_indexing.reading.records import Record, group, read_record
from direct_indexing.standard.tree import IDENTIFIER_FIELDS
from solr.fields import Document

_COUNTED_AS = {"activity": "activities", "organisation": "organisations"}


class _Held(NamedTuple):
    """A record, compressed, so that a large file takes little memory."""

    kind: str
    identity: str
    updated: str
    compressed: bytes

    def record(self) -> Record:
        return orjson.loads(zstandard.decompress(self.compressed))


class DraftFile:
    """A file that has been read to its end. Raises `UnreadableFile` if it cannot be."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.file = IatiFile(stream)
        self.counts: Counter[str] = Counter()  # under the names of `Dataset.COUNTS`
        self._held: list[_Held] = []
        self._winners: dict[str, _Held] = {}
        self._children: dict[str, set[str]] = defaultdict(set)
        for kind, element in self.file:
            identifier = identifier_of(element)
            if not identifier:
                self.counts["problems"] += 1
                continue
            record, findings = read_record(element, kind, self.file.version)
            record[IDENTIFIER_FIELDS[kind]] = identifier
            self.counts["problems"] += len(findings)
            self._hold(kind, identity_of(identifier, kind), record)
        self.counts["duplicates"] = len(self._held) - len(self._winners)

    def _hold(self, kind: str, identity: str, record: Record) -> None:
        updated = record.get("last_updated_datetime", "").removesuffix("Z")
        held = _Held(kind, identity, updated, zstandard.compress(orjson.dumps(record), 1))
        self._held.append(held)
        if identity not in self._winners or updated > self._winners[identity].updated:
            self._winners[identity] = held
        for parent, child in family_links(record, identity):
            self._children[parent].add(child)
        self.counts[_COUNTED_AS[kind]] += 1
        self.counts.update({f"{core}s": len(group(record, core)) for core in ROW_CORES})

    def documents(self, id_prefix: str, dataset: Document, load_stamp: int) -> Iterator[tuple[str, Iterable[bytes]]]:
        """Yields each public core's name with documents for its draft twin, as JSON."""
        names, exchange = codelists.current(), current_exchange()
        dataset_fields = as_record_fields(dataset, {field.name for field in DATASET_FIELDS})
        for position, held in enumerate(self._held):
            record = held.record()
            flags: Document = {}
            if self._winners[held.identity] is not held:
                flags["duplicate"] = True
            if held.kind == "activity" and record.get("reporting_org_secondary_reporter"):
                flags["secondary"] = True
            accounts = Accounts(held.kind, record, self._family_of(held), exchange, names)
            circumstances = Circumstances(f"{id_prefix}{position:07}", dataset_fields, flags, load_stamp, names)
            for core, documents in build(held.kind, record, accounts, circumstances):
                if core in RECORD_CORES:
                    yield core, documents

    def is_altered_by(self, change: CodeChange) -> bool:
        """Whether a change of the codelists gives it other documents."""
        return any(change.alters(held.record(), held.kind) for held in self._held)

    def _family_of(self, held: _Held) -> Family:
        children = sorted(child for child in self._children.get(held.identity, ()) if child in self._winners)
        return Family([self._winners[child].record() for child in children])
