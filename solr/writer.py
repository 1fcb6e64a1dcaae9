from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from types import TracebackType
from typing import Self

import orjson

from solr.client import Solr
from solr.fields import Document

BATCH_BYTES = 4 << 20


class BatchWriter:
    """Posts documents to several cores in batches of bounded size. Nothing is visible until a commit.

    `targets` sends a core's documents to a staging collection instead of its alias. With `overwrite` off, Solr does not
    look for a document of the same id to replace, which is quicker, and keeps both if there is one.
    """

    def __init__(self, solr: Solr, targets: Mapping[str, str] | None = None, overwrite: bool = True) -> None:
        self.solr = solr
        self.overwrite = overwrite
        self.targets = targets or {}
        self.counts: Counter[str] = Counter()
        # Not a list: each of orjson's results takes a page of memory, however short it is.
        self._batches: dict[str, bytearray] = defaultdict(bytearray)
        self._waiting: Counter[str] = Counter()

    def add(self, core: str, documents: Iterable[Document]) -> None:
        """Adds documents to the core's batch, and posts the batch whenever it is full."""
        self.add_json(core, map(orjson.dumps, documents))

    def add_json(self, core: str, documents: Iterable[bytes]) -> int:
        """Like `add`, for documents that are JSON already. Returns how many it was given."""
        batch, given, posted = self._batches[core], 0, 0
        for document in documents:
            batch += document
            batch += b","
            given += 1
            if len(batch) >= BATCH_BYTES:
                self._waiting[core] += given - posted
                self._post(core)
                posted = given
        self._waiting[core] += given - posted
        return given

    def flush(self) -> None:
        """Posts every batch that holds documents."""
        for core in self._batches:
            self._post(core)

    def _post(self, core: str) -> None:
        if batch := self._batches[core]:
            batch.pop()  # the last comma
            self.solr.update(self.targets.get(core, core), b"".join((b"[", batch, b"]")), self.overwrite)
            self.counts[core] += self._waiting.pop(core)
            batch.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        if kind is None:
            self.flush()
