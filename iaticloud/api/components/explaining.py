"""Why a document matched: highlighting, and Solr's debug output."""

import html
import re
from typing import Any

from iaticloud.api.components import sizes
from iaticloud.api.protocol import limits
from iaticloud.api.protocol.parameters import Check, not_negative, one_of, switch
from iaticloud.api.query import fields
from iaticloud.api.results.plan import Plan
from iaticloud.errors import Refused
from solr.fields import Document, Kind

# Noncharacters, which mark the matches until the text around them has been escaped.
_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
_HIGHLIGHTED = (Kind.TEXT, Kind.NAME, Kind.REFERENCE, Kind.CODE)
_LONGEST_TAG = 200
# Of Solr's heap, for one document: its highlights, and its explanation for each character of the query.
_HIGHLIGHTS_BYTES = 10_000
_EXPLANATION_BYTES = 100


def _between(least: int, most: int) -> Check:
    return lambda name, value: str(max(least, min(int(not_negative(name, value)), most)))


_up_to_a_million = _between(0, 1_000_000)


def _characters_to_analyse(name: str, value: str) -> str:
    """Solr's -1 means all of them, which here is the most that may be asked for."""
    if value.strip() == "-1":
        return "1000000"
    return _up_to_a_million(name, value)


_OPTIONS: dict[str, Check] = {
    "hl.snippets": _between(1, 1000),
    "hl.fragsize": _up_to_a_million,
    "hl.maxAnalyzedChars": _characters_to_analyse,
    "hl.bs.type": one_of(("SENTENCE", "WORD", "CHARACTER", "LINE", "WHOLE")),
    **dict.fromkeys(
        ("hl.requireFieldMatch", "hl.usePhraseHighlighter", "hl.highlightMultiTerm", "hl.defaultSummary"), switch
    ),
}
_DEBUG = one_of(("true", "on", "all", "query", "results", "timing", "false", "off"))
# The other parts name nodes, shards and caches.
_DEBUG_SHOWN = ("parsedquery", "parsedquery_toString", "QParser", "parsed_filter_queries", "explain", "explainOther")


def add_highlighting(plan: Plan) -> None:
    """Adds highlighting to the plan, if the request asks for it."""
    parameters = plan.parameters
    if not parameters.is_on("hl"):
        return
    _keep_in_one_piece(plan, "highlighting")
    plan.summary_bytes += min(plan.rows, limits.UNSTREAMED_DOCUMENTS) * _HIGHLIGHTS_BYTES
    spellings = _highlighted_fields(plan)
    plan.summaries += [("hl", "true"), ("hl.fl", ",".join(spellings) or "id"), *parameters.checked(_OPTIONS)]
    plan.summaries += [("hl.tag.pre", _OPENS), ("hl.tag.post", _CLOSES)]
    for field, names in spellings.items():
        for name in names:
            own = {f"f.{name}.{option}": check for option, check in _OPTIONS.items()}
            plan.summaries += [(key.replace(name, field, 1), value) for key, value in parameters.checked(own)]
    if query := parameters.get("hl.q"):
        plan.summaries += [("hl.q", plan.translator.query(query)), ("hl.qparser", "lucene")]
    before = parameters.get("hl.tag.pre", parameters.get("hl.simple.pre", "<em>"))
    after = parameters.get("hl.tag.post", parameters.get("hl.simple.post", "</em>"))
    if max(len(before), len(after)) > _LONGEST_TAG:
        raise Refused(f"A highlighting tag can have at most {_LONGEST_TAG} characters.")
    is_html = one_of(("html", "none", ""))("hl.encoder", parameters.get("hl.encoder", "html")) == "html"

    def marked(snippet: str) -> str:
        # Portals put snippets into their pages as they are, so a publisher's < must not open a tag.
        if is_html:
            snippet = html.escape(snippet, quote=False)
        return snippet.replace(_OPENS, before).replace(_CLOSES, after)

    def restore(reply: Document) -> None:
        reply["highlighting"] = {
            key: {name: list(map(marked, found[field])) for field in found for name in spellings.get(field, ())}
            for key, found in reply.get("highlighting", {}).items()
        }

    plan.restorers.append(restore)


def _highlighted_fields(plan: Plan) -> dict[str, list[str]]:
    """The client's names for each Solr field. Without `hl.fl` they are those searched, or else the texts returned."""
    names = plan.core.names
    asked = re.findall(r"[^\s,]+", " ".join(plan.parameters.all("hl.fl")))
    asked = asked or re.findall(r"([^\s,^]+)\S*", plan.parameters.get("qf", plan.parameters.get("df")))
    asked = asked or [name for name in plan.view.columns if name in names and names[name][0].catch_all]
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for entry in asked for name in plan.translator.names_like(entry)):
        if fields.is_in_solr(field := names[name][0]) and field.stored and field.kind in _HIGHLIGHTED:
            spellings.setdefault(field.name, []).append(name)
    return spellings


def add_debugging(plan: Plan) -> None:
    """Adds the parsed query, explanations and timing to the plan, if the request asks for them."""
    parameters = plan.parameters
    parts = [
        part for part in (_DEBUG("debug", each) for each in parameters.all("debug")) if part not in ("false", "off")
    ]
    if parameters.is_on("debugQuery"):
        parts.append("all")
    if not parts:
        return
    if plan.core.confinement:
        raise Refused(f"The {plan.core.name} core offers no debugging, which would count other clients' documents.")
    _keep_in_one_piece(plan, "debugging")
    if {"true", "on", "all"} & set(parts):
        parts = ["query", "results", "timing"]
    plan.summaries += [("debug", part) for part in parts]
    plan.summaries += parameters.checked({"debug.explain.structured": switch})
    if "results" in parts:
        scoring = sum(len(value) for name, value in plan.matching if name != "fq")
        plan.summary_bytes += min(plan.rows, sizes.measure(plan).rows) * scoring * _EXPLANATION_BYTES
    if other := parameters.get("explainOther"):
        plan.summaries.append(("explainOther", " ".join((f"+({plan.translator.query(other)})", *plan.hiding))))

    def respelled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: respelled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [respelled(item) for item in value]
        if isinstance(value, str):
            return plan.translator.respelled(value)
        return value

    def restore(reply: Document) -> None:
        found = reply.get("debug", {})
        shown = {name: respelled(found[name]) for name in (*_DEBUG_SHOWN, "timing") if name in found}
        if "query" in parts:
            query = parameters.get("q", "*:*")
            shown = {"rawquerystring": query, "querystring": query, "filter_queries": parameters.all("fq")} | shown
        reply["debug"] = shown

    plan.restorers.append(restore)


def _keep_in_one_piece(plan: Plan, reason: str) -> None:
    if plan.rows > limits.UNSTREAMED_DOCUMENTS and not plan.in_one_piece:
        if sizes.measure(plan).rows - plan.start > limits.UNSTREAMED_DOCUMENTS:
            raise Refused(f"With {reason}, rows can be at most {limits.UNSTREAMED_DOCUMENTS:,}.")
        plan.rows = limits.UNSTREAMED_DOCUMENTS
    plan.in_one_piece = plan.in_one_piece or reason
