"""A publisher's report as a page, and as JSON."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_vary_headers

from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import State
from direct_indexing.ledger.lookup import publisher_named
from direct_indexing.quality.report import report_on
from iaticloud.api.interface import json_response, public_endpoint


def publisher(request: HttpRequest, name: str) -> HttpResponseBase:
    """The page, or its JSON if the address has `wt=json` or `format=json`, or the client prefers that."""
    preferred = request.get_preferred_type(["text/html", "application/json"])
    wants_json = "json" in (request.GET.get("wt"), request.GET.get("format")) or preferred == "application/json"
    response = publisher_json(request, name=name) if wants_json else _publisher_page(request, name=name)
    patch_vary_headers(response, ["Accept"])
    return response


@public_endpoint
def publisher_json(request: HttpRequest, name: str) -> HttpResponse:
    """The report as JSON."""
    found = publisher_named(name)
    if found is None:
        raise Http404(_not_found(name))
    return json_response(report_on(found))


@page
def _publisher_page(request: HttpRequest, name: str) -> HttpResponse:
    found = publisher_named(name)
    if found is None:
        message = {"title": "Publisher not found", "text": _not_found(name)}
        return render(request, "explorer/shared/message.html", message, status=404)
    return render(request, "quality/publisher.html", {"report": report_on(found), "state": State()})


def _not_found(name: str) -> str:
    return f"No publisher here has the short name or identifier {name[:100]}."
