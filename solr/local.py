"""A SolrCloud node on loopback, shared by every process that uses the same folder."""

import fcntl
import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from solr import distribution
from solr.client import Solr
from solr.errors import SolrError, SolrUnavailable
from solr.schema import CONFIG, UNDISTRIBUTED

START_SECONDS = 180
STOP_SECONDS = 60
ZOOKEEPER_PORT_OFFSET = 1000
# Below the ports that the system hands to outgoing connections, so that the choice stays free.
PORTS = range(20000, 29000)


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


class LocalSolr:
    """`zookeeper` joins the cluster of another node instead of starting one."""

    def __init__(
        self, folder: Path, cache: Path, heap: str = "2g", zookeeper: str = "", java_options: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self.cache = cache
        self.heap = heap
        self.zookeeper = zookeeper
        self.java_options = java_options
        folder.mkdir(parents=True, exist_ok=True)
        self._changing = FileLock(folder / "changing.lock")
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def port(self) -> int:
        """Chosen once: SolrCloud binds each collection to its node's address."""
        path = self.folder / "port"
        if not path.exists():
            with self._changing:
                if not path.exists():
                    shuffled = random.SystemRandom().sample(PORTS, len(PORTS))
                    chosen = next(port for port in shuffled if is_free(port) and is_free(port + ZOOKEEPER_PORT_OFFSET))
                    path.with_suffix(".new").write_text(str(chosen))
                    path.with_suffix(".new").rename(path)
        return int(path.read_text())

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/solr"

    def process(self) -> psutil.Process | None:
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            process = psutil.Process(int((self.folder / "pid").read_text()))
            if process.status() != psutil.STATUS_ZOMBIE and f"-Dsolr.solr.home={self._data}" in process.cmdline():
                return process
        return None

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start Solr unless it runs already. Whoever leaves last stops it."""
        with (self.folder / "users.lock").open("w") as users:
            try:
                with self._changing:
                    fcntl.flock(users, fcntl.LOCK_SH)
                    self.start()
                yield
            finally:
                with self._changing:
                    fcntl.flock(users, fcntl.LOCK_UN)
                    with suppress(BlockingIOError):
                        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        self.stop()
                        fcntl.flock(users, fcntl.LOCK_UN)

    def start(self) -> None:
        with self._changing:
            if self.process() is None:
                self._launch()
            self._wait_until_ready()

    def stop(self) -> None:
        with self._changing:
            if process := self.process():
                process.terminate()
                deadline = time.monotonic() + STOP_SECONDS
                while self.process() is not None:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.05)
                if time.monotonic() < deadline and self._draft_archive.exists():
                    self._draft_archive.replace(self._class_archive)
            if self._child:
                self._child.wait()

    @property
    def _data(self) -> Path:
        return self.folder.resolve() / "data"

    @property
    def _class_archive(self) -> Path:
        """Solr's classes as this Java has parsed them, which saves about a sixth of the work of starting."""
        java = Path(shutil.which("java") or "/").stat()
        return self.cache / f"classes-{distribution.VERSION}-{java.st_ino}-{java.st_mtime_ns}.jsa"

    @property
    def _draft_archive(self) -> Path:
        """Java writes it on the way out. It counts only after an orderly stop."""
        return self.cache / f"classes-{self.port}.draft"

    def _archive_options(self) -> list[str]:
        with suppress(OSError):
            self._draft_archive.unlink()
        if self._class_archive.exists():
            return [f"-XX:SharedArchiveFile={self._class_archive}"]
        # Java 11 does not know the option.
        return ["-XX:+IgnoreUnrecognizedVMOptions", f"-XX:ArchiveClassesAtExit={self._draft_archive}"]

    def _launch(self) -> None:
        if not shutil.which("java"):
            raise SolrUnavailable("Solr needs Java 11 or newer, and there is no `java` on the PATH.")
        if self._child:
            self._child.wait()
        install = distribution.installed(self.cache)
        for port in [self.port] if self.zookeeper else [self.port, self.port + ZOOKEEPER_PORT_OFFSET]:
            if not is_free(port):
                raise SolrUnavailable(f"Port {port}, which belongs to the Solr in {self.folder}, is in use.")
        print("Starting Solr ...", file=sys.stderr)
        self._data.mkdir(exist_ok=True)
        for name in ("solr.xml", "zoo.cfg"):
            shutil.copyfile(install / "server" / "solr" / name, self._data / name)
        properties = {
            "solr.solr.home": self._data,
            "solr.install.dir": install,
            "solr.log.dir": self.folder.resolve(),
            "solr.default.confdir": install / "server" / "solr" / "configsets" / "_default" / "conf",
            "log4j.configurationFile": CONFIG / "log4j2.xml",
            "jetty.home": install / "server",
            "jetty.port": self.port,
            "solr.jetty.host": "127.0.0.1",
            "host": "127.0.0.1",
            "user.timezone": "UTC",
            # After a crash, Solr waits this long for its old session to expire.
            "zkClientTimeout": 12_000,
            "disableAdminUI": "true",
            "metricsEnabled": "false",
            "solr.hideStackTrace": "true",
            "solr.max.booleanClauses": 8192,
            **UNDISTRIBUTED,
            **({"zkHost": self.zookeeper} if self.zookeeper else {"zkRun": "", "solr.zk.embedded.host": "127.0.0.1"}),
        }
        command = [
            "java",
            f"-Xmx{self.heap}",
            "-Xms512m",
            # On few cores the throughput collector leaves more of them for indexing.
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            *self._archive_options(),
            *self.java_options,
            *(f"-D{name}={value}" for name, value in properties.items()),
            "-jar",
            "start.jar",
            "--module=http",
        ]
        with (self.folder / "console.log").open("wb") as log:
            # Its own session, so that Ctrl-C reaches us alone and Solr is stopped last.
            self._child = subprocess.Popen(
                command,
                cwd=install / "server",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.folder / "pid").write_text(str(self._child.pid))

    def _wait_until_ready(self) -> None:
        solr = Solr([self.url])
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            with suppress(SolrError):
                if self._cores_are_active(solr):
                    return
            time.sleep(0.1)
            if self.process() is None:
                break
        # Java stays up after Solr has failed inside it, and would stand in the way of the next try.
        self.stop()
        raise SolrUnavailable(f"Solr did not start; see console.log and solr.log in {self.folder}.")

    def _cores_are_active(self, solr: Solr) -> bool:
        node = f"127.0.0.1:{self.port}_solr"
        # Asked first: after a crash, a replica is still listed as active until its core has begun to load.
        cores = solr.admin("cores", action="STATUS", indexInfo="false")["status"]
        loaded = {name for name, core in cores.items() if "startTime" in core and not core.get("isLoading")}
        cluster = solr.admin("collections", action="CLUSTERSTATUS")["cluster"]
        # Only cores behind an alias count: a half-made staging collection may never come up.
        replicas = [
            replica
            for collection in cluster["collections"].values()
            if collection.get("aliases")
            for shard in collection["shards"].values()
            for replica in shard["replicas"].values()
            if replica["node_name"] == node
        ]
        return node in cluster["live_nodes"] and all(
            replica["state"] == "active" and replica["core"] in loaded for replica in replicas
        )
