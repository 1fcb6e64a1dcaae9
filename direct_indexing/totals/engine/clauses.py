"""A filter's values as queries on the flow core, and which values the index holds."""

from collections.abc import Iterable, Sequence

import orjson
from django.conf import settings

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.standard.dac import BROAD_SECTORS
from direct_indexing.standard.identifiers import plain_identifier, plain_text
from iaticloud import registry
from iaticloud.api.interface import ask
from iaticloud.search import get_solr
from solr.client import quoted

# As in 140xx, for every sector that starts with 140.
SECTOR_GROUP_ENDING = "xx"

# Where an activity names a value, whether or not it has money.
_ACTIVITY_FIELDS = {
    "country": ("any_country_code", "any_region_code"),
    "sector": ("any_sector_code",),
    "other_sector": ("sector_code", "transaction_sector_code"),
    "reporting_org": ("reporting_org_ref", "reporting_org_narrative__whole"),
}


def any_of(dimension: str, values: Iterable[str]) -> str:
    """A query for the flow rows that have one of the values, which `values.checked` has returned."""
    return " OR ".join(_clause(dimension, value) for value in values)


def spellings(value: str) -> list[str]:
    """The forms in which the index may hold a value: codes and references in capitals, and names as published."""
    return list(dict.fromkeys((value, plain_text(value), plain_identifier(value).upper())))


def with_money(dimension: str, values: Sequence[str]) -> set[str]:
    """Those of the values that some flow row has, whether or not it counts."""
    return _matching("flow", {value: _clause(dimension, value) for value in values})


def is_named_by_an_activity(dimension: str, value: str) -> bool:
    """Whether an activity has the value, though it may have no money under it."""
    if dimension not in _ACTIVITY_FIELDS:
        return False
    query = " OR ".join(f"{field}:{quoted(each)}" for field in _ACTIVITY_FIELDS[dimension] for each in spellings(value))
    return bool(_matching("activity", {value: query}))


def held_values(dimension: str) -> list[str]:
    """Every value that the flow rows have."""
    terms = {"type": "terms", "field": dimension, "limit": -1}
    reply = get_solr().select("flow", {"q": "*:*", "rows": 0, "json.facet": orjson.dumps({"values": terms})})
    return [bucket["val"] for bucket in reply["facets"].get("values", {}).get("buckets", ())]


def _matching(core: str, queries: dict[str, str]) -> set[str]:
    """The keys of the queries that match a document."""
    if not queries:
        return set()
    wanted = {f"value{place}": {"type": "query", "q": query} for place, query in enumerate(queries.values())}
    asked = [("q", "*:*"), ("rows", "0"), ("json.facet", orjson.dumps(wanted).decode())]
    found = ask(registry.cores()[core], asked, settings.API_QUERY_SECONDS)[0]["facets"]
    return {key for key, name in zip(queries, wanted, strict=True) if found.get(name, {}).get("count")}


def _clause(dimension: str, value: str) -> str:
    if value == UNSPECIFIED:
        if dimension in ("country", "sector", "sector_group"):
            return f"{dimension.removesuffix('_group')}:{UNSPECIFIED}"
        return f"(*:* -{dimension}:*)"
    if dimension == "humanitarian":
        return f"humanitarian:{value}"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year:[{first} TO {last or first}]"
    if dimension == "quarter":
        year, _, quarter = value.rpartition("-")
        return f"quarter:{year or '*'}\\-{quarter}"
    if dimension == "sector_group":
        return f"sector:{value}*"
    if dimension == "sector" and is_sector_group(value):
        return f"sector:{sector_prefix(value)}*"
    return f"{dimension}:({' OR '.join(map(quoted, spellings(value)))})"


def is_sector_group(value: str) -> bool:
    """Whether a value of the `sector` filter stands for a whole group, as 140xx does."""
    return value[:3].isascii() and value[:3].isdigit() and value[3:] == SECTOR_GROUP_ENDING


def sector_prefix(group: str) -> str:
    """What the codes in a group start with. A heading above the groups, such as 120 for health, holds 121 and 122."""
    code = group[:3]
    return code.rstrip("0") if code in BROAD_SECTORS else code
