"""What people type or paste to name a package."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from iaticloud.errors import Refused

_NAME = r"[a-z0-9_-]{2,100}"
_FORMS = [
    re.compile(rf"(?P<package>{_NAME})"),
    re.compile(rf"\S*/package_show\?(?:\S*&)?id=(?P<package>{_NAME})(?:[&#]\S*)?"),
    re.compile(rf"(?:\S*?/)?dataset/(?P<package>{_NAME})(?:/resource/(?P<resource>{_NAME}))?(?:[/?#].*)?"),
]
_ORGANISATION = re.compile(rf"(?:\S*/organization/)?({_NAME})(?:/?(?:[?#]\S*)?)")
_LONGEST = 2000


class Address(NamedTuple):
    package: str
    resource: str = ""


def _tidy(text: str) -> str:
    return unquote(text[:_LONGEST]).strip("<>\"' \t\r\n\xa0\u200b\ufeff").lower()


def parse_address(text: str) -> Address:
    """Return the package and resource that a name, id or address stands for. Its host is never called."""
    for form in _FORMS:
        if found := form.fullmatch(_tidy(text)):
            return Address(**found.groupdict(""))
    raise Refused(f"{text[:200]!r} is not the name, id or HDX address of a package.")


def parse_organisation(text: str) -> str:
    """Return an organisation's name on HDX, from that name or the address of its page."""
    if found := _ORGANISATION.fullmatch(_tidy(text)):
        return found[1]
    raise Refused(f"{text[:200]!r} is not an organisation's name as its HDX address has it, such as ocha-yemen.")
