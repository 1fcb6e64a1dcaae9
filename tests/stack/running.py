"""A `serve` process, as the tests look into it."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

from harness import ROOT
from harness.servers import wait_for
from harness.serving import served

EXAMPLES = ROOT / "examples" / "iati"


def with_examples(feed):
    for path in EXAMPLES.glob("*/*.xml"):
        feed.files[f"{path.parent.name}/{path.stem}"] = path.read_bytes()
    return feed


def health(url):
    try:
        return requests.get(f"{url}/health", timeout=20).json()
    except requests.ConnectionError:
        return {"ok": False, "down": ["web"]}


def first_password(output):
    return re.search(r"Password: (\S+)", output)[1]


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@dataclass
class Stack:
    process: subprocess.Popen
    log: Path
    url: str

    @property
    def output(self):
        return self.log.read_text()

    @property
    def flower(self):
        return re.search(r"Flower: (\S+)/", self.output)[1]

    def processes(self):
        return list(filter(is_running, psutil.Process(self.process.pid).children(recursive=True)))

    def named(self, text):
        """The first of its own processes whose command line has the text."""
        return next(each for each in self.processes() if text in " ".join(each.cmdline()))

    def writer_of(self, log):
        return next(each for each in self.processes() if any(file.path.endswith(log) for file in each.open_files()))

    def wait_until_healthy(self):
        wait_for(lambda: health(self.url)["ok"], 180, "every part")


@contextmanager
def serving(site):
    with served(site) as started:
        yield Stack(*started)


def log_in(page, url, password):
    page.goto(f"{url}/admin/")
    page.fill("#id_username", "admin")
    page.fill("#id_password", password)
    page.click("input[type=submit]")
    page.wait_for_selector("#services")
