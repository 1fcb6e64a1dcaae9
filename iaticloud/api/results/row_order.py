"""The rows of a long reply whose order a commit can change.

A cursor remembers the sort values of the last row. Any commit changes every score, so a cursor that is followed for the
length of a download skips and repeats rows. The ids are therefore listed first, and the rows are then fetched by id.
"""

import re
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator

from solr.fields import Document

# Sort keys that depend on the other documents of the index.
_SHIFTING = re.compile(r"(^|,)score |\b(query|docfreq|totaltermfreq|ttf|maxdoc|numdocs|scale)\(")

# From a sort, a cursor and a number of rows to Solr's reply, which has each row's id and perhaps its score.
AskForIds = Callable[[str, str, int], Document]
Scores = dict[str, float | None]  # by id, in order


def can_shift(sort: str) -> bool:
    """Returns whether a commit can move a row that it did not change, in this order."""
    return bool(_SHIFTING.search(sort))


class Listing:
    """The ids of the first `length` matches after `cursor`, each once. They are kept in a temporary file.

    One request lists `step` of them, from one state of the index. A longer list takes several requests, so it ends with
    a pass in the order of the ids, which finds any row that a commit moved past the cursor.
    """

    def __init__(self, ask: AskForIds, sort: str, cursor: str, length: int, step: int) -> None:
        self.cursor = cursor
        self._ask = ask
        self._step = step
        self._listed = 0
        self._taken = 0
        # The pages of a download are fetched by another thread, one at a time.
        self._file = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._file.close)
        self._file.execute("CREATE TABLE listed (id TEXT UNIQUE, score REAL)")
        self._steps = self._list(sort, length)

    def begin(self, sent: list[Document], skipped: int) -> None:
        """Makes the first request. The rows already `sent`, and the first `skipped` of the others, are never taken."""
        self._add(sent)
        self._taken = self._listed + skipped
        next(self._steps, None)

    def take(self, count: int) -> Scores:
        """Returns the next ids, at most `count` of them, and none at the end."""
        while self._listed <= self._taken and next(self._steps, False):
            pass
        query = "SELECT id, score FROM listed WHERE rowid > ? ORDER BY rowid LIMIT ?"
        scores = dict(self._file.execute(query, (self._taken, count)))
        self._taken += len(scores)
        return scores

    def put_back(self, count: int) -> None:
        """Makes the last `count` ids the next to be taken."""
        self._taken -= count

    def _list(self, sort: str, length: int) -> Iterator[bool]:
        """Makes one request for each step of the iteration."""
        is_from_the_top = self.cursor == "*"
        requests = 0
        is_at_end = False
        while length and not is_at_end:
            size = min(length, self._step)
            self.cursor, is_at_end = self._list_after(self.cursor, sort, size)
            length -= size
            requests += 1
            yield True
        if is_at_end and is_from_the_top and requests > 1:
            cursor, is_at_end = "*", False
            while not is_at_end:
                cursor, is_at_end = self._list_after(cursor, "id asc", self._step)
                yield True

    def _list_after(self, cursor: str, sort: str, size: int) -> tuple[str, bool]:
        """Returns the next cursor, and whether no match follows it."""
        reply = self._ask(sort, cursor, size)
        documents = reply["response"]["docs"]
        self._add(documents)
        return reply["nextCursorMark"], len(documents) < size

    def _add(self, documents: Iterable[Document]) -> None:
        rows = ((document["id"], document.get("score")) for document in documents)
        self._listed += self._file.executemany("INSERT OR IGNORE INTO listed VALUES (?, ?)", rows).rowcount
