"""Records a catalogue's publishers and datasets in the ledger, writing only what changed."""

import uuid
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from direct_indexing.ledger.local_files import LONGEST_NAME, name_by_file
from direct_indexing.models import Dataset, Entry, Publisher
from direct_indexing.sources.catalogue import Catalogue, SourceDataset, storable
from iaticloud.storage.database import chunks


def invented_uid(*names: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join(names)))


@transaction.atomic
def register_publishers(described: dict[str, dict[str, Any]], names: Iterable[str] = ()) -> dict[str, Publisher]:
    known = {publisher.name: publisher for publisher in Publisher.objects.all()}
    new = {name: Publisher(name=name, uid=invented_uid(name)) for name in {*described, *names} - known.keys()}
    known |= new
    for name, metadata in described.items():
        publisher = known[name]
        if publisher.metadata == metadata:
            continue
        iati_id = str(metadata.get("publisher_iati_id", publisher.iati_id))[:LONGEST_NAME]
        if name not in new:
            publisher.datasets.update(pending=True)
            if iati_id != publisher.iati_id:
                Entry.objects.filter(dataset__publisher=publisher).update(pending=True)
        publisher.metadata, publisher.iati_id, publisher.uid = metadata, iati_id, metadata.get("id", publisher.uid)
        if name not in new:
            publisher.save()
    Publisher.objects.bulk_create(new.values())
    return known


@transaction.atomic
def register(catalogue: Catalogue, origin: str) -> list[tuple[Dataset, SourceDataset]]:
    """A dataset is the same one if the registry's id says so, or else if its publisher and name do."""
    for source in catalogue.datasets:
        source.publisher, source.name = storable(source.publisher)[:LONGEST_NAME], storable(source.name)[:LONGEST_NAME]
    name_by_file(catalogue)
    publishers = register_publishers(catalogue.publishers, (source.publisher for source in catalogue.datasets))
    by_pk = {publisher.pk: publisher for publisher in publishers.values()}
    by_uid = {dataset.uid: dataset for dataset in Dataset.objects.all()}
    listed_uids = {source.uid for source in catalogue.datasets}
    by_name = {
        (by_pk[dataset.publisher_id].name, dataset.name): dataset
        for dataset in by_uid.values()
        # A custom dataset stands beside a namesake rather than replacing it, or being replaced.
        if dataset.uid not in listed_uids and Dataset.Origin.CUSTOM not in (origin, dataset.origin)
    }
    pairs: dict[str, tuple[Dataset, SourceDataset]] = {}
    rewritten = []
    for source in catalogue.datasets:
        uid = source.uid or invented_uid(source.publisher, source.name)
        dataset = (
            by_uid.get(uid) or by_name.pop((source.publisher, source.name), None) or Dataset(uid=uid, origin=origin)
        )
        if dataset.uid in pairs:
            if pairs[dataset.uid][1].location != source.location:
                place = (source.location or {}).get("member") or (source.location or {}).get("path") or source.name
                catalogue.refused.append((place, f"Another file of this run is already the dataset {dataset}."))
            continue
        in_documents = {
            "uid": source.uid or dataset.uid,
            "name": source.name,
            "publisher_id": publishers[source.publisher].pk,
            "source_url": source.source_url or dataset.source_url,
        }
        if origin == Dataset.Origin.CUSTOM:
            # An upload has no URL, and must not inherit that of the file which it replaces.
            in_documents["source_url"] = source.source_url
        other = {
            "metadata": source.metadata or dataset.metadata,
            "download_url": source.download_url if source.uid else dataset.download_url,
            "found_at": source.found_at,
            # A dataset indexed by hand becomes the feed's once the feed lists it.
            "origin": Dataset.Origin.FEED if origin == Dataset.Origin.FEED else dataset.origin,
        }
        changed = {name for name, value in (in_documents | other).items() if getattr(dataset, name) != value}
        for name, value in (in_documents | other).items():
            setattr(dataset, name, value)
        dataset.publisher = publishers[source.publisher]
        if changed and dataset.pk:
            dataset.pending = True
            dataset.save()
            if changed & in_documents.keys():
                rewritten.append(dataset.pk)
        by_uid[uid] = by_uid[dataset.uid] = dataset
        pairs[dataset.uid] = dataset, source
    Dataset.objects.bulk_create([dataset for dataset, _ in pairs.values() if not dataset.pk], batch_size=500)
    for pks in chunks(rewritten):
        Entry.objects.filter(dataset__in=pks).update(pending=True)
    return list(pairs.values())
