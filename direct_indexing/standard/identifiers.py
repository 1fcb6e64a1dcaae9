"""When two identifiers or references, typed by different people, are the same."""

import re

# Soft hyphens, zero-width and direction marks, and the byte order mark. solr/config/types.xml has the same rule.
_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff]")
_SPACED_HYPHEN = re.compile(" ?- ?")


def plain_text(text: str) -> str:
    """The text without invisible characters, and with one blank for each run of white space."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def plain_identifier(identifier: str) -> str:
    """The identifier as it is compared, letter case apart: as plain text, with no blank beside a hyphen."""
    plain = plain_text(identifier)
    if " " in plain:
        return _SPACED_HYPHEN.sub("-", plain)
    return plain
