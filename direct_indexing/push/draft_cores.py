"""The draft cores: twins of the public ones, which Solr is asked to create only when they are first used."""

import hashlib
from collections.abc import Iterable
from functools import cache

from django.utils import timezone

from direct_indexing.completing.cores import BorrowingCore, RecordCore
from direct_indexing.cores import CORES
from direct_indexing.models import Draft
from solr.client import quoted
from solr.fields import Core, Document

PREFIX = "draft_"
# In the order in which they are committed.
RECORD_CORES = ("activity", "transaction", "budget", "result", "organisation")
NAMES = (*RECORD_CORES, "dataset")


@cache
def draft_cores() -> dict[str, Core]:
    """Returns the draft cores, by the names of their public twins."""
    public = {core.name: core for core in CORES}
    twins: dict[str, Core] = {}
    for name in NAMES:
        twin = twins[name] = public[name].twin(PREFIX + name, twins.get("activity"))
        if isinstance(twin, RecordCore):
            twin.dataset_documents = _dataset_documents
        if isinstance(twin, BorrowingCore):
            twin.activities = twins["activity"]
    return twins


def _dataset_documents(uids: Iterable[str]) -> Iterable[Document]:
    return Draft.objects.filter(uid__in=uids).values_list("document", flat=True)


def id_prefix(draft: Draft) -> str:
    """Returns how the ids of a draft's records and rows begin: with its publisher's hash, and then its own."""
    return _short_hash(draft.publisher) + _short_hash(draft.uid)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def as_seen_by(name: str, publisher: str | None) -> Core:
    """Returns a draft core that shows only unexpired drafts, of this publisher if there is one."""
    expired = Draft.objects.filter(expires__lte=timezone.now()).defer("document")
    clauses = ["+*:*"]
    if publisher is not None:
        expired = expired.filter(publisher=publisher)
        clauses = [f"+organization_name:{quoted(publisher)}" if name == "dataset" else f"+id:{_short_hash(publisher)}*"]
    clauses += [f"-{documents_of(draft, name)}" for draft in expired]
    return draft_cores()[name].confined_to(f"({' '.join(clauses)})")


def documents_of(draft: Draft, name: str) -> str:
    """Returns the query for a draft's documents in the core of this name."""
    return f"id:{quoted(draft.uid)}" if name == "dataset" else f"id:{id_prefix(draft)}*"
