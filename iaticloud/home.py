"""The folder that holds all of one installation's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

SOURCE = Path(__file__).resolve().parent.parent


def default_home() -> Path:
    return SOURCE / "var" if (SOURCE / "run.py").exists() else platformdirs.user_data_path("iaticloud")


def stored_secret(path: Path) -> str:
    """A random secret, made on first use and readable by its owner alone."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # A link fails if the name exists, so processes that start together agree on one secret.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
