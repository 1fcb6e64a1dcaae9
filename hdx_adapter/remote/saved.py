"""Replies of HDX that someone saved to a file."""

import json
from pathlib import Path

from hdx_adapter.mapping.packages import Package, label, parse_package
from iaticloud.errors import Refused
from iaticloud.text.decoding import decode

MAX_BYTES = 256 << 20


class ErrorReply(Refused):
    """The file holds HDX's refusal instead of a package."""


def read_package(path: Path) -> Package:
    """Read a package from a file that holds a `package_show` reply, or the package alone."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refused(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
    try:
        reply = json.loads(decode(content))
    except ValueError as error:
        raise Refused(f"{path} is not JSON: {error}.") from None
    except RecursionError:
        raise Refused(f"{path} is nested too deeply to be a package.") from None
    if isinstance(reply, dict):
        if isinstance(refusal := reply.get("error"), dict):
            raise ErrorReply(f"{path} holds an error from HDX: {label(refusal.get('message')) or 'no message'}.")
        reply = reply.get("result", reply)
    if package := parse_package(reply):
        return package
    raise Refused(f"{path} is not a package_show reply: it holds no package with an id or a name.")
