"""Flower, behind the admin's own accounts."""

import hashlib
import os
import secrets
from base64 import b64decode

from axes.handlers.proxy import AxesProxyHandler
from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.db import close_old_connections
from django.http import HttpRequest
from flower.api import BaseApiHandler
from flower.views import BaseHandler
from flower.views.monitor import Metrics
from tornado.ioloop import PeriodicCallback
from tornado.web import HTTPError, authenticated

from iaticloud.celery import app
from iaticloud.stack import dispatch, heartbeats

HEARTBEAT_MILLISECONDS = 1000

# Hashing a password takes a third of a second, and a browser sends it with every request. An accepted login is
# remembered with the account's stored hash, so that it ends when the password changes.
_accepted: dict[bytes, str] = {}


def run(host: str, port: int) -> None:
    """Runs Flower until it is stopped."""

    def show_it_is_up() -> None:
        heartbeats.send("flower", str(port))

    # The look-up of an account is short enough to run in Tornado's event loop.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    BaseHandler.get_current_user = _operator
    BaseApiHandler.set_default_headers = _headers_that_ask_for_a_login
    # Flower would ask the workers, and fails on its Broker page if they had not started yet.
    BaseHandler.get_active_queue_names = lambda _: sorted(app.amqp.queues)
    Metrics.get = authenticated(Metrics.get)
    PeriodicCallback(show_it_is_up, HEARTBEAT_MILLISECONDS).start()
    # A login that nobody knows puts Flower in its guarded mode, and keeps it shut should it ever stop asking us.
    login = f"{secrets.token_hex()}:{secrets.token_hex()}"
    app.start(["flower", f"--address={host}", f"--port={port}", f"--basic-auth={login}", "--max-tasks=20000"])


def _headers_that_ask_for_a_login(handler: BaseHandler) -> None:
    """Flower's API does not ask, so a browser that logged in on a task's page would send Terminate without a login."""
    BaseHandler.set_default_headers(handler)
    handler.set_header("WWW-Authenticate", 'Basic realm="flower"')


def _operator(handler: BaseHandler) -> str:
    close_old_connections()
    user = _account(handler.request.headers.get("Authorization", ""), handler.request.remote_ip)
    if not (user and user.is_active and user.is_staff and user.has_perm(dispatch.PERMISSION)):
        raise HTTPError(401)
    return user.username


def _account(authorization: str, address: str) -> User | None:
    try:
        name, password = b64decode(authorization.removeprefix("Basic "), validate=True).decode().split(":", 1)
    except ValueError:
        return None
    request = HttpRequest()
    request.META["REMOTE_ADDR"] = address
    # Before the remembered logins, which would otherwise let guessing go on through a lock-out.
    if "\0" in name or not AxesProxyHandler.is_allowed(request, {"username": name}):
        return None
    digest = hashlib.sha256(authorization.encode()).digest()
    if digest in _accepted and (known := User.objects.filter(username=name, password=_accepted[digest]).first()):
        return known
    if user := authenticate(request, username=name, password=password):
        _accepted[digest] = user.password
    return user
