from django.http import HttpRequest, HttpResponseBase

from iaticloud.api import formats, limits
from iaticloud.api.responses import download_response, json_response, public_endpoint
from iaticloud.api.select import public_core, select
from iaticloud.errors import Refused

FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")


@public_endpoint
def search(request: HttpRequest, name: str, handler: str = "") -> HttpResponseBase:
    core = public_core(next((each.cores[0] for each in formats.formats() if each.path == name), name))
    handler = "/".join(filter(None, handler.split("/")))
    if handler == "admin/ping":
        header = select(core, [("rows", "0"), ("echoParams", "none")])["responseHeader"]
        return json_response({"responseHeader": header, "status": "OK"})
    if handler not in ("", "select"):
        raise Refused(f"The handler {handler[:60]} is not allowed. The API is read-only: it has select and admin/ping.")
    chosen, results = formats.run(core, _parameters(request))
    filename = "" if chosen is formats.JSON else f"{core.name}.{chosen.extension}"
    response = download_response(chosen.write(results), filename, chosen.content_type)
    if "response" in results.reply:
        response["X-Total-Count"] = results.found
    return response


def _parameters(request: HttpRequest) -> list[tuple[str, str]]:
    sources = [request.GET]
    length = request.META.get("CONTENT_LENGTH") or ""
    if length.strip("0") or "HTTP_TRANSFER_ENCODING" in request.META:
        if request.method != "POST" or request.content_type not in FORMS:
            raise Refused(f"A {request.content_type} body is not allowed. Send the parameters as a form, by POST.")
        if not length.isdigit():
            raise Refused("A form needs a Content-Length header.")
        # An escape takes three characters.
        if int(length) > 3 * limits.REQUEST_CHARACTERS:
            raise Refused(f"The request is longer than {limits.REQUEST_CHARACTERS:,} characters.")
        sources.append(request.POST)
    return [(name, str(value)) for source in sources for name, values in source.lists() for value in values]
