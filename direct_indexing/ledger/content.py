"""How an entry's identity and content are held in the ledger."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator

import orjson
import zstandard
from django.db import connection

from direct_indexing.models import Content
from direct_indexing.reading.records import Record
from direct_indexing.standard.identifiers import plain_identifier
from iaticloud.storage.database import chunks

_PUBLISHED_DIGITS = 32


def identity_of(identifier: str, kind: str = "activity") -> str:
    """Returns what the copies of an identifier share whatever their case, spacing and invisible characters.

    A long identifier is hashed, so that the database can index the result.
    """
    folded = plain_identifier(identifier).lower()
    short = folded if len(folded) <= 200 else hashlib.sha1(folded.encode()).hexdigest()
    return f"{kind[0]}:{short}"


def entry_key(dataset_uid: str, identity: str, occurrence: int) -> str:
    """Returns the key of a dataset's entry. `occurrence` tells apart copies of an identifier within the file.

    The keys of a dataset share a prefix, which keeps its documents together in Solr's term index.
    """
    of_dataset = hashlib.sha1(dataset_uid.encode()).hexdigest()[:6]
    return of_dataset + hashlib.sha1(f"{dataset_uid} {identity} {occurrence}".encode()).hexdigest()[:12]


def content_hash(xml: bytes, reading: str) -> str:
    """Returns a hash of an element as published, followed by one of what else decides how it is read."""
    return hashlib.sha1(xml).hexdigest()[:_PUBLISHED_DIGITS] + f"{zlib.crc32(reading.encode()):08x}"


def published_digest(content_hash: str) -> str:
    """Returns the part of a content hash that only a publisher can change."""
    return content_hash[:_PUBLISHED_DIGITS]


def _contents(column: str, keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    decompress = zstandard.ZstdDecompressor().decompress
    for chunk in chunks(keys):
        # Each parent asks for its children, and building the query with the ORM costs more than running it.
        with connection.cursor() as cursor:
            places = ", ".join(["%s"] * len(chunk))
            cursor.execute(
                f'SELECT entry_id, "{column}" FROM {Content._meta.db_table} WHERE entry_id IN ({places})', chunk
            )
            found = dict(cursor.fetchall())
        yield from ((key, decompress(found[key])) for key in chunk if key in found)


def records(keys: Iterable[str]) -> Iterator[tuple[str, Record]]:
    """Yields each key with its record, in the order given. Keys that have left the ledger are passed over."""
    return ((key, orjson.loads(text)) for key, text in _contents("record", keys))


def published_xml(keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Yields each key with its element as the file has it, in UTF-8, in the order given."""
    return _contents("xml", keys)
