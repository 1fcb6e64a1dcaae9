"""The activity page's view."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from direct_indexing.explorer.activity_page import details
from direct_indexing.explorer.shared import rankings
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import State
from direct_indexing.totals import currencies


@page
def activity(request: HttpRequest, identifier: str = "") -> HttpResponse:
    """One activity, named in the path or, if its identifier cannot stand there, by `id`."""
    state = State(currency=currencies.checked(request.GET.get("currency", "")))
    named = (identifier or request.GET.get("id", "")).strip()
    context = details.context(named, request.GET.get("copy", ""), state, Pager(request.GET))
    if "by" in request.GET:
        about = {"state": state, "subject": context["title"] or named, "back": context["ranking_url"]}
        return rankings.full_page(request, context["money"].get("rankings", ()), about)
    return render(request, "explorer/activity_page/page.html", context)
