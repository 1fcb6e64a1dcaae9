"""Flower, behind the admin's own accounts."""

import hashlib
import os
import secrets
from base64 import b64decode

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.db import close_old_connections
from django.http import HttpRequest
from flower.views import BaseHandler
from flower.views.monitor import Metrics
from tornado.ioloop import PeriodicCallback
from tornado.web import HTTPError, authenticated

from iaticloud.celery import app
from iaticloud.stack import dispatch, heartbeats

HEARTBEAT_MILLISECONDS = 1000

# Hashing a password takes a third of a second, and a browser sends it with every request. An accepted login is
# remembered with the account's stored hash, so that it ends when the password changes.
_accepted: dict[bytes, tuple[int, str]] = {}


def run(host: str, port: int) -> None:
    def show_it_is_up() -> None:
        heartbeats.send("flower", str(port))

    # The look-up of an account is short enough to run in Tornado's event loop.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    BaseHandler.get_current_user = _operator
    Metrics.get = authenticated(Metrics.get)
    PeriodicCallback(show_it_is_up, HEARTBEAT_MILLISECONDS).start()
    # A login that nobody knows puts Flower in its guarded mode, and keeps it shut should it ever stop asking us.
    login = f"{secrets.token_hex()}:{secrets.token_hex()}"
    app.start(["flower", f"--address={host}", f"--port={port}", f"--basic-auth={login}", "--max-tasks=20000"])


def _operator(handler: BaseHandler) -> str:
    close_old_connections()
    user = _account(handler.request.headers.get("Authorization", ""), handler.request.remote_ip)
    if not (user and user.is_active and user.is_staff and user.has_perm(dispatch.PERMISSION)):
        raise HTTPError(401)
    return user.username


def _account(authorization: str, address: str) -> User | None:
    digest = hashlib.sha256(authorization.encode()).digest()
    if digest in _accepted:
        pk, stored_hash = _accepted[digest]
        if known := User.objects.filter(pk=pk, password=stored_hash).first():
            return known
    try:
        name, password = b64decode(authorization.removeprefix("Basic "), validate=True).decode().split(":", 1)
    except ValueError:
        return None
    request = HttpRequest()
    request.META["REMOTE_ADDR"] = address
    if user := authenticate(request, username=name.replace("\0", ""), password=password):
        _accepted[digest] = user.pk, user.password
    return user
