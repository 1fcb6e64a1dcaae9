"""Compares the stored files with the datasets that name them. An answer holds only under the ledger's lock."""

import hashlib

from django.conf import settings
from django.core.files.storage import default_storage

from direct_indexing.models import Dataset
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import STORED_FOLDER, Unavailable, pieces
from iaticloud.storage.stored_files import stored_names


def orphans() -> set[str]:
    """Returns the names of the stored files that no dataset names.

    A file is stored before its dataset names it, and deleted after that stops, so a crash can leave one over.
    """
    return set(stored_names(STORED_FOLDER)).difference(Dataset.objects.values_list("stored_file", flat=True))


def delete_orphans() -> None:
    """Delete the stored files that no dataset names."""
    for name in orphans():
        default_storage.delete(name)


def is_intact(dataset: Dataset) -> bool:
    """Returns whether the dataset's stored file can be read, and is the file that was loaded."""
    digest = hashlib.sha1()
    try:
        for piece in pieces(Location(stored=dataset.stored_file), max(dataset.size, settings.IATI_MAX_FILE_BYTES)):
            digest.update(piece)
    except Unavailable:
        return False
    return digest.hexdigest() == dataset.file_hash
