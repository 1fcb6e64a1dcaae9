"""What the search page shows: a total, its charts and the activities behind it."""

from django.db.models import Max

from direct_indexing.explorer.search_page import filter_choices, search_in_words
from direct_indexing.explorer.search_page.listing import BY_AMOUNT, BY_CHANGE, BY_RELEVANCE, Listing
from direct_indexing.explorer.shared import charts, display_names, hdx_datasets
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import FILTERS, NAMED_FILTERS, State
from direct_indexing.models import Dataset
from direct_indexing.search.meaning import understood
from direct_indexing.totals import sheets
from direct_indexing.totals.engine import sums
from direct_indexing.totals.reply import without_rows
from solr.fields import Document

DOWNLOADED_GROUPS = "year,country,sector,reporting_org"
_ORDERS = {BY_RELEVANCE: "best match", BY_AMOUNT: "largest", BY_CHANGE: "last changed"}
_RANKINGS = {"country": "Top countries and regions", "sector": "Top sectors", "publisher": "Top publishers"}


def form(state: State) -> Document:
    """What the template needs for the search box and the filters."""
    filters = filter_choices.filters(state)
    applied = [("q", "Search", f"“{state.q}”")] if state.q else []
    applied += [(each.name, each.label, each.chosen) for each in filters if each.chosen]
    return {
        "state": state,
        "search_in_words": search_in_words.sentence(understood(state.words)),
        "filters": filters,
        "display": filter_choices.display(state),
        "applied": [(label, text, state.url(**{name: ""})) for name, label, text in applied],
        "without_filters": state.url(**dict.fromkeys(FILTERS, "")),
    }


def results(state: State, pager: Pager) -> Document:
    """What the template needs for the total, its charts and the list of activities."""
    summary, totals = sums.by_each(state.question, ("year", *NAMED_FILTERS.values()))
    reply = without_rows(state.question, summary)
    listing = Listing(state)

    def link(name: str) -> charts.Link:
        # As a filter, three digits are a whole group: more than the bar of the money that has no finer sector.
        return lambda code: "" if name == "sector" and len(code) == 3 else state.url(**{name: code})

    return {
        "reply": reply,
        "between_publishers": summary.between_publishers,
        "caveats": sheets.caveats(reply),
        "other_secondary": state.url(secondary="" if state.secondary else "true"),
        "method": sheets.METHOD,
        "years": charts.by_year(totals["year"], link("year")),
        "rankings": [
            (name, _RANKINGS[name], charts.ranking(totals[dimension], display_names.namer(dimension), link(name)))
            for name, dimension in NAMED_FILTERS.items()
        ],
        "activities": listing.page(pager),
        "respelled": listing.respelled(),
        "order": _ORDERS[listing.order],
        "other_orders": [
            (_ORDERS[order], state.url(order="" if order == listing.orders[0] else order))
            for order in listing.orders
            if order != listing.order
        ],
        "feed_url": state.url("feed", order=""),
        "totals_url": state.totals_url(group_by=DOWNLOADED_GROUPS),
        "activities_url": state.url("activities-download"),
        "hdx": hdx_datasets.latest(state.question.filters.get("country", ())),
        "updated": Dataset.objects.aggregate(latest=Max("loaded"))["latest"],
    }
