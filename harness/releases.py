"""Installations that run the code of an earlier commit."""

import io
import subprocess
import tarfile
from contextlib import chdir
from pathlib import Path
from typing import Any

from harness import ROOT
from harness.site import Site
from iaticloud.errors import Refused

LAST_RELEASE = "aaaa2ea"  # 0.2.0


def unpacked(commit: str, folder: Path) -> Path:
    """Write the commit's files into the folder. Raises `Refused` if the checkout lacks the commit."""
    archived = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archived.returncode:
        raise Refused(f"This needs the project's Git history: {archived.stderr.decode().strip()}")
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


class Checkout(Site):
    """A site's home and settings, with the code of another folder."""

    def __init__(self, source: Path, site: Site) -> None:
        super().__init__(site.home, **site.env | {"PYTHONPATH": str(source)})
        self.source = source

    def run(self, *arguments: object, **options: Any) -> subprocess.CompletedProcess[str]:
        # Celery puts the working directory first among the places to import from.
        with chdir(self.source):
            return super().run(*arguments, **options)
