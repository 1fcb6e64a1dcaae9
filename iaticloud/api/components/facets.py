"""Field, query, range, interval and pivot facets, and stats. Solr gets keys of our own, which are swapped back."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

from iaticloud.api.components import shards, sizes
from iaticloud.api.components.footprint import BUCKET_BYTES, FIGURE_BYTES, Level, Nest, bucket_limit
from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import Check, integer, not_negative, one_of, switch, text
from iaticloud.api.query import local_params
from iaticloud.api.results.plan import Plan
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.fields import Document, Field

MOST_SKIPPED = 10**9
KINDS = ("facet.field", "facet.query", "facet.range", "facet.interval", "facet.pivot")
RANGE_OTHER = one_of(("before", "after", "between", "none", "all"))
RANGE_INCLUDE = one_of(("lower", "upper", "edge", "outer", "all"))


def bounded(check: Check) -> Check:
    """Solr adds a limit to an offset, and multiplies it between shards, in 32 bits."""
    return lambda name, value: str(min(int(check(name, value)), MOST_SKIPPED // 2))


def _interval(name: str, value: str) -> str:
    given = local_params.read(value, lambda reference: reference)
    given.allow(("key",), name)
    if not re.fullmatch(r"\s*[\[(][^{}$]*,[^{}$]*[\])]\s*", given.body):
        raise Refused(f"{name} is written like [0,100), not {value[:60]}.")
    return local_params.write(given.options, given.body)


OPTIONS: dict[str, Check] = {
    "facet.limit": bounded(integer),
    "facet.offset": bounded(not_negative),
    "facet.mincount": not_negative,
    "facet.pivot.mincount": not_negative,
    "facet.missing": switch,
    "facet.sort": one_of(("count", "index", "true", "false")),
    "facet.prefix": text,
    "facet.contains": text,
    "facet.contains.ignoreCase": switch,
    "facet.excludeTerms": text,
    "facet.range.hardend": switch,
    "facet.range.other": RANGE_OTHER,
    "facet.range.include": RANGE_INCLUDE,
    "facet.interval.set": _interval,
}
_STEPS = ("facet.range.start", "facet.range.end", "facet.range.gap")
_DISTINCT = ("countDistinct", "distinctValues", "calcdistinct")
_STATISTICS = ("min", "max", "sum", "count", "missing", "mean", "stddev", "sumOfSquares", "cardinality", *_DISTINCT)
# The statistics of one field in one bucket, and the sketch that estimates its cardinality.
STATISTICS_BYTES = 600
SKETCH_BYTES = 8000
_FOR_FIELD = re.compile(r"f\.(.+?)\.(facet\..+)")


def add(plan: Plan) -> tuple[list[Nest], list[Nest]]:
    """Adds the facets and statistics to the plan. Returns how their values nest, and what else their buckets hold."""
    parameters = plan.parameters
    has_facets = parameters.is_on("facet", any(map(parameters.all, KINDS)))
    has_stats = bool(parameters.all("stats.field")) and parameters.is_on("stats", True)
    if not (has_facets or has_stats):
        return [], []
    facets = _Facets(plan)
    if has_stats:
        facets.add_stats()
    if has_facets:
        facets.add_facets()
    plan.restorers.append(facets.restore)
    return facets.nests, facets.contents


def _statistics_bytes(options: dict[str, str]) -> int:
    total = STATISTICS_BYTES
    if "percentiles" in options:
        total += 2 * FIGURE_BYTES * len(options["percentiles"].split(","))
    # Only shards send their sketches and digests along.
    if get_solr().shards > 1 and options.keys() & {"cardinality", "percentiles"}:
        total += SKETCH_BYTES
    return total


class _Facets:
    def __init__(self, plan: Plan) -> None:
        self.nests: list[Nest] = []
        self.contents: list[Nest] = []  # these take memory, but do not count as facet values
        self._plan = plan
        self._keys: dict[str, str] = {}
        self._pivots: dict[str, list[str]] = {}
        self._tagged: list[tuple[set[str], Level]] = []
        self._for_field: dict[tuple[str, str], list[str]] = {}
        for name, values in plan.parameters.lists.items():
            if (match := _FOR_FIELD.fullmatch(name)) and match[1] in plan.core.names:
                self._for_field.setdefault((plan.core.names[match[1]][0].whole, match[2]), []).extend(values)

    def add_stats(self) -> None:
        plan = self._plan
        plan.summaries.append(("stats", "true"))
        for asked in plan.parameters.all("stats.field"):
            given = self._read(asked, "stats.field", ("type", "percentiles", *_STATISTICS))
            options = {name: switch(name, given.options[name]) for name in given.options.keys() & _STATISTICS}
            if plan.parameters.is_on("stats.calcdistinct"):
                options["calcdistinct"] = "true"
            if percentiles := given.options.get("percentiles"):
                if not re.fullmatch(r"[\d., ]{1,500}", percentiles):
                    raise Refused("percentiles is a list of numbers, such as '50,90'.")
                options["percentiles"] = percentiles
            is_distinct = any(options.get(name) == "true" for name in _DISTINCT)
            figures = Level(1, bucket_bytes=_statistics_bytes(options))
            if "type" in given.options:
                options["type"] = one_of(("func",))("The parser of stats.field", given.options["type"])
                if is_distinct:
                    raise Refused("Distinct values are counted for a field, not for a function.")
                self._send("stats.field", given, plan.translator.function(given.body), options, figures)
            else:
                field = plan.translator.column(given.body, "make statistics")
                level = figures
                if is_distinct:
                    level = Level(math.inf, field, "ex" in given.options)
                self._send("stats.field", given, field.whole, options, level)

    def add_facets(self) -> None:
        plan = self._plan
        plan.summaries += [("facet", "true"), *plan.parameters.checked(OPTIONS)]
        spare = shards.spare_values(is_outer=bool(plan.parameters.all("facet.pivot")))
        plan.summaries.append(("facet.overrequest.count", str(spare)))
        for (field, name), values in self._for_field.items():
            if name in OPTIONS:
                plan.summaries += [(f"f.{field}.{name}", OPTIONS[name](name, value)) for value in values]
        # Pivots come last, as they refer to the others by tag.
        adders = (self._field, self._query, self._range, self._intervals, self._pivot)
        for kind, adder in zip(KINDS, adders, strict=True):
            for asked in dict.fromkeys(plan.parameters.all(kind)):
                adder(asked)

    def _read(self, asked: str, kind: str, allowed: Collection[str]) -> local_params.Local:
        given = local_params.read(asked, self._plan.translator.look_up)
        given.allow(("key", "ex", "tag", *allowed), kind)
        return given

    def _option(self, name: str, field: Field, given: local_params.Local, default: str = "") -> str:
        """As in Solr, a field's own parameter beats the local one, which beats the general one."""
        for_field = self._for_field.get((field.whole, name), [""])[0]
        return for_field or given.options.get(name) or self._plan.parameters.get(name, default)

    def _local_options(self, given: local_params.Local) -> dict[str, str]:
        return {name: OPTIONS[name](name, value) for name, value in given.options.items() if name in OPTIONS}

    def _send(self, kind: str, given: local_params.Local, body: str, options: dict[str, str], *nest: Level) -> str:
        key = f"key{len(self._keys)}"
        self._keys[key] = given.options.get("key", given.body.strip())
        labels = given.labels("ex", "tag")
        self._plan.summaries.append((kind, local_params.write({"key": key, **labels, **options}, body)))
        self.nests.append(nest)
        if "tag" in labels:
            self._tagged.append((set(labels["tag"].split(",")), nest[0]))
        return key

    def _level(self, field: Field, given: local_params.Local, mincount: str, default: str) -> Level:
        limit = int(integer("facet.limit", self._option("facet.limit", field, given, "100")))
        offset = int(not_negative("facet.offset", self._option("facet.offset", field, given, "0")))
        has_empty = not_negative(mincount, self._option(mincount, field, given, default)) == "0"
        if has_empty and self._plan.core.confinement:
            # Values without a match would be those of other clients' documents. Solr heeds the first it is given.
            self._plan.summaries.insert(0, (f"f.{field.whole}.{mincount}", "1"))
            has_empty = False
        is_wider = has_empty or "ex" in given.options
        return Level(bucket_limit(limit, offset), field, is_wider, keeps_empty=has_empty)

    def _field(self, asked: str) -> None:
        given = self._read(asked, "facet.field", OPTIONS)
        field = self._plan.translator.column(given.body, "facet")
        level = self._level(field, given, "facet.mincount", "0")
        self._send("facet.field", given, field.whole, self._local_options(given), level)

    def _query(self, asked: str) -> None:
        translator = self._plan.translator
        given = local_params.read(asked, translator.look_up)
        own = {name: given.options.pop(name) for name in ("key", "ex", "tag") if name in given.options}
        query = translator.query(local_params.write({**given.options, "v": given.body}))
        self._send("facet.query", local_params.Local({"key": asked} | own, ""), query, {}, Level(1))

    def _range(self, asked: str) -> None:
        given = self._read(asked, "facet.range", (*OPTIONS, *_STEPS))
        field = self._plan.translator.column(given.body, "facet")
        steps, buckets = sizes.range_steps(field, given.body, *(self._option(name, field, given) for name in _STEPS))
        options = self._local_options(given) | {f"facet.range.{name}": value for name, value in steps.items()}
        self._send("facet.range", given, field.whole, options, Level(buckets, keeps_empty=True))

    def _intervals(self, asked: str) -> None:
        given = self._read(asked, "facet.interval", ())
        field = self._plan.translator.column(given.body, "facet")
        own_sets = self._for_field.get((field.whole, "facet.interval.set"))
        sets = own_sets or self._plan.parameters.all("facet.interval.set")
        if not sets:
            raise Refused(f"The interval facet on {given.body} needs facet.interval.set.")
        self._send("facet.interval", given, field.whole, {}, Level(len(sets)))

    def _pivot(self, asked: str) -> None:
        given = self._read(asked, "facet.pivot", ("stats", "query", "range"))
        names = [name.strip() for name in given.body.split(",")]
        fields = [self._plan.translator.column(name, "facet") for name in names]
        levels = [self._level(field, given, "facet.pivot.mincount", "1") for field in fields]
        tags = given.labels("stats", "query", "range")
        wanted = {tag for listed in tags.values() for tag in listed.split(",")}
        inside = [level for has, level in self._tagged if has & wanted]
        self.nests += [[*levels, level] for level in inside if level.most > 1]
        self._add_contents(levels, inside)
        key = self._send("facet.pivot", given, ",".join(field.whole for field in fields), tags, *levels)
        self._pivots[key] = names

    def _add_contents(self, levels: list[Level], inside: list[Level]) -> None:
        """Every level of a pivot has buckets, and each bucket has the tagged statistics, queries and ranges."""
        for depth in range(1, min(len(levels), limits.FACET_DEPTH) + 1):
            *above, last = levels[:depth]
            held = sum(level.most * level.bucket_bytes for level in inside if not level.field)
            self.contents.append([*above, replace(last, bucket_bytes=BUCKET_BYTES + held)])
            self.contents += [[*above, last, level] for level in inside if level.field and depth < len(levels)]

    def restore(self, reply: Document) -> None:
        counts = reply.get("facet_counts", {})
        for key, items in counts.get("facet_pivot", {}).items():
            self._restore_pivot(items, self._pivots[key])
        self._rekey(counts, *counts)
        self._rekey(reply.get("stats", {}), "stats_fields")

    def _restore_pivot(self, items: list[Document], names: list[str]) -> None:
        for item in items:
            item["field"] = names[0]
            if "pivot" in item:
                self._restore_pivot(item["pivot"], names[1:])
            self._rekey(item, "queries", "ranges")
            self._rekey(item.get("stats", {}), "stats_fields")

    def _rekey(self, holder: Document, *parts: str) -> None:
        for part in parts:
            if isinstance(holder.get(part), dict):
                holder[part] = {self._keys.get(key, key): value for key, value in holder[part].items()}
