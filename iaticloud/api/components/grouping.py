"""Solr's result grouping."""

import time
from copy import deepcopy

from iaticloud.api.components import sizes, sort_footprint
from iaticloud.api.components.facets import KINDS, bounded
from iaticloud.api.components.footprint import Census, bucket_limit
from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import integer, not_negative, one_of, switch
from iaticloud.api.query import terms
from iaticloud.api.query.translation import EVERYTHING
from iaticloud.api.results import solr_memory
from iaticloud.api.results.fetching import RANKED_ROW_BYTES, SORT_KEY_BYTES, ask
from iaticloud.api.results.plan import Plan, without_ties
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.fields import Document, Field, Kind

# Solr reserves this many places, groups times documents in each, before it has found any.
MOST_PLACES = 5_000_000
MOST_QUERY_GROUPS = 3000
# What Solr keeps for one group, when it has to know them all.
GROUP_BYTES = 150
# Most of the reserved places stay empty, and cost only an entry in an array for each sort key.
EMPTY_KEY_BYTES = 16
_OPTIONS = {
    "group.offset": bounded(not_negative),
    "group.format": one_of(("grouped", "simple")),
    **dict.fromkeys(("group.main", "group.ngroups", "group.truncate", "group.facet"), switch),
}


def add(plan: Plan) -> None:
    """Adds grouping to the plan, if the request asks for it."""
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
    _check_facets_by_group(plan, commands)
    plan.in_one_piece = "grouping"
    plan.summaries += [("group", "true"), *parameters.checked(_OPTIONS)]
    limit = _fitted_limit(plan, commands)
    plan.summaries.append(("group.limit", str(limit)))
    plan.summary_bytes += _heap_for_groups(plan, commands, limit)
    if parameters.is_on("group.facet"):
        plan.summary_bytes += _heap_for_grouped_facets(plan)
    _add_commands(plan, commands)
    if own_order := _order_within_groups(plan):
        plan.summaries.append(("group.sort", ",".join(own_order)))

    def restore(reply: Document) -> None:
        if found := reply.get("grouped"):
            groupings = {name: found[sent] for _, name, sent in asked}
            if len(asked) > len(commands):
                # Two names share one grouping, and its documents are changed in place for each.
                groupings = {name: deepcopy(grouping) for name, grouping in groupings.items()}
            reply["grouped"] = groupings

    plan.restorers.append(restore)


def _order_within_groups(plan: Plan) -> list[str]:
    """The keys of group.sort. Without any, Solr uses the request's sort."""
    keys = plan.translator.sort(plan.parameters.get("group.sort"))
    return without_ties(keys) if keys else []


def _is_on_reference(plan: Plan, kind: str, sent: str) -> bool:
    """SolrCloud refuses to group on a field that it analyses, though it will on a function of one."""
    field = plan.core.fields.get(sent)
    return kind == "group.field" and field is not None and field.kind is Kind.REFERENCE


def _check_facets_by_group(plan: Plan, commands: list[tuple[str, str]]) -> None:
    """Facets follow the first grouping by a field. Solr gets a reference as a function, and would follow another."""
    kind, sent = commands[0]
    if not _is_on_reference(plan, kind, sent):
        return
    parameters = plan.parameters
    if parameters.is_on("group.facet") and any(map(parameters.all, KINDS)):
        raise Refused(
            f"group.facet cannot count groups of {sent}, which is a reference. "
            f"Use json.facet with unique({sent}) in each bucket."
        )
    if parameters.is_on("group.truncate") and len(commands) > 1:
        raise Refused(f"With group.truncate, the reference {sent} must be the only grouping.")


def _add_commands(plan: Plan, commands: list[tuple[str, str]]) -> None:
    parameters = plan.parameters
    for kind, sent in commands:
        if not _is_on_reference(plan, kind, sent):
            plan.summaries.append((kind, sent))
        elif get_solr().shards == 1:
            plan.summaries.append(("group.func", sent))
        elif len(commands) > 1 or parameters.is_on("group.main") or parameters.get("group.format") == "simple":
            raise Refused(f"On this sharded index, {sent} must be the only grouping, in the grouped format.")
        else:
            _group_by_queries(plan, sent)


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
            if field in document:
                value = document[field].lower()
                queries.setdefault(value, f"{field}:{terms.phrase(value)}")
            else:
                queries.setdefault(None, f"(+*:* -{field}:*)")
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


def _grouped_fields(plan: Plan, commands: list[tuple[str, str]]) -> list[Field]:
    return [plan.core.fields[sent.removesuffix("__whole")] for kind, sent in commands if kind == "group.field"]


def _most_groups(kind: str, sent: str, census: Census) -> int:
    """A query makes one group. A field or function makes one for each value, and one for documents without any."""
    if kind == "group.query":
        return 1
    return census.distinct.get(sent, census.rows) + 1


def _groups_ranked(plan: Plan, kind: str, sent: str, census: Census) -> int:
    """A query's one group is ranked whatever page is asked for."""
    if kind == "group.query":
        return 1
    return min(plan.start + plan.rows, _most_groups(kind, sent, census))


def _heap_for_groups(plan: Plan, commands: list[tuple[str, str]], limit: int) -> float:
    """The bytes of Solr's heap for the groups. A large need is estimated again, from the query's own matches."""
    fields = _grouped_fields(plan, commands)
    in_core = sizes.census_of_core(plan.core, fields)

    def needed(matched: Census) -> float:
        groups = [_most_groups(kind, sent, matched) for kind, sent in commands]
        return sum(_heap_for_grouping(plan, number, limit, in_core.rows) for number in groups)

    if needed(in_core) <= solr_memory.allowance() * sizes.LARGE_PART:
        return needed(in_core)
    return needed(sizes.measure(plan, fields))


def _heap_for_grouping(plan: Plan, groups: int, limit: int, rows_in_core: int) -> float:
    """The bytes for the groups that are shown, and for all of them where an option needs that."""
    parameters = plan.parameters
    own_order = _order_within_groups(plan)
    keys = max(plan.sort_keys, len(own_order))
    readers = sort_footprint.bytes_for_each_group(plan.core, ",".join(own_order) or plan.sort, rows_in_core)
    places = min(max(1, limit) + parameters.count("group.offset", 0), rows_in_core)
    shown = min(plan.start + plan.rows, groups)
    total = shown * (readers + places * (RANKED_ROW_BYTES + EMPTY_KEY_BYTES * keys))
    if parameters.is_on("group.ngroups"):
        total += groups * GROUP_BYTES
    if parameters.is_on("group.truncate"):
        total += groups * (GROUP_BYTES + 3 * SORT_KEY_BYTES * keys + readers)
    return total


def _heap_for_grouped_facets(plan: Plan) -> float:
    """With group.facet, Solr notes each pair of a group and a faceted value."""
    faceted = [plan.core.names[name][0] for name in plan.translator.spellings.values() if name in plan.core.names]
    lists = [field for field in faceted if field.many and field.kind is not Kind.TEXT]
    census = sizes.measure(plan, lists)
    return max(map(census.items_in, lists), default=census.rows) * GROUP_BYTES


def _fitted_limit(plan: Plan, commands: list[tuple[str, str]]) -> int:
    """Cuts `rows` and `group.limit` to what there is, and refuses what would still be too much."""
    limit = bucket_limit(int(integer("group.limit", plan.parameters.get("group.limit", "1"))))
    skipped = plan.parameters.count("group.offset", 0)
    if (plan.start + plan.rows) * max(1, limit + skipped) * len(commands) <= limits.UNSTREAMED_DOCUMENTS:
        return int(limit)
    matched = sizes.measure(plan, _grouped_fields(plan, commands))
    plan.rows, limit = min(plan.rows, matched.rows + 1), min(limit, matched.rows + 1)
    groups = [_groups_ranked(plan, kind, sent, matched) for kind, sent in commands]
    documents = sum(min(matched.rows, number * max(1, limit)) for number in groups)
    if documents > limits.UNSTREAMED_DOCUMENTS or sum(groups) * (limit + skipped) > MOST_PLACES:
        raise Refused(
            f"A grouped reply holds at most {limits.UNSTREAMED_DOCUMENTS:,} documents, and rows times group.limit can "
            f"be at most {MOST_PLACES:,}. Lower them, or sort by the field instead of grouping."
        )
    return int(limit)
