"""Finds the dataset or draft that an order to drop means."""

from typing import Any, TypeVar

from django.db.models import F, Model, QuerySet, TextField, Value
from django.db.models.functions import Concat

from direct_indexing.push.orders import Drop, NoSuchDataset, SeveralDatasets

Row = TypeVar("Row", bound=Model)


def one_to_drop(order: Drop, held: QuerySet[Row], publisher_column: str) -> Row:
    """Returns the one row of `held` that the order names."""
    if order.publisher:
        held = held.filter(**{publisher_column: order.publisher})
    # A dataset that the feed has taken over has the registry's id, and its tool still knows it by the default one.
    default_id = Concat(F(publisher_column), Value("-"), F("name"), output_field=TextField())
    candidates: QuerySet[Any] = held.alias(default_id=default_id)
    ways = [{"uid": order.uid}, {"default_id": order.uid}]
    if not order.uid:
        # The task's first argument is a name for some clients, and an id for others.
        ways = [{"name": order.name}, {"uid": order.name}]
    for way in ways:
        found = list(candidates.filter(**way)[:2])
        if len(found) > 1:
            raise SeveralDatasets("Several datasets match. Give the id, or the publisher and the name.")
        if found:
            return found[0]
    raise NoSuchDataset("No dataset found with this id")
