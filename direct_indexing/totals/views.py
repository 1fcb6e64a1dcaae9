"""The endpoints /api/v2/totals and /api/v2/suggest."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from direct_indexing.search import spelling
from direct_indexing.totals import sheets
from direct_indexing.totals.parsing import PRESENTATION, parse
from direct_indexing.totals.reply import answer
from direct_indexing.totals.suggestions import KINDS, completions
from iaticloud.api.interface import Parameters, download_response, json_response, parameters_of, public_endpoint
from iaticloud.errors import Refused

LONGEST_TEXT = 300
USUAL_ROWS = 10
MOST_ROWS = 100


@public_endpoint
def totals(request: HttpRequest) -> HttpResponseBase:
    """A total as JSON, CSV or a workbook."""
    pairs = parameters_of(request)
    shown = {name: value.lower() for name, value in pairs if name in PRESENTATION}
    kind = shown.get("wt") or shown.get("format") or "json"
    if kind not in ("json", *sheets.CONTENT_TYPES):
        raise Refused(f"Totals come as json, csv or xlsx, not {kind}.")
    question = parse(pairs)
    reply = answer(question)
    if kind == "json":
        return json_response(reply, indent=shown.get("indent") in ("true", "on", "1"))
    chunks = sheets.file_chunks(kind, question, reply)
    return download_response(chunks, sheets.file_name("totals", question, kind), sheets.CONTENT_TYPES[kind])


@public_endpoint
def suggest(request: HttpRequest) -> HttpResponse:
    """Names that complete `q`. If there are none, a better spelling of it, and the names that complete that."""
    parameters = Parameters(parameters_of(request))
    text = parameters.get("q").strip()
    if len(text) > LONGEST_TEXT:
        raise Refused(f"q can have at most {LONGEST_TEXT} characters.")
    if (rows := parameters.count("rows", USUAL_ROWS)) > MOST_ROWS:
        raise Refused(f"rows can be at most {MOST_ROWS}.")
    kinds = _kinds(parameters)
    found = completions(text, kinds, rows)
    respelled = "" if found else spelling.corrected(text)
    if respelled:
        found = completions(respelled, kinds, rows)
    listed = [
        {"kind": thing.kind, "code": thing.code, "name": thing.names[0], "matched": name} for thing, name in found
    ]
    return json_response(
        {"q": text, "spelling": respelled or None, "suggestions": listed}, indent=parameters.is_on("indent")
    )


def _kinds(parameters: Parameters) -> list[str]:
    kinds = [kind.strip().lower() for given in parameters.all("kind") for kind in given.split(",")]
    for kind in kinds:
        if kind not in KINDS:
            raise Refused(f"kind takes {', '.join(KINDS)}, not {kind[:60]}.")
    return kinds or list(KINDS)
