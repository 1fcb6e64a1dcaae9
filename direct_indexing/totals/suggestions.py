"""The countries, sectors and organisations whose names /api/v2/suggest completes."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import lru_cache

import orjson
from django.conf import settings

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.search.completion import Completion, Named, Names
from direct_indexing.totals import code_names
from iaticloud import registry
from iaticloud.api.interface import ask
from iaticloud.text import countries

KINDS = ("country", "region", "sector", "sector_group", "organisation")
MOST_PARTICIPANTS = 50_000


def completions(text: str, kinds: Collection[str], most: int) -> list[Completion]:
    """The things of these kinds that `text` may be the start of."""
    return _names(code_names.last_run()).completing(text, kinds, most)


@lru_cache(maxsize=1)
def _names(as_of: datetime | None) -> Names:
    """Only a run changes them."""
    # Asked first, since it creates the core if nothing has been indexed yet.
    participants = [name for name, _ in _uses("narrative__whole").most_common()]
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
    """Those with a reference, then those known only by name. Of each, the commonest come first."""
    # A publisher's own name wins: others sometimes put a wrong name beside its reference.
    names = _coded("receiver_org") | _coded("provider_org") | _coded("reporting_org")
    uses = _uses("ref")
    for reference in sorted(names, key=lambda reference: -uses[reference.lower()]):
        yield Named("organisation", reference, (names[reference],))
    known = {name.casefold() for name in names.values()}
    for name in participants:
        if name.casefold() not in known:
            known.add(name.casefold())
            yield Named("organisation", None, (name,))


def _coded(dimension: str) -> dict[str, str]:
    """Shorter names first, since they are the more general ones."""
    by_length = sorted(code_names.names_of(dimension).items(), key=lambda each: (len(each[1]), each))
    return {code: name for code, name in by_length if code != UNSPECIFIED}


def _uses(ending: str) -> Counter[str]:
    """How many activities have each value in this field of their publisher or of a participating organisation."""
    wanted = {
        element: {"type": "terms", "field": f"{element}_{ending}", "limit": MOST_PARTICIPANTS}
        for element in ("reporting_org", "participating_org")
    }
    asked = [("q", "*:*"), ("rows", "0"), ("json.facet", orjson.dumps(wanted).decode())]
    facets = ask(registry.cores()["activity"], asked, settings.API_QUERY_SECONDS)[0]["facets"]
    uses: Counter[str] = Counter()
    for element in wanted:
        uses.update({bucket["val"]: bucket["count"] for bucket in facets.get(element, {}).get("buckets", ())})
    return uses
