import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

import orjson
from django.conf import settings
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from direct_indexing.cores import CORES
from direct_indexing.explorer.activity_page import details as activity
from direct_indexing.explorer.search_page import listing, overview
from direct_indexing.explorer.search_page.mistaken_filters import refuse_mistaken_filters
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import State
from direct_indexing.ledger.consistent_reads import read_one_state
from direct_indexing.totals import sheets
from direct_indexing.totals.reply import answer
from iaticloud.api.interface import TooSlow, View, download_response, public_endpoint
from iaticloud.errors import IndexChanging, Refused
from iaticloud.exports.csv import csv_chunks
from iaticloud.exports.xlsx import xlsx_chunks
from iaticloud.search import get_solr
from solr import collections
from solr.client import SolrSilent
from solr.errors import SolrError, SolrUnavailable

logger = logging.getLogger(__name__)

CORES_READ = ("activity", "transaction", "flow")
POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def page(view: Callable[..., HttpResponseBase]) -> View:
    """The API's limits and compression, with failures as pages."""

    @public_endpoint
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            response = read_one_state(lambda state: view(request, **arguments), CORES_READ)
        except Http404 as error:
            response = _message(request, 404, "Activity not found", str(error))
        except TooSlow:
            response = _message(request, 504, "This search took too long", "Add a word or a filter, and try again.")
        except IndexChanging as error:
            response = _message(request, 503, "The data is being updated", str(error))
            response["Retry-After"] = "30"
        except Refused as error:
            response = _message(request, 400, "This address has a mistake", str(error))
        except (SolrError, OperationalError) as error:
            logger.warning("The explorer could not answer: %s", error)
            response = _message(request, 503, "Search is unavailable", "Please try again in a few minutes.")
            response["Retry-After"] = "30"
        response["Content-Security-Policy"] = POLICY
        return response

    return guarded


def _message(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    return render(
        request, "explorer/shared/message.html", {"title": title, "text": text, "status": status}, status=status
    )


@page
def front(request: HttpRequest) -> HttpResponse:
    if _is_empty():
        return render(request, "explorer/search_page/empty_index.html")
    refuse_mistaken_filters(request.GET)
    state = State.read(request.GET).with_codes()
    return render(
        request, "explorer/search_page/page.html", overview.results(state, Pager(request.GET)) | overview.form(state)
    )


def _is_empty() -> bool:
    try:
        reply = get_solr().select_bytes("activity", {"q": "*:*", "rows": 0}, seconds=settings.API_QUERY_SECONDS)
    except SolrSilent:
        raise
    except SolrUnavailable:
        # The cores have not been made yet, or else Solr is down and says so again.
        if collections.missing(get_solr(), CORES):
            return True
        raise
    return not orjson.loads(reply)["response"]["numFound"]


@page
def one_activity(request: HttpRequest, identifier: str = "") -> HttpResponse:
    state = State(currency=State.read(request.GET).currency)
    named = (identifier or request.GET.get("id", "")).strip()
    details = activity.details(named, request.GET.get("copy", ""), state, Pager(request.GET))
    return render(request, "explorer/activity_page/page.html", details)


@page
def download_activities(request: HttpRequest) -> HttpResponseBase:
    if (kind := request.GET.get("format", "csv")) not in sheets.CONTENT_TYPES:
        raise Refused(f"Activities come as csv or xlsx, not {kind}.")
    refuse_mistaken_filters(request.GET)
    state = State.read(request.GET)
    # Asked first, so that a failure is a page and not half a file.
    reply = answer(state.question)
    sheets.require_complete_for(kind, reply)
    notes = sheets.sheet_notes(state.question, reply)
    rows = listing.Listing(state).rows(request.build_absolute_uri("/").rstrip("/"))
    chunks = csv_chunks(listing.HEADINGS, rows) if kind == "csv" else xlsx_chunks(listing.HEADINGS, rows, notes)
    name = sheets.file_name("activities", state.question, kind, search=state.q)
    return download_response(chunks, name, sheets.CONTENT_TYPES[kind])
