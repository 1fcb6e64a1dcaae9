"""The one entry to resolving."""

from collections.abc import Sequence

from django.conf import settings

from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from reference_pipeline.cores import BIBLIOGRAPHY, CORES
from reference_pipeline.models.catalogue import Record
from reference_pipeline.reference import Reference, Resolution, ResolverUnavailable
from reference_pipeline.resolving.index import SolrIndex
from reference_pipeline.resolving.matching import match, nearest
from solr import collections
from solr.client import Solr
from solr.errors import SolrError

__all__ = ["ResolverUnavailable", "nearest_records", "resolve"]

BATCH = 500
REBUILD = "The bibliography core is missing, empty or out of date. Run `references rebuild`."


def resolve(references: Sequence[Reference]) -> list[Resolution]:
    """One resolution for each reference, in order. Raises `ResolverUnavailable` on an outage."""
    if settings.REFERENCES_RESOLVER_URL:
        from reference_pipeline.resolving import ads

        return ads.resolve(references, settings.REFERENCES_RESOLVER_URL, settings.REFERENCES_RESOLVER_TOKEN)
    try:
        return _by_catalogue(references, get_solr())
    except SolrError as error:
        raise ResolverUnavailable(str(error)) from error


def nearest_records(reference: Reference, limit: int = 5) -> list[Resolution]:
    """Returns the records most like the reference, best first. Raises `ResolverUnavailable` on an outage."""
    try:
        return nearest(reference, SolrIndex(get_solr()), limit) if Record.objects.exists() else []
    except SolrError as error:
        raise ResolverUnavailable(str(error)) from error


def _by_catalogue(references: Sequence[Reference], solr: Solr) -> list[Resolution]:
    index, threshold = SolrIndex(solr), settings.REFERENCES_MIN_SCORE
    try:
        resolutions = [each for batch in chunks(references, BATCH) for each in match(batch, index, threshold)]
        # The state of the core is only worth a request when nothing was found in it.
        if not references or any(each.bibcode for each in resolutions) or solr.count(BIBLIOGRAPHY.name):
            return resolutions
    except SolrError:
        if not collections.missing(solr, CORES) and not collections.outdated(solr, CORES):
            raise
    if Record.objects.exists():
        raise ResolverUnavailable(REBUILD)
    return [Resolution(None, 0.0, {"reason": "the catalogue is empty"}) for _ in references]
