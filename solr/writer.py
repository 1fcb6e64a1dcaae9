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

    `targets` sends a core's documents to a staging collection instead of its alias.
    """

    def __init__(self, solr: Solr, targets: Mapping[str, str] | None = None) -> None:
        self.solr = solr
        self.targets = targets or {}
        self.counts: Counter[str] = Counter()
        self._batches: dict[str, list[bytes]] = defaultdict(list)
        self._sizes: Counter[str] = Counter()

    def add(self, core: str, documents: Iterable[Document]) -> None:
        """Adds documents to the core's batch, and posts the batch whenever it is full."""
        self.add_json(core, map(orjson.dumps, documents))

    def add_json(self, core: str, documents: Iterable[bytes]) -> int:
        """Like `add`, for documents that are JSON already. Returns how many it was given."""
        batch, size = self._batches[core], self._sizes[core]
        before = self.counts[core] + len(batch)
        for document in documents:
            batch.append(document)
            size += len(document)
            if size >= BATCH_BYTES:
                self._post(core)
                size = 0
        self._sizes[core] = size
        return self.counts[core] + len(batch) - before

    def flush(self) -> None:
        """Posts every batch that holds documents."""
        for core in self._batches:
            self._post(core)

    def _post(self, core: str) -> None:
        if batch := self._batches[core]:
            self.solr.update(self.targets.get(core, core), b"[%b]" % b",".join(batch))
            self.counts[core] += len(batch)
            batch.clear()
            self._sizes[core] = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        if kind is None:
            self.flush()
