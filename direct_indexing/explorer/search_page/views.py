"""The search page, its rankings in full, and the download of its activities."""

import orjson
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from direct_indexing.cores import CORES
from direct_indexing.explorer.search_page import breakdowns, form, listing, overview
from direct_indexing.explorer.search_page.mistaken_filters import refuse_mistaken_filters
from direct_indexing.explorer.shared import local_currency, notes, rankings
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import NAMED_FILTERS, State
from direct_indexing.totals import sheets
from direct_indexing.totals.engine import sums
from direct_indexing.totals.question import LARGEST_FIRST
from direct_indexing.totals.reply import answer
from iaticloud.api.interface import download_response
from iaticloud.errors import Refused
from iaticloud.exports.csv import csv_chunks
from iaticloud.exports.xlsx import xlsx_chunks
from iaticloud.search import get_solr
from solr import collections
from solr.client import SolrSilent
from solr.errors import SolrUnavailable


@page
def search(request: HttpRequest) -> HttpResponse:
    """The total, charts and activities that the address asks for."""
    if _is_empty():
        return render(request, "explorer/search_page/empty_index.html")
    refuse_mistaken_filters(request.GET)
    state = State.read(request.GET).with_codes()
    return render(
        request, "explorer/search_page/page.html", overview.results(state, Pager(request.GET)) | form.context(state)
    )


@page
def ranking(request: HttpRequest) -> HttpResponse:
    """One of a search's rankings in full."""
    name = request.GET.get("by", "")
    if name not in NAMED_FILTERS:
        raise Refused(f"by takes {', '.join(NAMED_FILTERS)}, not {name[:60] or 'nothing'}.")
    refuse_mistaken_filters(request.GET)
    state = State.read(request.GET).with_codes()
    dimension = NAMED_FILTERS[name]
    summary, totals = sums.by_each(state.question, [dimension])
    context = {
        "state": state,
        "subject": "; ".join([state.shown.name, *(each.text for each in form.applied(state))]),
        "back": state.url(),
        "year_start_note": state.year_start and notes.year_start(state),
        "rate_gap": local_currency.rate_gap(state, summary),
        "in_dollars_url": state.url("ranking", by=name, currency="USD"),
        "download_url": state.totals_url(group_by=dimension, sort=LARGEST_FIRST),
    }
    return rankings.full_page(request, [breakdowns.ranking(state, name, summary, totals[dimension])], context)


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
def download_activities(request: HttpRequest) -> HttpResponseBase:
    """Every activity that matches, as CSV or a workbook."""
    kind = request.GET.get("format", "csv")
    if kind not in sheets.CONTENT_TYPES:
        raise Refused(f"Activities come as csv or xlsx, not {kind}.")
    refuse_mistaken_filters(request.GET)
    state = State.read(request.GET)
    # Asked first, so that a failure is a page and not half a file.
    reply = answer(state.question)
    sheets.require_complete_for(kind, reply)
    remarks = sheets.sheet_notes(state.question, reply)
    rows = listing.Listing(state).rows(request.build_absolute_uri("/").rstrip("/"))
    chunks = csv_chunks(listing.HEADINGS, rows) if kind == "csv" else xlsx_chunks(listing.HEADINGS, rows, remarks)
    name = sheets.file_name("activities", state.question, kind, search=state.q)
    return download_response(chunks, name, sheets.CONTENT_TYPES[kind])
