"""Shows documents under the names that a client asked for. Solr holds each value once, under one name."""

import re
from fnmatch import filter as matching
from functools import lru_cache
from typing import Any

from solr.fields import Core, Document, Name


class View:
    """A field list (`fl`). Globs are expanded, and unknown names are ignored."""

    def __init__(self, core: Core, requested: tuple[str, ...]) -> None:
        self.core = core
        self.with_score = "score" in requested
        listed = (name for entry in requested for name in (matching(core.names, entry) if "*" in entry else [entry]))
        self.columns = {name: core.names[name] for name in listed if name in core.names}
        self._names: dict[str, list[Name]] = {}
        for field, name in self.columns.values():
            self._names.setdefault(field.name, []).append(name)
        self._wanted = frozenset(self._names)
        self.solr_fields = sorted(core.sources(core.fields[name] for name in self._wanted) | {"id"})
        if self.with_score:
            self.solr_fields.append("score")
            self._names["score"] = [Name("score")]

    def render(self, documents: list[Document]) -> list[Document]:
        self.core.complete(documents, self._wanted)
        names = self._names
        return [
            {
                name.text: value if name.shape == "same" and not name.digits else _shaped(value, name)
                for field, value in document.items()
                for name in names.get(field, ())
            }
            for document in documents
        ]


@lru_cache(maxsize=256)
def view_of(core: Core, field_list: str) -> View:
    return View(core, tuple(re.findall(r"[^\s,]+", field_list)) or core.default_fields)


def _shaped(value: Any, name: Name) -> Any:
    if name.digits:
        value = [_digit(item) for item in value] if isinstance(value, list) else _digit(value)
    if isinstance(value, list):
        return value[0] if name.shape == "first" else value
    return [value] if name.shape == "list" else value


def _digit(value: bool | None) -> str:
    return "" if value is None else str(int(value))
