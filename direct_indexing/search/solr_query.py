"""Writes a search of activities as Solr's query."""

from direct_indexing.search.meaning import understood
from iaticloud import registry
from iaticloud.api.interface import Group, Translator

OPERATOR = "AND"


def activity_query(text: str) -> str:
    """Solr's query for the activities that have every word of `text`, to be run with OPERATOR as its `q.op`."""
    if text.lstrip().startswith("{!"):
        # It names its own parser.
        return _translator().query(text)
    return written(understood(text))


def written(search: Group) -> str:
    """Solr's query for a search that has been read already."""
    return _translator().tree(search)


def _translator() -> Translator:
    return Translator(registry.cores()["activity"], {"q.op": OPERATOR})
