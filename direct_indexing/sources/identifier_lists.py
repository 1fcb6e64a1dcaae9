"""Reads the two lists that validation needs beside the codelists: agencies' prefixes, and publishers' identifiers."""

import orjson

from direct_indexing.validation.lists import ORG_ID_PREFIXES, PUBLISHER_IDS
from iaticloud.errors import Refused

_YES = ("yes", "true", "1")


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
