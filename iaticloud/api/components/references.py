"""Solr holds references in lower case. This keeps that out of facets and groups, for a core whose clients expect so."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

from iaticloud.api.protocol import limits
from iaticloud.api.query import fields, local_params, terms
from iaticloud.api.results.fetching import ask
from iaticloud.api.results.plan import Plan
from solr.fields import Document, Field, Kind

VALUES_AT_ONCE = 50
_SELECTING_VALUES = ("facet.prefix", "facet.contains", "facet.excludeTerms")
_FOR_FIELD = re.compile(r"f\.(\w+)\.(facet\..+)")
# A list or dict of the reply, and the position or key at which it has a value of a field.
Place = tuple[Any, int | str]


def add(plan: Plan) -> None:
    """Has the plan's facets and groups take references in any case, and give them as they were published."""
    if not plan.core.gives_references_as_published:
        return
    faceted: dict[str, Field] = {}
    for position, (name, value) in enumerate(plan.summaries):
        for_field = _FOR_FIELD.fullmatch(name)
        if for_field and for_field[2] in _SELECTING_VALUES and _reference(plan, for_field[1]):
            plan.summaries[position] = (name, value.lower())
        if name != "facet.field":
            continue
        facet = local_params.read(value, plan.translator.look_up)
        if field := _reference(plan, facet.body):
            faceted[facet.options["key"]] = field
            plan.summaries[position] = (name, _selecting_in_lower_case(plan, facet))
    # First, while the reply still has Solr's names.
    plan.restorers.insert(0, lambda reply: _restore(plan, faceted, reply))


def _reference(plan: Plan, name: str) -> Field | None:
    field = plan.core.fields.get(name)
    return field if field and field.kind is Kind.REFERENCE else None


def _selecting_in_lower_case(plan: Plan, facet: local_params.Local) -> str:
    given = {name: facet.options.get(name) or plan.parameters.get(name) for name in _SELECTING_VALUES}
    lowered = {name: value.lower() for name, value in given.items() if value}
    return local_params.write(facet.options | lowered, facet.body)


def _restore(plan: Plan, faceted: dict[str, Field], reply: Document) -> None:
    counts = reply.get("facet_counts", {})
    for key, field in faceted.items():
        counts["facet_fields"][key] = _respelt_counts(plan, field, counts["facet_fields"][key])
    places: dict[Field, list[Place]] = {}
    for name, place in _values_of_pivots_and_groups(reply):
        if reference := _reference(plan, name):
            places.setdefault(reference, []).append(place)
    for field, of_field in places.items():
        _respell(plan, field, of_field)


def _respelt_counts(plan: Plan, field: Field, counts: Any) -> Any:
    """A facet's values and counts, in whichever shape `json.nl` gave them."""
    style = plan.parameters.get("json.nl", "flat").strip()
    if style == "map":
        return dict(_respelt_pairs(plan, field, [list(pair) for pair in counts.items()]))
    if style == "arrmap":
        pairs = [list(pair) for each in counts for pair in each.items()]
        return [dict([pair]) for pair in _respelt_pairs(plan, field, pairs)]
    if style == "arrarr":
        return _respelt_pairs(plan, field, counts)
    _respell(plan, field, [(counts, position) for position in range(0, len(counts), 2)])
    return counts


def _respelt_pairs(plan: Plan, field: Field, pairs: list[Any]) -> list[Any]:
    _respell(plan, field, [(pair, 0) for pair in pairs])
    return pairs


def _values_of_pivots_and_groups(reply: Document) -> Iterator[tuple[str, Place]]:
    waiting = [item for items in reply.get("facet_counts", {}).get("facet_pivot", {}).values() for item in items]
    while waiting:
        item = waiting.pop()
        waiting += item.get("pivot", [])
        yield item["field"], (item, "value")
    for name, grouping in reply.get("grouped", {}).items():
        for group in grouping.get("groups", []):
            yield name, (group, "groupValue")


def _respell(plan: Plan, field: Field, places: list[Place]) -> None:
    values = {holder[at] for holder, at in places if holder[at]}
    spellings: dict[str, str] = {}
    unknown = (value for value in sorted(values) if value.islower() and value not in spellings)
    deadline = time.monotonic() + plan.seconds
    while some := list(islice(unknown, VALUES_AT_ONCE)):
        if time.monotonic() > deadline:
            raise limits.TooSlow(plan.seconds)
        spellings.update(_spellings(plan, field, some))
    for holder, at in places:
        holder[at] = spellings.get(holder[at], holder[at])


def _spellings(plan: Plan, field: Field, values: list[str]) -> dict[str, str]:
    """The spellings in one document for each value, by their lower case. Those of its other values come free."""
    core = plan.core
    if not field.stored:
        core = fields.parent_of(core) or core
    queries = ["{!cache=false}" + f"{field.name}:{terms.phrase(value)}" for value in values]
    any_of_them = f"{field.name}:({' OR '.join(map(terms.phrase, values))})^=1"
    sent = [("q", any_of_them), ("fl", field.name), ("group", "true")]
    sent += [("group.query", query) for query in queries]
    grouped = ask(core, sent, plan.seconds)[0]["grouped"]
    found: dict[str, str] = {}
    for query in queries:
        for document in grouped[query]["doclist"]["docs"]:
            published = document[field.name] if field.many else [document[field.name]]
            found |= {each.lower(): each for each in published}
    return found
