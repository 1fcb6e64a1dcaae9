"""The countries, sectors and organisations whose names /api/v2/suggest completes."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import lru_cache

import orjson
from django.conf import settings

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.search.names import Completion, Named, Names
from direct_indexing.totals import labels
from iaticloud import countries, registry
from iaticloud.api.fetching import ask

KINDS = ("country", "region", "sector", "sector_group", "organisation")
MOST_PARTICIPANTS = 50_000


def completions(text: str, kinds: Collection[str], most: int) -> list[Completion]:
    """The things of these kinds that `text` may be the start of."""
    return _names(labels.last_run()).completing(text, kinds, most)


@lru_cache(maxsize=1)
def _names(as_of: datetime | None) -> Names:
    """Only a run changes them."""
    # Asked first, since it creates the core if nothing has been indexed yet.
    participants = _participants()
    return Names([*_places(), *_sectors(), *_organisations(participants)])


def _places() -> Iterator[Named]:
    named = _coded("country")
    for code in sorted(countries.codes(), key=countries.names_of):
        yield Named("country", code, (*countries.names_of(code), named[code]))
    for code, name in named.items():
        if code.isdigit():
            yield Named("region", code, (name,))


def _sectors() -> Iterator[Named]:
    groups = _coded("sector_group")
    for code, name in groups.items():
        yield Named("sector_group", code, (name,))
    for code, name in _coded("sector").items():
        if code not in groups:
            yield Named("sector", code, (name,))


def _organisations(participants: list[str]) -> Iterator[Named]:
    """Publishers, then others with a reference, then those known only by name."""
    names: dict[str, list[str]] = {}
    for role in ("reporting_org", "provider_org", "receiver_org"):
        for reference, name in _coded(role).items():
            names.setdefault(reference, []).append(name)
    known = {name.casefold() for each in names.values() for name in each}
    for reference, each in names.items():
        yield Named("organisation", reference, tuple(dict.fromkeys(each)))
    for name in participants:
        if name.casefold() not in known:
            known.add(name.casefold())
            yield Named("organisation", None, (name,))


def _coded(dimension: str) -> dict[str, str]:
    """Shorter names first, since they are the more general ones."""
    by_length = sorted(labels.names_of(dimension).items(), key=lambda each: (len(each[1]), each))
    return {code: name for code, name in by_length if code != UNSPECIFIED}


def _participants() -> list[str]:
    """The names of publishers and participating organisations, the commonest first."""
    fields = ("reporting_org_narrative", "participating_org_narrative")
    wanted = {name: {"type": "terms", "field": f"{name}__whole", "limit": MOST_PARTICIPANTS} for name in fields}
    asked = [("q", "*:*"), ("rows", "0"), ("json.facet", orjson.dumps(wanted).decode())]
    facets = ask(registry.cores()["activity"], asked, settings.API_QUERY_SECONDS)[0]["facets"]
    return [bucket["val"] for name in fields for bucket in facets.get(name, {}).get("buckets", ())]
