"""Asks the cores through the API's interface, and so within its limits of time and memory."""

from collections.abc import Collection, Iterable
from typing import Any

from django.conf import settings

from iaticloud import registry
from iaticloud.api.interface import ask, ask_for_facets
from solr.fields import Document

LARGEST_REPLY_BYTES = 1 << 30


def select(core: str, parameters: Document, filters: Iterable[str] = ()) -> Document:
    """Returns Solr's reply to a search without facets. A partial reply is refused."""
    sent = [(name, str(value)) for name, value in parameters.items()]
    sent += [("fq", each) for each in filters]
    return ask(registry.cores()[core], sent, settings.API_QUERY_SECONDS)[0]


def facets(core: str, filters: Iterable[str], wanted: Document) -> Document:
    """Returns Solr's answer to JSON facets, within the memory that all queries share."""
    seconds = settings.API_QUERY_SECONDS
    return ask_for_facets(registry.cores()[core], list(filters), wanted, seconds, LARGEST_REPLY_BYTES)


def value_counts(core: str, field: str, filters: Iterable[str] = (), **options: Any) -> dict[Any, int]:
    """Returns how many documents have each value of a field, the commonest first. `options` are a terms facet's."""
    found = facets(core, filters, {"values": {"type": "terms", "field": field, "limit": -1, **options}})
    return {bucket["val"]: bucket["count"] for bucket in found.get("values", {}).get("buckets", ())}


def activities(keys: Collection[str], fields: str) -> list[Document]:
    """Returns the activities with these keys, in the order given. One that Solr does not hold yet is passed over."""
    if not keys:
        return []
    reply = select("activity", {"q": "{!terms f=id}" + ",".join(keys), "fl": f"id,{fields}", "rows": len(keys)})
    found = {document["id"]: document for document in reply["response"]["docs"]}
    return [found[key] for key in keys if key in found]
