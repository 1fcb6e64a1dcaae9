from django.db.models import Q, QuerySet

from direct_indexing.models import Dataset
from iaticloud.errors import Refused


def datasets_named(text: str) -> QuerySet[Dataset]:
    """By name, publisher/name or id."""
    *folders, name = text.split("/")
    named = Q(name__in=(name, name.removesuffix(".xml")))
    found = Dataset.objects.filter((named & Q(publisher__name=folders[-1]) if folders else named) | Q(uid=text))
    if not found.exists():
        raise Refused(f"There is no dataset {text}.")
    return found
