"""The Solr that this installation uses: the one in SOLR_URL, or else its own."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from django.conf import settings

from solr.client import Solr
from solr.local import LocalSolr


@cache
def local_solr() -> LocalSolr:
    return LocalSolr(settings.HOME / "solr", settings.CACHE, settings.SOLR_HEAP)


@cache
def get_solr() -> Solr:
    urls = settings.SOLR_URLS_WITH_PASSWORD or [local_solr().url]
    return Solr(urls, settings.SOLR_PREFIX, settings.SOLR_SHARDS, settings.SOLR_REPLICAS)


def solr_running() -> AbstractContextManager[None]:
    return nullcontext() if settings.SOLR_URLS else local_solr().running()
