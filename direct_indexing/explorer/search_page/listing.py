"""The activities that match, each with its part of the total."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from direct_indexing.explorer.search_page import passages, relevance
from direct_indexing.explorer.shared import activity_summaries
from direct_indexing.explorer.shared.addresses import activity_url
from direct_indexing.explorer.shared.paging import Page, Pager
from direct_indexing.explorer.shared.state import State
from direct_indexing.search import asking, solr_query, spelling
from direct_indexing.search.meaning import countries_in, understood
from direct_indexing.totals import code_names, sheets
from direct_indexing.totals.engine import sums
from iaticloud.remembering import remembered
from iaticloud.search import get_solr
from solr.fields import Document

BY_AMOUNT = "amount"
BY_CHANGE = "changed"
BY_RELEVANCE = "relevance"
FEW_MATCHES = 20
HEADINGS = (
    *("iati_identifier", "title", "publisher", "status", "start", "end", "places", "value", "currency", "page"),
    *("measure", "basis", "remarks"),
)


class Listing:
    def __init__(self, state: State) -> None:
        self._state = state
        self._words = understood(state.words)
        self._search = {"q": solr_query.activity_query(state.question.q), "q.op": solr_query.OPERATOR}
        self.orders = [BY_RELEVANCE, BY_AMOUNT, BY_CHANGE] if state.words else [BY_AMOUNT, BY_CHANGE]
        self.order = state.order if state.order in self.orders else self.orders[0]

    @cached_property
    def count(self) -> int:
        """How many activities match."""
        return _kept_count(self._state, self._version)

    def page(self, pager: Pager) -> Page:
        """The page that the address asks for, with the passage that each activity matched in."""
        fetch = partial(_kept_summaries, self._state, self._version)
        return pager.page("activities", self.count, fetch, parameter="page")

    def respelled(self) -> Document | None:
        """For a search with few matches: another spelling that has more under the same filters."""
        if self.count > FEW_MATCHES:
            return None
        names = " ".join(name.typed for name in countries_in(self._words))
        text = spelling.corrected(self._state.q, correct=names)
        if not text:
            return None
        state = replace(self._state, q=text)
        count = Listing(state).count
        if count <= self.count:
            return None
        return {"text": text, "count": count, "url": state.url()}

    @cached_property
    def _version(self) -> Hashable:
        return sums.data_version(), code_names.last_run()

    @cached_property
    def _filters(self) -> list[str]:
        return list(self._state.activity_filters())

    def _summaries(self, start: int, size: int) -> list[Document]:
        fetch = {BY_RELEVANCE: self._best_matches, BY_AMOUNT: self._largest, BY_CHANGE: self._latest}[self.order]
        listed = fetch(start, size)
        found = passages.of([activity["key"] for activity in listed], self._words)
        return [activity | {"passage": found.get(activity["key"])} for activity in listed]

    def _select(self, *filters: str, **parameters: Any) -> Document:
        sent = self._search | {"fl": "id"} | parameters
        return asking.select("activity", sent, [*self._filters, *filters])["response"]

    def _best_matches(self, start: int, size: int) -> list[Document]:
        bonuses = solr_query.written(relevance.bonuses(self._words, self._state.q))
        if not self._state.secondary:
            # What the total counts comes before the copies that it leaves out.
            bonuses += f" OR (*:* -secondary:true)^={relevance.COUNTED_POINTS}"
        ranked = {"q": "{!bool must=$matches should=$bonuses}", "matches": self._search["q"], "bonuses": bonuses}
        keys = _keys(self._select(**ranked, sort="score desc, id asc", start=start, rows=size))
        return activity_summaries.with_values(
            activity_summaries.of(keys), sums.of_activities(self._state.question, keys)
        )

    def last_changed(self, start: int, size: int) -> list[Document]:
        """The matches whose publishers changed them last. Within one update, their own dates decide."""
        latest_first = "last_changed desc, last_updated_datetime desc, id asc"
        return activity_summaries.of(_keys(self._select(sort=latest_first, start=start, rows=size)))

    def _latest(self, start: int, size: int) -> list[Document]:
        listed = self.last_changed(start, size)
        values = sums.of_activities(self._state.question, [activity["key"] for activity in listed])
        return activity_summaries.with_values(listed, values)

    def _largest(self, start: int, size: int) -> list[Document]:
        """Those with no money in the total come last."""
        values = sums.largest_activities(self._state.question, start, size)
        keys = list(values)
        if len(keys) < size:
            without_money = f"*:* -{self._state.with_money()}"
            skipped = 0 if keys else max(0, start - self.count + self._select(without_money, rows=0)["numFound"])
            latest_first = "activity_date_common_start desc, id asc"
            keys += _keys(self._select(without_money, sort=latest_first, start=skipped, rows=size - len(keys)))
        return activity_summaries.with_values(activity_summaries.of(keys), values)

    def rows(self, site: str) -> Iterator[list[Any]]:
        """Every match, under HEADINGS. `site` is the address that links start with."""
        question = self._state.question
        measure = sheets.measure(question)
        if question.prices:
            measure += f" at {question.prices} prices"
        sent = self._search | {"fq": self._filters, "fl": activity_summaries.FIELDS, "expandMacros": "false"}
        for documents in get_solr().pages("activity", sent):
            values = sums.of_activities(question, (each["id"] for each in documents))
            for activity in activity_summaries.from_documents(documents):
                yield [
                    *(activity[name] for name in ("identifier", "title", "publisher", "status", "start", "end")),
                    "; ".join(activity["places"]),
                    sheets.plain_amount(values[activity["key"]]) if activity["key"] in values else None,
                    question.currency,
                    site + activity_url(activity["identifier"]),
                    measure,
                    question.basis,
                    "; ".join(activity["standings"]),
                ]


# Both take longer as the index grows, and many visitors open the same pages.
@remembered(latest=sums.PAGES_KEPT)
def _kept_count(state: State, version: Hashable) -> int:
    return Listing(state)._select(rows=0)["numFound"]


@remembered(latest=sums.PAGES_KEPT)
def _kept_summaries(state: State, version: Hashable, start: int, size: int) -> list[Document]:
    return Listing(state)._summaries(start, size)


def _keys(response: Document) -> list[str]:
    return [document["id"] for document in response["docs"]]
