"""The one entry to resolving."""

import re
from collections.abc import Sequence

from iaticloud.search import get_solr
from reference_pipeline.models.catalogue import Record
from reference_pipeline.reference import Reference, Resolution, ResolverUnavailable
from solr import collections
from solr.errors import SolrUnavailable

__all__ = ["ResolverUnavailable", "resolve"]


def resolve(references: Sequence[Reference]) -> list[Resolution]:
    """One resolution for each reference, in order. Raises `ResolverUnavailable` on an outage."""
    try:
        collections.aliases(get_solr())
    except SolrUnavailable as error:
        raise ResolverUnavailable(str(error)) from error
    return [_by_numbers(reference) for reference in references]


def _by_numbers(reference: Reference) -> Resolution:
    numbers = re.findall(r"L?\d+", f"{reference.text} {reference.year} {reference.volume} {reference.page}")[:50]
    found = [r for r in Record.objects.filter(volume__in=numbers, page__in=numbers) if str(r.year) in numbers]
    if len(found) == 1:
        return Resolution(found[0].bibcode, 0.95, {"year": "same", "volume": "same", "page": "same"})
    return Resolution(None, 0.0, {"reason": "no record is like it"})
