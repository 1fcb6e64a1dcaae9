"""Sends a plan to Solr: in one request when the reply is small, and otherwise page by page, in flat memory."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain
from typing import Any

import orjson
from django.db import connections

from iaticloud.api.protocol import limits
from iaticloud.api.protocol.failures import may_be_a_mistake, mistake_in
from iaticloud.api.protocol.parameters import Pairs
from iaticloud.api.query import fields, local_params
from iaticloud.api.results import solr_memory
from iaticloud.api.results.plan import Plan
from iaticloud.api.results.row_order import Listing, can_shift
from iaticloud.errors import Refused
from iaticloud.search import get_solr, on_one_state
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
# How long memory stays reserved for a query that Solr never answers.
LONGEST_QUERY_SECONDS = 600
# What Solr keeps for each row that it ranks, and for each of that row's sort keys.
RANKED_ROW_BYTES = 40
SORT_KEY_BYTES = 50
_BETWEEN_IDS = "\x1f"


def ask(
    core: Core, parameters: Pairs, seconds: float, most_bytes: int = limits.REPLY_BYTES, held: ExitStack | None = None
) -> tuple[Document, int]:
    """Solr's reply, whole or not at all, and its size. `held` is what `solr_memory.reserved` gave for it."""
    solr = get_solr()
    sent = [("expandMacros", "false"), ("indent", "false"), ("timeAllowed", max(1, round(seconds * 1000))), *parameters]

    def send() -> bytes:
        try:
            request = partial(solr.select_bytes, core.name, sent, most_bytes=most_bytes)
            if held is None:
                return request(seconds=seconds + GRACE_SECONDS)
            longest = max(LONGEST_QUERY_SECONDS, seconds + GRACE_SECONDS)
            return solr_memory.wait_holding(held, partial(request, seconds=longest), seconds + GRACE_SECONDS)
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


def rows_in_time(core: Core, filters: list[str], fields: Iterable[str], seconds: float) -> Iterator[Document]:
    """Yields every match, in the order of the ids. Raises TooSlow once reading and using them has taken `seconds`."""
    deadline = time.monotonic() + seconds
    sent = [("q", "*:*"), *(("fq", each) for each in filters), ("fl", ",".join(fields)), ("sort", "id asc")]
    cursor = "*"
    while True:
        page = [("rows", str(MOST_PAGE_ROWS)), ("cursorMark", cursor)]
        try:
            reply = ask(core, [*sent, *page], max(0, deadline - time.monotonic()))[0]
        except limits.TooSlow:
            # It names only the time that was left.
            raise limits.TooSlow(seconds) from None
        for row in reply["response"]["docs"]:
            if time.monotonic() > deadline:
                raise limits.TooSlow(seconds)
            yield row
        if len(reply["response"]["docs"]) < MOST_PAGE_ROWS:
            return
        cursor = reply["nextCursorMark"]


class Results:
    """`reply` holds all but the documents, which `pages` yields once, as Solr holds them."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._fields = [("fl", ",".join(plan.view.solr_fields) if plan.rows else "id")]
        self._next_size = 0  # of the second page
        self._cursor = plan.cursor or "*"
        self._listing: Listing | None = None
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
        """Yields the documents as Solr holds them, a page at a time. It can be read only once."""
        first, self._first = self._first, []
        groups = (found["docs"] for found in grouped_lists(self.reply))
        pages = chain(iter([first]), groups)
        if not self.is_whole:
            pages = chain(pages, self._next_pages(self.plan.rows - len(first), self._next_size))
        # A long download must not keep its first page.
        del first
        for page in pages:
            step = self.plan.view.documents_at_once
            yield from (page[start : start + step] for start in range(0, len(page) or 1, step))
            self.delivered += len(page)
            self.on_progress(self.delivered)

    def rendered(self) -> Iterator[Document]:
        """Yields each document as the client sees it."""
        return chain.from_iterable(map(self.plan.view.render, self.pages()))

    def rows(self, headings: list[str], digits: bool = True) -> Iterator[list[Any]]:
        """Yields each document as a table's row, with a cell for each heading."""
        return chain.from_iterable(self.plan.view.rows(page, headings, digits) for page in self.pages())

    def _ask(
        self, parameters: Pairs, most_bytes: int = limits.REPLY_BYTES, sort: str = "", summaries: bool = False
    ) -> tuple[Document, int]:
        plan = self.plan
        sent = [*plan.matching, ("sort", sort or plan.sort), *parameters]
        ranked = sum(int(value) for name, value in parameters if name in ("start", "rows"))
        needed: float = ranked * (RANKED_ROW_BYTES + SORT_KEY_BYTES * plan.sort_keys)
        if summaries:
            sent += plan.summaries
            needed += plan.summary_bytes
        try:
            with solr_memory.reserved(needed, is_patient=not self.is_whole) as held:
                return on_one_state(plan.core, lambda: ask(plan.core, sent, plan.seconds, most_bytes, held))
        except SolrError as error:
            if mistake := mistake_in(error):
                raise Refused(plan.translator.respelled(mistake)) from error
            raise

    def _at_once(self) -> Document | None:
        plan = self.plan
        position = ("cursorMark", plan.cursor) if plan.cursor else ("start", str(plan.start))
        sent = [*self._fields, position, ("rows", str(plan.rows))]
        if plan.in_one_piece:
            if plan.start > MOST_SKIPPED:
                raise Refused(f"With {plan.in_one_piece}, start can be at most {MOST_SKIPPED:,}.")
            return self._ask(sent, summaries=True)[0]
        if plan.rows <= FIRST_PAGE_ROWS and plan.start <= MOST_SKIPPED:
            with suppress(ReplyTooLarge):
                return self._ask(sent, MOST_PAGE_BYTES, summaries=True)[0]
        return None

    def _first_page(self) -> Document:
        plan = self.plan
        is_listed = can_shift(plan.sort)
        if is_listed and plan.start and plan.rows > FIRST_PAGE_ROWS:
            # A commit could move the place that skipping has reached, so every row comes from the listing.
            reply = self._page_by_cursor(0, MOST_PAGE_BYTES)[0]
            self._next_size = FIRST_PAGE_ROWS
        else:
            self._skip(plan.start)
            reply, self._next_size = self._page(plan.rows, FIRST_PAGE_ROWS)
        if plan.summaries:
            reply = self._ask([("rows", "0")], summaries=True)[0] | reply
        reply["response"]["start"] = plan.start
        left = min(plan.rows, reply["response"]["numFound"] - plan.start) - len(reply["response"]["docs"])
        if left > 0 and self._next_size:
            if is_listed:
                self._listing = Listing(self._ids, plan.sort, plan.cursor or "*", plan.start + plan.rows, MOST_SKIPPED)
                self._listing.begin(reply["response"]["docs"], plan.start)
            self.is_whole = False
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
            if len(reply["response"]["docs"]) < step:
                return
            count -= step

    def _ids(self, sort: str, cursor: str, count: int) -> Document:
        listed = "id,score" if "score" in self.plan.view.solr_fields else "id"
        return self._ask([("fl", listed), ("rows", str(count)), ("cursorMark", cursor)], sort=sort)[0]

    def _page(self, wanted: int, size: int) -> tuple[Document, int]:
        """The next page, and the size for the one after it, which is 0 at the end."""
        size = min(wanted, size)
        most_bytes = MOST_PAGE_BYTES if size > 1 else limits.REPLY_BYTES
        try:
            if self._listing:
                reply, length, is_last = self._page_by_ids(self._listing, size, most_bytes)
            else:
                reply, length, is_last = self._page_by_cursor(size, most_bytes)
        except ReplyTooLarge:
            if size <= 1:
                raise
            return self._page(wanted, max(1, size // 5))
        if is_last:
            return reply, 0
        return reply, max(1, min(MOST_PAGE_ROWS, 4 * size, size * PAGE_BYTES // length))

    def _page_by_cursor(self, size: int, most_bytes: int) -> tuple[Document, int, bool]:
        """Solr's reply, its length in bytes, and whether it is the last."""
        reply, length = self._ask([*self._fields, ("rows", str(size)), ("cursorMark", self._cursor)], most_bytes)
        self._cursor = reply["nextCursorMark"]
        return reply, length, len(reply["response"]["docs"]) < size

    def _page_by_ids(self, listing: Listing, size: int, most_bytes: int) -> tuple[Document, int, bool]:
        """Like `_page_by_cursor`. A listed row that has since gone, or no longer matches, is left out."""
        scores = listing.take(size)
        self._cursor = listing.cursor
        if not scores:
            return {"response": {"docs": []}}, 0, True
        options = {"type": "terms", "f": "id", "cache": "false", "separator": _BETWEEN_IDS}
        listed = local_params.write(options, _BETWEEN_IDS.join(scores))
        sent = [*self._fields, ("rows", str(len(scores))), ("fq", listed)]
        try:
            reply, length = self._ask(sent, most_bytes, sort="id asc")
        except ReplyTooLarge:
            listing.put_back(len(scores))
            raise
        found = {document["id"]: document for document in reply["response"]["docs"]}
        reply["response"]["docs"] = [found[key] for key in scores if key in found]
        for key, document in found.items():
            if "score" in document:
                # The score that gave the row its place.
                document["score"] = scores[key]
        return reply, length, False

    def _next_pages(self, wanted: int, size: int) -> Iterator[list[Document]]:
        """Solr makes the next page while this one is being written."""
        with ThreadPoolExecutor(1) as thread, ExitStack() as at_the_end:
            # The thread asks the database which state of the index is published.
            at_the_end.callback(thread.submit, connections.close_all)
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
    """Yields the list of documents of each group in a reply."""
    for grouping in reply.get("grouped", {}).values():
        for group in grouping.get("groups", [grouping]):
            yield group["doclist"]
