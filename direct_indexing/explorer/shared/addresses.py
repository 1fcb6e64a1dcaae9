import re
from urllib.parse import quote, urlencode

from django.urls import reverse

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\][^\x00-\x1f\x7f]*", re.IGNORECASE)


def activity_url(identifier: str, copy: str = "") -> str:
    """By identifier, so that it outlives re-indexing. `copy` is the key of a hidden duplicate."""
    # Browsers and proxies tidy slashes and dots out of a path, even when they are escaped.
    in_path = not re.search(r"[/\\\x00-\x1f]|^\.+$", identifier)
    parameters = ({} if in_path else {"id": identifier}) | ({"copy": copy} if copy else {})
    path = reverse("activity") + (quote(identifier, safe="") if in_path else "")
    return f"{path}?{urlencode(parameters)}" if parameters else path


def web_address(text: str | None) -> str:
    """A publisher's link if it is http or https, or else nothing."""
    return text if text and _WEB_ADDRESS.fullmatch(text) else ""
