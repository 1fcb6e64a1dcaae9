"""The routes that the Control Tower gateway calls."""

import json
import re

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import OperationalError
from django.http import HttpRequest, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from hdx_adapter import registering
from hdx_adapter.addresses import parse_address
from hdx_adapter.client import WHILE_SOMEONE_WAITS, Hdx
from hdx_adapter.mapping import Wish
from hdx_adapter.models import Dataset
from hdx_adapter.packages import label
from iaticloud.errors import Refused
from iaticloud.runs import Cancelled
from solr.errors import SolrError

_GATEWAY_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
_RETRIED = "The registration is recorded and will be tried again."


def _error(status: int, detail: str) -> JsonResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"errors": [{"status": status, "detail": detail}]}, status=status, headers=headers)


@csrf_exempt
@require_POST
def no_data(request: HttpRequest, service: str) -> JsonResponse:
    return _error(
        400,
        f"An HDX dataset does not support {service} requests. Get the data from its original provider, "
        "at the address in the dataset's metadata.",
    )


@csrf_exempt
@require_POST
def register(request: HttpRequest) -> JsonResponse:
    if not settings.HDX_API_TOKEN:
        return _error(403, "This route is closed until HDX_API_TOKEN is set.")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token.strip(), settings.HDX_API_TOKEN):
        return _error(401, "Send the token as 'Authorization: Bearer <token>'.")
    try:
        gateway_id, package, wish = _registration(request.body)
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
    if dataset.status != Dataset.Status.PUBLISHED:
        return _error(422 if dataset.status == Dataset.Status.FAILED and dataset.package_id else 404, dataset.reason)
    return _error(502, f"{unsent[0]} {_RETRIED}") if unsent else JsonResponse({})


def _registration(body: bytes) -> tuple[str, str, Wish]:
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        raise Refused("The body is not JSON.") from None
    if not isinstance(sent, dict) or not isinstance(connector := sent.get("connector"), dict):
        raise Refused("The body needs a connector, with an id and a tableName.")
    if not _GATEWAY_ID.fullmatch(gateway_id := label(connector.get("id"))):
        raise Refused("connector.id must be text of up to 100 letters, digits, hyphens, dots and underscores.")
    if not (table := label(connector.get("tableName")) or label(connector.get("table_name"))):
        raise Refused("connector.tableName must name an HDX package.")
    address = parse_address(table)
    listed = connector.get("application")
    wish = Wish(
        resource=address.resource,
        name=label(connector.get("name")),
        user_id=label(sent.get("userId")) or label(connector.get("userId")),
        applications=tuple(filter(None, map(label, listed if isinstance(listed, list) else [listed]))),
    )
    return gateway_id, address.package, wish
