"""Settings of the public API."""

import re

from django.core.exceptions import ImproperlyConfigured

from iaticloud.settings.parsing import env
from iaticloud.settings.search import SOLR_HEAP

_MEGABYTES_IN = {"k": 2**-10, "m": 1, "g": 2**10, "t": 2**20}


def _megabytes(java_size: str) -> float:
    size = re.fullmatch(r"(\d+)([kmgt]?)", java_size.strip().lower() or "2g")
    if not size:
        raise ImproperlyConfigured("The setting SOLR_HEAP must be a size such as 2g or 1500m.")
    return int(size[1]) * _MEGABYTES_IN.get(size[2], 2**-20)


API_QUERY_SECONDS = env.float("API_QUERY_SECONDS", default=30)
API_REQUESTS_PER_MINUTE = env.int("API_REQUESTS_PER_MINUTE", default=12_000)
API_FACET_VALUES = env.int("API_FACET_VALUES", default=1_000_000)
# The rest of Solr's heap is for its caches, for indexing, and for the garbage collector to work in.
API_SOLR_MB = env.float("API_SOLR_MB", default=_megabytes(SOLR_HEAP) / 3)
API_STALL_SECONDS = env.float("API_STALL_SECONDS", default=60)
API_PROXIES = env.int("API_PROXIES", default=0)
