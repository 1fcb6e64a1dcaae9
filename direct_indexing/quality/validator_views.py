"""The official Validator's two addresses, and the page on which to check a file."""

import logging
from http import HTTPStatus
from typing import IO

import orjson
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_http_methods

from direct_indexing.explorer.shared.responses import POLICY
from direct_indexing.quality import stored_reports, uploads
from iaticloud.api.interface import CORS, TooBusy, json_response, public_endpoint
from iaticloud.errors import Refused

logger = logging.getLogger(__name__)

# What a browser's form adds to the file.
FORM_BYTES = 4096
_SUMMARY_KEYS = ("valid", "summary", "fileType", "iatiVersion")
_PREFLIGHT = {"Access-Control-Allow-Methods": "POST", "Access-Control-Allow-Headers": "*"}


@csrf_exempt
@gzip_page
@require_http_methods(["POST", "OPTIONS"])
def validate(request: HttpRequest) -> HttpResponse:
    """Validates the XML that is the request's body."""
    if request.method == "OPTIONS":
        return HttpResponse(status=204, headers=CORS | _PREFLIGHT)
    try:
        response = _validated(request)
    except (Refused, TooBusy) as refusal:
        response = _with_status_of(refusal, json_response({"error": str(refusal)}))
    except Exception:
        logger.exception("An upload could not be validated")
        response = json_response({"feedback": "Try again shortly.", "error": "The file could not be validated."}, 500)
    for name, value in CORS.items():
        response[name] = value
    return response


def _validated(request: HttpRequest) -> HttpResponse:
    if request.content_type == "application/json":
        raise Refused("Body must be an application/xml string")
    form = {name: request.GET.get(name) in ("true", "True") for name in ("details", "meta")}
    form["group"] = request.GET.get("group") not in ("false", "False")
    with uploads.admitted(request), uploads.received(_body_of(request)) as file:
        if not file.tell():
            raise Refused("No body")
        status, report = uploads.validate(file, **form)
    return HttpResponse(report, content_type="application/json", status=status)


def _body_of(request: HttpRequest) -> IO[bytes] | HttpRequest:
    """Django takes a body that is sent in chunks, and so has no stated length, for an empty one."""
    if request.META.get("wsgi.input_terminated"):
        return request.META["wsgi.input"]
    return request


def _with_status_of(refusal: Exception, response: HttpResponse) -> HttpResponse:
    response.status_code = HTTPStatus.BAD_REQUEST.value
    if isinstance(refusal, uploads.TooLarge):
        response.status_code = HTTPStatus.REQUEST_ENTITY_TOO_LARGE.value
    elif isinstance(refusal, TooBusy):
        response.status_code = HTTPStatus.TOO_MANY_REQUESTS.value
        response["Retry-After"] = "5"
    return response


@public_endpoint
def report(request: HttpRequest) -> HttpResponse:
    """The stored report of a published file."""
    selector = next((name for name in stored_reports.SELECTORS if request.GET.get(name)), None)
    if selector is None:
        return json_response({"client_error": "Give the file's id, hash, url or name."}, 422)
    try:
        dataset, found = stored_reports.look_up(selector, request.GET[selector])
    except stored_reports.NoReport as missing:
        return json_response({"client_error": str(missing)}, 404)
    if request.GET.get("showerrors", "").lower() == "false":
        found = {key: found[key] for key in _SUMMARY_KEYS}
    names = {"registry_hash": dataset.file_hash, "registry_id": dataset.uid, "registry_name": dataset.name}
    return json_response({**names, "document_url": dataset.source_url, "valid": found["valid"], "report": found})


# The form changes nothing and needs no login. The check of a CSRF token would read the upload before its limits apply.
@csrf_exempt
@gzip_page
@require_http_methods(["GET", "HEAD", "POST"])
def check(request: HttpRequest) -> HttpResponse:
    """The form for a file, and what was found in it."""
    context: dict[str, object] = {"largest": uploads.LARGEST_UPLOAD_BYTES >> 20}
    try:
        if request.method == "POST":
            context |= _checked(request)
        response = render(request, "quality/check.html", context)
    except (Refused, TooBusy) as refusal:
        response = _with_status_of(refusal, render(request, "quality/check.html", context | {"refusal": refusal}))
    response["Content-Security-Policy"] = POLICY
    return response


def _checked(request: HttpRequest) -> dict[str, object]:
    with uploads.admitted(request, FORM_BYTES):
        upload = request.FILES.get("file")
        if upload is None or not upload.size:
            raise Refused("Choose a file that is not empty.")
        with uploads.received(upload) as file:
            _, listing = uploads.validate(file, for_page=True)
    return {"name": upload.name, "result": orjson.loads(listing)}
