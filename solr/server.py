"""A SolrCloud node on loopback, shared by every process that uses the same folder."""

import fcntl
import hashlib
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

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
# A Solr that was killed holds its ports for a moment longer.
PORT_RELEASE_SECONDS = 3
# A Solr takes longer than this to start, so no other can have begun to answer at an address that was ours.
SECONDS_TO_TRUST_ADDRESS = 1


def is_free(port: int) -> bool:
    """Returns whether a server could listen on this port of the loopback."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True


@contextmanager
def alone(users: int) -> Iterator[bool]:
    """Yields whether nobody holds this open file of a Solr's users. If so, nobody can until the block has ended."""
    is_alone = _try_to_lock(users)
    try:
        yield is_alone
    finally:
        fcntl.flock(users, fcntl.LOCK_UN)


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _keep_for(users: int, seconds: float) -> None:
    until = time.time() + seconds
    os.utime(users, (until, until))


class LocalSolr:
    """The Solr node of one folder. With `zookeeper` it joins the cluster of another node instead of starting one."""

    def __init__(
        self, folder: Path, cache: Path, heap: str = "2g", zookeeper: str = "", java_options: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self.cache = cache
        self.heap = heap
        self.zookeeper = zookeeper
        self.java_options = java_options
        folder.mkdir(parents=True, exist_ok=True)
        # Each user holds a shared lock on this file. Its time of modification is when an unused Solr is to stop.
        self.users_lock = folder / "users.lock"
        self._changing = FileLock(folder / "changing.lock")
        self._child: subprocess.Popen[bytes] | None = None
        self._watcher: subprocess.Popen[bytes] | None = None

    @property
    def port(self) -> int:
        """The port of this folder's Solr, and never that of another. It is kept for as long as it can be."""
        if self._moving_mark.exists() or not self._has_port():
            # Whoever starts Solr holds the lock until it is ready, so this also waits for a move to end.
            with self._changing:
                self._secure_port()
        return self._saved_port()

    def _saved_port(self) -> int:
        return int((self.folder / "port").read_text())

    def _has_port(self) -> bool:
        if self.process() is not None:
            return True
        return self._chose_port_here() and self._can_listen_on(self._saved_port())

    def _chose_port_here(self) -> bool:
        """False in a copy of a folder, which must leave the port to the original even while that is stopped."""
        owner = self.folder / "port-owner"
        if owner.exists() and owner.read_bytes() != bytes(self.data):
            return False
        return (self.folder / "port").exists()

    def _can_listen_on(self, port: int) -> bool:
        return is_free(port) and (bool(self.zookeeper) or is_free(port + ZOOKEEPER_PORT_OFFSET))

    def _secure_port(self) -> None:
        deadline = time.monotonic() + PORT_RELEASE_SECONDS
        while not self._has_port():
            if self._chose_port_here() and time.monotonic() < deadline:
                time.sleep(0.1)
            else:
                self._choose_port()

    def _choose_port(self) -> None:
        path = self.folder / "port"
        candidates = random.SystemRandom().sample(PORTS, len(PORTS))
        if path.exists():
            self._moving_mark.touch()
            former = self._saved_port()
            candidates = [port for port in candidates if abs(port - former) not in (0, ZOOKEEPER_PORT_OFFSET)]
        path.with_suffix(".new").write_text(str(next(filter(self._can_listen_on, candidates))))
        path.with_suffix(".new").rename(path)
        self._claim_port()

    def _claim_port(self) -> None:
        (self.folder / "port-owner").write_bytes(bytes(self.data))

    @property
    def _moving_mark(self) -> Path:
        """Exists until Solr is ready on a new port. Before that, it would pass requests on to its former address."""
        return self.folder / "moving"

    @property
    def url(self) -> str:
        """The address of this folder's Solr."""
        return f"http://127.0.0.1:{self.port}/solr"

    def process(self) -> psutil.Process | None:
        """Returns this folder's Solr process, if it is running."""
        with suppress(FileNotFoundError, ValueError, psutil.Error):
            process = psutil.Process(int((self.folder / "pid").read_text()))
            if process.status() != psutil.STATUS_ZOMBIE and f"-Dsolr.solr.home={self.data}" in process.cmdline():
                return process
        return None

    @contextmanager
    def running(self, linger: float = 0) -> Iterator[None]:
        """Start Solr unless it runs already. It stops `linger` seconds after its last user has left.

        If that user is killed, the seconds count from when it came.
        """
        with self.users_lock.open("w") as file:
            users = file.fileno()
            try:
                self._join(users, linger)
                yield
            except SolrUnavailable:
                # The next user should not inherit a Solr that may be unwell, as after a full disk.
                linger = 0
                raise
            finally:
                self._leave(users, linger)

    def _join(self, users: int, linger: float) -> None:
        with self._changing:
            with alone(users) as is_unused:
                if is_unused and self._runs_otherwise():
                    self.stop()
            fcntl.flock(users, fcntl.LOCK_SH)
            if linger:
                _keep_for(users, linger)
                self._ensure_watcher()
            self.start()

    def _leave(self, users: int, linger: float) -> None:
        _keep_for(users, linger)
        if not linger:
            with self._changing:
                fcntl.flock(users, fcntl.LOCK_UN)
                with alone(users) as is_unused:
                    if is_unused:
                        self.stop()
        # Closing is not enough, since forked processes share the lock.
        fcntl.flock(users, fcntl.LOCK_UN)

    def _runs_otherwise(self) -> bool:
        """Whether Solr runs with another heap than ours, or is another version."""
        process = self.process()
        if process is None:
            return False
        wanted = {f"-Xmx{self.heap}", f"-Dsolr.install.dir={distribution.installed(self.cache)}"}
        with suppress(psutil.Error):
            return not wanted.issubset(process.cmdline())
        return False

    def _ensure_watcher(self) -> None:
        """Starts `solr.lingering` unless this folder has one. It inherits nothing that a pipe could wait for."""
        self.data.mkdir(exist_ok=True)
        with (self.folder / "watcher.lock").open("w") as lock:
            if not _try_to_lock(lock.fileno()):
                return
            arguments = (self.folder.resolve(), self.cache.resolve(), lock.fileno())
            self._watcher = subprocess.Popen(
                [sys.executable, "-m", "solr.lingering", *map(str, arguments)],
                cwd=Path(__file__).parents[1],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )

    def start(self) -> None:
        """Starts Solr unless it runs already, and waits until its cores answer."""
        with self._changing:
            if self.process() is None:
                self._launch()
            self._wait_until_ready()
            self._moving_mark.unlink(missing_ok=True)

    def stop(self) -> None:
        """Stops Solr, by force if it takes longer than `STOP_SECONDS`."""
        with self._changing:
            self.halt()
            if self._child:
                self._child.wait()

    def halt(self) -> None:
        """Like `stop`, for a caller that keeps all users out by other means."""
        process = self.process()
        if process is None:
            return
        process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        # The process is asked, and not the folder, which may be deleted meanwhile.
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
        if time.monotonic() < deadline and self._draft_archive.exists():
            self._draft_archive.replace(self._class_archive)

    @property
    def data(self) -> Path:
        """The folder of Solr's cores."""
        return self.folder.resolve() / "data"

    @property
    def _class_archive(self) -> Path:
        """Solr's classes as this Java has parsed them, which saves about a sixth of the work of starting."""
        java = Path(shutil.which("java") or "/").stat()
        return self.cache / f"classes-{distribution.VERSION}-{java.st_ino}-{java.st_mtime_ns}.jsa"

    @property
    def _draft_archive(self) -> Path:
        """Java writes it on the way out. It counts only after an orderly stop."""
        return self.cache / f"classes-{hashlib.sha256(bytes(self.data)).hexdigest()[:16]}.draft"

    def _archive_options(self, java: list[str]) -> list[str]:
        with suppress(OSError):
            self._draft_archive.unlink()
        if self._class_archive.exists():
            return [f"-XX:SharedArchiveFile={self._class_archive}"]
        # Java 11 does not know the option.
        options = ["-XX:+IgnoreUnrecognizedVMOptions", f"-XX:ArchiveClassesAtExit={self._draft_archive}"]
        # A Java that has no base archive, or may not use it, exits when it is asked for one on top.
        trial = subprocess.run([*java, *options, "-version"], capture_output=True, cwd=self.folder)
        with suppress(OSError):
            self._draft_archive.unlink()
        return options if trial.returncode == 0 else []

    def _launch(self) -> None:
        if not shutil.which("java"):
            raise SolrUnavailable("Solr needs Java 11 or newer, and there is no `java` on the PATH.")
        if self._child:
            self._child.wait()
        install = distribution.installed(self.cache)
        port = self.port
        self._claim_port()
        print("Starting Solr ...", file=sys.stderr)
        self.data.mkdir(exist_ok=True)
        for name in ("solr.xml", "zoo.cfg"):
            shutil.copyfile(install / "server" / "solr" / name, self.data / name)
        properties = {
            "solr.solr.home": self.data,
            "solr.install.dir": install,
            "solr.log.dir": self.folder.resolve(),
            "solr.default.confdir": install / "server" / "solr" / "configsets" / "_default" / "conf",
            "log4j.configurationFile": CONFIG / "log4j2.xml",
            "jetty.home": install / "server",
            "jetty.port": port,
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
        }
        if self.zookeeper:
            properties["zkHost"] = self.zookeeper
        else:
            properties |= {"zkRun": "", "solr.zk.embedded.host": "127.0.0.1"}
        java = [
            "java",
            f"-Xmx{self.heap}",
            "-Xms512m",
            # On few cores the throughput collector leaves more of them for indexing.
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            *self.java_options,
        ]
        command = [
            *java,
            *self._archive_options(java),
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
        cluster = solr.cluster_status()
        # Only cores behind an alias count: a half-made staging collection may never come up.
        replicas = [
            replica
            for collection in cluster["collections"].values()
            if collection.get("aliases")
            for shard in collection["shards"].values()
            for replica in shard["replicas"].values()
            # After a move, our cores are at first listed under the former address.
            if replica["node_name"] == node or (self.data / replica["core"]).is_dir()
        ]
        return node in cluster["live_nodes"] and all(
            replica["state"] == "active" and replica["node_name"] == node and replica["core"] in loaded
            for replica in replicas
        )


class LocalClient(Solr):
    """A client that follows a local Solr to a new port, so that it never talks to whoever took the old one."""

    def __init__(self, server: LocalSolr, prefix: str = "", shards: int = 1, replicas: int = 1) -> None:
        self._server = server
        self._url = server.url
        self._located = time.monotonic()
        super().__init__([self._url], prefix, shards, replicas)

    def send(self, *arguments: Any, **limits: Any) -> bytes:
        if time.monotonic() - self._located > SECONDS_TO_TRUST_ADDRESS:
            url = self._server.url
            if url != self._url:
                self.nodes, self._url = [url], url
            self._located = time.monotonic()
        return super().send(*arguments, **limits)
