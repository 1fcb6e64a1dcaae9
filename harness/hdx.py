"""A stand-in for HDX that searches, pages and fails as CKAN does, and invented packages for it."""

import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from harness.servers import Reply, Request, WebService, web_service

Raw = dict[str, Any]

LONGEST_QUERY_STRING = 2000

_COUNTRIES = [("yem", "Yemen"), ("som", "Somalia"), ("hti", "Haiti")]
_CLAUSE = re.compile(r"(id|groups|organization):(\([^()]+\)|[\w-]+)")


def _id(*parts: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, repr(parts)))


def invented_resource(number: int, position: int, data_format: str = "CSV", **changes: Any) -> Raw:
    identifier, name = _id(number, position), f"table-{position}.{data_format.lower()}"
    path = f"/dataset/{_id(number)}/resource/{identifier}/download/{name}"
    return {
        "id": identifier,
        "name": name,
        "format": data_format,
        "description": f"Table {position} of survey {number}.",
        "last_modified": "2025-03-04T05:06:07.890123",
        "url_type": "upload",
        "hdx_rel_url": path,
        "url": f"https://hdx.example{path}",
        "download_url": f"https://hdx.example{path}",
    } | changes


def invented_package(number: int, formats: tuple[str, ...] = ("CSV",), **changes: Any) -> Raw:
    code, country = _COUNTRIES[number % len(_COUNTRIES)]
    created = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
    return {
        "id": _id(number),
        "name": f"survey-{number}",
        "title": f"{country}: Survey {number}",
        "notes": f"Households in {country} and their access to water.",
        "dataset_source": "Field teams",
        "dataset_date": f"[{2020 + number % 5}-01-01T00:00:00 TO {2020 + number % 5}-12-31T23:59:59]",
        "metadata_created": f"{created:%Y-%m-%dT%H:%M:%S.%f}",
        "metadata_modified": "2025-03-04T05:06:07.890123",
        "license_id": "cc-by",
        "license_title": "Creative Commons Attribution International (CC BY)",
        "organization": {"name": f"agency-{number % 2}", "title": f"Agency {number % 2}"},
        "groups": [{"name": code, "title": country}],
        "tags": [{"name": tag, "display_name": tag} for tag in ("needs assessment", "hxl")],
        "resources": [invented_resource(number, *each) for each in enumerate(formats)],
    } | changes


def error_reply(status: int, kind: str, message: str = "") -> Reply:
    return Reply(json.dumps({"success": False, "error": {"__type": kind, "message": message}}).encode(), status)


class FakeHdx:
    """`trouble` sees each request first: it can change the packages, stall, or return a reply of its own.

    A POST's parameters are moved into the request's `query`. A package with `private` set, or the `state` deleted, is
    hidden from the public.
    """

    def __init__(self, service: WebService) -> None:
        self.url = service.url
        self.requests = service.requests
        self.packages: dict[str, Raw] = {}
        self.trouble: Callable[[Request], Reply | None] = lambda request: None
        self.most_rows = 1000
        self.busy_seconds = 0.0
        service.fallback = self._answer

    def add(self, *packages: Raw) -> None:
        self.packages |= {package["name"]: package for package in packages}

    def _answer(self, request: Request) -> Reply:
        started = time.perf_counter()
        if len(urlencode(request.query)) > LONGEST_QUERY_STRING:
            return Reply(b"<html>The firewall blocked this request.</html>", 403)
        if request.method == "POST":
            request.query = {name: str(value) for name, value in json.loads(request.body).items()}
        action = {"package_show": self._show, "package_search": self._search}[request.path.split("/api/3/action/")[1]]
        reply = self.trouble(request) or action(request.query)
        self.busy_seconds += time.perf_counter() - started
        return reply

    def _show(self, query: dict[str, str]) -> Reply:
        for package in self.packages.values():
            if query["id"] in (package["name"], package["id"]):
                return _success(package) if _is_public(package) else error_reply(403, "Authorization Error")
        return error_reply(404, "Not Found Error", "Not found")

    def _search(self, query: dict[str, str]) -> Reply:
        found = list(filter(_is_public, self.packages.values()))
        if (words := query.get("q", "*:*")).count("(") != words.count(")"):
            return error_reply(400, "Search Query Error", "Invalid query")
        if words != "*:*":
            found = [each for each in found if all(word in each["title"].lower() for word in words.lower().split())]
        for clause in filter(None, query.get("fq", "").split(" AND ")):
            if not (parts := _CLAUSE.fullmatch(clause)):
                return error_reply(409, "Search Error", "Invalid filter")
            wanted = {value.strip('"') for value in parts[2].strip("()").split(" OR ")}
            found = [each for each in found if wanted & _values(each, parts[1])]
        if query.get("sort") == "metadata_created asc":
            found.sort(key=lambda each: each["metadata_created"])
        else:
            # The default order shifts from one request to the next.
            found.sort(key=lambda each: hash((each["name"], len(self.requests))))
        start, rows = int(query.get("start", 0)), min(int(query.get("rows", 10)), self.most_rows)
        return _success({"count": len(found), "results": found[start : start + rows]})


def _is_public(package: Raw) -> bool:
    return not package.get("private") and package.get("state") != "deleted"


def _values(package: Raw, field: str) -> set[str]:
    if field == "groups":
        return {group["name"] for group in package["groups"]}
    return {package["id"] if field == "id" else package["organization"]["name"]}


def _success(result: Raw) -> Reply:
    return Reply(json.dumps({"success": True, "result": result}).encode(), headers={"Content-Type": "application/json"})


@contextmanager
def fake_hdx() -> Iterator[FakeHdx]:
    with web_service() as service:
        yield FakeHdx(service)
