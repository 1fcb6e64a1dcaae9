"""The API's own documentation. The reference changes only with the code and the settings, so it is made once."""

from functools import cache

import orjson
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from iaticloud.api.declarations import dialects, endpoints
from iaticloud.api.formats import formats
from iaticloud.api.protocol.responses import public_endpoint
from iaticloud.api.query import fields
from iaticloud.api.reference import console, guide, openapi

_HEADERS = {"Content-Security-Policy": "default-src 'self'"}


@public_endpoint
def index(request: HttpRequest) -> HttpResponse:
    """Serves the page that describes the API, with the request of its address in the console."""
    context = console.context(console.Request.read(request.GET)) | {"dialects": dialects(), "reference": _reference()}
    return HttpResponse(render_to_string("api/index.html", context), headers=_HEADERS)


@public_endpoint
def console_alone(request: HttpRequest) -> HttpResponse:
    """Serves the console without the rest of the page, for the page's script."""
    context = console.context(console.Request.read(request.GET))
    return HttpResponse(render_to_string("api/_console.html", context), headers=_HEADERS)


@public_endpoint
def openapi_file(request: HttpRequest) -> HttpResponse:
    """Serves the API's description for programs."""
    return HttpResponse(_openapi(), content_type="application/json")


@cache
def _reference() -> str:
    context = {
        "cores": [
            {"name": core.name, "description": core.description, "fields": guide.field_reference(core)}
            for core in fields.public_cores().values()
        ],
        "endpoints": endpoints(),
        "parameters": guide.select_parameters(),
        "formats": [each for each in formats() if each.name],
        "kinds": guide.KINDS.values(),
        "limits": guide.stated_limits(),
    }
    return render_to_string("api/_reference.html", context)


@cache
def _openapi() -> bytes:
    return orjson.dumps(openapi.description())
