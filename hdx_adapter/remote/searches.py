"""A harvest's terms, in the syntax of HDX's search."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from hdx_adapter.mapping.countries import group_of
from hdx_adapter.remote.addresses import parse_organisation
from iaticloud.errors import Refused


def filters(countries: str | Sequence[str], organisations: str | Sequence[str]) -> str:
    """Return HDX's filter for any of the countries and any of the organisations. Commas separate names."""
    clauses = (_any_of("groups", countries, group_of), _any_of("organization", organisations, parse_organisation))
    return " AND ".join(filter(None, clauses))


def _any_of(field: str, given: str | Sequence[str], parse: Callable[[str], str]) -> str:
    entries = [given] if isinstance(given, str) else given
    names = sorted({name for entry in entries for name in _parsed(entry, parse)})
    if len(names) > 1:
        return f"{field}:({' OR '.join(names)})"
    return f"{field}:{names[0]}" if names else ""


def _parsed(entry: str, parse: Callable[[str], str]) -> list[str]:
    # A comma may belong to the name: "Congo, The Democratic Republic of the".
    with suppress(Refused):
        return [parse(entry)]
    return [parse(name.strip()) for name in entry.split(",") if name.strip()]
