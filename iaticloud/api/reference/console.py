"""The console of the page at /api/. Its request is all in the page's address, as in /api/?endpoint=activity&q=water."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from iaticloud import registry
from iaticloud.api.components.facets import KINDS
from iaticloud.api.declarations import Endpoint, Parameter, endpoints, pairs_of
from iaticloud.api.formats import formats
from iaticloud.api.protocol.parameters import Pairs
from iaticloud.api.query import fields
from solr.fields import Core

Link = tuple[str, str]  # its text and address


@dataclass(frozen=True)
class Request:
    endpoint: str
    pairs: Pairs

    @classmethod
    def read(cls, query: QueryDict) -> "Request":
        """The request in an address or in either of the page's forms. Without one, the first example's."""
        pairs = [(name, value) for name, values in query.lists() for value in values if name != "endpoint"]
        if "lines" in query:
            pairs = pairs_of(query.get("lines", "").splitlines())
        elif "built" in query:
            pairs = _from_builder(query)
        first = registry.declared("api", "EXAMPLES")[0]
        if not query:
            pairs = first.pairs
        return cls(query.get("endpoint", first.endpoint), pairs)

    @property
    def lines(self) -> str:
        # A line break is a blank to every parser, and here it would start another parameter.
        return "\n".join(" ".join(f"{name}={value}".splitlines()) for name, value in self.pairs)

    @property
    def page_address(self) -> str:
        return f"/api/?{_readable([('endpoint', self.endpoint), *self.pairs])}"

    def address(self, replaced: dict[str, str] | None = None) -> str:
        """Where the API answers it."""
        replaced = replaced or {}
        kept = [pair for pair in self.pairs if pair[0] not in replaced]
        return f"/api/v2/{self.endpoint}?{_readable([*kept, *replaced.items()])}".removesuffix("?")

    def values_of(self, name: str) -> list[str]:
        return [value for each, value in self.pairs if each == name]


def _from_builder(query: QueryDict) -> Pairs:
    """Blank fields are dropped, and the ticked boxes of one parameter become one list."""
    joined = {name: ",".join(filter(None, map(str.strip, values))) for name, values in query.lists()}
    return [(name, value) for name, value in joined.items() if value and name not in ("endpoint", "built")]


def _readable(pairs: Iterable[tuple[str, str]]) -> str:
    return urlencode(list(pairs), safe=":,/*")


def context(request: Request) -> dict[str, Any]:
    """What the console's template needs."""
    cores, declared = fields.public_cores(), {each.name: each for each in endpoints()}
    page: dict[str, Any] = {
        "request": request,
        "endpoint_names": [*cores, *declared],
        "examples": [
            (example.title, Request(example.endpoint, example.pairs))
            for example in registry.declared("api", "EXAMPLES")
        ],
        "builders": [_builder(each, request) for each in declared.values() if each.builder_title],
    }
    if core := cores.get(request.endpoint):
        page["preview"] = request.address({"indent": "true", "omitHeader": "true"})
        page["downloads"] = _downloads(request, core)
        page["facet_downloads"] = _facet_downloads(request)
    elif endpoint := declared.get(request.endpoint):
        page["preview"] = request.address({"indent": "true"})
        page["downloads"] = [(name, request.address({"wt": name})) for name in endpoint.downloads]
    return page


def _downloads(request: Request, core: Core) -> list[Link]:
    offered = [each for each in formats() if each.name not in ("", "json") and not each.holds_facets]
    return [(each.name, request.address({"wt": each.name, "rows": "all"})) for each in offered if each.suits(core)]


def _facet_downloads(request: Request) -> list[Link]:
    """Like a download of documents, one of counts has all of them, and not only those that the console shows."""
    if not any(name in KINDS or name.startswith("json.facet") for name, _ in request.pairs):
        return []
    every_value = {}
    if request.values_of("facet.field"):
        every_value["facet.mincount"] = next(iter(request.values_of("facet.mincount")), "1")
    if request.values_of("facet.field") or request.values_of("facet.pivot"):
        every_value["facet.limit"] = "-1"
    return [(each.name, request.address(every_value | {"wt": each.name})) for each in formats() if each.holds_facets]


def _builder(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    is_current = request.endpoint == endpoint.name
    controls = [_control(each, request.values_of(each.name) if is_current else []) for each in endpoint.parameters]
    return {"endpoint": endpoint, "is_open": is_current, "controls": controls}


def _control(parameter: Parameter, values: list[str]) -> dict[str, Any]:
    value = ",".join(values)
    choices = parameter.choices
    if parameter.type == "boolean":
        choices = ("true", "false")
    if parameter.type == "array":
        # The ticked ones come first, so that the form keeps their order.
        ticked = [each.strip() for each in value.split(",") if each.strip()]
        boxes = [(choice, choice in ticked) for choice in dict.fromkeys([*ticked, *choices])]
        return {"parameter": parameter, "boxes": boxes}
    return {"parameter": parameter, "value": value, "choices": choices}
