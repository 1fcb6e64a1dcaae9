"""Rewrites the field names that clients use into Solr's."""

import re

from iaticloud.errors import Refused
from solr.fields import Core, Field

_NAME = r"[A-Za-z_][\w.-]*"
_LITERAL = r"""\\.|"(?:\\.|[^"\\])*"|[\[{][^\[\]{}]* TO [^\[\]{}]*[\]}]"""
_QUERY_FIELD = re.compile(rf"{_LITERAL}|(?<![\w.:*?])({_NAME})(?=:)")
_ANY_NAME = re.compile(rf"""'[^']*'|"[^"]*"|({_NAME})(?![\w.(-])""")


def searchable(core: Core, name: str) -> Field:
    if name not in core.names:
        raise Refused(f"The {core.name} core has no field {name}.")
    field = core.names[name][0]
    if field.computed_from is not None:
        raise Refused(f"In the {core.name} core, {name} is returned but cannot be searched.")
    return field


def in_query(core: Core, query: str) -> str:
    if "{!" in query or re.search(r"_(query|val)_", query.replace("\\", "")):
        raise Refused("Local parameters and nested queries are not allowed.")
    return _QUERY_FIELD.sub(lambda match: searchable(core, match[1]).name if match[1] else match[0], query)


def in_sort(core: Core, sort: str) -> str:
    if "{!" in sort:
        raise Refused("Local parameters are not allowed.")
    return _ANY_NAME.sub(lambda match: searchable(core, match[1]).whole if match[1] in core.names else match[0], sort)
