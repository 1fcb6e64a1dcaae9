"""Reads the two forms of AIDA's requests. The older has a whole `dataset`, and drops by `name` alone."""

import time
from typing import Any

import orjson
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest

from direct_indexing.push import tokens
from direct_indexing.push.orders import Drop, Push, checked_name
from iaticloud.errors import Refused
from iaticloud.text.flags import flag

Body = dict[str, Any]

_PARTS_OF_PACKAGE = {"organization": "Organization is", "resources": "Resources are", "extras": "Extras are"}


class Forbidden(Refused):
    """The token is not valid, or does not serve this publisher."""


def body_of(request: HttpRequest) -> Body:
    """Returns the request's JSON object, or raises `Refused`."""
    try:
        body = orjson.loads(request.body.removeprefix(b"\xef\xbb\xbf"))
    except RequestDataTooBig:
        raise Refused("The body is too large. Send the file's url, not the file.") from None
    except orjson.JSONDecodeError as error:
        raise Refused(f"The body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise Refused("The body must be a JSON object.")
    return body


def read_push(body: Body) -> Push:
    """Returns the order in a request to index, if its token allows it."""
    has_names = all(body.get(key) for key in ("publisher", "name", "url"))
    has_package = "dataset" in body
    if not has_names and not has_package:
        raise Refused("Missing required fields")
    if not has_names or not body.get("token"):
        raise Refused("Missing required token")
    publisher = _allowed_publisher(body)
    package = _package(body["dataset"]) if has_package else {"id": body.get("id")}
    return Push.checked(package, publisher, body["name"], body["url"], _is_draft(body), time.time())


def read_drop(body: Body) -> Drop:
    """Returns the order in a request to drop, if its token allows it."""
    if is_drop_by_name(body) and not (body.get("token") and body.get("name")):
        raise Refused("Missing required fields")
    publisher = _allowed_publisher(body)
    if body.get("id"):
        return Drop(publisher, "", checked_name("id", body["id"]), _is_draft(body), time.time())
    if not body.get("name"):
        raise Refused("Missing required fields")
    return Drop(publisher, checked_name("name", body["name"]), "", _is_draft(body), time.time())


def is_drop_by_name(body: Body) -> bool:
    """Returns whether a request to drop has the older form."""
    return not body.get("id") and not body.get("publisher")


def is_direct(body: Body) -> bool:
    """Returns whether the work is to be done before the reply. As in IATI.cloud, even `false` means that it is."""
    return bool(body.get("direct", "no") != "no")


def _is_draft(body: Body) -> bool:
    # A value that is not understood is refused: taken for false, it would make a draft public.
    return flag(body.get("draft") or False)


def _allowed_publisher(body: Body) -> str:
    """Returns the publisher that the request is confined to, by its own word or its token's. Empty for any."""
    token = tokens.recognise(body.get("token"))
    if token is None:
        raise Forbidden("Invalid token")
    only = tokens.only_publisher(token)
    if not body.get("publisher"):
        return only or ""
    named = checked_name("publisher", body["publisher"])
    if only not in (None, named):
        raise Forbidden("Invalid token")
    return named


def _package(package: object) -> Body:
    if not isinstance(package, dict):
        raise Refused("The dataset must be a JSON object.")
    for key, subject in _PARTS_OF_PACKAGE.items():
        if not package.get(key):
            raise Refused(f"{subject} missing in dataset")
    return package
