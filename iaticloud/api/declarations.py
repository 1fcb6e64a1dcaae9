"""What an app adds to the API, in the lists ENDPOINTS, PARAMETERS, EXAMPLES and DIALECTS of its api.py.

The routes, the page at /api/ and the OpenAPI file are made from these. For the values of `wt`, see formats.py.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urlencode

from iaticloud import registry
from iaticloud.api.protocol.responses import View


class Parameter(NamedTuple):
    """A parameter as clients are told of it. An array is one that may be repeated."""

    name: str
    meaning: str
    type: Literal["string", "integer", "number", "boolean", "array"] = "string"
    choices: Sequence[str] = ()  # values that a builder suggests; for an array, all that there are
    section: str = ""  # the heading that it is listed under


@dataclass(frozen=True)
class Endpoint:
    """Serves a `public_endpoint` at /api/v2/NAME."""

    name: str
    view: View
    summary: str
    parameters: Sequence[Parameter]
    advice: str = ""  # when to prefer it to a core
    downloads: Sequence[str] = ()  # the values of `wt` that give a file
    builder_title: str = ""  # with one, the page has a form with a field for each parameter


@dataclass(frozen=True)
class Dialect:
    """Serves cores at /PREFIX/CORE/HANDLER too, for the clients of another service."""

    prefix: str
    description: str
    view: View | None = None  # takes the core's `name` and the `handler`; without one, all is as in our own API


class Example:
    """A request that the page offers to run. Each parameter is written `name=value`, with no escapes."""

    def __init__(self, title: str, endpoint: str, *parameters: str) -> None:
        self.title = title
        self.endpoint = endpoint
        self.pairs = pairs_of(parameters)
        self.address = f"/api/v2/{endpoint}?{urlencode(self.pairs)}"


def pairs_of(lines: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the name and value of each `name=value`. A line without a name is a search."""
    pairs = []
    for line in filter(str.strip, lines):
        name, has_name, value = line.partition("=")
        if has_name and name.strip():
            pairs.append((name.strip(), value))
        else:
            pairs.append(("q", line))
    return pairs


def endpoints() -> list[Endpoint]:
    """Returns every app's endpoints."""
    return registry.declared("api", "ENDPOINTS")


def dialects() -> list[Dialect]:
    """Returns every app's dialects."""
    return registry.declared("api", "DIALECTS")
