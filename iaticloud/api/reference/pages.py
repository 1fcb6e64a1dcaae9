"""The API's own documentation. It changes only with the code and the settings, so each page is made once."""

from functools import cache

import orjson
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from iaticloud.api.formats import formats
from iaticloud.api.protocol.responses import public_endpoint
from iaticloud.api.query import fields
from iaticloud.api.reference import guide, openapi


@public_endpoint
def index(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_index(), headers={"Content-Security-Policy": "default-src 'self'"})


@public_endpoint
def openapi_file(request: HttpRequest) -> HttpResponse:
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
        "others": {name: summary for name, (summary, _) in guide.OTHER_ENDPOINTS.items()},
        "examples": guide.EXAMPLES,
        "parameters": guide.SELECT_PARAMETERS,
        "formats": named,
        "kinds": guide.KINDS.values(),
        "limits": guide.stated_limits(),
    }
    return render_to_string("api/index.html", context)


@cache
def _openapi() -> bytes:
    return orjson.dumps(openapi.description())
