"""A stand-in for the Control Tower gateway, with the dataset, metadata and vocabulary services behind it."""

import json
from typing import Any

from harness.servers import Reply, Request, WebService

_FORWARDED_HEADERS = ("cache-control", "charset", "location", "host")
_STATUSES = {1: "saved", 2: "failed"}


class FakeGateway:
    """Knows the datasets that were `create`d, and lets only the holder of `token` change their status."""

    def __init__(self, service: WebService, token: str) -> None:
        self.token = token
        self.datasets: dict[str, dict[str, Any]] = {}
        self.parts: dict[tuple[str, str], Any] = {}  # by dataset and `metadata` or `vocabulary`
        self.microservices: list[dict[str, Any]] = []
        service.fallback = self._answer

    def create(self, identifier: str, package: str, **more: Any) -> dict[str, Any]:
        """Add a pending dataset, and return the body with which the gateway asks its connector to register it."""
        self.datasets[identifier] = {"provider": "hdx", "tableName": package, "status": "pending"} | more
        return {"connector": {"id": identifier, **self.datasets[identifier]}}

    @staticmethod
    def forwarded(headers: dict[str, str]) -> dict[str, str]:
        """Those of a caller's headers that reach a microservice."""
        return {name: value for name, value in headers.items() if name.lower() in _FORWARDED_HEADERS}

    def _answer(self, request: Request) -> Reply:
        body = json.loads(request.body or b"{}")
        if request.path == "/api/v1/microservice":
            self.microservices.append(body)
            return _reply(body | {"token": self.token})
        identifier, _, part = request.path.removeprefix("/v1/dataset/").partition("/")
        if identifier not in self.datasets:
            return Reply(status=404)
        if part:
            return self._write_part((identifier, part), request.method, body)
        if request.method == "PATCH" and request.headers.get("authentication") == self.token:
            self.datasets[identifier]["status"] = _STATUSES[body["dataset"]["status"]]
        return _reply({"data": {"id": identifier, "attributes": self.datasets[identifier]}})

    def _write_part(self, key: tuple[str, str], method: str, body: Any) -> Reply:
        replacing = {"metadata": "PATCH", "vocabulary": "PUT"}[key[1]]
        if method == "POST" and key in self.parts:
            return Reply(status=400)
        if method != "POST" and (method != replacing or key not in self.parts):
            return Reply(status=404)
        self.parts[key] = body
        return _reply({})


def _reply(content: dict[str, Any]) -> Reply:
    return Reply(json.dumps(content).encode())
