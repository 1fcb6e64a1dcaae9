"""The API's description in OpenAPI 3.1."""

from collections.abc import Iterable
from typing import Any

from iaticloud.api.declarations import Parameter, endpoints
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
    """Returns the OpenAPI document of every public core and declared endpoint."""
    cores = fields.public_cores().values()
    error = _object(error=_object(msg={"type": "string"}, code={"type": "integer"}))
    paths = {f"/api/v2/{core.name}": _select(core) for core in cores}
    any_object = {"application/json": {"schema": {"type": "object"}}}
    for each in endpoints():
        paths[f"/api/v2/{each.name}"] = _operations(each.name, each.summary, each.parameters, any_object)
    return {
        "openapi": "3.1.0",
        "info": {"title": "iaticloud", "version": "2", "description": "Read-only search with Solr's parameters."},
        "paths": paths,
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
    own_formats = Parameter("wt", f"One of: {', '.join(each.name for each in offered)}.")
    parameters = [own_formats if each.name == "wt" else each for each in guide.select_parameters()]
    return _operations(core.name, core.description, parameters, content)


def _schema(parameter: Parameter) -> Document:
    schema: Document = {"type": parameter.type, "description": parameter.meaning}
    if parameter.type == "array":
        schema["items"] = {"type": "string"}
    return schema


def _operations(name: str, summary: str, parameters: Iterable[Parameter], content: Document) -> Document:
    schemas = {parameter.name: _schema(parameter) for parameter in parameters}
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
    schema: Document = {"type": kind}
    if field.kind is Kind.DATE:
        schema["format"] = "date-time"
    if name.shape == "list" or (field.many and name.shape == "same"):
        schema = {"type": "array", "items": schema | {"type": [kind, "null"]}}
    if field.description:
        schema["description"] = field.description
    return schema
