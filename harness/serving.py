"""A `serve` process, and the settings that keep it on loopback."""

import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from harness.feed import Feed
from harness.servers import background, free_port, wait_for
from harness.site import Site


def loopback_only(feed: Feed) -> dict[str, str]:
    """Beat may fire any daily task while the stack runs, so every remote address leads to the stand-in."""
    remote = [name for name in dir(settings) if name.isupper() and str(getattr(settings, name)).startswith("https://")]
    return {name: f"{feed.service.url}/{name}" for name in remote} | feed.settings


@contextmanager
def served(site: Site) -> Iterator[tuple[subprocess.Popen[bytes], Path, str]]:
    """Gives the process, the file with its output, and its address, once it is ready."""
    port, log = free_port(), site.home / "serve.out"
    command = site.command("serve", "--port", port)
    with log.open("w") as out, background(command, signal.SIGTERM, env=site.env, stdout=out, stderr=out) as process:
        wait_for(lambda: "Ready." in log.read_text() or process.poll() is not None, 1800, "serve")
        if process.poll() is not None:
            raise AssertionError(log.read_text())
        yield process, log, f"http://127.0.0.1:{port}"
