"""Finds the source files in a folder."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from iaticloud.errors import Refused


def modified(path: Path) -> datetime | None:
    """Returns when the file was last changed, or None if that cannot be read."""
    with suppress(OSError):
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return None


def files_under(folder: Path, extensions: Sequence[str], since: datetime | None = None) -> list[Path]:
    """Lists the visible files with an extension, given as `raw`, `.raw` or a pattern such as `*.raw`, in any case."""
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder.")
    patterns = [(each if set(each) & set("*?[") else f"*.{each.lstrip('.')}").lower() for each in extensions]
    found = [
        path
        for path in _walk(folder)
        if any(fnmatchcase(path.name.lower(), pattern) for pattern in patterns) and path.suffix != ".result"
    ]
    return sorted(path for path in found if since is None or (modified(path) or since) >= since)


def _walk(folder: Path) -> Iterator[Path]:
    """Linked folders are followed, once each. A folder that cannot be listed is an error, not an empty one."""

    def refuse(error: OSError) -> None:
        raise Refused(f"{error.filename} cannot be listed: {error.strerror}.")

    seen = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        targets = {Path(parent, name).resolve(): name for name in folders if not name.startswith(".")}
        folders[:] = [name for target, name in targets.items() if target not in seen]
        seen.update(targets)
        yield from (Path(parent, name) for name in names if not name.startswith("."))
