"""How a core is declared. Its Solr schema, its public names and its field reference all derive from this."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, Self

from solr.ties import Tie

Document = dict[str, Any]

CATCH_ALL = "_text_"


class Kind(StrEnum):
    CODE = "code"  # matched whole and exactly
    REFERENCE = "reference"  # matched whole in any case; facets are lower-case
    TERM = "term"  # matched whole in any case, and never shown to clients
    TEXT = "text"  # matched by word, in any case, with or without accents
    NAME = "name"  # matched like TEXT; faceted, grouped and sorted as a whole string
    NUMBER = "number"
    INTEGER = "integer"
    DATE = "date"
    BOOLEAN = "boolean"
    POINT = "point"  # "latitude,longitude"; found by a box or a distance
    STORED = "stored"  # returned, never searched


@dataclass(frozen=True)
class Name:
    """A spelling by which clients know a field, and the shape its value takes under that spelling."""

    text: str
    shape: Literal["same", "list", "first"] = "same"
    digits: bool = False  # booleans as "1" and "0"


@dataclass(frozen=True)
class Field:
    name: str  # in Solr: letters, digits and underscores, so that functions can use it
    kind: Kind
    many: bool = False
    aliases: tuple[Name, ...] = ()  # every public spelling; when empty, `name` is the only one
    description: str = ""
    catch_all: bool = False  # searched by a bare query
    indexed: bool = True  # False keeps only the column, which is cheaper to write and is searched by scanning
    stored: bool = True  # False returns the value from the column, where lists come back sorted and distinct
    internal: bool = False  # hidden from clients
    computed_from: tuple[str, ...] | None = None  # not in Solr: `Core.complete` makes it from these fields
    searched_in: str = ""  # for a computed field: the parent core, where it can be searched through a join
    also_in_parent: tuple[str, ...] = ()  # a search of this field also matches these fields of the parent
    letter_case: Callable[[str], str] = str  # gives a searched code the case that all stored ones have
    # How a code is also found, by scanning: in any letter case, or by any run of its words in any case.
    loosely: Literal["", "any case", "by word"] = ""
    ranges_in: str = ""  # a range means nothing here, and belongs on this other field

    @property
    def names(self) -> tuple[Name, ...]:
        return () if self.internal else self.aliases or (Name(self.name),)

    @property
    def whole(self) -> str:
        """The Solr field to facet, group and sort on."""
        return f"{self.name}__whole" if self.kind is Kind.NAME else self.name


@dataclass(frozen=True)
class Parent:
    """Each document holds, in `field`, the id of a document of `core`."""

    core: str
    field: str
    identifier: str = ""  # a field that each document repeats from its parent, and on which clients may join


class Core:
    # How many documents are completed at a time. A core whose documents grow a great deal by it sets this lower.
    documents_at_once = 1_000_000
    # If set, its fields are what a search of this core returns, and its `complete` turns each match into any number.
    shown_as: "Core | None" = None
    # Whether facets and groups spell references as published, not in lower case. That costs a further query.
    gives_references_as_published = False

    def __init__(
        self,
        name: str,
        fields: Iterable[Field],
        *,
        description: str = "",
        default_fields: Iterable[str] = ("*",),
        parent: Parent | None = None,
        hides_duplicates: bool = False,
        hidden_flags: Iterable[str] = (),
        ties: Iterable[Tie] = (),
        public: bool = True,
        needs_update_log: bool = True,
    ) -> None:
        self.name = name
        self.known_as = name  # what queries and other cores' fields call it, which a twin shares with its original
        self.parent_twin: Core | None = None
        self.confinement = ""  # a filter beyond which the client must learn nothing of the core
        self.declared = [Field("id", Kind.CODE), *fields]
        self.description = description
        self.default_fields = tuple(default_fields)
        self.parent = parent
        self.hides_duplicates = hides_duplicates  # documents with `duplicate:true` are returned only on request
        # Documents with one of these fields true are returned only when the parameter of the same name is true.
        self.hidden_flags = tuple(hidden_flags)
        self.ties = {tie.element: tie for tie in ties}
        self.public = public
        # Without the log, a Solr that stops forgets what was not committed, so the writer must check what arrived.
        self.needs_update_log = needs_update_log

    @cached_property
    def fields(self) -> dict[str, Field]:
        """As clients know them. A subclass may add spellings here, which only a query has to wait for."""
        return {field.name: field for field in self.declared}

    @cached_property
    def names(self) -> dict[str, tuple[Field, Name]]:
        return {name.text: (field, name) for field in self.fields.values() for name in field.names}

    def twin(self, name: str, parent_twin: "Core | None") -> Self:
        """Returns a core that has the same fields, and documents of its own, whose parents are in `parent_twin`."""
        twin = copy(self)
        twin.name, twin.public = name, False
        # Taken from the original, so that each confined copy need not work them out again.
        twin.fields, twin.names = self.fields, self.names
        if self.parent and parent_twin:
            twin.parent, twin.parent_twin = replace(self.parent, core=parent_twin.name), parent_twin
        return twin

    def confined_to(self, query: str) -> Self:
        """Returns the core as a client sees it who may know only of the documents that match the query."""
        confined = copy(self)
        confined.confinement = query
        return confined

    def sources(self, fields: Iterable[Field]) -> set[str]:
        """The Solr fields to fetch so that `complete` can deliver these."""
        return {
            source
            for field in fields
            for source in ((field.name,) if field.computed_from is None else field.computed_from)
        }

    def complete(self, documents: list[Document], wanted: frozenset[str]) -> None:
        """Turn documents as Solr returned them into what clients see, in place, keyed by Solr field name."""

    def __repr__(self) -> str:
        return f"<Core {self.name}>"
