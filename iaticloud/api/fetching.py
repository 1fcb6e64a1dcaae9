"""Sends a plan to Solr: in one request when the reply is small, and otherwise page by page, in flat memory."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

import orjson

from iaticloud.api import fields, limits
from iaticloud.api.failures import may_be_a_mistake, mistake_in
from iaticloud.api.plan import Pairs, Plan
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.client import ReplyTooLarge, SolrSilent
from solr.errors import SolrError, SolrRejected
from solr.fields import Core, Document

FIRST_PAGE_ROWS = 1000
MOST_PAGE_ROWS = 20_000
PAGE_BYTES = 3_000_000
# A page that turns out larger than this is asked for again in smaller pieces.
MOST_PAGE_BYTES = 12_000_000
# Solr holds every skipped document in memory, so a later start is reached by cursor.
MOST_SKIPPED = 200_000
GRACE_SECONDS = 5


def ask(core: Core, parameters: Pairs, seconds: float, most_bytes: int = limits.REPLY_BYTES) -> tuple[Document, int]:
    """Solr's reply, whole or not at all, and its size."""
    solr = get_solr()
    sent = [("expandMacros", "false"), ("indent", "false"), ("timeAllowed", max(1, round(seconds * 1000))), *parameters]

    def send() -> bytes:
        try:
            return solr.select_bytes(core.name, sent, seconds=seconds + GRACE_SECONDS, most_bytes=most_bytes)
        except SolrError as error:
            if "limits exceeded" in str(error).lower():
                raise limits.TooSlow(seconds) from error
            raise

    try:
        data = send()
    except SolrError as error:
        if isinstance(error, SolrSilent | ReplyTooLarge) or mistake_in(error):
            raise
        fields.create_if_missing(core)
        try:
            data = send()
        except SolrError as again:
            if not may_be_a_mistake(again):
                raise
            # It failed twice. If the plainest query works, the fault is in this one.
            solr.count(core.name)
            raise SolrRejected(f"Solr could not run the query: {again}", 400) from again
    reply = orjson.loads(data)
    if reply["responseHeader"].get("partialResults"):
        raise limits.TooSlow(seconds)
    return reply, len(data)


class Results:
    """`reply` holds all but the documents, which `pages` yields once, as Solr holds them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._fields = [("fl", ",".join(plan.view.solr_fields) if plan.rows else "id")]
        self._later: Iterator[list[Document]] = iter(())
        self._cursor = plan.cursor or "*"
        self.is_whole = True  # whether the first page is the only one
        self.delivered = 0
        self.on_progress: Callable[[int], None] = lambda delivered: None
        try:
            self.reply = self._at_once() or self._first_page()
        except ReplyTooLarge:
            size = limits.REPLY_BYTES // 1_000_000
            raise Refused(f"The reply would pass {size} MB in one piece. Ask for fewer rows or facet values.") from None
        for restore in plan.restorers:
            restore(self.reply)
        listed = self.reply.get("response", {})
        self._first: list[Document] = listed.get("docs", [])
        self.found: int = listed.get("numFound", 0)
        self.size = max(0, min(plan.rows, self.found - plan.start))

    def pages(self) -> Iterator[list[Document]]:
        first, self._first = self._first, []
        groups = (found["docs"] for found in grouped_lists(self.reply))
        for page in chain([first], groups, self._later):
            step = self.plan.view.documents_at_once
            yield from (page[start : start + step] for start in range(0, len(page) or 1, step))
            self.delivered += len(page)
            self.on_progress(self.delivered)

    def rendered(self) -> Iterator[Document]:
        return chain.from_iterable(map(self.plan.view.render, self.pages()))

    def rows(self, headings: list[str], digits: bool = True) -> Iterator[list[Any]]:
        return chain.from_iterable(self.plan.view.rows(page, headings, digits) for page in self.pages())

    def _ask(self, parameters: Pairs, most_bytes: int = limits.REPLY_BYTES) -> tuple[Document, int]:
        plan = self.plan
        try:
            return ask(plan.core, [*plan.matching, ("sort", plan.sort), *parameters], plan.seconds, most_bytes)
        except SolrError as error:
            if mistake := mistake_in(error):
                raise Refused(plan.translator.respelled(mistake)) from error
            raise

    def _at_once(self) -> Document | None:
        plan = self.plan
        position = ("cursorMark", plan.cursor) if plan.cursor else ("start", str(plan.start))
        sent = [*self._fields, *plan.summaries, position, ("rows", str(plan.rows))]
        if plan.in_one_piece:
            if plan.start > MOST_SKIPPED:
                raise Refused(f"With {plan.in_one_piece}, start can be at most {MOST_SKIPPED:,}.")
            return self._ask(sent)[0]
        if plan.rows <= FIRST_PAGE_ROWS and plan.start <= MOST_SKIPPED:
            with suppress(ReplyTooLarge):
                return self._ask(sent, MOST_PAGE_BYTES)[0]
        return None

    def _first_page(self) -> Document:
        plan = self.plan
        self._skip(plan.start)
        reply, next_size = self._page(plan.rows, FIRST_PAGE_ROWS)
        if plan.summaries:
            reply = self._ask([*plan.summaries, ("rows", "0")])[0] | reply
        reply["response"]["start"] = plan.start
        left = min(plan.rows, reply["response"]["numFound"] - plan.start) - len(reply["response"]["docs"])
        if left > 0 and reply["response"]["docs"]:
            self.is_whole = False
            self._later = self._next_pages(plan.rows - len(reply["response"]["docs"]), next_size)
        if not plan.cursor:
            del reply["nextCursorMark"]
        return reply

    def _skip(self, count: int) -> None:
        deadline = time.monotonic() + self.plan.seconds
        while count:
            if time.monotonic() > deadline:
                raise limits.TooSlow(self.plan.seconds)
            step = min(count, MOST_SKIPPED)
            reply = self._ask([("fl", "id"), ("rows", str(step)), ("cursorMark", self._cursor)])[0]
            self._cursor = reply["nextCursorMark"]
            count = count - step if len(reply["response"]["docs"]) == step else 0

    def _page(self, wanted: int, size: int) -> tuple[Document, int]:
        """The next page, and the size for the one after it, which is 0 at the end."""
        size = min(wanted, size)
        try:
            sent = [*self._fields, ("rows", str(size)), ("cursorMark", self._cursor)]
            reply, length = self._ask(sent, MOST_PAGE_BYTES if size > 1 else limits.REPLY_BYTES)
        except ReplyTooLarge:
            if size <= 1:
                raise
            return self._page(wanted, max(1, size // 5))
        self._cursor = reply["nextCursorMark"]
        if len(reply["response"]["docs"]) < size:
            return reply, 0
        return reply, max(1, min(MOST_PAGE_ROWS, 4 * size, size * PAGE_BYTES // length))

    def _next_pages(self, wanted: int, size: int) -> Iterator[list[Document]]:
        """Solr makes the next page while this one is being written."""
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(self._page, wanted, size) if size else None
            while coming:
                reply, size = coming.result()
                documents = reply["response"]["docs"]
                wanted -= len(documents)
                coming = thread.submit(self._page, wanted, size) if wanted and size else None
                yield documents
        if self.plan.cursor:
            self.reply["nextCursorMark"] = self._cursor


def grouped_lists(reply: Document) -> Iterator[dict[str, Any]]:
    for grouping in reply.get("grouped", {}).values():
        for group in grouping.get("groups", [grouping]):
            yield group["doclist"]
