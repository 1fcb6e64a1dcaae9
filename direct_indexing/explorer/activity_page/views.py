"""The activity page's view."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from direct_indexing.explorer.activity_page import details
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import State


@page
def activity(request: HttpRequest, identifier: str = "") -> HttpResponse:
    """One activity, named in the path or, if its identifier cannot stand there, by `id`."""
    state = State(currency=State.read(request.GET).currency)
    named = (identifier or request.GET.get("id", "")).strip()
    context = details.context(named, request.GET.get("copy", ""), state, Pager(request.GET))
    return render(request, "explorer/activity_page/page.html", context)
