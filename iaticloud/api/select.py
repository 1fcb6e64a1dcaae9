"""A client's select request: checked, translated, sent to Solr and translated back."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

import orjson

from iaticloud import registry
from iaticloud.api.components import explaining, facets, grouping, json_facets, references, sizes
from iaticloud.api.mistaken_parameters import refuse_mistaken
from iaticloud.api.protocol.parameters import Parameters, one_of
from iaticloud.api.query import fields
from iaticloud.api.results import solr_memory
from iaticloud.api.results.fetching import Results, grouped_lists
from iaticloud.api.results.plan import Plan
from iaticloud.errors import Refused
from iaticloud.exports import solr_xml
from iaticloud.exports.cells import gathered
from iaticloud.search import on_one_state
from solr.fields import Core, Document

_LIST_STYLE = {"json.nl": one_of(("flat", "map", "arrarr", "arrmap"))}


def public_core(name: str) -> Core:
    """Returns the public core of this name, or refuses the name."""
    public = fields.public_cores()
    if name not in public:
        raise Refused(f"There is no core {name[:60]}. The cores are: {', '.join(public)}.")
    return public[name]


def core_or_table(name: str) -> Core:
    """Returns the public core of this name, or else the table that an app declares in TABLES in its api.py."""
    if name in fields.public_cores():
        return public_core(name)
    name = name.removeprefix("tables/")
    tables = {key: table for declared in registry.declared("api", "TABLES") for key, table in declared().items()}
    if name in tables:
        return tables[name]
    for near in get_close_matches(name[:100], [*fields.public_cores(), *tables], 1, 0.8):
        if near in tables:
            raise Refused(f"There is no core or table {name[:60]}. Did you mean {near}?")
    return public_core(name)


def search(core: Core, parameters: Parameters) -> Results:
    """Returns the results, whose counts, facets and first page are of one state of the index."""
    return on_one_state(core, lambda: _search(core, parameters))


def _search(core: Core, parameters: Parameters) -> Results:
    refuse_mistaken(core, parameters)
    plan = Plan(core, parameters)
    plan.summaries += parameters.checked(_LIST_STYLE)
    nests, contents = facets.add(plan)
    block, json_nests = json_facets.add(plan)
    grouping.add(plan)
    references.add(plan)
    explaining.add_highlighting(plan)
    explaining.add_debugging(plan)
    sizes.check_facets(plan, nests + json_nests)
    plan.summary_bytes += sizes.heap_for_facets(core, plan.matching, plan.seconds, block, nests + contents)
    solr_memory.check(plan.summary_bytes)
    return Results(plan)


def select(core: Core, parameters: Iterable[tuple[str, str]]) -> Document:
    """Returns the whole reply to a select request, in memory."""
    given = Parameters(parameters)
    return on_one_state(core, lambda: as_reply(search(core, given)))


def as_reply(results: Results) -> Document:
    """Returns the results as one whole reply in Solr's form."""
    reply, view = _with_header(results), results.plan.view
    if "response" in reply:
        reply["response"]["docs"] = list(results.rendered())
    for found in grouped_lists(reply):
        found["docs"] = view.render(found["docs"])
    return reply


def json_chunks(results: Results) -> Iterator[bytes]:
    """Yields the reply as JSON, streamed if it has several pages."""
    if results.is_whole and results.size <= results.plan.core.documents_at_once:
        indent = orjson.OPT_INDENT_2 if results.plan.parameters.is_on("indent") else 0
        return iter([orjson.dumps(as_reply(results), option=indent)])
    return gathered(_json_pieces(results))


def _json_pieces(results: Results) -> Iterator[bytes]:
    reply = _with_header(results)
    opening = {name: reply[name] for name in ("responseHeader",) if name in reply}
    counts = {name: value for name, value in reply["response"].items() if name != "docs"}
    reply["response"] = {}
    yield orjson.dumps(opening | {"response": counts | {"docs": []}}).removesuffix(b"]}}")
    for position, document in enumerate(results.rendered()):
        yield (b"," if position else b"") + orjson.dumps(document)
    # Read only now, as the last cursor is among them.
    rest = {name: value for name, value in reply.items() if name not in ("responseHeader", "response")}
    yield b"]}" + (b"," if rest else b"") + orjson.dumps(rest)[1:]


def xml_chunks(results: Results) -> Iterator[bytes]:
    """Yields the reply in Solr's XML, with its documents streamed."""
    view = results.plan.view
    reply = _with_header(results)
    if "response" not in reply:
        return gathered(solr_xml.pieces(as_reply(results), [], view.columns))
    return gathered(solr_xml.pieces(reply, results.rendered(), view.columns))


def _with_header(results: Results) -> Document:
    reply, parameters = results.reply, results.plan.parameters
    reply["responseHeader"] = {"status": 0, "QTime": reply["responseHeader"].get("QTime", 0)}
    if unknown := results.plan.view.unknown:
        reply["responseHeader"]["unknownFields"] = unknown
    if parameters.get("echoParams") != "none":
        reply["responseHeader"]["params"] = parameters.echoed()
    if parameters.is_on("omitHeader"):
        del reply["responseHeader"]
    return reply
