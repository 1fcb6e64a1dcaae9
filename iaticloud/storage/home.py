"""The folder that holds all of one installation's state."""

import hashlib
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

SOURCE = Path(__file__).resolve().parents[2]


def default_home() -> Path:
    """Returns `var` in a source checkout, and otherwise the user's data folder."""
    return SOURCE / "var" if (SOURCE / "run.py").exists() else platformdirs.user_data_path("iaticloud")


def stored_secret(path: Path) -> str:
    """Returns a random secret, made on first use and readable by its owner alone."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # A link fails if the name exists, so processes that start together agree on one secret.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def socket_path(wanted: Path) -> Path:
    """Returns `wanted`, or a stand-in if it is too long for a socket (104 bytes) or would not survive in a URL."""
    if re.fullmatch(r"[\w/.-]{1,100}", str(wanted), re.ASCII):
        return wanted
    # Not TMPDIR, which may be as long, and may differ between the processes that must agree on the path.
    return Path("/tmp") / f"iaticloud-{hashlib.sha256(bytes(wanted)).hexdigest()[:16]}" / wanted.name
