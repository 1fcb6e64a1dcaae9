"""Reports settings that can be read but cannot work."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error
from django.utils.module_loading import import_string

SETTINGS_TAG = "settings"
_COUNTS = ("WORKERS", "WEB_PROCESSES", "WEB_THREADS", "SOLR_SHARDS", "SOLR_REPLICAS", "RESULT_DAYS")


def check_settings(**kwargs: Any) -> list[CheckMessage]:
    """Returns an error for each setting that cannot work."""
    return [Error(fault, id="iaticloud.E001") for fault in _faults()]


def _faults() -> Iterator[str]:
    """Values are never quoted, since addresses may hold passwords."""
    yield from (f"{name} must be 1 or more." for name in _COUNTS if getattr(settings, name) < 1)
    if not all(_has_scheme(url, "http", "https") for url in settings.SOLR_URLS):
        yield "SOLR_URL must be one or more addresses such as http://localhost:8983/solr, with commas between."
    if settings.REDIS_URL_WITH_PASSWORD and not _has_scheme(settings.REDIS_URL_WITH_PASSWORD, "redis", "rediss"):
        yield "REDIS_URL must be an address such as redis://:password@localhost:6379/0."
    if not re.fullmatch(r"[1-9]\d*[gG]|[1-9]\d{2,}[mM]", settings.SOLR_HEAP):
        yield "SOLR_HEAP must be a size such as 2g or 512m."
    if settings.SOLR_LINGER_SECONDS < 0:
        yield "SOLR_LINGER_SECONDS must be 0 or more."
    if not re.fullmatch(r"(\w[\w.-]*)?", settings.SOLR_PREFIX, re.ASCII):
        yield "SOLR_PREFIX may hold only letters, digits, dots, hyphens and underscores."
    if not settings.SOLR_URLS and settings.SOLR_REPLICAS > 1:
        yield "SOLR_REPLICAS above 1 needs a cluster: set SOLR_URL."
    if any(re.search(r"/|:\d+$", host) for host in settings.ALLOWED_HOSTS):
        yield "ALLOWED_HOSTS takes host names alone, with no scheme or port."
    if settings.FLOWER_URL and not _has_scheme(settings.FLOWER_URL, "http", "https"):
        yield "FLOWER_URL must be an http or https address."
    try:
        import_string(str(settings.STORAGES["default"]["BACKEND"]))
    except ImportError as error:
        yield f"STORAGE_BACKEND cannot be loaded: {error}."


def _has_scheme(url: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
