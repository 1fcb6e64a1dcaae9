"""The whole stack on this machine's loopback, as `serve` runs it."""

import fcntl
import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException

from django.conf import settings

from iaticloud.errors import Refused
from iaticloud.stack import heartbeats, servers, services
from iaticloud.stack.preparation import prepare_database, prepare_index
from iaticloud.stack.supervisor import STOP_SIGNALS, Child, Supervisor
from solr.server import STOP_SECONDS, is_free

HOST = "127.0.0.1"
FAILURES_BEFORE_GIVING_UP = 3
SECONDS_BETWEEN_NOTICES = 15


def serve(port: int, flower_port: int | None, say: Callable[[str], None]) -> None:
    """Starts every part of the stack, and keeps them running until a signal stops it."""
    with _only_stack():
        flower_port = flower_port or _spare_flower_port(port)
        for number, option in ((port, "--port"), (flower_port, "--flower-port")):
            if not 0 < number < 65536 or not is_free(number) or port == flower_port:
                raise Refused(f"Port {number} is not free. Choose another with {option}.")
        logs = settings.HOME / "logs"
        logs.mkdir(exist_ok=True)
        with _supervising(say) as supervisor:
            # Solr takes longest, so it starts first.
            supervisor.add(Child("solr", servers.keep_solr, None, grace=STOP_SECONDS + 10, stops_last=True))
            if not settings.REDIS_URL_WITH_PASSWORD:
                servers.prepare_redis()
                supervisor.add(Child("redis", servers.keep_redis, logs / "redis.log", stops_last=True))
            for line in prepare_database():
                say(line)
            services.preload()
            heartbeats.forget(*heartbeats.PARTS)
            for name, run in services.services(HOST, port, flower_port).items():
                supervisor.add(Child(name, run, logs / f"{name}.log"))
            _await_health(supervisor, port, say)
            for line in prepare_index():
                say(line)
            # The web server came up before Solr, so it could not fill Solr's caches for the first visitor.
            _get(port, "/")
            say(f"Admin:  http://{HOST}:{port}/admin/")
            say(f"API:    http://{HOST}:{port}/api/v2/activity")
            say(f"Health: http://{HOST}:{port}/health")
            say(f"Flower: http://{HOST}:{flower_port}/")
            say(f"Logs:   {logs}")
            say("Ready. Ctrl-C stops everything.")
            while True:
                _tend(supervisor, say)


@contextmanager
def _only_stack() -> Iterator[None]:
    with (settings.HOME / "serve.lock").open("w") as ours, (settings.HOME / "stack.lock").open("w") as shared:
        try:
            fcntl.lockf(ours, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise Refused(f"`serve` is already running for {settings.HOME}.") from None
        # Children inherit this kind of lock, so it waits for those of a killed `serve` to end.
        fcntl.flock(shared, fcntl.LOCK_EX)
        yield


@contextmanager
def _supervising(say: Callable[[str], None]) -> Iterator[Supervisor]:
    for number in STOP_SIGNALS:
        # nohup's wish stands.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    supervisor = Supervisor()
    try:
        yield supervisor
    except KeyboardInterrupt:
        pass
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        say("Stopping ...")
        supervisor.stop()


def _spare_flower_port(port: int) -> int:
    """As far from Flower's usual port as the web's is from its own, so that homes side by side do not compete."""
    first = port - (services.WEB_PORT - services.FLOWER_PORT)
    if first <= 1024:
        first = 10000 + port
    return next(each for each in range(first, 65536) if each != port and is_free(each))


def _tend(supervisor: Supervisor, say: Callable[[str], None]) -> None:
    time.sleep(0.2)
    for child in supervisor.tend():
        heartbeats.forget(child.name)
        where = f" See {child.log}." if child.log else ""
        say(f"{child.name} stopped, and is being restarted.{where}")


def _await_health(supervisor: Supervisor, port: int, say: Callable[[str], None]) -> None:
    noticed = time.monotonic()
    while down := _parts_down(port):
        _tend(supervisor, say)
        for child in supervisor.children:
            if child.failures >= FAILURES_BEFORE_GIVING_UP:
                where = f"in {child.log}" if child.log else "above"
                raise Refused(f"{child.name} does not start. The reason is {where}.")
        if time.monotonic() - noticed > SECONDS_BETWEEN_NOTICES:
            noticed = time.monotonic()
            say(f"Waiting for {', '.join(down)} ...")


def _parts_down(port: int) -> list[str]:
    try:
        return list(json.loads(_get(port, "/health"))["down"])
    except ValueError:
        return ["web"]


def _get(port: int, path: str) -> bytes:
    """Empty if there is no answer."""
    try:
        with closing(HTTPConnection(HOST, port, timeout=5)) as web:
            web.request("GET", path)
            return web.getresponse().read()
    except (OSError, HTTPException):
        return b""
