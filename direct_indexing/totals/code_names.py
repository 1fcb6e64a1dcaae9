"""Names for the codes in totals: from the codelists, or else as most activities give them."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

import orjson

from direct_indexing.ledger import codelists
from direct_indexing.ledger.index_state import LOCK
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.money.splitting import BUDGET
from iaticloud.models import Run
from iaticloud.search import get_solr

_CODELISTS = {
    "country": ("Region", "Country"),
    "sector": ("SectorCategory", "Sector"),
    "sector_group": ("SectorCategory",),
    "reporting_org_type": ("OrganisationType",),
    "aid_type": ("AidType",),
    "finance_type": ("FinanceType",),
    "type": ("TransactionType",),
}
_AS_PUBLISHED = ("country", "sector", "reporting_org", "provider_org", "receiver_org")
NAMED = frozenset((*_CODELISTS, *_AS_PUBLISHED))


def names_of(dimension: str) -> Mapping[str, str]:
    """By code. Only a run changes them, so they are kept until the next has finished."""
    return _names_of(dimension, last_run())


def listed_names(dimension: str) -> Mapping[str, str]:
    """By code, from the codelists alone."""
    return _listed_names(dimension, last_run())


def last_run() -> datetime | None:
    """When the latest run on the IATI data ended."""
    return Run.objects.filter(area=LOCK).exclude(finished=None).values_list("finished", flat=True).first()


@lru_cache(maxsize=2 * len(NAMED))
def _names_of(dimension: str, as_of: datetime | None) -> dict[str, str]:
    names = _as_published(dimension) if dimension in _AS_PUBLISHED else {}
    return names | _listed_names(dimension, as_of) | {UNSPECIFIED: "Unspecified"}


@lru_cache(maxsize=2 * len(NAMED))
def _listed_names(dimension: str, as_of: datetime | None) -> dict[str, str]:
    names = {BUDGET: "Budget"} if dimension == "type" else {}
    lists = codelists.current()
    for codelist in _CODELISTS.get(dimension, ()):
        names |= lists.get(codelist, {})
    return names


def _as_published(dimension: str) -> dict[str, str]:
    terms = {"type": "terms", "field": "stand_in_names", "prefix": f"{dimension}\t", "limit": -1}
    reply = get_solr().select("activity", {"q": "*:*", "rows": 0, "json.facet": orjson.dumps({"names": terms})})
    # The most common comes first, and so is the last to be set.
    buckets = reversed(reply["facets"].get("names", {}).get("buckets", []))
    return {parts[1]: parts[-1] for parts in (bucket["val"].split("\t") for bucket in buckets)}
