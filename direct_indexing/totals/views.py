from django.http import HttpRequest, HttpResponseBase

from direct_indexing.totals import sheets
from direct_indexing.totals.answering import answer
from direct_indexing.totals.question import PRESENTATION, parse
from iaticloud.api.interface import download_response, json_response, parameters_of, public_endpoint
from iaticloud.errors import Refused


@public_endpoint
def totals(request: HttpRequest) -> HttpResponseBase:
    pairs = parameters_of(request)
    shown = {name: value.lower() for name, value in pairs if name in PRESENTATION}
    if (kind := shown.get("wt") or shown.get("format") or "json") not in ("json", *sheets.CONTENT_TYPES):
        raise Refused(f"Totals come as json, csv or xlsx, not {kind}.")
    question = parse(pairs)
    reply = answer(question)
    if kind == "json":
        return json_response(reply, indent=shown.get("indent") in ("true", "on", "1"))
    chunks = sheets.file_chunks(kind, question, reply)
    return download_response(chunks, sheets.file_name("totals", question, kind), sheets.CONTENT_TYPES[kind])
