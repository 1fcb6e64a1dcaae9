"""The organisation page's view."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from direct_indexing.explorer.organisation_page import details
from direct_indexing.explorer.shared import display_names, rankings
from direct_indexing.explorer.shared.addresses import in_currency, organisation_url
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import State
from direct_indexing.organisations import directory
from direct_indexing.totals import code_names, currencies


@page
def organisation(request: HttpRequest, reference: str = "") -> HttpResponse:
    """One organisation, by any of its references or names, in the path or else as `id`."""
    state = State(currency=currencies.checked(request.GET.get("currency", "")))
    typed = (reference or request.GET.get("id", "")).strip()
    keys = directory.current().named(typed)
    if not keys:
        raise Http404(f"No organisation here has the reference or name {typed}.")
    if len(keys) > 1:
        names = code_names.names_of("reporting_org")
        context = {"state": state, "typed": typed, "namesakes": [(key, names.get(key, key)) for key in keys]}
        return render(request, "explorer/organisation_page/namesakes.html", context)
    if "by" in request.GET:
        return _ranking(request, keys[0], state)
    return render(request, "explorer/organisation_page/page.html", details.context(keys[0], state, Pager(request.GET)))


def _ranking(request: HttpRequest, key: str, state: State) -> HttpResponse:
    offered = [ranking for account in details.accounts(key, state.currency) for ranking in account["rankings"]]
    name, back = display_names.namer("reporting_org")(key), in_currency(organisation_url(key), state.currency)
    return rankings.full_page(request, offered, {"state": state, "subject": name, "back": back})
