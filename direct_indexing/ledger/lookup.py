"""Finds datasets by what an operator types."""

from django.db.models import Q, QuerySet

from direct_indexing.models import Dataset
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
