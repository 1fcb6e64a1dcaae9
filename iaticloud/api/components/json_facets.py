"""Solr's JSON facets. The reply is keyed by the client's own labels, so only the request needs translating."""

import re
from typing import Any

import orjson

from iaticloud.api.components import shards, sizes
from iaticloud.api.components.facets import RANGE_INCLUDE, RANGE_OTHER, bounded
from iaticloud.api.components.footprint import Level, Nest, level_of
from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import integer, not_negative, one_of, refuse_macros, switch
from iaticloud.api.query import local_params, relaxed_json, terms
from iaticloud.api.query.functions import FunctionReader
from iaticloud.api.results.plan import Plan
from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr.fields import Document, Field

_NUMBERS = {"limit": bounded(integer), "offset": bounded(not_negative), "mincount": not_negative}
_SWITCHES = ("missing", "numBuckets", "allBuckets", "hardend", "refine")
# How Solr goes about it is ours to choose.
_HINTS = ("method", "overrequest", "overrefine", "cacheDf", "perSeg")
_OPTIONS = {
    "terms": ("field", "prefix", "sort", "prelim_sort", *_NUMBERS, *_SWITCHES),
    "range": ("field", "start", "end", "gap", "ranges", "other", "include", "mincount", "hardend"),
    "query": ("q", "query"),
    "func": ("func",),
}


def add(plan: Plan) -> tuple[Document, list[Nest]]:
    """Adds the JSON facets to the plan. Returns them as Solr gets them, and how they nest."""
    asked: Document = {}
    for name in filter(lambda name: name.startswith("json.facet"), plan.parameters.lists):
        label = name.removeprefix("json.facet").removeprefix(".")
        for value in plan.parameters.all(name):
            if not label:
                asked |= _object(relaxed_json.loads(value, name), name)
            elif value.lstrip().startswith(("{", "'", '"')):
                asked[label] = relaxed_json.loads(value, name)
            else:
                asked[label] = value
    if not asked:
        return {}, []
    facets = _JsonFacets(plan)
    block = facets.block(asked, ())
    if get_solr().shards > 1:
        block = shards.exact(block)
        plan.restorers.append(lambda reply: shards.restore(reply.get("facets")))
    written = orjson.dumps(block).decode()
    refuse_macros(written, "json.facet")
    plan.summaries.append(("json.facet", written))
    return block, facets.nests


class _JsonFacets:
    def __init__(self, plan: Plan) -> None:
        self.nests: list[Nest] = []
        self._plan = plan
        self._translator = plan.translator

    def block(self, facets: Any, above: Nest) -> Document:
        return {label: self._facet(label, facet, above) for label, facet in _object(facets, "facet").items()}

    def _facet(self, label: str, facet: Any, above: Nest) -> Any:
        if label == "processEmpty":
            raise Refused("processEmpty is not allowed.")
        if isinstance(facet, str):
            return self._figure(facet, above)
        kind, options = _kind_of(label, _object(facet, f"The facet {label}"))
        for name in options.keys() - {"type", "facet", "domain", *_OPTIONS[kind], *_HINTS}:
            # Clients give a query facet the options of a terms facet, which Solr passes over.
            if not any(name in known for known in _OPTIONS.values()):
                raise Refused(f"The option {name[:60]} of the facet {label[:60]} is not allowed.")
        if kind == "func":
            return self._facet(label, _text(options.get("func"), "func"), above)
        written: Document = {"type": kind}
        known = options.keys() & _OPTIONS[kind]
        written |= {name: int(_NUMBERS[name](name, str(options[name]))) for name in known & _NUMBERS.keys()}
        written |= {name: switch(name, str(options[name])) == "true" for name in known & set(_SWITCHES)}
        if "domain" in options:
            written["domain"] = self._domain(_object(options["domain"], "domain"))
        if kind == "query":
            written["q"] = self._translator.query(_text(options.get("q", options.get("query", "")), "q"))
        else:
            name = _text(options.get("field"), f"The field of the facet {label}")
            field = self._translator.column(name, "facet")
            written["field"] = field.whole
            if kind == "range":
                _range(field, name, options, written)
            else:
                _terms(options, written)
                if self._plan.core.confinement:
                    # Values without a match would be those of other clients' documents.
                    written["mincount"] = max(1, written.get("mincount", 1))
        nest = (*above, level_of(self._plan.core, written))
        limits.check_nesting(len(nest))
        self.nests.append(nest)
        if "facet" in options:
            written["facet"] = self.block(options["facet"], nest)
        return written

    def _figure(self, text: str, above: Nest) -> str:
        written = FunctionReader(self._translator, text, "facet").aggregate()
        self.nests.append(above or [Level(1)])
        # No two documents have one id, and counting them takes a tiny part of the memory of telling them apart.
        return "countvals(id)" if written in ("unique(id)", "hll(id)") else written

    def _domain(self, domain: Document) -> Document:
        for name in sorted(domain.keys() - {"excludeTags", "filter", "query"}):
            raise Refused(f"The domain change {name[:60]} is not allowed. These are: excludeTags, filter, query.")
        written: Document = {
            name: [self._translator.query(self._query_text(each)) for each in _listed(domain[name])]
            for name in domain.keys() & {"filter", "query"}
        }
        if "excludeTags" in domain:
            tags = [_text(tag, "A tag") for tag in _listed(domain["excludeTags"])]
            written["excludeTags"] = local_params.labels(",".join(tags))
        # A query replaces the whole domain, and with it the filter that hides the copies.
        if "query" in written and self._plan.hiding:
            written.setdefault("filter", []).extend(self._plan.hiding)
        return written

    def _query_text(self, query: Any) -> str:
        if isinstance(query, dict) and query.keys() == {"param"}:
            return self._translator.look_up(_text(query["param"], "param"))
        if isinstance(query, dict):
            raise Refused(f"A domain's query is a text. The JSON form ({', '.join(query)[:60]}) is not allowed.")
        return _text(query, "A domain's query")


def _kind_of(label: str, facet: Document) -> tuple[str, Document]:
    """Also reads the short forms, `{terms: "name"}` and `{terms: {field: "name"}}`."""
    if "type" in facet or len(facet) != 1:
        kind, options = _text(facet.get("type"), f"The type of the facet {label}"), facet
    else:
        [(kind, options)] = facet.items()
    if kind == "field":
        kind = "terms"
    if not isinstance(options, dict):
        only_option = "field" if kind == "terms" else kind
        options = {only_option: options}
    given = _object(options, label)
    return one_of(_OPTIONS)(f"The type of the facet {label[:60]}", kind), given


def _terms(options: Document, written: Document) -> None:
    # Without refinement, shards leave out counts and sums of values that are not among their own top ones.
    written["refine"] = True
    if "prefix" in options:
        written["prefix"] = _text(options["prefix"], "prefix")
    for name in options.keys() & {"sort", "prelim_sort"}:
        order = options[name]
        if isinstance(order, dict) and len(order) == 1:
            order = " ".join(map(str, *order.items()))
        written[name] = _text(order, name)


def _range(field: Field, name: str, options: Document, written: Document) -> None:
    for option, check in (("other", RANGE_OTHER), ("include", RANGE_INCLUDE)):
        if option in options:
            listed = ",".join(_text(each, option) for each in _listed(options[option]))
            written[option] = [check(option, each) for each in listed.split(",")]
    if "ranges" not in options:
        steps, _ = sizes.range_steps(field, name, *(str(options.get(step, "")) for step in ("start", "end", "gap")))
        written |= steps
        return
    written["ranges"] = [_one_range(field, name, _object(each, "A range")) for each in _listed(options["ranges"])]


def _one_range(field: Field, name: str, given: Document) -> Document:
    written: Document = {}
    for option, value in given.items():
        if option in ("from", "to") and value == "*":
            written[option] = value
        elif option in ("from", "to"):
            written[option] = terms.exact(field, name, str(value))
        elif option in ("inclusive_from", "inclusive_to"):
            written[option] = switch(option, str(value)) == "true"
        elif option == "range" and re.fullmatch(r"[\[(][\w\s,.:/*+-]+[\])]", str(value)):
            written[option] = value
        else:
            raise Refused(f"A range has from and to, or range: '[0,100)'. This one has {option[:60]}.")
    return written


def _object(value: Any, what: str) -> Document:
    """As in Solr, an option that is null is not given."""
    if not isinstance(value, dict):
        raise Refused(f"{what[:100]} must be a JSON object.")
    return {name: item for name, item in value.items() if item is not None}


def _text(value: Any, what: str) -> str:
    if value is None or isinstance(value, dict | list):
        raise Refused(f"{what[:100]} must be given, as a text.")
    return str(value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
