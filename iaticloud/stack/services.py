"""The product's own processes. `serve` runs them all, `service` runs one. Each function runs until it is stopped."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from iaticloud.celery import app
from iaticloud.stack import heartbeats, keeping_warm

WEB_PORT = 8000
FLOWER_PORT = 5555
CONTROL_THREADS = 8
# Pushes take eight of them at most, so cancelling never waits.
URGENT_THREADS = 10


def services(host: str, web_port: int, flower_port: int) -> dict[str, Callable[[], object]]:
    """Returns the function that runs each part of the stack, by the part's name."""
    return {
        "web": partial(_web, host, web_port),
        "worker-work": partial(_worker, "worker-work", "prefork", settings.WORKERS),
        "worker-control": partial(_worker, "worker-control", "threads", CONTROL_THREADS),
        "worker-urgent": partial(_worker, "worker-urgent", "threads", URGENT_THREADS),
        "beat": partial(app.start, ["beat", "--loglevel=INFO"]),
        "flower": partial(_flower, host, flower_port),
    }


def preload() -> None:
    """Load what the services have in common, so that forked ones start at once and share its memory."""
    get_resolver().check()
    app.loader.import_default_modules()
    for module in ("celery.bin.celery", "celery.apps.worker", "celery.worker.consumer", "kombu.transport.redis"):
        import_module(module)
    connections.close_all()
    gc.freeze()


def _web(host: str, port: int) -> None:
    options = {
        "bind": f"{host}:{port}",
        "worker_class": "gthread",
        "workers": settings.WEB_PROCESSES,
        "threads": settings.WEB_THREADS,
        "preload_app": True,
        "post_worker_init": lambda worker: keeping_warm.start(),
        "graceful_timeout": 5,
        "limit_request_line": 8190,
        "proc_name": "iaticloud web",
        # Its path is the same for every home.
        "control_socket_disable": True,
    }

    class Web(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return import_module("iaticloud.wsgi").application

    Web().run()


def _worker(part: str, pool: str, slots: int) -> None:
    queues = ",".join(heartbeats.WORKERS[part])
    options = [f"--hostname={part}@%h", f"--queues={queues}", f"--pool={pool}", f"--concurrency={slots}"]
    app.start(["worker", *options, "--without-mingle", "--without-gossip", "--loglevel=INFO"])


def _flower(host: str, port: int) -> None:
    # Tornado is slow to load, and no other service uses it.
    from iaticloud.stack import flower

    flower.run(host, port)
