"""One page of a reply of the World Bank's API."""

from typing import Any, NamedTuple

from iaticloud.errors import Refused
from legacy_currency_convert.prices.figures import Figure, is_united_states, require_deflator
from legacy_currency_convert.reading import cells


class Page(NamedTuple):
    figures: list[Figure]  # those of the United States
    pages: int  # in the whole reply


def read(text: str) -> Page:
    """Read `[{"pages": 1, ...}, [entries]]`. The entries are null if nothing matches, and an error has none."""
    reply = cells.json_of(text)
    try:
        if "message" in reply[0]:
            raise Refused(f"It is an error from the World Bank: {_error_text(reply[0]['message'])[:300]}")
        about, entries = reply
        figures = [_figure(entry) for entry in entries or () if _is_of_united_states(entry)]
        return Page(figures, int(about["pages"]))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Refused("Its JSON is not in the form of the World Bank's replies.") from None


def _error_text(message: Any) -> str:
    if isinstance(message, list):
        return " ".join(str(part.get("value") or part.get("key")).strip() for part in message)
    return str(message)


def _is_of_united_states(entry: dict[str, Any]) -> bool:
    names = (*entry["country"].values(), entry.get("countryiso3code"))
    return any(is_united_states(str(name)) for name in names)


def _figure(entry: dict[str, Any]) -> Figure:
    indicator = require_deflator(entry["indicator"]["id"])
    number = cells.number_reader(["0.5"])
    return Figure(cells.year(str(entry["date"])), number(str(entry["value"])), indicator)
