"""Reads a file from wherever it is, and keeps a compressed copy in Django's storage."""

import hashlib
import os
import secrets
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any

import zstandard
from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from direct_indexing.sources.catalogue import Location
from iaticloud.errors import Refused

PIECE_BYTES = 1 << 20
STORED_FOLDER = "iati"
# Uploads wait here for their task, so that they are not taken for files that a crash left behind.
UPLOADS_FOLDER = "uploads"
# What a damaged, encrypted or vanished file raises.
UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, zstandard.ZstdError)


class Unavailable(Refused):
    """The file could not be had."""


@dataclass(frozen=True)
class Copy:
    """A file that has been fetched, held compressed."""

    compressed: IO[bytes]
    sha1: str
    size: int
    is_as_listed: bool = True  # false for a file that has changed since the feed took its hash

    def open(self) -> IO[bytes]:
        """Returns a stream of the file's own bytes, from the start."""
        self.compressed.seek(0)
        return zstandard.ZstdDecompressor().stream_reader(self.compressed, closefd=False)

    def store(self, folder: str = STORED_FOLDER) -> str:
        """Keep the copy, and return its name. That is new every time, so a write cut short damages no good copy."""
        self.compressed.seek(0)
        name = f"{folder}/{self.sha1[:2]}/{self.sha1}-{secrets.token_hex(4)}.xml.zst"
        return default_storage.save(name, File(self.compressed))


def spooled_file() -> IO[bytes]:
    """Returns a temporary file: in memory while small, then in the home, since the system's folder may be memory."""
    return tempfile.SpooledTemporaryFile(8 << 20, dir=str(settings.HOME))


@contextmanager
def copy_of(location: Location) -> Iterator[Copy]:
    """Gives the file, compressed, once it is known to have arrived undamaged."""
    with _fetched(location) as copy:
        if copy.is_as_listed:
            yield copy
            return
    if "url" not in location:
        raise Unavailable("The dump's copy does not match the hash that the feed lists.")
    # The feed overwrites its files hours before it lists their hashes. A changed file is the same when fetched twice,
    # and a damaged download is not.
    with _fetched(location) as second:
        if not second.is_as_listed and second.sha1 != copy.sha1:
            raise Unavailable("The download matches neither the hash that the feed lists nor a second download.")
        yield second


@contextmanager
def _fetched(location: Location) -> Iterator[Copy]:
    with spooled_file() as spool:
        digest, size = hashlib.sha1(), 0
        with zstandard.ZstdCompressor(level=1, write_checksum=True).stream_writer(spool, closefd=False) as writer:
            for piece in pieces(location, settings.IATI_MAX_FILE_BYTES):
                digest.update(piece)
                size += len(piece)
                writer.write(piece)
        sha1 = digest.hexdigest()
        yield Copy(spool, sha1, size, is_as_listed=location.get("sha1", sha1).lower() == sha1)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Gives an empty folder beside the stored files, where workers see it. Only the holder of the lock uses one."""
    folder = Path(settings.MEDIA_ROOT, "scratch")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def is_shared(location: Location) -> bool:
    """Returns whether a worker that shares only the storage with us can read the file."""
    if "path" not in location:
        return True
    path = Path(location["path"])
    return isinstance(default_storage, FileSystemStorage) and path.is_relative_to(default_storage.location)


@contextmanager
def opened_stored(name: str) -> Iterator[IO[bytes]]:
    """Gives a stream of a stored file's own bytes."""
    with ExitStack() as opened:
        yield _open(Location(stored=name), opened)[0]


def read_whole(location: Location, max_bytes: int) -> bytes:
    """Returns the bytes of a file. Raises `Refused` if it is larger than `max_bytes` or cannot be had."""
    return b"".join(pieces(location, max_bytes))


def pieces(location: Location, max_bytes: int, **download_limits: Any) -> Iterator[bytes]:
    """Yields the bytes of a file in pieces. Raises `Refused` if it is larger than `max_bytes` or cannot be had."""
    if "url" in location:
        # Imported here because `requests` is slow to load, and most commands never download.
        from iaticloud.http.downloads import download

        yield from download(location["url"], max_bytes=max_bytes, trusted=location.get("trusted"), **download_limits)
        return
    too_large = Unavailable(f"The file is larger than the limit of {max_bytes >> 20} MB.")
    try:
        with ExitStack() as opened:
            stream, stated_size = _open(location, opened)
            if stated_size > max_bytes:
                raise too_large
            for piece in iter(partial(stream.read, PIECE_BYTES), b""):
                max_bytes -= len(piece)
                if max_bytes < 0:
                    raise too_large
                yield piece
    except UNREADABLE as error:
        raise Unavailable(f"The file could not be read: {getattr(error, 'strerror', None) or error}.") from error


def _open(location: Location, opened: ExitStack) -> tuple[IO[bytes], int]:
    """Returns the file's stream, and its size if that is known beforehand."""
    if "stored" in location:
        compressed = opened.enter_context(default_storage.open(location["stored"]))
        return zstandard.ZstdDecompressor().stream_reader(compressed), 0
    status = os.stat(location["path"])
    if "member" in location:
        archive = _archive(location["path"], status.st_mtime_ns, os.getpid())
        member = archive.getinfo(location["member"])
        return opened.enter_context(archive.open(member)), member.file_size
    return opened.enter_context(open(location["path"], "rb")), status.st_size


@lru_cache(maxsize=1)
def _archive(path: str, modified: int, process: int) -> zipfile.ZipFile:
    """Kept open, since reading a dump's directory takes longer than reading most of its files."""
    return zipfile.ZipFile(path)
