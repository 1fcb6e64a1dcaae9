"""An Atom feed of the activities of a search that changed last."""

from dataclasses import replace
from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from direct_indexing.explorer.search_page import form
from direct_indexing.explorer.search_page.listing import BY_CHANGE, Listing
from direct_indexing.explorer.search_page.mistaken_filters import refuse_mistaken_filters
from direct_indexing.explorer.shared.addresses import activity_url
from direct_indexing.explorer.shared.responses import page
from direct_indexing.explorer.shared.state import State
from iaticloud.exports.solr_xml import NOT_IN_XML

ENTRIES = 100


@page
def feed(request: HttpRequest) -> HttpResponse:
    """The feed of the search that the address asks for."""
    refuse_mistaken_filters(request.GET)
    state = replace(State.read(request.GET).with_codes(), order=BY_CHANGE)
    asked = "; ".join(each.text for each in form.applied(state)) or "all activities"
    written = Atom1Feed(
        title=NOT_IN_XML.sub("", f"Aid explorer: {asked}"),
        link=request.build_absolute_uri(state.url()),
        description="",
        feed_url=request.build_absolute_uri(state.url("feed", order="")),
        author_name="Aid explorer",
    )
    for activity in Listing(state).last_changed(0, ENTRIES):
        facts = [activity["publisher"], *activity["places"], activity["status"], *activity["standings"]]
        written.add_item(
            title=NOT_IN_XML.sub("", activity["title"] or activity["identifier"]),
            link=request.build_absolute_uri(activity_url(activity["identifier"])),
            unique_id=request.build_absolute_uri(activity_url(activity["identifier"])),
            # Feed readers take a summary as HTML.
            description=escape(NOT_IN_XML.sub("", "; ".join(filter(None, facts)))),
            updateddate=datetime.fromisoformat(activity["changed"] or "1970-01-01T00:00:00Z"),
        )
    return HttpResponse(written.writeString("utf-8"), content_type=written.content_type)
