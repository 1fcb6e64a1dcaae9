"""Divides work into steps of about equal weight."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def by_size(sized: Iterable[tuple[Item, int]], enough: int, most_items: int) -> Iterator[tuple[list[Item], int]]:
    """Yields the items in order, in batches with their sizes. A batch ends at `enough`, or at `most_items`."""
    batch: list[Item] = []
    total = 0
    for item, size in sized:
        batch.append(item)
        total += size
        if total >= enough or len(batch) == most_items:
            yield batch, total
            batch, total = [], 0
    if batch:
        yield batch, total
