"""The routes that the Control Tower gateway calls."""

import json
import re
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from hdx_adapter.jobs import registering, storing
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import label
from hdx_adapter.models import Dataset
from hdx_adapter.remote import gateway
from hdx_adapter.remote.addresses import parse_address
from hdx_adapter.remote.client import WHILE_SOMEONE_WAITS, Hdx
from iaticloud.errors import Refused
from iaticloud.http.tokens import CHALLENGE, bears_token
from iaticloud.runs.tracking import Cancelled
from solr.errors import SolrError

_GATEWAY_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_RETRIED = "The registration is recorded and will be tried again."


class NotVouchedFor(Refused):
    """A call has neither our token nor the gateway's word."""


def _error(status: int, detail: str) -> JsonResponse:
    headers = CHALLENGE if status == 401 else {}
    return JsonResponse({"errors": [{"status": status, "detail": detail}]}, status=status, headers=headers)


@require_safe
def info(request: HttpRequest) -> JsonResponse:
    """The route that the gateway should send here, which it asks for after `hdx announce`."""
    redirect = {"method": "POST", "path": "/api/v1/hdx/rest-datasets/hdx"}
    endpoint = {"method": "POST", "path": "/v1/rest-datasets/hdx", "redirect": redirect}
    return JsonResponse({"name": "hdx", "tags": ["hdx"], "endpoints": [endpoint]})


@require_safe
def ping(request: HttpRequest) -> HttpResponse:
    """Tells the gateway that this service is up."""
    return HttpResponse("pong", "text/plain")


@csrf_exempt
@require_POST
def no_data(request: HttpRequest, service: str) -> JsonResponse:
    """Refuse a query or download, since we hold the metadata of HDX datasets and not their data."""
    return _error(
        400,
        f"An HDX dataset does not support {service} requests. Get the data from its original provider, "
        "at the address in the dataset's metadata.",
    )


@csrf_exempt
@require_POST
def register(request: HttpRequest) -> JsonResponse:
    """Register a package under the gateway's id, for a caller with our token or on the gateway's own word."""
    if not settings.HDX_API_TOKEN and not settings.CT_URL:
        return _error(403, "This route is closed until CT_URL or HDX_API_TOKEN is set.")
    try:
        gateway_id, package, wish = _trusted_registration(request)
    except NotVouchedFor as refusal:
        return _error(401, str(refusal))
    except gateway.GatewayFailed as failure:
        return _error(502, f"{failure} Nothing was registered.")
    except RequestDataTooBig:
        return _error(413, f"The body is larger than the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE} bytes.")
    except Refused as refusal:
        return _error(400, str(refusal))
    try:
        dataset = registering.register_for_gateway(Hdx(WHILE_SOMEONE_WAITS), gateway_id, package, wish)
        unsent = registering.publish([dataset])
    except (SolrError, Cancelled):
        return _error(503, f"Search is unavailable. {_RETRIED}")
    except OperationalError:
        return _error(503, "The database is unavailable. Try again shortly.")
    if dataset.fault:
        return _error(503, f"{dataset.fault} {_RETRIED}")
    if dataset.status == Dataset.Status.FAILED and dataset.package_id:
        return _error(422, dataset.reason)
    if dataset.status != Dataset.Status.PUBLISHED:
        return _error(404, dataset.reason)
    if unsent:
        return _error(502, f"{unsent[0]} {_RETRIED}")
    return JsonResponse({})


def _trusted_registration(request: HttpRequest) -> tuple[str, str, Wish]:
    if "Authorization" in request.headers or not settings.CT_URL:
        if not bears_token(request, settings.HDX_API_TOKEN):
            raise NotVouchedFor("Send the token as 'Authorization: Bearer <token>'.")
        return _registration(*_connector(request.body))
    # The gateway forwards no credentials. So only the id is taken from the call, and the rest from its own record.
    gateway_id, _ = _connector(request.body)
    record = gateway.record_of(gateway_id)
    is_ours = storing.live().filter(pk=gateway_id, from_gateway=True).exists()
    if record.get("provider") != "hdx" or not (record.get("status") == "pending" or is_ours):
        raise NotVouchedFor("The gateway has no HDX dataset of this id that waits to be registered.")
    return _registration(gateway_id, record)


def _connector(body: bytes) -> tuple[str, dict[str, Any]]:
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        raise Refused("The body is not JSON.") from None
    if not isinstance(sent, dict) or not isinstance(connector := sent.get("connector"), dict):
        raise Refused("The body needs a connector, with an id and a tableName.")
    gateway_id = label(connector.get("id"))
    if not _GATEWAY_ID.fullmatch(gateway_id):
        raise Refused("connector.id must be text of up to 100 letters, digits, hyphens, dots and underscores.")
    return gateway_id, connector | {"userId": label(sent.get("userId")) or connector.get("userId")}


def _registration(gateway_id: str, connector: dict[str, Any]) -> tuple[str, str, Wish]:
    table = label(connector.get("tableName")) or label(connector.get("table_name"))
    if not table:
        raise Refused("connector.tableName must name an HDX package.")
    address = parse_address(table)
    applications = connector.get("application")
    if not isinstance(applications, list):
        applications = [applications]
    wish = Wish(
        resource=address.resource,
        name=label(connector.get("name")),
        user_id=label(connector.get("userId")),
        applications=tuple(filter(None, map(label, applications))),
    )
    return gateway_id, address.package, wish
