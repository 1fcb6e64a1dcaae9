"""What a check is, what it notices in the XML (a fault), and what is kept of that for the report (a finding)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import orjson
from lxml import etree

from direct_indexing.standard.structure import VERSIONS

CRITICAL, ERROR, WARNING, ADVISORY = SEVERITIES = ("critical", "error", "warning", "advisory")
LONGEST_VALUE = 200

Element: TypeAlias = etree._Element
# An element and the name of one of its attributes, or "" for the element itself.
Spot = tuple[Element, str]


@dataclass(frozen=True, eq=False)
class Check:
    """One thing that can be wrong. `message` may name the `{value}` at fault, and an `{other}` beside it."""

    id: str
    severity: str
    category: str
    kind: str  # "file", "schema", "codelist", "link", or the official name of a kind of rule
    message: str
    mend: str
    versions: tuple[str, ...] = VERSIONS
    lists: tuple[str, ...] = ()  # without which it is skipped


class Fault(NamedTuple):
    """A check that failed, and where. The value is that of the first spot, unless one is given."""

    check: Check
    spots: Sequence[Spot]
    extra: bool = False
    value: str | None = None


class Place(NamedTuple):
    """Where something stands in the file, and what it says."""

    line: int
    column: int = 1
    path: str = ""
    value: str = ""


class Owner(NamedTuple):
    """The activity or organisation that a finding is about, or the file."""

    identifier: str
    title: str
    position: int | None = None


FILE = Owner("file", "File level errors")


@dataclass(slots=True)
class Finding:
    """A fault as it is reported. An `extra` is one that the official Validator misses."""

    check: Check
    owner: Owner
    places: tuple[Place, ...]
    value: str = ""
    extra: bool = False

    @property
    def id(self) -> str:
        """The official id, such as 6.2.2."""
        return self.check.id

    @property
    def severity(self) -> str:
        """One of `SEVERITIES`."""
        return self.check.severity

    @property
    def category(self) -> str:
        """The official category, such as financial."""
        return self.check.category

    @property
    def message(self) -> str:
        """What is wrong, in one line."""
        other = self.places[-1].value
        return self.check.message.format(value=quoted(self.value), other=quoted(other))

    @property
    def mend(self) -> str:
        """One sentence on how to put it right."""
        return self.check.mend

    @property
    def line(self) -> int:
        """The line of its first place."""
        return self.places[0].line

    @property
    def identifier(self) -> str:
        """The identifier of its record, as written."""
        return self.owner.identifier

    @property
    def title(self) -> str:
        """The title or name of its record."""
        return self.owner.title

    @property
    def record(self) -> int | None:
        """The position of its activity or organisation in the file, from 0."""
        return self.owner.position


def quoted(value: str) -> str:
    """Returns a value in quotation marks and on one line, with what cannot be seen in it spelled out."""
    text = orjson.dumps(value).decode()
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else f"\\u{ord(letter):04x}" for letter in text)


def clipped(value: str) -> str:
    """Returns the start of a long value, and a short one whole."""
    if len(value) > LONGEST_VALUE:
        return value[:LONGEST_VALUE] + "…"
    return value


def literal(text: str) -> str:
    """Returns text from a file in the form that a check's message shows unchanged."""
    return text.replace("{", "{{").replace("}", "}}")
