"""The Solr and Redis that `serve` runs when no others are configured. Each function runs until it is stopped."""

import os
import shutil
import signal
import subprocess
import sys
import time

from django.conf import settings

from iaticloud import registry
from iaticloud.errors import Refused
from iaticloud.search import get_solr, local_solr, solr_running
from solr import collections
from solr.errors import SolrError, SolrUnavailable


def keep_solr() -> None:
    """Keep our own Solr running, if we use it, and create the cores that are missing."""
    try:
        with solr_running(lingering=False):
            create_cores()
            while True:
                time.sleep(0.5)
                if not settings.SOLR_URLS and local_solr().process() is None:
                    print("solr stopped, and is being restarted.", file=sys.stderr)
                    local_solr().start()
    except SolrError as error:
        sys.exit(str(error))


def create_cores() -> None:
    """Creates the cores that are missing, waiting for a Solr that is still starting."""
    reported = ""
    while True:
        try:
            collections.ensure(get_solr(), registry.cores().values())
            return
        except SolrUnavailable as error:
            if not settings.SOLR_URLS:
                raise
            if str(error) != reported:
                print(f"{error}. Trying again.", file=sys.stderr)
            reported = str(error)
            time.sleep(1)


def prepare_redis() -> None:
    """Makes Redis's private folders, or raises `Refused` if Redis could not run safely."""
    if not shutil.which("redis-server"):
        raise Refused("There is no `redis-server` on the PATH. Install Redis, or set REDIS_URL.")
    folder = settings.REDIS_SOCKET.parent
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise Refused(f"{folder}, where Redis's socket goes, belongs to another user.")
    folder.chmod(0o700)
    (settings.HOME / "redis").mkdir(mode=0o700, exist_ok=True)


def keep_redis() -> None:
    """Runs our own Redis until it is stopped."""
    # No TCP port, since any user of the machine could reach one. The append-only file keeps queued tasks over a crash.
    options = {"port": "0", "unixsocket": settings.REDIS_SOCKET, "unixsocketperm": "600", "appendonly": "yes"}
    command = ["redis-server", "--save", "", *(str(word) for name in options for word in (f"--{name}", options[name]))]
    with subprocess.Popen(command, cwd=settings.HOME / "redis") as redis:
        signal.signal(signal.SIGTERM, lambda *_: redis.terminate())
