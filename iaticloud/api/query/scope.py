"""What the queries and functions of one request share: its core, its parameters and its limits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import filter as matching

from iaticloud.api.protocol import limits
from iaticloud.api.protocol.failures import without_inner_detail
from iaticloud.api.query import fields
from iaticloud.errors import Refused
from solr.fields import Core, Field


@dataclass
class _Spent:
    """Shared by all parts of a request, so that references cannot multiply it past the limits."""

    depth: int = 0
    clauses: int = 0
    joins: int = 0
    globs: int = 0
    characters: int = 0


class Scope(ABC):
    """Looks up a request's references and fields, and counts what it spends."""

    def __init__(self, core: Core, parameters: Mapping[str, str]) -> None:
        self.core = core
        self.spellings: dict[str, str] = {}  # what the client called each Solr field
        self._parameters = parameters
        self._spent = _Spent()

    @abstractmethod
    def query(self, text: str) -> str:
        """Returns a query as Solr gets it. A function can hold a query, as a query can hold a function."""

    def look_up(self, name: str) -> str:
        """Returns the value of the parameter that a `$reference` names."""
        if name not in self._parameters:
            raise Refused(f"${name} refers to a parameter that the request does not have.")
        return self._counted(self._parameters[name])

    def _counted(self, text: str) -> str:
        """References repeat text, and each level of nesting doubles its escapes."""
        self._spent.characters += len(text)
        if self._spent.characters > 4 * limits.REQUEST_CHARACTERS:
            raise Refused("The request is too large once its references and nested queries are written out.")
        return text

    def count_clause(self) -> None:
        """Counts one more clause, and refuses one too many."""
        self._spent.clauses += 1
        if self._spent.clauses > limits.CLAUSES:
            raise Refused(f"The request has more than {limits.CLAUSES:,} clauses.")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """Counts one more level of nesting while the block runs, and refuses one too many."""
        self._spent.depth += 1
        limits.check_nesting(self._spent.depth)
        yield
        self._spent.depth -= 1

    def names_like(self, glob: str) -> list[str]:
        """Returns the core's public names that match a glob or a plain name."""
        if "*" not in glob and "?" not in glob:
            return [glob] if glob in self.core.names else []
        self._spent.globs += 1
        if self._spent.globs > limits.GLOBS or len(glob) > fields.LONGEST_NAME:
            raise Refused(f"A request can have {limits.GLOBS} field globs of {fields.LONGEST_NAME} characters at most.")
        return matching(self.core.names, glob)

    def column(self, name: str, purpose: str) -> Field:
        """Like `fields.column`, and remembers what the client called the field."""
        field = fields.column(self.core, name.strip(), purpose)
        self.spelled(field, name.strip())
        return field

    def respelled(self, text: str) -> str:
        """Solr's own words about the request, with the fields named as the client named them."""
        return re.sub(r"\w+", lambda word: self.spellings.get(word[0], word[0]), without_inner_detail(text))

    def spelled(self, field: Field, name: str) -> str:
        """Returns the field's name in Solr, and remembers that the client called it `name`."""
        self.spellings.setdefault(field.name, name)
        return field.name
