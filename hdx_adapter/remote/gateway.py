"""Calls to the Control Tower gateway at CT_URL: above all, each dataset's metadata, tags and status."""

import hashlib
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import orjson
import requests
from django.conf import settings
from django.db.models import F, QuerySet

from hdx_adapter.mapping.licences import OTHER
from hdx_adapter.models import Dataset
from iaticloud.errors import Refused
from iaticloud.http.sessions import failing_as, new_session

TIMEOUT_SECONDS = 10
SAVED, FAILED = 1, 2
FAILURES_IN_A_ROW = 5
# These answers are about one dataset. Any other, such as a refused token, would meet the rest too.
_ABOUT_THE_DATASET = (400, 404, 409, 413, 422)
# For each part that POST creates: the end of its address, and the method that replaces it.
_REPLACEABLE = {"metadata": ("metadata", "PATCH"), "tags": ("vocabulary", "PUT")}


class GatewayFailed(Refused):
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


def unsent() -> QuerySet[Dataset]:
    """Return the datasets whose last change the gateway has yet to take."""
    due = Dataset.objects.exclude(sent_revision=F("revision")).exclude(status=Dataset.Status.PENDING)
    return due if settings.CT_URL else due.none()


def send_changes(datasets: QuerySet[Dataset], step: Callable[[], None] = lambda: None) -> Counter[str]:
    """Tell the gateway of these datasets, and count the outcomes. Whatever fails stays unsent, for the next run."""
    counts: Counter[str] = Counter()
    # In random order, so that a few datasets that always fail cannot keep the rest from their turn.
    ids = list(datasets.order_by("?").values_list("pk", flat=True))
    failures = 0
    with _session() as session:
        for identifier in ids:
            for dataset in unsent().filter(pk=identifier):
                failure = _deliver(session, dataset)
                if not failure:
                    counts["sent"] += 1
                elif _is_final(dataset, failure):
                    counts["unknown to the gateway"] += 1
                if failure and failure.status not in _ABOUT_THE_DATASET:
                    failures += 1
                else:
                    failures = 0
            step()
            if failures == FAILURES_IN_A_ROW:
                break
    counts["unsent"] = len(ids) - counts.total()
    return +counts


def record_of(gateway_id: str) -> dict[str, Any]:
    """Return what the gateway itself holds about a dataset, which is nothing if it has no such dataset."""
    try:
        with _session() as session:
            return dict(_send(session, "GET", _address(gateway_id)).json()["data"]["attributes"])
    except GatewayFailed as failure:
        if failure.status == 404:
            return {}
        raise
    except (ValueError, LookupError, TypeError):
        raise GatewayFailed("The gateway's reply does not describe a dataset.") from None


def announce(own_url: str) -> str:
    """Ask the gateway to send registrations to this site, and return the token that it gives us, if any."""
    if not settings.CT_URL:
        raise Refused("Set CT_URL to the gateway's address first.")
    if not own_url.startswith(("http://", "https://")):
        raise Refused("Give the address at which the gateway reaches this site, as in https://data.example.org.")
    paths = {"pathInfo": "/api/v1/hdx/info", "pathLive": "/api/v1/hdx/ping"}
    service = {"name": "hdx", "url": own_url.rstrip("/"), "active": True} | paths
    with _session() as session:
        reply = _send(session, "POST", f"{settings.CT_URL}/api/v1/microservice", service)
    try:
        return str(reply.json()["token"])
    except (ValueError, LookupError, TypeError):
        return ""


def _session() -> requests.Session:
    session = new_session(token=settings.CT_TOKEN)
    if settings.CT_TOKEN:
        # The gateway knows a microservice by this header, and a user by the bearer token.
        session.headers["authentication"] = settings.CT_TOKEN
    return session


def _address(gateway_id: str) -> str:
    return f"{settings.CT_URL}/v1/dataset/{quote(gateway_id, safe='')}"


def _is_final(dataset: Dataset, failure: GatewayFailed) -> bool:
    """The gateway need not know a dataset that it did not register. It is offered again when it changes."""
    return failure.status == 404 and (dataset.status == Dataset.Status.REMOVED or not dataset.from_gateway)


def _deliver(session: requests.Session, dataset: Dataset) -> GatewayFailed | None:
    url = _address(dataset.pk)
    failure = None
    try:
        for part, body in _parts(dataset).items():
            digest = hashlib.sha1(orjson.dumps(body, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]
            if dataset.sent.get(part) == digest:
                continue
            if part in _REPLACEABLE:
                ending, replacing = _REPLACEABLE[part]
                _create_or_replace(session, f"{url}/{ending}", body, replacing, exists=part in dataset.sent)
            else:
                _send(session, "PATCH", url, body)
            dataset.sent[part] = digest
    except GatewayFailed as error:
        failure = error
    revision = dataset.revision
    if failure and not _is_final(dataset, failure):
        revision = 0
    stored = Dataset.objects.filter(pk=dataset.pk)
    stored.update(sent=dataset.sent, sent_revision=revision, gateway_error=str(failure or ""))
    return failure


def _parts(dataset: Dataset) -> dict[str, dict[str, Any]]:
    if dataset.status == Dataset.Status.REMOVED and not dataset.sent:
        return {}
    if dataset.status != Dataset.Status.PUBLISHED:
        message = f"Error - Error obtaining metadata: {dataset.reason}"
        return {"status": {"dataset": {"status": FAILED, "errorMessage": message}}}
    # The gateway sets `resource` itself, and keeps what it has no field for in `info`.
    metadata = {name: value for name, value in dataset.metadata.items() if name not in ("resource", "hdxLicense")}
    if metadata["license"] == OTHER and dataset.metadata["hdxLicense"]:
        metadata["info"] = {"license": dataset.metadata["hdxLicense"]}
    tags = {"legacy": {"tags": dataset.all_tags}}
    return {"metadata": metadata, "tags": tags, "status": {"dataset": {"status": SAVED}}}


def _create_or_replace(session: requests.Session, url: str, body: dict[str, Any], replacing: str, exists: bool) -> None:
    """POST creates, and the method `replacing` changes. After a lost reply our record of which is due can be wrong."""
    expected, other, signs_of_mistake = "POST", replacing, [400, 409]
    if exists:
        expected, other, signs_of_mistake = replacing, "POST", [404]
    try:
        _send(session, expected, url, body)
    except GatewayFailed as failure:
        if failure.status not in signs_of_mistake:
            raise
        _send(session, other, url, body)


def _send(session: requests.Session, method: str, url: str, body: dict[str, Any] | None = None) -> requests.Response:
    call = f"{method} {url.removeprefix(settings.CT_URL)}"
    with failing_as(GatewayFailed, f"The gateway did not answer {call}"):
        # A followed redirect would turn the call into a GET, whose success means nothing.
        reply = session.request(method, url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    if reply.status_code >= 300:
        raise GatewayFailed(f"The gateway answered HTTP {reply.status_code} to {call}.", reply.status_code)
    return reply
