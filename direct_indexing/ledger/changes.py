"""Finds how a file differs from its dataset's entries, and records the differences in the ledger."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import orjson
import zstandard
from django.db import connection
from lxml import etree

from direct_indexing.ledger.content import entry_key, identity_of
from direct_indexing.ledger.problems import problem_rows
from direct_indexing.models import Content, Dataset, Entry, Link, Problem
from direct_indexing.reading.files import IatiFile, line_of
from direct_indexing.reading.records import READER_VERSION, Finding, Record, group, read_record
from direct_indexing.reading.values import read_code
from direct_indexing.standard.tree import IDENTIFIER_FIELDS
from iaticloud.storage.database import chunks, insert_rows

_ENTRY_COLUMNS = (
    "key dataset_id kind identifier identity line size content_hash secondary reporter updated transactions budgets "
    "results removed pending"
).split()
_EXTENSION = "what is in this namespace is not indexed; it stays in the published XML"
_ROW_TAGS = ("transaction", "budget", "result")


@dataclass
class Changes:
    """Rows for the ledger's tables, held until the file has proved whole."""

    spool: IO[bytes]  # the contents, compressed, so that a large file needs no more memory than a small one
    entries: list[tuple[Any, ...]] = field(default_factory=list)
    contents: list[tuple[str, int, int]] = field(default_factory=list)  # key, and lengths in the spool
    links: list[tuple[str, str, str]] = field(default_factory=list)
    problems: list[tuple[Any, ...]] = field(default_factory=list)
    moved: list[tuple[int, str]] = field(default_factory=list)  # lines moved by, and key
    gone: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)


def compare(dataset: Dataset, file: IatiFile, force: bool, spool: IO[bytes]) -> Changes:
    columns = dataset.entries.values_list("key", "content_hash", "line", "removed")
    known = {key: (None if removed or force else content_hash, line) for key, content_hash, line, removed in columns}
    changes = Changes(spool)
    occurrences: Counter[str] = Counter()
    compress = zstandard.ZstdCompressor(level=1).compress
    salt = f"{READER_VERSION} {file.version} ".encode()
    unnamed = []
    for position, (kind, element) in enumerate(file, 1):
        line = line_of(element) + file.skipped_lines
        if not (identifier := identifier_of(element)):
            unnamed.append(_refusal(element, kind, position, line))
            continue
        identity = identity_of(identifier, kind)
        key = entry_key(dataset.uid, identity, occurrences[identity])
        occurrences[identity] += 1
        xml = etree.tostring(element, encoding="utf-8", with_tail=False)
        content_hash = hashlib.sha1(salt + xml).hexdigest()
        known_hash, known_line = known.pop(key, ("", 0))
        if content_hash == known_hash:
            if line != known_line:
                changes.moved.append((line - known_line, key))
            continue
        if known_hash != "":
            changes.replaced.append(key)
        record, findings = read_record(element, kind, file.version)
        record[IDENTIFIER_FIELDS[kind]] = identifier
        changes.entries.append(
            (key, dataset.pk, kind, identifier, identity, line, len(xml), content_hash, *_facts(record))
        )
        changes.contents.append((key, spool.write(compress(xml)), spool.write(compress(orjson.dumps(record)))))
        changes.links += ((key, *link) for link in _links(record, identity))
        changes.problems += problem_rows(dataset.pk, key, identifier, "record", findings, file.skipped_lines)
    strays = [Finding("not in the Standard", line, tag, "", "not indexed") for line, tag in file.strays]
    extensions = [Finding("extension", 1, "xmlns", name, _EXTENSION) for name in sorted(file.namespaces)]
    changes.problems += problem_rows(dataset.pk, None, "", "file", unnamed + strays + extensions)
    changes.gone = list(known)
    return changes


def identifier_of(element: etree._Element) -> str | None:
    """The identifier of an activity or organisation, if it has one."""
    candidates = element.iterchildren("{*}iati-identifier", "{*}organisation-identifier")
    return next(filter(None, (read_code("".join(each.itertext()))[0] for each in candidates)), None)


def _refusal(element: etree._Element, kind: str, position: int, line: int) -> Finding:
    held = ", ".join(f"{len(element.findall(f'{{*}}{tag}'))} {tag}s" for tag in _ROW_TAGS)
    title = element.find("{*}title")
    text = "" if title is None else " ".join("".join(title.itertext()).split())
    action = f"refused: {kind} {position} of the file has no identifier ({held})"
    return Finding("no identifier", line, IDENTIFIER_FIELDS[kind].replace("_", "-"), text, action)


def _facts(record: Record) -> tuple[Any, ...]:
    return (
        record.get("reporting_org_secondary_reporter", False),
        record.get("reporting_org_ref", "").lower(),
        record.get("last_updated_datetime", "").removesuffix("Z"),
        *(len(group(record, tag)) for tag in _ROW_TAGS),
        False,
        True,
    )


def _links(record: Record, identity: str) -> set[tuple[str, str]]:
    """Parent and child."""
    links = set()
    for related in group(record, "related_activity"):
        relation = related.get("related_activity_type")
        if relation in ("1", "2") and (other := identity_of(related.get("related_activity_ref", ""))) != identity:
            links.add((other, identity) if relation == "1" else (identity, other))
    return links


def apply(dataset: Dataset, changes: Changes) -> None:
    if dataset.loaded:
        Problem.objects.filter(dataset=dataset, stage=Problem.Stage.FILE).delete()
    forget_details(changes.replaced + changes.gone)
    for keys in chunks(changes.gone):
        Entry.objects.filter(key__in=keys).update(removed=True, pending=True)
    with connection.cursor() as cursor:
        cursor.executemany(f'UPDATE {Entry._meta.db_table} SET line = line + %s WHERE "key" = %s', changes.moved)
        cursor.executemany(f"UPDATE {Problem._meta.db_table} SET line = line + %s WHERE entry_id = %s", changes.moved)
    insert_rows(Entry, _ENTRY_COLUMNS, changes.entries, replace_on="key")
    changes.spool.seek(0)
    contents = ((key, changes.spool.read(xml), changes.spool.read(record)) for key, xml, record in changes.contents)
    insert_rows(Content, ("entry_id", "xml", "record"), contents, replace_on="entry_id")
    insert_rows(Link, ("entry_id", "parent", "child"), changes.links)
    insert_rows(Problem, Problem.COLUMNS, changes.problems)


def forget_details(keys: Iterable[str]) -> None:
    """Drop the problems and links of entries that have changed or gone. The parents that they named must follow."""
    for chunk in chunks(keys):
        links = Link.objects.filter(entry_id__in=chunk)
        Entry.objects.filter(identity__in=links.values("parent")).update(pending=True)
        links.delete()
        Problem.objects.filter(entry_id__in=chunk).delete()
