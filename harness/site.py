"""An installation, driven from outside as an operator would."""

import json
import os
import secrets
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

import psycopg2

from harness import ROOT
from harness.servers import background, free_port, wait_for
from solr import collections
from solr.client import Solr
from solr.server import is_free


class Site:
    source = ROOT  # the code that it runs

    def __init__(self, home: Path, **settings: str) -> None:
        self.home = home
        home.mkdir(parents=True, exist_ok=True)
        self.env = {**os.environ, "IATICLOUD_HOME": str(home), "PYTHONPATH": str(ROOT), "SOLR_LINGER_SECONDS": "0"}
        self.env |= settings

    def command(self, *arguments: object) -> list[str]:
        return [sys.executable, str(self.source / "manage.py"), *map(str, arguments)]

    def run(
        self, *arguments: object, check: bool = True, timeout: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(self.command(*arguments), env=self.env, capture_output=True, text=True, timeout=timeout)
        if check and done.returncode:
            raise AssertionError(f"{arguments} exited with {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json").stdout)

    def python(self, code: str, timeout: float | None = None) -> str:
        """What the code prints, run with Django set up and every model imported."""
        return self.run("shell", "--verbosity=0", "-c", code, timeout=timeout).stdout.strip()

    def rows(self, query: str) -> list[Any]:
        """The result of a query on the site's database."""
        url = self.env.get("DATABASE_URL")
        database: Any = psycopg2.connect(url) if url else sqlite3.connect(self.home / "database.sqlite3", timeout=60)
        with closing(database):
            cursor = database.cursor()
            cursor.execute(query)
            return cursor.fetchall()

    def start(
        self, module: str, *arguments: str, log: str, stop: int = signal.SIGKILL, **settings: str
    ) -> AbstractContextManager[subprocess.Popen[bytes]]:
        with (self.home / f"{log}.log").open("ab") as output:
            descriptor = os.dup(output.fileno())
        command = [sys.executable, "-m", module, *arguments]
        return background(command, stop, env=self.env | settings, cwd=self.source, stdout=descriptor, stderr=descriptor)

    def worker(self, *options: str, **settings: Any) -> AbstractContextManager[subprocess.Popen[bytes]]:
        """A Celery worker on every queue, unless the options say otherwise. Its log is worker.log in the home."""
        name = f"{secrets.token_hex(4)}@%h"
        quick = ("--without-mingle", "--without-gossip", "--loglevel=INFO", "--concurrency=3", f"--hostname={name}")
        return self.start("celery", "-A", "iaticloud", "worker", *quick, *options, log="worker", **settings)

    def beat(self, **settings: Any) -> AbstractContextManager[subprocess.Popen[bytes]]:
        return self.start("celery", "-A", "iaticloud", "beat", "--max-interval=1", log="beat", **settings)

    @contextmanager
    def web(self, *options: str, **settings: Any) -> Iterator[str]:
        """The address of a gunicorn."""
        port = free_port()
        arguments = ("iaticloud.wsgi", f"--bind=127.0.0.1:{port}", "--threads=16", "--preload", *options)
        with self.start("gunicorn", *arguments, log="web", **settings):
            wait_for(lambda: not is_free(port), what="gunicorn")
            yield f"http://127.0.0.1:{port}"

    @property
    def solr(self) -> Solr:
        return Solr(self.env["SOLR_URL"].split(","), self.env.get("SOLR_PREFIX", ""))


@contextmanager
def site_on(solr_url: str, home: Path, **settings: str) -> Iterator[Site]:
    """A new installation, with cores of its own in a Solr that is already running."""
    site = Site(home, SOLR_URL=solr_url, SOLR_PREFIX=f"s{secrets.token_hex(3)}_", **settings)
    try:
        yield site
    finally:
        drop_cores(site.solr)


def drop_cores(solr: Solr) -> None:
    for core in collections.aliases(solr):
        solr.admin("collections", action="DELETEALIAS", name=solr.prefix + core)
    for name in solr.admin("collections", action="LIST")["collections"]:
        if name.startswith(solr.prefix):
            solr.admin("collections", action="DELETE", name=name)


@contextmanager
def browser() -> Iterator[Any]:
    """Playwright, driving the system's Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        try:
            yield chromium
        finally:
            chromium.close()
