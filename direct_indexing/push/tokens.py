"""Makes and recognises the tokens of publishing tools."""

import base64
import hashlib
import secrets

from django.http import HttpRequest

from direct_indexing.models import PushToken


def issue(token: PushToken) -> str:
    """Save a new token and return its secret, which cannot be had again."""
    secret = secrets.token_urlsafe(32)
    token.digest = _digest(secret)
    token.save()
    return secret


def recognise(secret: object) -> PushToken | None:
    """Returns the token that has this secret, unless it is revoked."""
    if not isinstance(secret, str):
        return None
    return PushToken.objects.filter(digest=_digest(secret.strip()), revoked=None).first()


def from_basic_password(request: HttpRequest) -> PushToken | None:
    """Returns the token that is the password of the request's HTTP Basic login. Any user name will do."""
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        login = base64.b64decode(encoded).decode()
    except ValueError:
        return None
    return recognise(login.partition(":")[2])


def only_publisher(token: PushToken) -> str | None:
    """Returns the one publisher that the token serves, or None if it serves all."""
    return None if token.all_publishers else token.publisher


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
