"""Bounds a reply before Solr builds it. Nested facets multiply, and Solr would run out of memory before time."""

import math
import time
from collections.abc import Collection, Sequence
from functools import lru_cache

import orjson
from django.conf import settings

from iaticloud.api.components import footprint
from iaticloud.api.components.footprint import Census, Estimate, Nest
from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import Pairs
from iaticloud.api.query import terms
from iaticloud.api.query.translation import EVERYTHING
from iaticloud.api.results import solr_memory
from iaticloud.api.results.fetching import ask
from iaticloud.api.results.plan import Plan
from iaticloud.errors import Refused
from solr.fields import Core, Document, Field, Kind

SECONDS_TO_TRUST_ROWS = 2
SECONDS_TO_TRUST_CENSUS = 600
# A core's census is taken again as soon as it has grown or shrunk by this factor.
NOTABLE_GROWTH = 1.05
# A request that could need more than this part of the memory is worth a census of its own matches.
LARGE_PART = 1 / 8


def check_facets(plan: Plan, nests: Sequence[Nest]) -> None:
    """Refuses too many facets or values. Most requests pass on their limits alone, or on the census of the core."""
    if len(nests) > limits.FACETS:
        raise Refused(f"The request has more than {limits.FACETS} facets.")
    if any(len(nest) > limits.FACET_DEPTH for nest in nests):
        raise Refused(f"Facets are nested more than {limits.FACET_DEPTH} levels deep.")
    allowed = settings.API_FACET_VALUES
    if sum(math.prod(level.most for level in nest) for nest in nests) <= allowed:
        return
    fields = _faceted(nests)
    in_core = census_of_core(plan.core, fields)
    if sum(map(Estimate(plan.core, in_core, in_core).buckets, nests)) <= allowed:
        return
    bound = sum(map(Estimate(plan.core, measure(plan, fields), in_core).buckets, nests))
    if bound > allowed:
        raise Refused(
            f"These facets could return {bound:,.0f} values, and the limit is {allowed:,}. "
            "Narrow the query, set a lower limit, or set mincount to 1."
        )


def heap_for_facets(core: Core, matching: Pairs, seconds: float, block: Document, nests: Sequence[Nest] = ()) -> float:
    """Returns the bytes of Solr's heap that the JSON facets in `block`, and the other facets in `nests`, can need."""
    if not (block or nests):
        return 0
    fields = _faceted(nests) | set(footprint.fields_in(core, block))
    in_core = census_of_core(core, fields)

    def needed(matched: Census) -> float:
        estimate = Estimate(core, matched, in_core)
        return estimate.bytes_of_json(block) + estimate.bytes_of_nests(nests)

    if needed(in_core) <= solr_memory.allowance() * LARGE_PART:
        return needed(in_core)
    return needed(_census(core, matching, fields, seconds))


def ask_for_facets(core: Core, filters: list[str], block: Document, seconds: float, most_bytes: int) -> Document:
    """Returns Solr's answer to JSON facets of our own making, within the memory that all queries share."""
    matching = [("q", EVERYTHING), *(("fq", each) for each in filters)]
    needed = heap_for_facets(core, matching, seconds, block)
    solr_memory.check(needed)
    with solr_memory.reserved(needed) as held:
        sent = [*matching, ("rows", "0"), ("json.facet", orjson.dumps(block).decode())]
        return ask(core, sent, seconds, most_bytes, held)[0]["facets"]


def measure(plan: Plan, fields: Collection[Field] = ()) -> Census:
    """Returns the number of matches, and roughly what they hold in each of these fields."""
    return _census(plan.core, plan.matching, fields, plan.seconds)


def census_of_core(core: Core, fields: Collection[Field] = ()) -> Census:
    """Like `measure`, for a whole core. Each field's counts are remembered for a while."""
    now = time.monotonic()
    rows = _rows_in(core, int(now / SECONDS_TO_TRUST_ROWS))
    known = _remembered(core, int(math.log(rows + 1, NOTABLE_GROWTH)), int(now / SECONDS_TO_TRUST_CENSUS))
    if missing := [field for field in fields if field.whole not in known.distinct]:
        found = _census(core, [("q", EVERYTHING)], missing, settings.API_QUERY_SECONDS)
        known.items.update(found.items)
        known.distinct.update(found.distinct)
    return Census(rows, known.distinct, known.items)


@lru_cache(maxsize=64)
def _rows_in(core: Core, period: int) -> int:
    return _census(core, [("q", EVERYTHING)], (), settings.API_QUERY_SECONDS).rows


@lru_cache(maxsize=64)
def _remembered(core: Core, size: int, period: int) -> Census:
    """An empty census, which is filled as fields are asked about."""
    return Census(0, {}, {})


def _census(core: Core, matching: Pairs, fields: Collection[Field], seconds: float) -> Census:
    names = [field.whole for field in fields]
    lists = [field.whole for field in fields if field.many]
    figures = {f"of_{name}": f"hll({name})" for name in names} | {f"in_{name}": f"countvals({name})" for name in lists}
    reply = ask(core, [*matching, ("rows", "0"), ("json.facet", orjson.dumps(figures).decode())], seconds)[0]
    found = reply.get("facets", {})
    return Census(
        rows=reply["response"]["numFound"],
        distinct={name: found.get(f"of_{name}", 0) for name in names},
        items={name: found.get(f"in_{name}", 0) for name in lists},
    )


def _faceted(nests: Sequence[Nest]) -> set[Field]:
    return {level.field for nest in nests for level in nest if level.field}


def range_steps(field: Field, name: str, start: str, end: str, gap: str) -> tuple[dict[str, str], int]:
    """A range facet's start, end and gap as Solr spells them, and its number of buckets."""
    if field.kind not in (*terms.NUMERIC, Kind.DATE):
        raise Refused(f"A range facet needs a number or a date, and {name} is neither.")
    if not (start and end and gap):
        raise Refused(f"The range facet on {name} needs a start, an end and a gap.")
    start, end = terms.exact(field, name, start.strip()), terms.exact(field, name, end.strip())
    if field.kind is Kind.DATE:
        # An unescaped plus sign in an address arrives as a blank.
        gap = "+" + gap.strip().removeprefix("+").upper()
    else:
        gap = terms.exact(field, name, gap.strip())
    steps = footprint.steps_between(field, start, end, gap)
    if steps > limits.RANGE_BUCKETS:
        raise Refused(
            f"The range facet on {name} would have more than {limits.RANGE_BUCKETS:,} buckets. Widen its gap."
        )
    return {"start": start, "end": end, "gap": gap}, max(1, math.ceil(steps))
