"""Fetches the packages of known datasets again, in as few requests as will do."""

import random
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from django.db.models import Q, QuerySet

from hdx_adapter.jobs import storing
from hdx_adapter.models import Dataset
from hdx_adapter.remote.client import PAGE_ROWS, Hdx, NotFound, Page, SearchRefused, Unavailable
from iaticloud.storage.database import chunks
from solr.client import quoted

# Well below the 1,024 clauses that Solr allows a query by default.
IDS_PER_SEARCH = 100
# Up to so many requests, it is not worth one more to learn whether reading all of HDX would take fewer.
FEW_REQUESTS = 3
# Of the packages that were gone or failing before, so many are asked for singly in one run.
DOUBTFUL_PER_RUN = 100
# Without search, more packages than this wait for the next run.
SINGLY_WITHOUT_SEARCH = 300
FAULTS_BEFORE_A_PROBE = 3


def tally(counts: Counter[str], stored: Iterable[storing.Stored]) -> None:
    """Count each stored dataset under its kind of change and under its status."""
    for dataset, change in stored:
        counts.update((change, str(dataset.status)))


class Fetch:
    """Searches find most packages. Absence from a search proves nothing, so the rest are asked for singly."""

    def __init__(
        self,
        hdx: Hdx,
        datasets: QuerySet[Dataset],
        counts: Counter[str],
        advance: Callable[[int], None] = lambda amount: None,
    ) -> None:
        self.hdx = hdx
        self.advance = advance
        self.counts = counts
        pairs = datasets.values_list("package_id", "package_name").order_by()
        self.names = {identifier or name: name for identifier, name in pairs.iterator()}
        doubtful = pairs.filter(Q(status=Dataset.Status.WITHDRAWN) | Q(package_id="") | ~Q(fault=""))
        self.doubtful = {identifier or name for identifier, name in doubtful.exclude(status=Dataset.Status.PENDING)}

    def run(self) -> None:
        """Fetch and store the packages. If all of HDX is down, note that on what is left and raise `Unavailable`."""
        try:
            try:
                self._search()
            except (Unavailable, SearchRefused) as fault:
                if len(self.names) > SINGLY_WITHOUT_SEARCH:
                    raise Unavailable(str(fault)) from fault
            self._ask_singly()
        except Unavailable as fault:
            storing.postpone(self.names, str(fault))
            self.counts["postponed"] += len(self.names)
            raise

    def _search(self) -> None:
        hoped_for = len(self.names)
        if hoped_for > 1 and not self._catalogue_is_shorter(hoped_for / IDS_PER_SEARCH):
            with suppress(SearchRefused):
                for chunk in chunks(list(self.names), IDS_PER_SEARCH):
                    if ids := [quoted(key) for key in chunk if key in self.names]:
                        self._take(self.hdx.pages(filters=f"id:({' OR '.join(ids)})"))
                hoped_for = len(self.names.keys() - self.doubtful)
        if self._catalogue_is_shorter(hoped_for):
            self._take(self.hdx.pages())

    def _catalogue_is_shorter(self, requests: float) -> bool:
        return requests > FEW_REQUESTS and self._catalogue_pages < requests

    @cached_property
    def _catalogue_pages(self) -> float:
        return self.hdx.count() / PAGE_ROWS

    def _take(self, pages: Iterable[Page]) -> None:
        for page in pages:
            ours = [package for package in page.packages if package.id in self.names]
            tally(self.counts, storing.store(ours))
            for package in ours:
                del self.names[package.id]
            self.advance(len(ours))
            if not self.names:
                return

    def _ask_singly(self) -> None:
        doubtful = list(self.names.keys() & self.doubtful)
        turn = [key for key in self.names if key not in self.doubtful]
        turn += random.sample(doubtful, min(len(doubtful), DOUBTFUL_PER_RUN))
        faults = 0
        for key in turn:
            try:
                self._ask(key)
                faults = 0
            except Unavailable as fault:
                faults += 1
                if faults % FAULTS_BEFORE_A_PROBE == 0 and not self.hdx.is_answering():
                    raise
                storing.postpone([key], str(fault))
                self.counts["postponed"] += 1
            del self.names[key]
            self.advance(1)

    def _ask(self, key: str) -> None:
        try:
            package = self.hdx.show(key)
        except NotFound as answer:
            withdrawn = storing.withdraw(key, str(answer))
            # The package may have been made anew, under its name but with another id.
            if self.names[key] != key:
                with suppress(NotFound, Unavailable):
                    tally(self.counts, storing.store([self.hdx.show(self.names[key])], asked=self.names[key]))
                    return
            self.counts["withdrawn"] += withdrawn
        else:
            tally(self.counts, storing.store([package], asked=key))


def fetch_quietly(hdx: Hdx, datasets: QuerySet[Dataset]) -> Counter[str]:
    """Refresh a few datasets outside any run, and return the counts. An outage shows only in their `fault`."""
    counts: Counter[str] = Counter()
    with suppress(Unavailable):
        Fetch(hdx, datasets, counts).run()
    return counts
