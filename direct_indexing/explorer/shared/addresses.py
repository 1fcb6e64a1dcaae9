"""The addresses that pages link to."""

import re
from urllib.parse import quote, urlencode

from django.conf import settings
from django.urls import reverse

from direct_indexing.money.shares import UNSPECIFIED

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\][^\x00-\x1f\x7f]*", re.IGNORECASE)


def activity_url(identifier: str, copy: str = "") -> str:
    """An activity's page, by identifier so as to outlive re-indexing. `copy` is the key of a hidden duplicate."""
    return _page_url("activity", identifier, {"copy": copy} if copy else {})


def organisation_url(key: str) -> str:
    """An organisation's page, by any of its keys. Nothing, if the key stands for no organisation."""
    return "" if key in ("", UNSPECIFIED) else _page_url("organisation", key, {})


def in_currency(url: str, currency: str) -> str:
    """The address of the same page in the reader's currency."""
    if not url or currency == settings.IATI_CURRENCIES[0]:
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'currency': currency})}"


def _page_url(route: str, identifier: str, parameters: dict[str, str]) -> str:
    # Browsers and proxies tidy slashes and dots out of a path, even when they are escaped.
    path = reverse(route)
    if re.search(r"[/\\\x00-\x1f]|^\.+$", identifier):
        parameters = {"id": identifier} | parameters
    else:
        path += quote(identifier, safe="")
    return f"{path}?{urlencode(parameters)}".removesuffix("?")


def web_address(text: str | None) -> str:
    """A publisher's link if it is http or https, or else nothing."""
    return text if text and _WEB_ADDRESS.fullmatch(text) else ""
