"""Checks the bearer token of a call to one of our routes."""

import re

from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

# The headers of a 401 reply.
CHALLENGE = {"WWW-Authenticate": "Bearer"}
# Clients of ADS's services may write a colon in place of the space.
_BEARER = re.compile(r"bearer[\s:](.*)", re.IGNORECASE)


def bears_token(request: HttpRequest, token: str) -> bool:
    """Tell whether the request has `Authorization: Bearer` with this token. No request has an empty token."""
    sent = _BEARER.fullmatch(request.headers.get("Authorization", ""))
    return bool(token and sent and constant_time_compare(sent[1].strip(), token))
