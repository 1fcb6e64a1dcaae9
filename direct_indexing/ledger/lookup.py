"""Finds datasets and publishers by what an operator types."""

from django.db.models import Q, QuerySet

from direct_indexing.models import Dataset, Publisher
from iaticloud.errors import Refused


def datasets_named(text: str) -> QuerySet[Dataset]:
    """Returns the datasets with this name, publisher/name or id. Raises `Refused` if there are none."""
    *folders, name = text.split("/")
    named = Q(name__in=(name, name.removesuffix(".xml")))
    if folders:
        named &= Q(publisher__name=folders[-1])
    found = Dataset.objects.filter(named | Q(uid=text))
    if not found.exists():
        raise Refused(f"There is no dataset {text}.")
    return found


def publisher_named(name: str) -> Publisher | None:
    """Returns the publisher with this short name, in any case, or with this organisation identifier."""
    for way in ("name", "name__iexact", "iati_id__iexact"):
        if name and name.isprintable() and (found := Publisher.objects.filter(**{way: name}).first()):
            return found
    return None
