"""The Datastore's handlers. Each sets its defaults, and hands the request to our own API."""

from collections.abc import Iterator
from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponseBase

from direct_indexing.datastore.cores import DEFAULT_FIELDS, ROW_COLLECTIONS, VERSION, collections
from direct_indexing.datastore.identifiers import existence_of, identifiers_in
from direct_indexing.exports.iati_xml import LATEST_VERSION, iati_xml_format
from iaticloud.api.interface import (
    SOLR_XML,
    Pairs,
    Results,
    json_response,
    parameters_of,
    public_endpoint,
    select_response,
)
from iaticloud.errors import Refused

KEY = "subscription-key"
# Our API refuses this parameter, which with this value asks for nothing.
_IDLE = ("facet.exists", "false")
_SOLR_CSV = {"csv.mv.separator": ",", "csv.mv.escape": "\\", "csv.bom": "false", "csv.newline": "\n"}
_AS_PUBLISHED = iati_xml_format(VERSION)


def _published_or_empty(results: Results) -> Iterator[bytes]:
    if results.size:
        return _AS_PUBLISHED.write(results)
    # Clients page until they meet this.
    return iter([f'<iati-activities generated-datetime="" version="{LATEST_VERSION}"/>'.encode()])


_IATI = replace(_AS_PUBLISHED, write=_published_or_empty, content_type="text/xml; charset=utf-8", is_download=False)


@public_endpoint
def datastore(request: HttpRequest, name: str, handler: str = "") -> HttpResponseBase:
    """Answers a request for /datastore/NAME/HANDLER."""
    handler = handler.strip("/")
    if (name, handler) == ("iati-identifiers", "exist"):
        return _exist(request)
    if name not in collections():
        raise Http404(f"There is no collection {name[:60]}. They are: {', '.join(collections())}.")
    core = collections()[name]
    given = [pair for pair in _without(parameters_of(request), KEY) if pair != _IDLE]
    if (name, handler) == ("activity", "iati"):
        return select_response(core, given, _IATI)
    if (name, handler) == ("activity", "iati_json"):
        return select_response(core, [*_without(given, "fl", "wt"), ("fl", "iati_json:[json]")])
    if handler not in ("select", "search"):
        raise Http404("The handlers are select and search, and for activities also iati and iati_json.")
    if handler == "search":
        given = _with_defaults(given, {"defType": "edismax", "df": "iati_text", "fl": _search_fields(name)})
    written_as = dict(given).get("wt", "").strip().lower()
    if written_as == "csv":
        return select_response(core, _with_defaults(given, _SOLR_CSV))
    if written_as == "xml":
        return select_response(core, _without(given, "json.nl"), SOLR_XML)
    return select_response(core, given)


def _exist(request: HttpRequest) -> HttpResponseBase:
    try:
        return json_response(existence_of(identifiers_in(request.body)))
    except Refused as refusal:
        return json_response({"error": str(refusal)}, status=400)


def _search_fields(collection: str) -> str:
    """Unlike `select`, `search` gives a transaction no budgets, and a budget no transactions."""
    if collection not in ROW_COLLECTIONS:
        return ""
    [other] = set(ROW_COLLECTIONS) - {collection}
    left_out = {name for name in DEFAULT_FIELDS if name.startswith(f"{other}_")} - {"budget_not_provided"}
    return ",".join(name for name in DEFAULT_FIELDS if name not in left_out)


def _without(given: Pairs, *names: str) -> Pairs:
    return [(name, value) for name, value in given if name not in names]


def _with_defaults(given: Pairs, defaults: dict[str, str]) -> Pairs:
    named = {name for name, value in given if value}
    return [*given, *((name, value) for name, value in defaults.items() if value and name not in named)]
