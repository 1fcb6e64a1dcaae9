from urllib.parse import quote

from django.http import HttpRequest, HttpResponseBase

from iaticloud.api import formats
from iaticloud.api.protocol.parameters import Pairs
from iaticloud.api.protocol.responses import download_response, json_response, parameters_of, public_endpoint
from iaticloud.api.results.fetching import Results
from iaticloud.api.select import public_core, select
from iaticloud.errors import Refused
from iaticloud.search import on_one_state
from solr.fields import Core

# Proxies refuse a reply with long headers.
LONGEST_HEADER = 1500


@public_endpoint
def search(request: HttpRequest, name: str, handler: str = "") -> HttpResponseBase:
    """Answers a select request or a ping for the core `name`."""
    core = public_core(next((each.cores[0] for each in formats.formats() if each.path == name), name))
    return search_core(request, core, handler)


def search_core(request: HttpRequest, core: Core, handler: str) -> HttpResponseBase:
    """Answers a select request or a ping for any core, public or not."""
    handler = "/".join(filter(None, handler.split("/")))
    if handler == "admin/ping":
        header = select(core, [("rows", "0"), ("echoParams", "none")])["responseHeader"]
        return json_response({"responseHeader": header, "status": "OK"})
    if handler not in ("", "select"):
        raise Refused(f"The handler {handler[:60]} is not allowed. The API is read-only: it has select and admin/ping.")
    return select_response(core, parameters_of(request))


def select_response(core: Core, parameters: Pairs, chosen: formats.Format | None = None) -> HttpResponseBase:
    """Answers a select request in the chosen format, or else in the one that `wt` names."""
    # Rows read some fields from their parents as they are written out.
    return on_one_state(core, lambda: _response(*formats.run(core, parameters, chosen)))


def _response(chosen: formats.Format, results: Results) -> HttpResponseBase:
    filename = f"{results.plan.view.core.name}.{chosen.extension}" if chosen.is_download else ""
    response = download_response(chosen.write(results), filename, chosen.content_type)
    if "response" in results.reply:
        response["X-Total-Count"] = results.found
    if unknown := results.plan.view.unknown:
        response["X-Unknown-Fields"] = _listed(unknown)
    return response


def _listed(names: list[str]) -> str:
    """The names as a header's value: escaped as in an address, and cut short if need be."""
    listed = ", ".join(quote(name, safe="*?", errors="replace") for name in names)
    if len(listed) > LONGEST_HEADER:
        return listed[:LONGEST_HEADER].rpartition(" ")[0] + " ..."
    return listed
