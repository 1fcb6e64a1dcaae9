"""Fills a web process's caches as soon as the data has changed, so that no visitor has to wait for that."""

import logging
import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db import connections
from django.http import HttpRequest
from django.urls import resolve

from iaticloud import registry

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
SECONDS_AFTER_FAILURE = 10
_STARTING = threading.Lock()


class Warmer(NamedTuple):
    """What an app declares in its `warming.WARMERS`."""

    version: Callable[[], Hashable]  # cheap to ask, and changes whenever the caches go cold
    steps: Sequence[Callable[[], object]]


def make_front_page() -> None:
    """Makes the front page and throws it away, which fills the caches that it needs."""
    request = HttpRequest()
    request.method = "GET"
    resolve("/").func(request)


def start(**signal_arguments: Any) -> None:
    """Starts this process's thread, unless it has one. Call it after forking, which no thread survives."""
    with _STARTING:
        _start_in(os.getpid())


@cache
def _start_in(process: int) -> None:
    threading.Thread(target=_keep_warm, name="keeping warm", daemon=True).start()


def _keep_warm() -> None:
    warmers = registry.declared("warming", "WARMERS")
    warmed: dict[int, Hashable] = {}
    while True:
        try:
            for number, warmer in enumerate(warmers):
                warmed[number] = warm(warmer, warmed.get(number))
        except Exception as error:  # a visitor meets the same failure, and that request reports it
            logger.info("The caches could not be filled: %s", error)
            connections.close_all()
            time.sleep(SECONDS_AFTER_FAILURE)
        time.sleep(POLL_SECONDS)


def warm(warmer: Warmer, warmed: Hashable) -> Hashable:
    """Do the steps unless `warmed` is still the version, and return the version that they were done for."""
    version = warmer.version()
    if version != warmed:
        for step in warmer.steps:
            if warmer.version() != version:
                # What has been done is cold again, so the next call begins anew.
                break
            step()
    return version
