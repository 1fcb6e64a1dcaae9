"""Keeps the drafts, and brings the draft cores into line with them. The caller holds `LOCK`.

Nothing here writes to the ledger or to a public core, so a draft cannot change a public answer.
"""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from direct_indexing.ledger import codelists
from direct_indexing.listing_cores import dataset_document
from direct_indexing.models import Dataset, Draft, Publisher
from direct_indexing.push import receipts
from direct_indexing.push.choosing import one_to_drop
from direct_indexing.push.draft_cores import NAMES, PREFIX, RECORD_CORES, documents_of, draft_cores, id_prefix
from direct_indexing.push.draft_documents import DraftFile
from direct_indexing.push.orders import Drop, IdTaken, NotDownloaded, NotIati, Push
from direct_indexing.reading.files import UnreadableFile
from direct_indexing.sources.catalogue import Location, SourceDataset
from direct_indexing.sources.locations import Copy, Unavailable, copy_of
from iaticloud import rebuilding
from iaticloud.search import get_solr
from solr import collections
from solr.fields import Document
from solr.writer import BatchWriter

LOCK = "drafts"
FOLDER = "drafts"


def index(order: Push, source: SourceDataset) -> dict[str, Any]:
    """Make the pushed file a draft. If it fails, the last good file stays, and the draft dataset core says why."""
    _delete(Draft.objects.filter(expires__lte=timezone.now()))
    draft = _held_as(order)
    if source.location is None:
        _record_failure(draft, order, Dataset.Status.FAILED, source.unavailable)
        raise NotDownloaded(source.unavailable)
    with copy_of(source.location) as copy:
        try:
            file = DraftFile(copy.open())
        except UnreadableFile as refusal:
            _record_failure(draft, order, Dataset.Status.REFUSED, str(refusal))
            raise NotIati(str(refusal)) from None
        if order.uid_in_place_of(draft.uid) != draft.uid:
            # The tool will look for it under the new id, and the ids of a draft's documents are made from that.
            _delete([draft])
            draft = Draft(uid=order.uid, publisher=order.publisher)
        replaced_file = draft.stored_file
        draft.name, draft.stored_file = order.name, copy.store(FOLDER)
        draft.document = _describe(draft, order, status=Dataset.Status.INDEXED, **_facts(copy, file))
    _save(draft)
    receipts.record(order)
    if replaced_file:
        default_storage.delete(replaced_file)
    return {"written": _publish({draft.pk: file})}


def drop(order: Drop) -> dict[str, Any]:
    """Delete the draft that the order names."""
    receipts.record(order)
    draft = one_to_drop(order, Draft.objects.all(), "publisher")
    # An expired draft is hidden at once, and if a crash stops its deletion, `tidy` finishes that.
    Draft.objects.filter(pk=draft.pk).update(expires=timezone.now())
    return {"removed": _delete([draft])}


def tidy() -> dict[str, Any]:
    """Delete the expired drafts, and write again those that a crash, an upgrade or a changed code has left behind."""
    expired = _delete(Draft.objects.filter(expires__lte=timezone.now()))
    _mark_those_with_changed_codes()
    return {"expired": expired, "written": _publish({}) if Draft.objects.exists() else {}}


def _mark_those_with_changed_codes() -> None:
    if not codelists.has_unapplied_change(codelists.FOR_DRAFTS):
        return
    change = codelists.unapplied_change(codelists.FOR_DRAFTS)
    for draft in Draft.objects.filter(pending=False):
        file = _read_stored(draft)
        if file is None or file.is_altered_by(change):
            Draft.objects.filter(pk=draft.pk).update(pending=True)
    codelists.note_as_applied(codelists.FOR_DRAFTS)


def refuse_taken_id(order: Push) -> None:
    """Raise `IdTaken` if another publisher's draft has the order's id."""
    if Draft.objects.filter(uid=order.uid, expires__gt=timezone.now()).exclude(publisher=order.publisher).exists():
        raise IdTaken(f"Another publisher's draft has the id {order.uid}. Give another id.")


def _held_as(order: Push) -> Draft:
    """Returns the draft that has the order's id, or else its publisher and name, or else a new one."""
    refuse_taken_id(order)
    own = Draft.objects.filter(publisher=order.publisher)
    held = own.filter(uid=order.uid).first() or own.filter(name=order.name).first()
    return held or Draft(uid=order.uid, publisher=order.publisher, name=order.name)


def _facts(copy: Copy, read: DraftFile) -> dict[str, Any]:
    stated = {"kind": read.file.kind, "version": read.file.version[:20], "generated": read.file.generated[:40]}
    return {"loaded": timezone.now(), "file_hash": copy.sha1, "size": copy.size, **stated, **read.counts}


def _describe(draft: Draft, order: Push, **columns: Any) -> Document:
    """Returns the document that a public dataset with these columns would have. That dataset is never saved."""
    publisher = Publisher.objects.filter(name=order.publisher).first() or Publisher(name=order.publisher)
    names = {"uid": draft.uid, "name": order.name, "source_url": order.url, "origin": Dataset.Origin.PUSHED}
    return dataset_document(Dataset(publisher=publisher, metadata=order.metadata(), **names, **columns))


def _record_failure(draft: Draft, order: Push, status: str, error: str) -> None:
    failed = _describe(draft, order, status=status, error=error)
    if draft.stored_file:
        failed = draft.document | {name: failed[name] for name in ("iati_cloud_status", "iati_cloud_error")}
    draft.document = failed
    _save(draft)
    _publish({})


def _save(draft: Draft) -> None:
    draft.expires = timezone.now() + timedelta(days=settings.DRAFT_DAYS)
    draft.pending = True
    draft.save()


def _publish(already_read: Mapping[int, DraftFile]) -> dict[str, int]:
    """Write the pending drafts, and return the number of documents by core. One stays pending until it is committed."""
    solr, cores = get_solr(), list(draft_cores().values())
    collections.ensure(solr, cores)
    if rebuilding.is_outdated(*cores):
        with collections.staging(solr, cores):
            Draft.objects.update(pending=True)
    if solr.count(PREFIX + "dataset") < Draft.objects.filter(pending=False).count():
        Draft.objects.update(pending=True)
    written: Counter[str] = Counter()
    for draft in Draft.objects.filter(pending=True):
        written += _write(draft, already_read.get(draft.pk) or _read_stored(draft))
        Draft.objects.filter(pk=draft.pk).update(pending=False)
    return dict(written)


def _read_stored(draft: Draft) -> DraftFile | None:
    if not draft.stored_file:
        return None
    try:
        with copy_of(Location(stored=draft.stored_file)) as copy:
            return DraftFile(copy.open())
    except (Unavailable, UnreadableFile) as error:
        # One lost file must not hold up everyone's drafts.
        failure = {"iati_cloud_status": Dataset.Status.FAILED, "iati_cloud_error": str(error)}
        draft.document |= failure | {"iati_cloud_indexed": False}
        draft.save()
        return None


def _write(draft: Draft, file: DraftFile | None) -> Counter[str]:
    """Send the draft's documents, delete those of its earlier file, and commit."""
    solr, load_stamp = get_solr(), time.time_ns() // 1_000_000
    with BatchWriter(solr) as writer:
        if file:
            for name, documents in file.documents(id_prefix(draft), draft.document, load_stamp):
                writer.add_json(PREFIX + name, documents)
        writer.add(PREFIX + "dataset", [draft.document])
    for name in RECORD_CORES:
        solr.delete_matching(PREFIX + name, f"+{documents_of(draft, name)} -load_stamp:{load_stamp}")
    _commit()
    return writer.counts


def _commit() -> None:
    # The dataset core comes last, since it is where a client learns that its draft is ready.
    get_solr().commit(*(PREFIX + name for name in RECORD_CORES))
    get_solr().commit(PREFIX + "dataset")


def _delete(drafts: Iterable[Draft]) -> int:
    """Delete drafts with their documents and files, and return how many."""
    chosen = list(drafts)
    if not chosen:
        return 0
    solr = get_solr()
    collections.ensure(solr, draft_cores().values())
    for draft in chosen:
        for name in NAMES:
            solr.delete_matching(PREFIX + name, documents_of(draft, name))
    _commit()
    for draft in chosen:
        draft.delete()
        if draft.stored_file:
            default_storage.delete(draft.stored_file)
    return len(chosen)
