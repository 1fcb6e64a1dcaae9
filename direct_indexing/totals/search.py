"""Reads a total's `q`."""

from iaticloud import registry
from iaticloud.api.query import Translator
from iaticloud.search import get_solr
from solr.joins import join

OPERATOR = "AND"


def activity_query(text: str) -> str:
    """Solr's query for the activities that have every word of `text`, to be run with OPERATOR as its `q.op`."""
    return Translator(registry.cores()["activity"], {"q.op": OPERATOR}).query(text)


def flow_filter(text: str) -> str:
    """A filter for the flow rows of the activities that match `text`."""
    return join(get_solr(), "activity", "id", "activity_id", activity_query(text), OPERATOR)
