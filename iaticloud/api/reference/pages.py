"""The API's own documentation. It changes only with the code and the settings, so each page is made once."""

from functools import cache

import orjson
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from iaticloud import registry
from iaticloud.api.declarations import dialects, endpoints
from iaticloud.api.formats import formats
from iaticloud.api.protocol.responses import public_endpoint
from iaticloud.api.query import fields
from iaticloud.api.reference import guide, openapi


@public_endpoint
def index(request: HttpRequest) -> HttpResponse:
    """Serves the page that describes the API and runs its examples."""
    return HttpResponse(_index(), headers={"Content-Security-Policy": "default-src 'self'"})


@public_endpoint
def openapi_file(request: HttpRequest) -> HttpResponse:
    """Serves the API's description for programs."""
    return HttpResponse(_openapi(), content_type="application/json")


@cache
def _index() -> str:
    named = [each for each in formats() if each.name]
    context = {
        "cores": [
            {
                "name": core.name,
                "description": core.description,
                "fields": guide.field_reference(core),
                "formats": " ".join(each.name for each in named if each.suits(core)),
            }
            for core in fields.public_cores().values()
        ],
        "endpoints": endpoints(),
        "dialects": dialects(),
        "examples": registry.declared("api", "EXAMPLES"),
        "parameters": guide.select_parameters(),
        "formats": named,
        "kinds": guide.KINDS.values(),
        "limits": guide.stated_limits(),
    }
    return render_to_string("api/index.html", context)


@cache
def _openapi() -> bytes:
    return orjson.dumps(openapi.description())
