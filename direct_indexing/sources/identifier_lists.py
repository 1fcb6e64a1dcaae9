"""Reads the two lists that validation needs beside the codelists: agencies' prefixes, and publishers' identifiers."""

import orjson
from django.conf import settings

from direct_indexing.sources import feeds
from direct_indexing.sources.catalogue import Location
from direct_indexing.sources.locations import read_whole
from direct_indexing.validation.lists import ORG_ID_PREFIXES, PUBLISHER_IDS
from iaticloud.errors import Refused

_LARGEST_BYTES = 64 << 20
_YES = ("yes", "true", "1")


def fetch() -> tuple[dict[str, dict[str, str]], dict[str, str]]:
    """Returns today's lists, from org-id.guide and the feed, and why either could not be had."""
    lists, failures = {}, {}
    for name, download in ((ORG_ID_PREFIXES, _download_prefixes), (PUBLISHER_IDS, _download_publisher_ids)):
        try:
            if values := download():
                lists[name] = values
        except Refused as error:
            failures[name] = str(error)
    return lists, failures


def _download_prefixes() -> dict[str, str]:
    if not settings.IATI_ORG_ID_URL:
        return {}
    return prefixes(read_whole(Location(url=settings.IATI_ORG_ID_URL), _LARGEST_BYTES))


def _download_publisher_ids() -> dict[str, str]:
    if settings.IATI_SOURCE not in ("bulk", "legacy"):  # a folder does not have every publisher
        return {}
    identifiers = (publisher.get("publisher_iati_id") for publisher in feeds.publishers().values())
    return publisher_ids("\n".join(map(str, filter(None, identifiers))).encode())


def prefixes(content: bytes) -> dict[str, str]:
    """Returns the confirmed codes of org-id.guide, from its JSON or from a table with `code` and `confirmed`."""
    text = _text(content)
    try:
        rows = orjson.loads(text)["lists"] if text.lstrip().startswith("{") else _table(text)
        return {row["code"].strip(): "" for row in rows if str(row.get("confirmed")).strip().lower() in _YES}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Refused(f"not a list of prefixes with code and confirmed ({error})") from None


def publisher_ids(content: bytes) -> dict[str, str]:
    """Returns the identifiers in a text that has one on each line."""
    return {line.strip(): "" for line in _text(content).splitlines() if line.strip()}


def _text(content: bytes) -> str:
    from iaticloud.text.decoding import decode  # slow to load, and only an import of lists needs it

    return decode(content).replace("\0", "")


def _table(text: str) -> list[dict[str, str]]:
    rows = [line.split("\t") for line in text.splitlines() if line.strip()]
    header = [name.strip().lower() for name in rows[0]]
    if not {"code", "confirmed"} <= set(header):
        raise ValueError("its first line does not name them, with tabs between")
    return [dict(zip(header, row, strict=False)) for row in rows[1:]]


READERS = {ORG_ID_PREFIXES: prefixes, PUBLISHER_IDS: publisher_ids}
