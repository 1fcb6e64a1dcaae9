"""What the database, the core and the gateway hold, in forms that are easy to compare."""

import json

from hdx_adapter.models import Dataset
from iaticloud.search import get_solr

IN_LINE = {"hdx missing": 0, "hdx stale": 0, "hdx extra": 0}


def statuses():
    return sorted(Dataset.objects.values_list("package_name", "status"))


def documents(fields="*"):
    return [document for page in get_solr().pages("hdx", {"fl": fields}) for document in page]


def searchable(field="package_name"):
    return sorted(document[field] for document in documents(field))


def calls(gateway):
    """The calls since the last look."""
    made = [(request.method, request.path, json.loads(request.body)) for request in gateway.requests]
    gateway.requests.clear()
    return made
