"""Solr's result grouping."""

import time
from copy import deepcopy

from iaticloud.api import limits, sizes, terms
from iaticloud.api.facets import bounded
from iaticloud.api.fetching import ask
from iaticloud.api.parameters import counted, integer, one_of, switch
from iaticloud.api.plan import Plan
from iaticloud.api.query import EVERYTHING
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.fields import Document, Kind

# Solr reserves this many places, groups times documents in each, before it has found any.
MOST_PLACES = 5_000_000
MOST_QUERY_GROUPS = 3000
_OPTIONS = {
    "group.offset": bounded(counted),
    "group.format": one_of(("grouped", "simple")),
    **dict.fromkeys(("group.main", "group.ngroups", "group.truncate", "group.facet"), switch),
}


def add(plan: Plan) -> None:
    parameters, translator = plan.parameters, plan.translator
    if not parameters.is_on("group"):
        return
    if plan.cursor:
        raise Refused("Groups are paged with start, not with cursorMark.")
    for name in ("group.ngroups", "group.facet", "group.truncate"):
        if parameters.is_on(name) and get_solr().shards > 1:
            raise Refused(f"{name} would be wrong on this sharded index. Use json.facet with numBuckets or unique().")
    asked = [("group.field", name, _field(plan, name)) for name in parameters.all("group.field")]
    asked += [("group.query", text, translator.query(text)) for text in parameters.all("group.query")]
    asked += [("group.func", text, translator.function(text)) for text in parameters.all("group.func")]
    if not asked:
        raise Refused("group=true needs group.field, group.query or group.func.")
    commands = list(dict.fromkeys((kind, sent) for kind, _, sent in asked))
    plan.in_one_piece = "grouping"
    plan.summaries += [("group", "true"), *parameters.checked(_OPTIONS)]
    plan.summaries.append(("group.limit", str(_fitted_limit(plan, commands))))
    for kind, sent in commands:
        field = plan.core.fields.get(sent) if kind == "group.field" else None
        # SolrCloud refuses to group on a field that it analyses, though it will on a function of one.
        if not field or field.kind is not Kind.REFERENCE:
            plan.summaries.append((kind, sent))
        elif get_solr().shards == 1:
            plan.summaries.append(("group.func", sent))
        elif len(commands) > 1 or parameters.is_on("group.main") or parameters.get("group.format") == "simple":
            raise Refused(f"On this sharded index, {sent} must be the only grouping, in the grouped format.")
        else:
            _group_by_queries(plan, sent)
    if order := parameters.get("group.sort"):
        plan.summaries.append(("group.sort", ",".join(translator.sort(order))))

    def restore(reply: Document) -> None:
        if found := reply.get("grouped"):
            is_shared = len(asked) > len(commands)
            reply["grouped"] = {name: deepcopy(found[sent]) if is_shared else found[sent] for _, name, sent in asked}

    plan.restorers.append(restore)


def _field(plan: Plan, name: str) -> str:
    field = plan.translator.column(name, "group")
    if field.many:
        raise Refused(f"{name} is a list, and a document can be in only one group. Use a facet instead.")
    return field.whole


def _group_by_queries(plan: Plan, field: str) -> None:
    """Across shards, only a query for each value can group references. This finds the values in the groups' order."""
    queries: dict[str | None, str] = {}
    deadline = time.monotonic() + plan.seconds
    while len(queries) < plan.start + plan.rows:
        if len(queries) > MOST_QUERY_GROUPS:
            raise Refused(f"On this sharded index, {field} gives at most {MOST_QUERY_GROUPS:,} groups. Use a facet.")
        if time.monotonic() > deadline:
            raise limits.TooSlow(plan.seconds)
        unseen = [("fq", "{!cache=false}*:* " + " ".join(f"-{query}" for query in queries.values()))]
        sent = [*plan.matching, *unseen, ("sort", plan.sort), ("fl", field), ("rows", "1000")]
        before = len(queries)
        for document in ask(plan.core, sent, plan.seconds)[0]["response"]["docs"]:
            value = document[field].lower() if field in document else None
            queries.setdefault(value, f"(+*:* -{field}:*)" if value is None else f"{field}:{terms.phrase(value)}")
        if len(queries) == before:
            break
    shown = list(queries.items())[plan.start : plan.start + plan.rows]
    plan.start = 0
    plan.summaries += [("group.query", query) for query in [EVERYTHING, *(query for _, query in shown)]]

    def restore(reply: Document) -> None:
        found = reply["grouped"]
        groups = [{"groupValue": value, "doclist": found[query]["doclist"]} for value, query in shown]
        reply["grouped"] = {field: {"matches": found[EVERYTHING]["matches"], "groups": groups}}

    plan.restorers.append(restore)


def _fitted_limit(plan: Plan, commands: list[tuple[str, str]]) -> int:
    """Cuts `rows` and `group.limit` to what there is, and refuses what would still be too much."""
    limit = sizes.bucket_limit(int(integer("group.limit", plan.parameters.get("group.limit", "1"))))
    skipped = plan.parameters.count("group.offset", 0)
    if (plan.start + plan.rows) * max(1, limit + skipped) * len(commands) <= limits.UNSTREAMED_DOCUMENTS:
        return int(limit)
    counts = sizes.measure(plan, [sent for kind, sent in commands if kind == "group.field"])
    plan.rows, limit = min(plan.rows, counts["count"] + 1), min(limit, counts["count"] + 1)
    groups = [
        1 if kind == "group.query" else min(plan.start + plan.rows, counts.get(f"of_{sent}", counts["count"]) + 1)
        for kind, sent in commands
    ]
    documents = sum(min(counts["count"], number * max(1, limit)) for number in groups)
    if documents > limits.UNSTREAMED_DOCUMENTS or sum(groups) * (limit + skipped) > MOST_PLACES:
        raise Refused(
            f"A grouped reply holds at most {limits.UNSTREAMED_DOCUMENTS:,} documents, and rows times group.limit can "
            f"be at most {MOST_PLACES:,}. Lower them, or sort by the field instead of grouping."
        )
    return int(limit)
