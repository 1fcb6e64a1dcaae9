"""A request's parameters. Solr gets only those that we read and write anew; the rest are refused or ignored."""

import re
from collections.abc import Callable, Collection, Iterable
from urllib.parse import unquote

from iaticloud.api.protocol import limits
from iaticloud.errors import Refused

LARGEST_INTEGER = 2**31 - 1
Pairs = list[tuple[str, str]]  # names and values, in order
Check = Callable[[str, str], str]  # from a parameter's name and value to the value for Solr

# Solr knows these. Ignoring them would answer another question than the one asked.
_REFUSED = re.compile(
    r"(shards?|stream|distrib|mlt|spellcheck|suggest|terms|expand|clustering|tv|analytics|update)(\..*)?"
    r"|qt|collection|_route_|isShard|ids|expr|stmt|rq|commit|softCommit|optimize|expandMacros|zkHost|solrUrl|NOW"
    r"|enableElevation|forceElevation|elevateIds|excludeIds|json(?!\.(facet(\..+)?|nl)$)(\..*)?"
    r"|(f\..+\.)?(facet\.(matches|heatmap.*|exists|date.*)|stats\.facet|hl\.regex\..*)|f\..+\.qf",
    re.DOTALL,
)
_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_NEXT_PARAMETER = re.compile(r"(?<!&)&(?=[\w.-]+=|$)")
_ADDRESS_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")


class Parameters:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.pairs = list(pairs)
        if len(self.pairs) > limits.PARAMETERS:
            raise Refused(f"The request has more than {limits.PARAMETERS:,} parameters.")
        if sum(len(name) + len(value) for name, value in self.pairs) > limits.REQUEST_CHARACTERS:
            raise Refused(f"The request is longer than {limits.REQUEST_CHARACTERS:,} characters.")
        self.lists: dict[str, list[str]] = {}
        for name, value in self.pairs:
            if _REFUSED.fullmatch(name):
                raise Refused(f"The parameter {name[:100]} is not allowed.")
            refuse_macros(name + value, name[:100])
            # A form sends its empty boxes too. Only a few parameters mean something when empty.
            if value.strip() or "csv." in name or name.startswith("hl."):
                self.lists.setdefault(name, []).append(value)
        self.first = {name: values[0] for name, values in self.lists.items()}

    def get(self, name: str, default: str = "") -> str:
        """Returns the parameter's first value."""
        return self.first.get(name, default)

    def all(self, name: str) -> list[str]:
        """Returns all of the parameter's values."""
        return self.lists.get(name, [])

    def is_on(self, name: str, default: bool = False) -> bool:
        """Returns a parameter that is true or false."""
        if name not in self.first:
            return default
        return switch(name, self.first[name]) == "true"

    def count(self, name: str, default: int) -> int:
        """Returns a parameter that is a whole number, and not negative."""
        if name not in self.first:
            return default
        return int(not_negative(name, self.first[name]))

    def checked(self, checks: dict[str, Check]) -> Pairs:
        """Returns the parameters that have a check, with their values as Solr gets them."""
        return [
            (name, checks[name](name, value))
            for name, values in self.lists.items()
            if name in checks
            for value in values
        ]

    def echoed(self) -> dict[str, str | list[str]]:
        """Returns the parameters as a reply's header repeats them."""
        return {name: values[0] if len(values) == 1 else values for name, values in self.lists.items()}


def refuse_macros(text: str, where: str) -> None:
    """Refuses a text that Solr could expand as a macro."""
    if "${" in text:
        raise Refused(f"Macros such as ${{...}} are not allowed, and {where} has one.")


def switch(name: str, value: str) -> str:
    """Returns true or false as Solr spells it."""
    if (on := _SWITCH.get(value.strip().lower())) is None:
        raise Refused(f"{name} is true or false, not {value[:60]}.")
    return str(on).lower()


def integer(name: str, value: str) -> str:
    """Returns a whole number that fits Solr's integers. Clients send a larger one when they mean all."""
    if not re.fullmatch(r"\s*[+-]?\d{1,100}\s*", value, re.ASCII):
        raise Refused(f"{name} is a whole number, not {value[:60]}.")
    return str(max(-1, min(int(value), LARGEST_INTEGER)))


def not_negative(name: str, value: str) -> str:
    """Like `integer`, and refuses a negative number."""
    if (number := integer(name, value)) == "-1":
        raise Refused(f"{name} cannot be negative.")
    return number


def text(name: str, value: str) -> str:
    """Returns the value as it is: the check for free text."""
    return value


def one_of(choices: Collection[str]) -> Check:
    """Returns a check that allows only these values."""

    def check(name: str, value: str) -> str:
        if value.strip() not in choices:
            raise Refused(f"{name} cannot be {value[:60]}. It is one of: {', '.join(choices)}.")
        return value.strip()

    return check


def as_typed(line: str) -> Pairs:
    """Parameters from a terminal, where `NOW+1DAY`, `100%` and `"R&D"` mean what they say.

    A line that was copied from an address works too: it has %XX escapes and no blanks, and its + is a blank.
    """
    line = re.sub(r"^(https?://[^?\s]*)?\?", "", line.strip())
    is_address = " " not in line and bool(re.search(r"%(?!2[Bb])[0-9A-Fa-f]{2}|\+(AND|OR|NOT|TO|asc|desc)\b", line))
    pieces: list[str] = []
    for piece in _NEXT_PARAMETER.split(line):
        if pieces and pieces[-1].replace('\\"', "").count('"') % 2:
            pieces[-1] += "&" + piece
        elif piece:
            pieces.append(piece)
    if pieces and not re.match(r"[\w.-]+=", pieces[0]):
        pieces[0] = "q=" + pieces[0]
    pairs = []
    for piece in pieces:
        name, _, value = piece.partition("=")
        if is_address:
            value = value.replace("+", " ")
        pairs.append((name, _decoded(value)))
    return pairs


def _decoded(value: str) -> str:
    def decode(match: re.Match[str]) -> str:
        # The %de of 100%debt is no UTF-8, so it was never meant as an escape.
        decoded = unquote(match[0])
        return match[0] if "\ufffd" in decoded else decoded

    return _ADDRESS_ESCAPES.sub(decode, value)
