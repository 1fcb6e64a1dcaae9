"""What the search page shows: a total, its charts and the activities behind it."""

from django.db.models import Max

from direct_indexing.explorer.search_page import breakdowns
from direct_indexing.explorer.search_page.listing import BY_AMOUNT, BY_CHANGE, BY_RELEVANCE, Listing
from direct_indexing.explorer.shared import charts, hdx_datasets, local_currency
from direct_indexing.explorer.shared.paging import Pager
from direct_indexing.explorer.shared.state import NAMED_FILTERS, State
from direct_indexing.models import Dataset
from direct_indexing.totals import sheets
from direct_indexing.totals.engine import sums
from direct_indexing.totals.reply import without_rows
from solr.fields import Document

_DOWNLOADED_GROUPS = "country,sector,reporting_org"
_ORDERS = {BY_RELEVANCE: "best match", BY_AMOUNT: "largest", BY_CHANGE: "last changed"}


def results(state: State, pager: Pager) -> Document:
    """What the template needs for the total, its charts and the list of activities."""
    summary, totals = sums.by_each(state.question, (state.years, *NAMED_FILTERS.values()))
    reply = without_rows(state.question, summary)
    listing = Listing(state)
    return {
        "reply": reply,
        "caveats": sheets.caveats(reply),
        "rate_gap": local_currency.rate_gap(state, summary),
        "in_dollars_url": state.url(currency="USD"),
        "other_secondary": state.url(secondary="" if state.secondary else "true"),
        "method": sheets.METHOD,
        "years": charts.by_year(
            totals[state.years], lambda period: state.url(**{state.years: period}), state.first_month
        ),
        **breakdowns.context(state, summary, totals),
        "ranking_url": state.url("ranking", order=""),
        "activities": listing.page(pager),
        "respelled": listing.respelled(),
        "order": _ORDERS[listing.order],
        "other_orders": [
            (_ORDERS[order], state.url(order="" if order == listing.orders[0] else order))
            for order in listing.orders
            if order != listing.order
        ],
        "feed_url": state.url("feed", order=""),
        "totals_url": state.totals_url(group_by=f"{state.years},{_DOWNLOADED_GROUPS}"),
        "activities_url": state.url("activities-download"),
        "hdx": hdx_datasets.latest(state.question.filters.get("country", ())),
        "updated": Dataset.objects.aggregate(latest=Max("loaded"))["latest"],
    }
