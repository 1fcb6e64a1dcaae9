"""Spaces the requests to HDX across every process of the installation."""

import time

from django.conf import settings

from hdx_adapter.models import Gate

GATE = "requests"


def take_turn(patience: float) -> float:
    """Wait until a request may go, and return 0. If that is more than `patience` away, return the seconds left."""
    while True:
        with Gate.held(GATE) as gate:
            left = gate.opens - time.time()
            if left <= 0:
                gate.opens = time.time() + settings.HDX_SECONDS_BETWEEN_REQUESTS
                gate.save()
                return 0
        if left > patience + settings.HDX_SECONDS_BETWEEN_REQUESTS:
            return left
        time.sleep(left)


def hold_back(seconds: float) -> None:
    """Let no process send a request for so many seconds."""
    until = time.time() + seconds
    Gate.objects.filter(name=GATE, opens__lt=until).update(opens=until)
