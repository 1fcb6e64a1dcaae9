"""The resolver over HTTP, in the protocol of ADS's reference service, and the citations that it has found."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any

import orjson
from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from iaticloud.api.interface import View, json_response, public_endpoint, search_core
from iaticloud.console.terminal import printable
from iaticloud.errors import Refused
from iaticloud.http.tokens import CHALLENGE, bears_token
from reference_pipeline.catalogue.records import text as as_text
from reference_pipeline.cores import BIBLIOGRAPHY
from reference_pipeline.pipeline import citations
from reference_pipeline.reference import NO_BIBCODE, Reference, ResolverUnavailable
from reference_pipeline.resolving.fields import split
from reference_pipeline.resolving.service import resolve

logger = logging.getLogger(__name__)


def endpoint(view: Callable[..., HttpResponse]) -> View:
    """This protocol's errors are `{"error": message}`."""

    @public_endpoint
    @wraps(view)
    def answer(request: HttpRequest, **arguments: str) -> HttpResponse:
        if refusal := _refusal_without_token(request):
            return refusal
        if not arguments and request.method != "POST":
            return _error("Send the references as JSON, by POST.", 405, {"Allow": "POST"})
        try:
            return view(request, **arguments)
        except ResolverUnavailable as error:
            logger.warning("References could not be resolved: %s", error)
            return _error("The resolver is unavailable. Try again shortly.", 503, {"Retry-After": "5"})
        except Refused as error:
            return _error(str(error), 400, {})

    return answer


@endpoint
def one_text(request: HttpRequest, reference: str) -> HttpResponse:
    (result,) = _results([Reference(reference)], [None])
    return json_response({"resolved": result if _wants_json(request) else _line(result)})


@endpoint
def text(request: HttpRequest) -> HttpResponse:
    body = _body(request)
    strings = _batch(body, "reference", str)
    ids = body.get("id") or [None] * len(strings)
    if not isinstance(ids, list) or len(ids) != len(strings):
        raise Refused("`id` must be a list with one id for each reference.")
    return _resolved(request, [Reference(string) for string in strings], ids)


@endpoint
def xml(request: HttpRequest) -> HttpResponse:
    items = _batch(_body(request), "parsed_reference", dict)
    return _resolved(request, [_reference(item) for item in items], [item.get("id") for item in items])


@endpoint
def parse(request: HttpRequest) -> HttpResponse:
    found = [(string, split(string)) for string in _batch(_body(request), "reference", str)]
    reply: dict[str, Any] = {"parsed": [{**parts, "refstr": string} for string, parts in found if parts]}
    if rejected := [string for string, parts in found if not parts]:
        reply["rejected"] = rejected
    return json_response(reply)


@endpoint
def cited_by(request: HttpRequest, name: str) -> HttpResponse:
    """Lists the papers that cite a work."""
    found = citations.cited_by(name.replace("\0", ""))
    return json_response(found) if found else _error("The catalogue has no such record.", 404, {})


@public_endpoint
def bibliography(request: HttpRequest, handler: str = "") -> HttpResponseBase:
    """Searches the records' ids, years and counts of citations."""
    if refusal := _refusal_without_token(request):
        return refusal
    citations.recount_if_quick()
    return search_core(request, BIBLIOGRAPHY, handler)


def _refusal_without_token(request: HttpRequest) -> HttpResponse | None:
    if settings.REFERENCES_API_TOKEN and not bears_token(request, settings.REFERENCES_API_TOKEN):
        return _error("Send the token as `Authorization: Bearer TOKEN`.", 401, CHALLENGE)
    return None


def _error(message: str, status: int, headers: dict[str, str]) -> HttpResponse:
    return HttpResponse(orjson.dumps({"error": message}), "application/json", status, headers=headers)


def _body(request: HttpRequest) -> dict[str, Any]:
    try:
        body = orjson.loads(request.body)
    except orjson.JSONDecodeError:
        body = None
    except RequestDataTooBig:
        raise Refused(f"The request is larger than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.") from None
    if not isinstance(body, dict):
        raise Refused("The request's body must be a JSON object.")
    return body


def _batch(body: dict[str, Any], key: str, kind: type) -> list[Any]:
    items = body.get(key)
    if not items or not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
        raise Refused(f"`{key}` must be a list of {'strings' if kind is str else 'objects'}, with at least one.")
    if len(items) > settings.REFERENCES_API_BATCH:
        raise Refused(f"Send at most {settings.REFERENCES_API_BATCH} references a request, not {len(items)}.")
    return items


def _reference(item: dict[str, Any]) -> Reference:
    if isinstance(item.get("authors"), list):
        item["authors"] = "; ".join(map(as_text, item["authors"]))
    values = {field.name: as_text(item.get(field.name)) for field in fields(Reference)}
    printed = as_text(item.get("refstr") or item.get("refplaintext") or item.get("refraw"))
    return Reference(**values | {"text": printed or as_text(item.get("bibcode"))})


def _resolved(request: HttpRequest, references: Sequence[Reference], ids: Sequence[object]) -> HttpResponse:
    results = _results(references, ids)
    if _wants_json(request):
        return json_response({"resolved": results})
    return HttpResponse("\n".join(map(_line, results)), "text/plain; charset=utf-8")


def _results(references: Sequence[Reference], ids: Sequence[object]) -> list[dict[str, Any]]:
    results = []
    for reference, found, given_id in zip(references, resolve(references), ids, strict=True):
        result: dict[str, Any] = {
            "refstring": reference.text or ", ".join(filter(None, vars(reference).values())),
            "score": str(round(found.score, 3)),
            "bibcode": found.bibcode or NO_BIBCODE,
            "scix_id": NO_BIBCODE,
        }
        if given_id is not None:
            result["id"] = given_id if isinstance(given_id, int) else as_text(given_id)
        if not found.bibcode:
            result["comment"] = found.evidence["reason"]
        results.append(result)
    return results


def _wants_json(request: HttpRequest) -> bool:
    return "application/json" in request.headers.get("Accept", "")


def _line(result: dict[str, Any]) -> str:
    line = f"{result['score']} bibcode:{result['bibcode']} scixid:{result['scix_id']} -- {result['refstring']}"
    return printable(" ;; ".join([line, *(str(result[name]) for name in ("comment", "id") if name in result)]))
