"""Shows documents under the names that a client asked for. Solr holds each value once, under one name."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import orjson

from iaticloud.api.query import local_params
from iaticloud.api.query.syntax import QUOTED, SINGLE_QUOTED
from iaticloud.api.query.translation import Translator
from iaticloud.errors import Refused
from iaticloud.exports.cells import Column
from solr.fields import Core, Document, Field, Kind, Name

# A short field list must not be able to multiply a page of documents past any memory.
MOST_CHARACTERS = 50_000
MOST_NAMES_FOR_A_FIELD = 12
CHARACTERS_AT_ONCE = 4_000_000
_PIECES = re.compile(rf"""{QUOTED}?|{SINGLE_QUOTED}?|[^\s,()\[\]{{}}"']++|[\s,]++|.""", re.DOTALL)
_ALIASED = re.compile(r"([^\s:(\[{\"']+):(.+)", re.DOTALL)
_DEPTH_CHANGE = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_IS_PLAIN = re.compile(r"[\w\s,.*?-]*")
_CONSTANT_TYPES: dict[str, tuple[Callable[[str], Any], Kind]] = {
    "string": (str, Kind.CODE),
    "int": (int, Kind.INTEGER),
    "float": (float, Kind.NUMBER),
    "double": (float, Kind.NUMBER),
}


@dataclass(frozen=True)
class ViewColumn(Column):
    """A column, and how its values are read from a document."""

    source: str = ""  # its key in a completed document
    shape: Callable[[Any], Any] | None = None  # how it differs under this name
    is_first: bool = False  # the name stands for a list's first item


class View:
    """A field list (`fl`): names, globs, `alias:name`, functions and transformers. Unknown names give nothing."""

    def __init__(self, core: Core, requested: tuple[str, ...], translator: Translator | None = None) -> None:
        self.core = core
        self.columns: dict[str, ViewColumn] = {}
        self.headings: list[str] = []  # with the unknown names, for a CSV that is read by position
        self.unknown: list[str] = []  # names and globs that match no field
        self._translator = translator or Translator(core)
        self._asked_of_solr: list[str] = []
        self._constants: Document = {}
        self._explanations: list[str] = []
        for entry in dict.fromkeys(requested):
            for column in self._columns_of(entry):
                if column.heading not in self.columns:
                    self.columns[column.heading] = column
                    self.headings.append(column.heading)
        self._by_source: dict[str, list[tuple[str, Any]]] = {}
        for column in self.columns.values():
            self._by_source.setdefault(column.source, []).append((column.heading, column.shape))
            if len(self._by_source[column.source]) > MOST_NAMES_FOR_A_FIELD:
                raise Refused(f"fl gives {column.source} more than {MOST_NAMES_FOR_A_FIELD} names.")
        width = sum(len(str(text)) + 8 for text in (*self.headings, *self._constants.values()))
        self.documents_at_once = min(core.documents_at_once, max(1, CHARACTERS_AT_ONCE // max(1, width)))
        self._wanted = frozenset(self._by_source.keys() & core.fields.keys())
        self.solr_fields = sorted(core.sources(core.fields[name] for name in self._wanted) | {"id"})
        self.solr_fields += self._asked_of_solr

    def render(self, documents: list[Document]) -> list[Document]:
        """Returns the documents with their values under the names asked for."""
        names = self._by_source.get
        return [
            {
                heading: shape(value) if shape else value
                for source, value in document.items()
                for heading, shape in names(source, ())
            }
            for document in self._completed(documents)
        ]

    def rows(self, documents: list[Document], headings: list[str], digits: bool = True) -> list[list[Any]]:
        """For a table, where a list of one looks like its item. Without `digits`, booleans stay booleans."""
        columns = [self.columns.get(heading, ViewColumn(heading)) for heading in headings]
        sources = [column.source for column in columns]
        rows = [list(map(document.get, sources)) for document in self._completed(documents)]
        for position, column in enumerate(columns):
            if digits and column.kind is Kind.BOOLEAN:
                _reshape(rows, position, column.shape)
            elif column.is_first:
                _reshape(rows, position, _first)
        return rows

    def _completed(self, documents: list[Document]) -> list[Document]:
        self.core.complete(documents, self._wanted)
        if not (self._constants or self._explanations):
            return documents
        for document in documents:
            document.update(self._constants)
            for key in document.keys() & self._explanations:
                document[key] = self._translator.respelled(document[key])
        return documents

    def _columns_of(self, entry: str) -> list[ViewColumn]:
        heading = source = entry
        if aliased := _ALIASED.fullmatch(entry):
            heading, source = aliased.groups()
        if source in self.core.names:
            return [_column(heading, *self.core.names[source])]
        if source == "score":
            self._asked_of_solr.append(source)
            return [ViewColumn(heading, Kind.NUMBER, source=source)]
        key = f"asked_{len(self.columns)}"
        if source.startswith("["):
            return self._transformed(heading, source, key)
        if re.search(r"""[({$"']""", source):
            self._asked_of_solr.append(f"{key}:{self._translator.function(source)}")
            return [ViewColumn(heading, source=key)]
        if "*" in entry or "?" in entry:
            names = self._translator.names_like(entry)
            if not names:
                self.unknown.append(entry)
            return [_column(name, *self.core.names[name]) for name in names]
        self.unknown.append(source)
        self.headings.append(heading)
        return []

    def _transformed(self, heading: str, source: str, key: str) -> list[ViewColumn]:
        options = local_params.read(f"{{!{source[1:].removesuffix(']')} }}", self._translator.look_up)
        name = options.options.get("type", "")
        if name == "value":
            convert, kind = _CONSTANT_TYPES.get(options.options.get("t", ""), _CONSTANT_TYPES["string"])
            try:
                self._constants[key] = convert(options.body)
            except ValueError:
                raise Refused(f"The value in {source} is not of its type.") from None
            return [ViewColumn(heading, kind, source=key)]
        if name == "explain":
            self._asked_of_solr.append(f"{key}:[explain style=text]")
            self._explanations.append(key)
            return [ViewColumn(heading, Kind.STORED, source=key)]
        if name == "json":
            if heading not in self.core.names:
                return []
            field, _ = self.core.names[heading]
            return [ViewColumn(heading, Kind.STORED, field.many, field.name, _parsed)]
        raise Refused(f"The transformer [{name[:60]}] is not allowed. These are: [value], [explain], [json].")


def view_of(core: Core, field_list: str, translator: Translator | None = None) -> View:
    """Returns the view of a field list, or of the core's default fields for an empty one."""
    if len(field_list) > MOST_CHARACTERS:
        raise Refused(f"fl is longer than {MOST_CHARACTERS:,} characters. Use globs, such as sector*.")
    if len(field_list) < 10_000 and _IS_PLAIN.fullmatch(field_list):
        return _plain_view(core, field_list)
    return View(core, _entries(field_list), translator)


@lru_cache(maxsize=256)
def _plain_view(core: Core, field_list: str) -> View:
    if entries := _entries(field_list):
        return View(core, entries)
    view = View(core, core.default_fields)
    # The client did not ask for them.
    view.unknown.clear()
    return view


def _entries(field_list: str) -> tuple[str, ...]:
    """Commas and blanks part the entries, except inside brackets and quotes."""
    entries: list[list[str]] = [[]]
    depth = 0
    for piece in _PIECES.findall(field_list):
        depth += _DEPTH_CHANGE.get(piece, 0)
        if depth <= 0 and (piece[0] == "," or piece[0].isspace()):
            entries.append([])
        else:
            entries[-1].append(piece)
    return tuple("".join(pieces) for pieces in entries if pieces)


def _column(heading: str, field: Field, name: Name) -> ViewColumn:
    shape = None
    if name.shape != "same" or name.digits:
        shape = partial(_shaped, name)
    takes_first = name.shape == "first"
    return ViewColumn(heading, field.kind, field.many and not takes_first, field.name, shape, takes_first)


def _reshape(rows: list[list[Any]], position: int, shape: Callable[[Any], Any] | None) -> None:
    for row in rows:
        if shape and row[position] is not None:
            row[position] = shape(row[position])


def _shaped(name: Name, value: Any) -> Any:
    if isinstance(value, list):
        if name.digits:
            value = [_digit(item) for item in value]
        return _first(value) if name.shape == "first" else value
    if name.digits:
        value = _digit(value)
    return [value] if name.shape == "list" else value


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value


def _digit(value: bool | None) -> str:
    return "" if value is None else str(int(value))


def _parsed(value: Any) -> Any:
    if isinstance(value, list):
        return [_parsed(item) for item in value]
    if isinstance(value, str) and value.startswith("{"):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value
