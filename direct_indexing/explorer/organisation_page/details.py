"""An organisation's page, from the totals and its organisation file."""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import reverse

from direct_indexing.explorer.organisation_page import own_file
from direct_indexing.explorer.shared import activity_summaries, charts, display_names, notes
from direct_indexing.explorer.shared.addresses import in_currency, organisation_url
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.explorer.shared.rankings import Ranking
from direct_indexing.explorer.shared.state import LISTED_ACTIVITIES, State, reported_by
from direct_indexing.organisations import directory
from direct_indexing.organisations.names import is_a_remark, is_common, is_damaged
from direct_indexing.search import asking
from direct_indexing.totals.engine import sums
from direct_indexing.totals.question import SPENDING, Question
from solr.client import quoted
from solr.fields import Document

INCOMING_FUNDS = ("1",)


class View(NamedTuple):
    """One account of the organisation's money. Two may hold the same payment, so they are never added up."""

    anchor: str
    title: str
    meaning: str
    role: str
    types: tuple[str, ...]
    partner: str
    partner_title: str


VIEWS = (
    View("pays", "Pays", "Disbursements and expenditure from it.", "provider_org", SPENDING, "receiver_org", "To whom"),
    View(
        "reports",
        "Spending that it publishes",
        "Disbursements and expenditure in its activities, whoever they name as the payer.",
        "reporting_org",
        SPENDING,
        "provider_org",
        "Paid by",
    ),
    View(
        "gives",
        "Pays, as recipients report",
        "Incoming funds that name it as their provider.",
        "provider_org",
        INCOMING_FUNDS,
        "receiver_org",
        "To whom",
    ),
    View(
        "receives",
        "Receives, as payers report",
        "Disbursements and expenditure that name it as their receiver.",
        "receiver_org",
        SPENDING,
        "provider_org",
        "From whom",
    ),
    View(
        "income",
        "Receives, as incoming funds",
        "Incoming funds that are its own.",
        "receiver_org",
        INCOMING_FUNDS,
        "provider_org",
        "From whom",
    ),
)


def context(key: str, state: State, pager: Pager) -> Document:
    """What the template needs for the organisation that goes by this key."""
    known = directory.current()
    name = display_names.namer("reporting_org")(key)
    references = [each for each in known.keys_of(key) if known.is_reference(each)]
    publisher = " OR ".join(map(reported_by, known.reporting_keys(key) or [key]))
    return {
        "state": state,
        "name": name,
        "references": references,
        "other_names": [
            each for each in known.names_of(key) if each.casefold() != name.casefold() and not is_damaged(each)
        ],
        "may_be_several": not references and (is_common(name) or is_a_remark(name)),
        "incomplete_note": notes.incomplete(),
        "views": accounts(key, state.currency),
        "ranking_url": in_currency(organisation_url(key), state.currency),
        "published": _activities("published", [publisher], pager),
        "search_url": replace(state, publisher=key).url(),
        "named_in": _activities("named", [_taking_part(known.keys_of(key)), f"*:* -({publisher})"], pager),
        "file": own_file.context(references, pager),
    }


def accounts(key: str, currency: str) -> list[Document]:
    """Each account of the organisation's money that holds any."""
    return [found for view in VIEWS if (found := _account(view, key, currency))]


def _account(view: View, key: str, currency: str) -> Document | None:
    question = Question(filters={"type": view.types, view.role: (key,)}, currency=currency, net=False)
    summary, found = sums.by_each(question, ("year", "country", view.partner))
    if not found["year"] and not summary.unconverted:
        return None
    if view.role == "reporting_org" and found[view.partner].keys() <= {key}:
        # It is the payer of all that, so "Pays" has it.
        return None

    def ranking(title: str, dimension: str) -> Ranking:
        return Ranking(f"{view.anchor}-{dimension}", title, dimension, found[dimension], currency, note=view.meaning)

    asked = {"type": ",".join(view.types), view.role: key, "currency": currency, "net": "false"}
    download = asked | {"group_by": f"year,country,{view.partner}", "wt": "xlsx"}
    return {
        "view": view,
        "total": summary.total,
        "with_itself": found[view.partner].get(key) if view.role != "reporting_org" else None,
        "unconverted": summary.unconverted_count,
        "years": charts.by_year(found["year"]),
        "rankings": [ranking("Where", "country"), ranking(view.partner_title, view.partner)],
        "download_url": f"{reverse('totals')}?{urlencode(download)}",
    }


def _taking_part(keys: list[str]) -> str:
    return " OR ".join(
        f"participating_org_{field}:{quoted(key)}" for key in keys for field in ("ref", "narrative__whole")
    )


def _activities(anchor: str, filters: list[str], pager: Pager) -> Page:
    """A page of the activities that match, the latest first."""
    filters = [*filters, LISTED_ACTIVITIES]

    def fetch(start: int, size: int) -> list[Document]:
        asked = {"q": "*:*", "fl": activity_summaries.FIELDS, "sort": "activity_date_common_start desc, id asc"}
        reply = asking.select("activity", asked | {"start": start, "rows": size}, filters)
        return list(activity_summaries.from_documents(reply["response"]["docs"]))

    count = asking.select("activity", {"q": "*:*", "rows": 0}, filters)["response"]["numFound"]
    return pager.page(anchor, count, fetch)
