"""The API's description in OpenAPI 3.1."""

from collections.abc import Iterable
from typing import Any

from iaticloud.api.formats import formats
from iaticloud.api.query import fields
from iaticloud.api.reference import guide
from solr.fields import Core, Document, Field, Kind, Name

_TYPES = {Kind.NUMBER: "number", Kind.INTEGER: "integer", Kind.BOOLEAN: "boolean"}
_FAILURES = {
    "400": "A mistake in the request, which the message names.",
    "429": "Too many requests, downloads or large queries. See Retry-After.",
    "503": "Search is unavailable.",
    "504": "The query passed its time limit.",
}


def description() -> Document:
    cores = fields.public_cores().values()
    error = _object(error=_object(msg={"type": "string"}, code={"type": "integer"}))
    others = {
        f"/api/v2/{name}": _operations(name, summary, parameters, {"application/json": {"schema": {"type": "object"}}})
        for name, (summary, parameters) in guide.OTHER_ENDPOINTS.items()
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "iaticloud", "version": "2", "description": "Read-only search with Solr's parameters."},
        "paths": {f"/api/v2/{core.name}": _select(core) for core in cores} | others,
        "components": {"schemas": {core.name: _document(core) for core in cores} | {"Error": error}},
    }


def _object(**properties: Any) -> Document:
    return {"type": "object", "properties": properties}


def _reference(name: str) -> Document:
    return {"$ref": f"#/components/schemas/{name}"}


def _select(core: Core) -> Document:
    offered = [each for each in formats() if each.name and each.suits(core)]
    documents = {"type": "array", "items": _reference(core.name)}
    reply = _object(response=_object(numFound={"type": "integer"}, start={"type": "integer"}, docs=documents))
    content: Document = {each.content_type: {} for each in offered} | {"application/json": {"schema": reply}}
    parameters = [
        (name, kind, f"One of: {', '.join(each.name for each in offered)}." if name == "wt" else meaning)
        for name, kind, meaning in guide.SELECT_PARAMETERS
    ]
    return _operations(core.name, core.description, parameters, content)


def _operations(name: str, summary: str, parameters: Iterable[tuple[str, str, str]], content: Document) -> Document:
    schemas: dict[str, Document] = {
        parameter: {"type": kind, "description": meaning, **({"items": {"type": "string"}} if kind == "array" else {})}
        for parameter, kind, meaning in parameters
    }
    responses = {"200": {"description": "The result.", "content": content}} | {
        status: {"description": meaning, "content": {"application/json": {"schema": _reference("Error")}}}
        for status, meaning in _FAILURES.items()
    }
    in_address = [
        {"name": parameter, "in": "query", "description": schema["description"], "schema": schema}
        for parameter, schema in schemas.items()
    ]
    form = {"content": {"application/x-www-form-urlencoded": {"schema": _object(**schemas)}}}
    return {
        "get": {"operationId": f"get_{name}", "summary": summary, "parameters": in_address, "responses": responses},
        "post": {"operationId": f"post_{name}", "summary": summary, "requestBody": form, "responses": responses},
    }


def _document(core: Core) -> Document:
    return _object(**{text: _value(field, name) for text, (field, name) in core.names.items()})


def _value(field: Field, name: Name) -> Document:
    kind = "string" if name.digits else _TYPES.get(field.kind, "string")
    schema: Document = {"type": kind, **({"format": "date-time"} if field.kind is Kind.DATE else {})}
    if name.shape == "list" or (field.many and name.shape == "same"):
        schema = {"type": "array", "items": schema | {"type": [kind, "null"]}}
    return schema | ({"description": field.description} if field.description else {})
