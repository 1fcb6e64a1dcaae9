"""The datasets of the Humanitarian Data Exchange that are about a country."""

import logging

from iaticloud import registry
from iaticloud.search import get_solr
from solr.client import quoted
from solr.errors import SolrError
from solr.fields import Document

logger = logging.getLogger(__name__)

LISTED = 5


def latest(countries: tuple[str, ...]) -> Document | None:
    """The latest that are about the country. The page stands without them."""
    if not countries or "hdx" not in registry.cores():
        return None
    parameters = {
        "q": f"country_code:({' OR '.join(map(quoted, countries))})",
        "fl": "title,organisation,page_url",
        "sort": "modified desc, id asc",
        "rows": LISTED,
        "expandMacros": "false",
    }
    try:
        return get_solr().select("hdx", parameters)["response"]
    except SolrError as error:
        logger.info("No HDX datasets: %s", error)
        return None
