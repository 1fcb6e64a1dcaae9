"""The activities that match, each with its part of the total."""

from collections.abc import Iterator
from typing import Any

from direct_indexing.explorer import cards
from direct_indexing.explorer.addresses import activity_url
from direct_indexing.explorer.paging import Page, Pager
from direct_indexing.explorer.state import State
from direct_indexing.totals import breakdowns, sheets
from iaticloud import registry
from iaticloud.api.query import translate_query
from iaticloud.search import get_solr
from solr.client import quoted
from solr.fields import Document

BY_AMOUNT = "amount"
HEADINGS = (
    *("iati_identifier", "title", "publisher", "status", "start", "end", "places", "value", "currency", "page"),
    *("measure", "basis", "remarks"),
)


class Listing:
    def __init__(self, state: State) -> None:
        self._state = state
        search = translate_query(registry.cores()["activity"], state.question.q)
        self._search = {"q": search, "fq": list(state.activity_filters()), "expandMacros": "false"}
        self.by_relevance = bool(state.word_clauses) and state.order != BY_AMOUNT

    def page(self, pager: Pager) -> Page:
        count = self._select(rows=0)["numFound"]
        fetch = self._best_matches if self.by_relevance else lambda start, size: self._largest(start, size, count)
        return pager.page("activities", count, fetch, parameter="page")

    def _select(self, *filters: str, **parameters: Any) -> Document:
        sent = self._search | {"fq": [*self._search["fq"], *filters], "fl": "id"} | parameters
        return get_solr().select("activity", sent)["response"]

    def _best_matches(self, start: int, size: int) -> list[Document]:
        typed = quoted(self._state.q.strip('"'))
        in_title = " ".join(self._state.word_clauses)
        ranked = f"+({self._search['q']}) title_narrative:({in_title})^3 iati_identifier:{typed}^=10000"
        if not self._state.secondary:
            # What the total counts comes before the copies that it leaves out.
            ranked += " (*:* -secondary:true)^=1000"
        keys = _keys(self._select(q=ranked, sort="score desc, id asc", start=start, rows=size))
        return cards.with_values(cards.of(keys), breakdowns.of_activities(self._state.question, keys))

    def _largest(self, start: int, size: int, count: int) -> list[Document]:
        """Those with no money in the total come last."""
        values = breakdowns.largest_activities(self._state.question, start, size)
        keys = list(values)
        if len(keys) < size:
            without_money = f"*:* -{self._state.with_money()}"
            skipped = 0 if keys else max(0, start - count + self._select(without_money, rows=0)["numFound"])
            latest_first = "activity_date_common_start desc, id asc"
            keys += _keys(self._select(without_money, sort=latest_first, start=skipped, rows=size - len(keys)))
        return cards.with_values(cards.of(keys), values)

    def rows(self, site: str) -> Iterator[list[Any]]:
        """Every match, under HEADINGS. `site` is the address that links start with."""
        question = self._state.question
        measure = sheets.measure(question)
        for documents in get_solr().pages("activity", self._search | {"fl": cards.FIELDS}):
            values = breakdowns.of_activities(question, (each["id"] for each in documents))
            for card in cards.from_documents(documents):
                yield [
                    *(card[name] for name in ("identifier", "title", "publisher", "status", "start", "end")),
                    "; ".join(card["places"]),
                    sheets.plain_amount(values[card["key"]]) if card["key"] in values else None,
                    question.currency,
                    site + activity_url(card["identifier"]),
                    measure,
                    question.basis,
                    "; ".join(card["standings"]),
                ]


def _keys(response: Document) -> list[str]:
    return [document["id"] for document in response["docs"]]
