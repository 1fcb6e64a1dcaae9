"""Compares what the IATI cores and the files of totals hold with what the ledger says that they should.

Without the ledger's lock, an update that passes by looks like a difference. So only the lock's holder may `fix`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypedDict

import orjson

from direct_indexing.cores import CORES
from direct_indexing.ledger import flow_files, listings, pending, writing
from direct_indexing.ledger.counts import expected_counts
from direct_indexing.listing_cores import dataset_document
from direct_indexing.models import Dataset, Entry
from direct_indexing.standard.tree import TREES
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from solr import comparing
from solr.fields import Document
from solr.writer import BatchWriter

MISSING, DIFFERING, SURPLUS = "missing documents", "differing documents", "surplus documents"
DIFFERING_TOTALS = "differences in the files of totals"

_CORES = {core.name: core for core in CORES}
# The field in which a document holds its entry's key.
_OWNERS = {name: "id" if name in TREES else "activity_id" for name in _CORES if name not in listings.CORES}
_UNCOMPARED = ("load_stamp", "last_changed")


class Batch(TypedDict):
    keys: list[str]
    stamp: int  # a worker keeps the rates, names and files that it has read for as long as this stays the same
    fix: bool


class _Expected(BatchWriter):
    """Keeps each core's documents by id, in place of sending them."""

    def __init__(self) -> None:
        super().__init__(get_solr())
        self.documents: dict[str, dict[str, bytes]] = defaultdict(dict)

    def add_json(self, core: str, documents: Iterable[bytes]) -> int:
        added = comparing.by_id(documents)
        self.documents[core] |= added
        return len(added)


def compare_entries(batch: Batch) -> Counter[str]:
    """Build the entries' documents and rows for totals again, and count how those that are held differ, by kind."""
    entries = list(Entry.objects.defer("rates_used").filter(key__in=batch["keys"]))
    expected = _Expected()
    collector = writing.add_documents(expected, entries, batch["stamp"], {})
    found = Counter({DIFFERING_TOTALS: flow_files.count_differences(collector, batch["keys"], batch["stamp"])})
    for core, owner in _OWNERS.items():
        keys = [entry.key for entry in entries if entry.kind == _kind_of_entry(core)]
        if not keys:
            continue
        query = f"{{!terms f={owner} cache=false}}{','.join(keys)}"
        wrong = _compare(core, expected.documents[core], query, found, batch["fix"])
        if batch["fix"]:
            for owners in chunks({document[owner] for document in wrong}):
                pending.documents_lost(Entry.objects.filter(key__in=owners))
    return +found


def compare_listings(fix: bool) -> Counter[str]:
    """Count how the dataset and publisher cores differ, by kind."""
    found: Counter[str] = Counter()
    datasets = listings.listed_datasets().select_related("publisher")
    wrong = _compare("dataset", comparing.serialised(map(dataset_document, datasets.iterator())), "*:*", found, fix)
    if fix:
        for ids in chunks(document["id"] for document in wrong):
            pending.documents_lost(Dataset.objects.filter(uid__in=ids))
    # The publishers need no mark, since every run writes them all.
    _compare("publisher", comparing.serialised(listings.publisher_documents()), "*:*", found, fix)
    return +found


def _compare(core: str, expected: dict[str, bytes], query: str, found: Counter[str], fix: bool) -> list[Document]:
    """Counts the differences in `found`, and returns the documents that must be written again.

    A surplus row may bear the id of one that is missing from another activity, so it is deleted before any is written.
    """
    differences = comparing.differences_from_json(get_solr(), _CORES[core], expected, query, _UNCOMPARED)
    found.update(dict(zip((MISSING, DIFFERING, SURPLUS), map(len, differences), strict=True)))
    if fix:
        get_solr().delete(core, differences.surplus)
    return [orjson.loads(expected[each]) for each in (*differences.missing, *differences.differing)]


def count_strays(is_anything_missing: bool, fix: bool) -> int:
    """Returns how many documents belong to no entry. A core is searched only if its size leaves room for any."""
    expected = expected_counts(Entry.objects.all())
    suspect = [core for core in _OWNERS if is_anything_missing or get_solr().count(core) != expected[core]]
    return sum(_strays(core, fix) for core in suspect)


def _strays(core: str, fix: bool) -> int:
    solr, owner, count = get_solr(), _OWNERS[core], 0
    entries = Entry.objects.filter(kind=_kind_of_entry(core))
    for page in solr.pages(core, {"fl": f"id,{owner}"}, 900):
        known = set(entries.filter(key__in={each.get(owner) for each in page}).values_list("key", flat=True))
        strays = [each["id"] for each in page if each.get(owner) not in known]
        count += len(strays)
        if fix:
            solr.delete(core, strays)
    return count


def _kind_of_entry(core: str) -> str:
    """Returns the kind of entry that a core's documents come from. Every row and flow comes from an activity."""
    return core if core in TREES else "activity"
