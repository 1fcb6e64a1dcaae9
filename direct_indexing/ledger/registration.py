"""Records a catalogue's publishers and datasets in the ledger, writing only what changed."""

import uuid
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from direct_indexing.ledger import pending
from direct_indexing.ledger.local_files import LONGEST_NAME, name_by_file
from direct_indexing.models import Dataset, Publisher
from direct_indexing.sources.catalogue import Catalogue, Location, SourceDataset, storable

Pairs = list[tuple[Dataset, SourceDataset]]  # each dataset with what its source says of it now

_REPEATED_IN_DOCUMENTS = {"uid", "name", "publisher_id", "source_url"}


def invented_uid(*names: str) -> str:
    """Returns a lasting id for a publisher or dataset that the registry has given none."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join(names)))


@transaction.atomic
def register_publishers(described: dict[str, dict[str, Any]], names: Iterable[str] = ()) -> dict[str, Publisher]:
    """Save the described publishers' metadata, create those of `names` that are new, and return all by short name."""
    known = {publisher.name: publisher for publisher in Publisher.objects.all()}
    new = {name: Publisher(name=name, uid=invented_uid(name)) for name in {*described, *names} - known.keys()}
    known |= new
    for name, metadata in described.items():
        publisher = known[name]
        if publisher.metadata == metadata:
            continue
        iati_id = str(metadata.get("publisher_iati_id", publisher.iati_id))[:LONGEST_NAME]
        has_new_iati_id = iati_id != publisher.iati_id
        publisher.metadata, publisher.iati_id, publisher.uid = metadata, iati_id, metadata.get("id", publisher.uid)
        if name not in new:
            publisher.save()
            pending.publisher_changed(publisher, has_new_iati_id)
    Publisher.objects.bulk_create(new.values())
    return known


@transaction.atomic
def register(catalogue: Catalogue, origin: str) -> Pairs:
    """Create or update the dataset of each one in the catalogue, and return them in pairs.

    A dataset is the same one if the registry's id says so, or else if its publisher and name do.
    """
    for source in catalogue.datasets:
        source.publisher, source.name = storable(source.publisher)[:LONGEST_NAME], storable(source.name)[:LONGEST_NAME]
    name_by_file(catalogue)
    publishers = register_publishers(catalogue.publishers, (source.publisher for source in catalogue.datasets))
    by_uid = {dataset.uid: dataset for dataset in Dataset.objects.all()}
    by_name = _replaceable(by_uid.values(), catalogue, origin)
    pairs: dict[str, tuple[Dataset, SourceDataset]] = {}
    for source in catalogue.datasets:
        publisher = publishers[source.publisher]
        uid = source.uid or invented_uid(source.publisher, source.name)
        dataset = by_uid.get(uid) or by_name.pop((publisher.pk, source.name), None) or Dataset(uid=uid, origin=origin)
        if dataset.uid not in pairs:
            _update(dataset, _fields(dataset, source, publisher, origin))
            dataset.publisher = publisher
            by_uid[uid] = by_uid[dataset.uid] = dataset
            pairs[dataset.uid] = dataset, source
        elif pairs[dataset.uid][1].location != source.location:
            location = source.location or Location()
            place = location.get("member") or location.get("path") or source.name
            catalogue.refused.append((place, f"Another file of this run is already the dataset {dataset}."))
    Dataset.objects.bulk_create([dataset for dataset, _ in pairs.values() if not dataset.pk], batch_size=500)
    return list(pairs.values())


def _replaceable(held: Iterable[Dataset], catalogue: Catalogue, origin: str) -> dict[tuple[int, str], Dataset]:
    """Returns the datasets that a namesake may replace, by publisher and name: those not listed under their own id."""
    listed_uids = {source.uid for source in catalogue.datasets}
    return {
        (dataset.publisher_id, dataset.name): dataset
        for dataset in held
        # A custom dataset stands beside a namesake rather than replacing it, or being replaced.
        if dataset.uid not in listed_uids and Dataset.Origin.CUSTOM not in (origin, dataset.origin)
    }


def _fields(dataset: Dataset, source: SourceDataset, publisher: Publisher, origin: str) -> dict[str, Any]:
    """Returns the fields that the source decides. Where it is silent, the dataset keeps what it has."""
    fields: dict[str, Any] = {"name": source.name, "publisher_id": publisher.pk, "found_at": source.found_at}
    if source.uid:
        fields |= {"uid": source.uid, "download_url": source.download_url}
    if source.metadata:
        fields["metadata"] = source.metadata
    # An upload has no URL, and must not inherit that of the file which it replaces.
    if source.source_url or origin == Dataset.Origin.CUSTOM:
        fields["source_url"] = source.source_url
    # A dataset indexed by hand becomes its publisher's once the feed lists it, or a tool pushes it.
    if origin in (Dataset.Origin.FEED, Dataset.Origin.PUSHED):
        fields["origin"] = origin
    return fields


def _update(dataset: Dataset, fields: dict[str, Any]) -> None:
    """Give the dataset these fields. New datasets are saved later, all at once."""
    if not dataset.pk:
        vars(dataset).update(fields)
    elif changes := {name: value for name, value in fields.items() if getattr(dataset, name) != value}:
        pending.save_dataset(dataset, **changes)
        if _REPEATED_IN_DOCUMENTS.intersection(changes):
            pending.dataset_fields_changed(dataset)
