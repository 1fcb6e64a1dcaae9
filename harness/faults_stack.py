"""An installation on its own Solr, Redis, Postgres and workers, any of which can be broken and brought back."""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any
from urllib.parse import urlencode

import platformdirs
import psutil
import urllib3
from celery import Celery

from harness import ROOT
from harness.servers import Reply, Request, background, free_port, postgres_server, wait_for, web_service
from harness.site import Site
from iaticloud.settings.workers import CELERY_TASK_ROUTES
from solr import collections
from solr.client import Solr
from solr.server import LocalSolr, is_free

SILENCE_SECONDS = 12
_WORKERS = ("worker-work", "worker-control", "worker-urgent")
# When a document was written, and when its file was first seen and last read.
_TIMES = """
    last_changed load_stamp metadata_created metadata_modified resources_last_modified iati_cloud_indexed_datetime
""".split()
# Workers add these some time after indexing, and the undisturbed installation has none. One job compares them.
_VALIDATION = ("extras_validation_status", "iati_cloud_validation_")
# What users see that is not in a core.
_TABLES = {
    "problems": "SELECT stage, kind, activity, line, field, text, action FROM direct_indexing_problem",
    "links": "SELECT entry_id, parent, child FROM direct_indexing_link",
    "rates": "SELECT currency_id, source, month, value FROM legacy_currency_convert_monthlyaverage",
    "hdx datasets": "SELECT id, status, title FROM hdx_adapter_dataset",
    "references": "SELECT filename, item, text, state, r.bibcode FROM reference_pipeline_resolved r"
    " JOIN reference_pipeline_source s ON s.id = source_id WHERE latest",
    "reference runs": "SELECT filename, h.total, answered, resolved FROM reference_pipeline_history h"
    " JOIN reference_pipeline_source s ON s.id = source_id",
}

Contents = dict[str, list[str]]


def contents(site: Site, solr: Solr) -> Contents:
    """Every document of every core, and the rows of some tables, each as text."""
    found = {
        core: [
            json.dumps({name: value for name, value in document.items() if is_compared(name)}, sort_keys=True)
            for page in solr.pages(core, {"fl": "*"})
            for document in page
        ]
        for core in collections.aliases(solr)
    }
    found |= {name: sorted(map(repr, site.rows(query))) for name, query in _TABLES.items()}
    return {name: items for name, items in found.items() if items}


def is_compared(field: str) -> bool:
    return field not in _TIMES and not field.startswith(_VALIDATION)


@contextmanager
def command_runner(site: Site) -> Iterator[Callable[..., Any]]:
    """A function that runs the site's commands and the fault test's operations, all in one process."""
    command, path = [sys.executable, "-m", "harness.faults_runner"], site.home / "commands.log"
    with (
        path.open("w") as log,
        subprocess.Popen(command, env=site.env, cwd=ROOT, stdin=PIPE, stdout=PIPE, stderr=log, text=True) as process,
    ):

        def run(*arguments: object) -> Any:
            print(json.dumps(list(map(str, arguments))), file=process.stdin, flush=True)
            line = process.stdout and process.stdout.readline()
            reply = json.loads(line) if line else {"error": path.read_text()}
            if "error" in reply:
                raise AssertionError(f"{arguments} failed: {reply['error'][-3000:]}")
            return reply["result"]

        yield run


class Stack:
    """The product reaches Solr through `proxy`, so that a fault can be timed by its requests."""

    def __init__(self, folder: Path, settings: dict[str, str], exits: ExitStack) -> None:
        self._folder = folder
        self._redis_port = free_port()
        self._running: dict[str, tuple[subprocess.Popen[bytes], ExitStack]] = {}
        self._http = urllib3.PoolManager(maxsize=16, retries=False)
        self._limited: list[psutil.Process] = []
        self._database_is_up = True

        self.solr = LocalSolr(folder / "solr", platformdirs.user_cache_path("iaticloud"), "512m")
        exits.callback(self.kill_solr)
        self.postgres = exits.enter_context(postgres_server())
        exits.callback(self._start_database)
        self.proxy = exits.enter_context(web_service())
        self.proxy.fallback = self._forward
        settings = settings | {"WORKERS": "2", "RUN_SILENCE_SECONDS": str(SILENCE_SECONDS), "SOLR_SHARDS": "1"}
        settings |= {"SOLR_REPLICAS": "1", "STORAGE_BACKEND": "django.core.files.storage.FileSystemStorage"}
        settings |= {"STORAGE_OPTIONS": "{}", "DJANGO_SETTINGS_MODULE": "iaticloud.settings"}
        self.site = Site(
            folder / "home",
            **settings,
            SOLR_URL=f"{self.proxy.url}/solr",
            SOLR_PREFIX="faulty_",
            DATABASE_URL=self.postgres.new_database(),
            REDIS_URL=f"redis://127.0.0.1:{self._redis_port}/0",
        )
        self.direct = Solr([self.solr.url], "faulty_")
        # The same installation with nothing going wrong: on SQLite, and without Celery.
        self.twin = Site(
            folder / "twin", **settings, SOLR_URL=self.solr.url, SOLR_PREFIX="twin_", DATABASE_URL="", REDIS_URL=""
        )
        self.run_on_twin = exits.enter_context(command_runner(self.twin))
        # It goes round the proxy, so that its requests set off no fault.
        beside = Site(self.site.home, **self.site.env | {"SOLR_URL": self.solr.url})
        self.run_beside_site = exits.enter_context(command_runner(beside))
        self._celery = Celery(broker=self.site.env["REDIS_URL"], set_as_current=False, fixups=[])
        exits.callback(self._celery.close)
        for name in ("redis", *_WORKERS, "command", "reader"):
            exits.callback(self.kill, name)
        with self.site.start("manage", "migrate", log="migrate") as migrating:
            self.solr.start()
            if migrating.wait():
                raise AssertionError((self.site.home / "migrate.log").read_text())
        self.restore()

    def _forward(self, request: Request) -> Reply:
        url = f"{self.solr.url.removesuffix('/solr')}{request.path}?{urlencode(request.query)}"
        headers = {"Content-Type": request.headers["Content-Type"]}
        try:
            reply = self._http.request(request.method, url, body=request.body or None, headers=headers)
        except urllib3.exceptions.HTTPError:
            return Reply(b"gone", cut_after=0)
        return Reply(reply.data, reply.status)

    def send(self, task: str, **arguments: Any) -> None:
        queue = CELERY_TASK_ROUTES.get(task, {"queue": "control"})["queue"]
        with self._celery.connection_for_write() as connection:
            self._celery.send_task(task, kwargs=arguments, queue=queue, connection=connection)

    def has(self, table_and_condition: str) -> bool:
        return bool(self.site.rows(f"SELECT 1 FROM {table_and_condition} LIMIT 1"))

    def start(self, name: str, *arguments: object) -> None:
        """A command of the product, under a name by which it can be killed."""
        self._hold(name, self.site.start("manage", *map(str, arguments), log=name))

    def start_reader(self) -> None:
        """It goes round the proxy, so that its requests set off no fault."""
        self._hold("reader", self.site.start("harness.faults_reader", log="reader", SOLR_URL=self.solr.url))

    def _hold(self, name: str, started: Any) -> None:
        self.kill(name)
        exits = ExitStack()
        self._running[name] = exits.enter_context(started), exits

    def exit_code(self, name: str) -> int | None:
        return self._running[name][0].poll() if name in self._running else -signal.SIGKILL

    def kill(self, name: str) -> None:
        """The process and all that it started."""
        if name in self._running:
            process, exits = self._running.pop(name)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            exits.close()

    def kill_alone(self, name: str) -> None:
        self._running[name][0].kill()

    def children(self, name: str) -> list[psutil.Process]:
        return psutil.Process(self._running[name][0].pid).children()

    def kill_solr(self) -> None:
        if process := self.solr.process():
            process.kill()
            wait_for(lambda: self.solr.process() is None, what="Solr to end")
        self.solr.stop()

    def stop_database(self) -> None:
        self.postgres.stop()
        self._database_is_up = False

    def _start_database(self) -> None:
        if not self._database_is_up:
            self.postgres.start()
            self._database_is_up = True

    def fill_disk(self, processes: list[psutil.Process]) -> None:
        """From now on, no file of theirs can grow past a few bytes."""
        self._limited += processes
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))

    def restore(self) -> None:
        """Free the disk and start whatever is down, as a service manager would."""
        while self._limited:
            with suppress(psutil.NoSuchProcess):
                self._limited.pop().rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        self._start_database()
        if self.exit_code("redis") is not None:
            # Without persistence, so that a kill loses every queued message.
            command = ["redis-server", "--port", str(self._redis_port), "--bind", "127.0.0.1", "--save", ""]
            self._hold("redis", background(command, stdout=subprocess.DEVNULL, cwd=self._folder))
            wait_for(lambda: not is_free(self._redis_port), what="Redis")
        for worker in _WORKERS:
            if self.exit_code(worker) is not None:
                self.start(worker, "service", worker)
        if self.solr.process() is None:
            self.solr.start()


@contextmanager
def breakable_stack(folder: Path, settings: dict[str, str]) -> Iterator[Stack]:
    with ExitStack() as exits:
        yield Stack(folder, settings, exits)
