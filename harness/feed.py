"""IATI's Bulk Data Service, and the older lists and dump, on loopback."""

import hashlib
import io
import json
import re
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from harness.servers import Reply, Request, WebService, web_service


def _uid(*names: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_DNS, "/".join(names)))


@dataclass
class Feed:
    """Set `files["publisher/dataset"]` to the XML, or to None for a dataset without a cached copy.

    `service.routes` overrides any path, and `service.requests` shows what was fetched.
    """

    service: WebService
    files: dict[str, bytes | None] = field(default_factory=dict)
    publisher_ids: dict[str, str] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, str]:
        """Every remote address that a sync uses. The codelists answer 404, and the IMF and the World Bank are off."""
        url = self.service.url
        return {
            "IATI_FEED_URL": url,
            "METADATA_DATASET_URL": f"{url}/dataset_list.json",
            "METADATA_PUBLISHER_URL": f"{url}/publisher_list.json",
            "DATASET_URL": f"{url}/data.zip",
            "IATI_CODELIST_URL": f"{url}/codelists/",
            "IATI_ORG_ID_URL": f"{url}/org-id.json",
            "IMF_SDMX_URL": "",
            "IMF_TSV_URL": "",
            "WORLD_BANK_DEFLATOR_URL": "",
        }

    def fetched(self) -> list[str]:
        """The files and dumps asked for since the last call."""
        paths = [request.path for request in self.service.requests if request.path.endswith((".xml", ".zip"))]
        self.service.requests.clear()
        return sorted(paths)

    def entry(self, path: str) -> dict[str, Any]:
        publisher, name = path.split("/")
        return {
            "id": _uid(path),
            "short_name": name,
            "reporting_org_id": _uid(publisher),
            "reporting_org_short_name": publisher,
            "source_url": f"https://{publisher}.example/{name}.xml",
            "licence_id": "cc-by",
            "last_known_good_dataset": self.cached_copy(path),
        }

    def cached_copy(self, path: str) -> dict[str, Any]:
        """What the list says of the service's copy of a file."""
        content = self.files[path]
        if content is None:
            return dict.fromkeys(("cached_dataset_xml_url", "hash", "hash_excluding_generated_timestamp"))
        timeless = re.sub(rb'generated-datetime="[^"]*"', b"", content)
        return {
            "cached_dataset_xml_url": f"{self.service.url}/{path}.xml",
            "hash": hashlib.sha1(content).hexdigest(),
            "hash_excluding_generated_timestamp": hashlib.sha1(timeless).hexdigest(),
        }

    def _package(self, path: str) -> dict[str, Any]:
        entry = self.entry(path)
        return {
            "id": entry["id"],
            "name": entry["short_name"],
            "organization": {"id": entry["reporting_org_id"], "name": entry["reporting_org_short_name"]},
            "resources": [{"url": entry["source_url"], "hash": None}],
            "extras": [{"key": "iati_version", "value": "1.05"}, {"key": "validation_status", "value": None}],
        }

    def _archive(self, folder: str) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path, content in self.files.items():
                if content is not None:
                    archive.writestr(f"{folder}/{path}.xml", content)
        return buffer.getvalue()

    def answer(self, request: Request) -> Reply:
        if content := self.files.get(request.path.lstrip("/").removesuffix(".xml")):
            return Reply(content)
        if folder := {"/iati-data.zip": "iati-data/datasets", "/data.zip": "iati-data-main/data"}.get(request.path):
            return Reply(self._archive(folder))
        publishers = {name: self.publisher_ids.get(name) for name in (path.split("/")[0] for path in self.files)}
        body: dict[str, Any]
        match request.path:
            case "/datasets-minimal":
                body = {"datasets": [self.entry(path) for path in self.files]}
            case "/reporting-orgs":
                body = {
                    "reporting_orgs": [
                        {
                            "id": _uid(name),
                            "short_name": name,
                            "human_readable_name": name.title(),
                            "organisation_identifier": ref,
                        }
                        for name, ref in publishers.items()
                    ]
                }
            case "/dataset_list.json":
                body = {"success": True, "result": [self._package(path) for path in self.files]}
            case "/publisher_list.json":
                body = {
                    "result": [
                        {"id": _uid(name), "name": name, "publisher_iati_id": ref} for name, ref in publishers.items()
                    ]
                }
            case _:
                return Reply(status=404)
        return Reply(json.dumps(body).encode(), headers={"Content-Type": "application/json"})


@contextmanager
def iati_feed() -> Iterator[Feed]:
    with web_service() as service:
        feed = Feed(service)
        service.fallback = feed.answer
        yield feed
