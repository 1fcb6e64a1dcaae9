"""Finds how a file differs from its dataset's entries, and records the differences in the ledger."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import orjson
import zstandard
from django.db import connection
from lxml import etree

from direct_indexing.ledger import content, organisation_claims, outlines, pending
from direct_indexing.ledger.content import entry_key, identity_of
from direct_indexing.ledger.problems import Row, problem_rows
from direct_indexing.models import Content, Dataset, Entry, FundingLink, Link, Problem
from direct_indexing.money.organisations import reporter_of
from direct_indexing.money.payments import INCOMING, OUTGOING, activities_named
from direct_indexing.organisations.claims import Claim, claims_in
from direct_indexing.reading.files import IatiFile, line_of
from direct_indexing.reading.records import READER_VERSION, Finding, Record, group, read_record
from direct_indexing.reading.skimming import Outline, Skimmer, Summary
from direct_indexing.reading.values import read_code
from direct_indexing.standard.tree import IDENTIFIER_FIELDS
from iaticloud.storage.database import chunks, insert_rows

Stage = Problem.Stage

_EXTENSION = "what is in this namespace is not indexed; it stays in the published XML"
_ROW_TAGS = ("transaction", "budget", "result")
_PARENT, _CHILD = "1", "2"  # in the codelist RelatedActivityType


@dataclass
class Changes:
    """Rows for the ledger's tables, held until the file has proved whole."""

    spool: IO[bytes]  # the contents, compressed, so that a large file needs no more memory than a small one
    entries: list[dict[str, Any]] = field(default_factory=list)  # by column
    contents: list[tuple[str, int, int]] = field(default_factory=list)  # key, and lengths in the spool
    links: list[tuple[str, str, str]] = field(default_factory=list)
    funding_links: list[tuple[str, str, str, str]] = field(default_factory=list)
    problems: list[Row] = field(default_factory=list)
    moved: list[tuple[int, str]] = field(default_factory=list)  # lines moved by, and key
    gone: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    claims: set[Claim] = field(default_factory=set)  # of the whole file, changed or not
    outline: Outline = field(default_factory=dict)


def compare(dataset: Dataset, file: IatiFile, force: bool, spool: IO[bytes], outline: Outline | None) -> Changes:
    """Read a file to its end and return how it differs from the ledger. With `force`, every element counts as changed.

    Only an element whose hash is new is read into a record. Given the `outline` of the file's last version, those
    whose bytes are the same are not even parsed, and the changes have the new outline.
    """
    comparison = _Comparison(dataset, file, force, spool)
    if outline is None:
        for kind, element in file:
            comparison.take(kind, element)
    else:
        skimmer = Skimmer(file, outline, comparison.keep_if_unchanged)
        for kind, element in file.records(skimmer.pieces()):
            skimmer.note(element, comparison.take(kind, element))
        comparison.changes.outline = skimmer.outline
    return comparison.finish()


class _Comparison:
    """Takes a file's records in order, and sets each beside the dataset's entry of the same key."""

    def __init__(self, dataset: Dataset, file: IatiFile, force: bool, spool: IO[bytes]) -> None:
        self.changes = Changes(spool)
        self._dataset, self._file, self._force = dataset, file, force
        entries = dataset.entries.values_list("key", "content_hash", "line", "removed", named=True)
        self._unmet = {entry.key: entry for entry in entries}
        self._occurrences: Counter[str] = Counter()
        self._unchanged: list[str] = []
        self._unnamed: list[Finding] = []
        self._compress = zstandard.ZstdCompressor(level=1).compress

    def take(self, kind: str, element: etree._Element) -> Summary | None:
        """Compare the file's next record, and return its summary unless it is refused."""
        line = line_of(element) + self._file.skipped_lines
        identifier = identifier_of(element)
        if not identifier:
            position = len(self._unchanged) + len(self.changes.entries) + len(self._unnamed) + 1
            self._unnamed.append(_refusal(element, kind, position, line))
            return None
        xml = etree.tostring(element, encoding="utf-8", with_tail=False)
        summary = Summary(kind, identifier, content.content_hash(xml, f"{READER_VERSION} {self._file.version}"), line)
        if not self.keep_if_unchanged(summary):
            self._read(element, xml, summary)
        return summary

    def keep_if_unchanged(self, summary: Summary) -> bool:
        """Returns whether the ledger has the file's next record as it is. If so, that record is dealt with."""
        identity, key = self._next_names(summary)
        earlier = self._unmet.get(key)
        if earlier is None or earlier.content_hash != summary.content_hash or earlier.removed or self._force:
            return False
        del self._unmet[key]
        self._occurrences[identity] += 1
        self._unchanged.append(key)
        if summary.line != earlier.line:
            self.changes.moved.append((summary.line - earlier.line, key))
        return True

    def _next_names(self, summary: Summary) -> tuple[str, str]:
        identity = identity_of(summary.identifier, summary.kind)
        return identity, entry_key(self._dataset.uid, identity, self._occurrences[identity])

    def _read(self, element: etree._Element, xml: bytes, summary: Summary) -> None:
        changes, dataset = self.changes, self._dataset.pk
        identity, key = self._next_names(summary)
        self._occurrences[identity] += 1
        if self._unmet.pop(key, None):
            changes.replaced.append(key)
        record, findings = read_record(element, summary.kind, self._file.version)
        record[IDENTIFIER_FIELDS[summary.kind]] = summary.identifier
        names = {"key": key, "dataset_id": dataset, "identity": identity, "size": len(xml)}
        changes.entries.append(names | summary._asdict() | _facts(record))
        xml_length = changes.spool.write(self._compress(xml))
        changes.contents.append((key, xml_length, changes.spool.write(self._compress(orjson.dumps(record)))))
        changes.claims |= claims_in(record)
        changes.funding_links += ((key, *link) for link in funding_links(record, identity))
        changes.links += ((key, *link) for link in family_links(record, identity))
        shift = self._file.skipped_lines
        changes.problems += problem_rows(dataset, key, summary.identifier, Stage.RECORD, findings, shift)

    def finish(self) -> Changes:
        """Returns the changes, with what only the whole file shows."""
        changes, file = self.changes, self._file
        strays = [Finding("not in the Standard", line, tag, "", "not indexed") for line, tag in file.strays]
        extensions = [Finding("extension", 1, "xmlns", name, _EXTENSION) for name in sorted(file.namespaces)]
        changes.problems += problem_rows(self._dataset.pk, None, "", Stage.FILE, self._unnamed + strays + extensions)
        changes.gone = list(self._unmet)
        if self._unchanged and (changes.entries or changes.gone):
            outgoing = changes.replaced + changes.gone
            changes.claims = organisation_claims.after_change(self._dataset, changes.claims, self._unchanged, outgoing)
        return changes


def identifier_of(element: etree._Element) -> str | None:
    """Returns the identifier of an activity or organisation, if it has one."""
    candidates = element.iterchildren("{*}iati-identifier", "{*}organisation-identifier")
    return next(filter(None, (read_code("".join(each.itertext()))[0] for each in candidates)), None)


def _refusal(element: etree._Element, kind: str, position: int, line: int) -> Finding:
    held = ", ".join(f"{len(element.findall(f'{{*}}{tag}'))} {tag}s" for tag in _ROW_TAGS)
    text = " ".join(str(element.xpath("string(*[local-name() = 'title'])")).split())
    action = f"refused: {kind} {position} of the file has no identifier ({held})"
    return Finding("no identifier", line, IDENTIFIER_FIELDS[kind].replace("_", "-"), text, action)


def _facts(record: Record) -> dict[str, Any]:
    """Returns the columns of an entry that come from its record, and that make it due to be written."""
    return {
        "secondary": record.get("reporting_org_secondary_reporter", False),
        "reporter": record.get("reporting_org_ref", "").lower(),
        "updated": record.get("last_updated_datetime", "").removesuffix("Z"),
        **{f"{tag}s": len(group(record, tag)) for tag in _ROW_TAGS},
        "removed": False,
        "pending": True,
    }


def family_links(record: Record, identity: str) -> set[tuple[str, str]]:
    """Returns the identities of the parent and the child in each link that the activity declares."""
    links = set()
    for related in group(record, "related_activity"):
        relation = related.get("related_activity_type")
        if relation == _PARENT:
            links.add((identity_of(related.get("related_activity_ref", "")), identity))
        elif relation == _CHILD:
            links.add((identity, identity_of(related.get("related_activity_ref", ""))))
    return links - {(identity, identity)}


def funding_links(record: Record, identity: str) -> set[tuple[str, str, str]]:
    """Returns the payer's and the receiver's identity in each link that the transactions declare, and the reporter."""
    links = {(identity_of(payer), identity) for payer in activities_named(record, INCOMING)}
    links |= {(identity, identity_of(receiver)) for receiver in activities_named(record, OUTGOING)}
    return {(payer, receiver, reporter_of(record).key) for payer, receiver in links if payer != receiver}


def apply(dataset: Dataset, changes: Changes) -> None:
    """Write a file's changes to the ledger's tables. The caller holds a transaction."""
    if dataset.loaded:
        Problem.objects.filter(dataset=dataset, stage=Stage.FILE).delete()
    forget_details(changes.replaced + changes.gone)
    for keys in chunks(changes.gone):
        pending.entries_removed(Entry.objects.filter(key__in=keys))
    with connection.cursor() as cursor:
        cursor.executemany(f'UPDATE {Entry._meta.db_table} SET line = line + %s WHERE "key" = %s', changes.moved)
        cursor.executemany(f"UPDATE {Problem._meta.db_table} SET line = line + %s WHERE entry_id = %s", changes.moved)
    if changes.entries:
        insert_rows(Entry, list(changes.entries[0]), (list(row.values()) for row in changes.entries), replace_on="key")
    changes.spool.seek(0)
    contents = ((key, changes.spool.read(xml), changes.spool.read(record)) for key, xml, record in changes.contents)
    insert_rows(Content, ("entry_id", "xml", "record"), contents, replace_on="entry_id")
    insert_rows(Link, ("entry_id", "parent", "child"), changes.links)
    insert_rows(FundingLink, ("entry_id", "payer", "receiver", "reporter"), changes.funding_links)
    insert_rows(Problem, Problem.COLUMNS, changes.problems)
    outlines.save(dataset, changes.outline)
    if changes.entries or changes.gone:
        organisation_claims.save(dataset, changes.claims)


def forget_details(keys: Iterable[str]) -> None:
    """Drop the problems and links of entries that have changed or gone. The parents that they named must follow."""
    for chunk in chunks(keys):
        links = Link.objects.filter(entry_id__in=chunk)
        pending.links_dropped(links)
        links.delete()
        FundingLink.objects.filter(entry_id__in=chunk).delete()
        Problem.objects.filter(entry_id__in=chunk).delete()
