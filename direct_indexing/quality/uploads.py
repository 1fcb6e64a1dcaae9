"""Validates an uploaded file within limits of size, rate and time, and keeps nothing of it.

The work is done by a process of low priority. In a thread of the web server it would slow every search there.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import orjson
from django.conf import settings
from django.http import HttpRequest

from iaticloud.api.interface import RequestRate, TooBusy, client_of
from iaticloud.errors import Refused

LARGEST_UPLOAD_BYTES = 60 << 20
SECONDS_TO_RECEIVE = 300
SECONDS_TO_VALIDATE = 120
# An upload holds one of the web server's threads from its first byte, and they are validated one at a time.
UPLOADS_AT_ONCE = 4
_PIECE_BYTES = 1 << 16
_PACKAGES_FOLDER = Path(__file__).parents[2]

_rate = RequestRate("VALIDATIONS_PER_MINUTE")
_upload_slots = threading.BoundedSemaphore(UPLOADS_AT_ONCE)
_validating = threading.Lock()


class TooLarge(Refused):
    """The file is past the limit of size, or of the time that validating it may take."""


@contextmanager
def admitted(request: HttpRequest, spare_bytes: int = 0) -> Iterator[None]:
    """Holds a slot for an upload, before any of it is read. `spare_bytes` allows for a form around the file."""
    length = request.META.get("CONTENT_LENGTH") or ""
    if length.isdecimal():
        _check_size(int(length) - spare_bytes)
    _rate.count(client_of(request))
    if not _upload_slots.acquire(blocking=False):
        raise TooBusy("Several other files are being checked. Try again shortly.")
    try:
        if connection := request.META.get("gunicorn.socket"):
            connection.settimeout(settings.API_STALL_SECONDS)
        yield
    finally:
        _upload_slots.release()


@contextmanager
def received(stream: IO[bytes] | HttpRequest) -> Iterator[IO[bytes]]:
    """Gives the stream's bytes in a file that has no name, and is gone when the block ends."""
    deadline = time.monotonic() + SECONDS_TO_RECEIVE
    with tempfile.TemporaryFile(dir=settings.HOME) as file:
        while piece := stream.read(_PIECE_BYTES):
            file.write(piece)
            _check_size(file.tell())
            if time.monotonic() > deadline:
                raise Refused(f"The upload took longer than the limit of {SECONDS_TO_RECEIVE} seconds.")
        file.flush()
        yield file


def _check_size(size: int) -> None:
    if size > LARGEST_UPLOAD_BYTES:
        limit = f"{LARGEST_UPLOAD_BYTES >> 20} MiB"
        raise TooLarge(f"The file is larger than the limit of {limit}. The validate command takes a file of any size.")


def validate(file: IO[bytes], **form: bool) -> tuple[int, bytes]:
    """Returns the official protocol's status for a file, and its report as JSON. See `upload_process` for `form`."""
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    command = [sys.executable, "-m", "direct_indexing.quality.upload_process", orjson.dumps(form).decode()]
    with _validating:
        try:
            done = subprocess.run(
                command,
                stdin=file,
                stdout=subprocess.PIPE,
                cwd=_PACKAGES_FOLDER,
                env=_environment(),
                timeout=SECONDS_TO_VALIDATE,
                check=True,
            )
        except subprocess.TimeoutExpired:
            limit = f"{SECONDS_TO_VALIDATE} seconds"
            raise TooLarge(f"The file could not be checked in {limit}. The validate command has no limit.") from None
    status, _, report = done.stdout.partition(b"\n")
    return int(status), report


def _environment() -> dict[str, str]:
    # The home may have been given as a path from another folder.
    return {**os.environ, "IATICLOUD_HOME": str(settings.HOME)}
