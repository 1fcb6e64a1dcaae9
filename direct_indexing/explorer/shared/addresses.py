"""The addresses that pages link to."""

import re
from urllib.parse import quote, urlencode

from django.urls import reverse

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\][^\x00-\x1f\x7f]*", re.IGNORECASE)


def activity_url(identifier: str, copy: str = "") -> str:
    """An activity's page, by identifier so as to outlive re-indexing. `copy` is the key of a hidden duplicate."""
    # Browsers and proxies tidy slashes and dots out of a path, even when they are escaped.
    path, parameters = reverse("activity"), {}
    if re.search(r"[/\\\x00-\x1f]|^\.+$", identifier):
        parameters["id"] = identifier
    else:
        path += quote(identifier, safe="")
    if copy:
        parameters["copy"] = copy
    return f"{path}?{urlencode(parameters)}".removesuffix("?")


def web_address(text: str | None) -> str:
    """A publisher's link if it is http or https, or else nothing."""
    return text if text and _WEB_ADDRESS.fullmatch(text) else ""
