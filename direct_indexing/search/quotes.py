"""Quotation marks as keyboards, word processors and other languages write them."""

import re

from iaticloud.api.interface import QUOTED

DOUBLE = '"“”„‟«»＂〝〞「」『』″'
OPENING_SINGLE = "'`‘‚‛‹›’"
_CLOSING_SINGLE = "'`´‘’‹›"

_QUOTATION = re.compile(
    rf"""
    \\.
    # Within straight quotes, other marks are text.
    | {QUOTED}
    | [{DOUBLE}] (?P<double>[^{DOUBLE}]*+) [{DOUBLE}]
    # A single mark must stand outside its words, or else it is an apostrophe.
    | (?<![^\s(+-]) [{OPENING_SINGLE}] (?P<single>[^{DOUBLE}]{{1,300}}?) [{_CLOSING_SINGLE}] (?![^\s),.;])
    """,
    re.VERBOSE | re.DOTALL,
)


def straightened(text: str) -> str:
    """The text with each pair of quotation marks, of whatever kind, as straight double ones."""
    return _QUOTATION.sub(_straight, text)


def _straight(match: re.Match[str]) -> str:
    if match.lastgroup:
        return f'"{match[match.lastgroup]}"'
    return match[0]
