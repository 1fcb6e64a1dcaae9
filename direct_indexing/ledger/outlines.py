"""Keeps the outline of each large file, by which its next version is skimmed. Losing one costs only time."""

import orjson

from direct_indexing.models import Dataset, FileOutline
from direct_indexing.reading.skimming import Outline, Summary

# A smaller file is parsed in less time than a command takes to start.
SMALLEST_FILE_BYTES = 4 << 20


def of(dataset: Dataset) -> Outline:
    """Returns the outline of the dataset's last file, which is empty if none was kept."""
    stored = FileOutline.objects.filter(dataset=dataset).values_list("passages", flat=True).first()
    return {digest: Summary(*summary) for digest, summary in orjson.loads(stored or "{}").items()}


def save(dataset: Dataset, outline: Outline) -> None:
    """Replace the dataset's outline. The caller holds a transaction."""
    if dataset.loaded:
        FileOutline.objects.filter(dataset=dataset).delete()
    if outline:
        passages = orjson.dumps(outline, default=tuple).decode()
        FileOutline(dataset=dataset, passages=passages).save()
