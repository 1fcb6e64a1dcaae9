"""Finds how a file differs from its dataset's entries, and records the differences in the ledger."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import orjson
import zstandard
from django.db import connection
from lxml import etree

from direct_indexing.ledger import content, organisation_claims, pending
from direct_indexing.ledger.content import entry_key, identity_of
from direct_indexing.ledger.problems import Row, problem_rows
from direct_indexing.models import Content, Dataset, Entry, FundingLink, Link, Problem
from direct_indexing.money.organisations import reporter_of
from direct_indexing.money.payments import INCOMING, OUTGOING, activities_named
from direct_indexing.organisations.claims import Claim, claims_in
from direct_indexing.reading.files import IatiFile, line_of
from direct_indexing.reading.records import READER_VERSION, Finding, Record, group, read_record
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


def compare(dataset: Dataset, file: IatiFile, force: bool, spool: IO[bytes]) -> Changes:
    """Read a file to its end and return how it differs from the ledger. With `force`, every element counts as changed.

    Only an element whose hash is new is read into a record, which is what makes a second load quick.
    """
    known = {row.key: row for row in dataset.entries.values_list("key", "content_hash", "line", "removed", named=True)}
    changes = Changes(spool)
    occurrences: Counter[str] = Counter()
    compress = zstandard.ZstdCompressor(level=1).compress
    unnamed, unchanged = [], []
    reading = f"{READER_VERSION} {file.version}"
    for position, (kind, element) in enumerate(file, 1):
        line = line_of(element) + file.skipped_lines
        identifier = identifier_of(element)
        if not identifier:
            unnamed.append(_refusal(element, kind, position, line))
            continue
        identity = identity_of(identifier, kind)
        key = entry_key(dataset.uid, identity, occurrences[identity])
        occurrences[identity] += 1
        xml = etree.tostring(element, encoding="utf-8", with_tail=False)
        content_hash = content.content_hash(xml, reading)
        if earlier := known.pop(key, None):
            if earlier.content_hash == content_hash and not (force or earlier.removed):
                if line != earlier.line:
                    changes.moved.append((line - earlier.line, key))
                unchanged.append(key)
                continue
            changes.replaced.append(key)
        record, findings = read_record(element, kind, file.version)
        record[IDENTIFIER_FIELDS[kind]] = identifier
        names = {"key": key, "dataset_id": dataset.pk, "kind": kind, "identifier": identifier, "identity": identity}
        changes.entries.append(names | {"line": line, "size": len(xml), "content_hash": content_hash} | _facts(record))
        changes.contents.append((key, spool.write(compress(xml)), spool.write(compress(orjson.dumps(record)))))
        changes.claims |= claims_in(record)
        changes.funding_links += ((key, *link) for link in funding_links(record, identity))
        changes.links += ((key, *link) for link in family_links(record, identity))
        changes.problems += problem_rows(dataset.pk, key, identifier, Stage.RECORD, findings, file.skipped_lines)
    strays = [Finding("not in the Standard", line, tag, "", "not indexed") for line, tag in file.strays]
    extensions = [Finding("extension", 1, "xmlns", name, _EXTENSION) for name in sorted(file.namespaces)]
    changes.problems += problem_rows(dataset.pk, None, "", Stage.FILE, unnamed + strays + extensions)
    changes.gone = list(known)
    if changes.entries or changes.gone:
        changes.claims |= organisation_claims.of_entries(unchanged)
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
