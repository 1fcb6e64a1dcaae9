"""Solr's local parameters: `{!type key=value ...}body`."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from iaticloud.api.query.syntax import LOCAL_PARAMETERS, QUOTED, SINGLE_QUOTED, unescaped
from iaticloud.errors import Refused
from solr.client import quoted

_BLOCK = re.compile(rf"\s*+({LOCAL_PARAMETERS})", re.DOTALL)
_ITEM = re.compile(rf"""\s*+([\w.]++)(?:=(?:({QUOTED}|{SINGLE_QUOTED})|\$([\w.]++)|([^\s"']++)))?\s*+""", re.DOTALL)
_LABELS = re.compile(r"[\w.,-]*")


@dataclass
class Local:
    options: dict[str, str]
    body: str

    def allow(self, names: Collection[str], where: str) -> None:
        """Refuses any option but those named."""
        for name in self.options:
            if name not in names:
                shown = self.options[name] if name == "type" else name
                raise Refused(f"The local parameter {shown} is not allowed in {where}.")

    def labels(self, *names: str) -> dict[str, str]:
        """Returns those of the named options that are given, each checked as a list of tags."""
        return {name: labels(self.options[name]) for name in names if name in self.options}


def read(text: str, look_up: Callable[[str], str]) -> Local:
    """Returns the text's options and body. `look_up` gives the value of a `$reference`."""
    if not text.lstrip().startswith("{!"):
        return Local({}, text)
    if not (block := _BLOCK.match(text)):
        raise Refused(f"The local parameters are never closed with }}: {text[:60]}")
    inside, at = block[1][2:-1].strip(), 0
    options: dict[str, str] = {}
    while at < len(inside):
        if not (item := _ITEM.match(inside, at)):
            raise Refused(f"These local parameters cannot be read: {block[1][:100]}")
        name, value = _option(item, look_up)
        if name in options:
            raise Refused(f"The local parameter {name} is given twice: {options[name][:60]} and {value[:60]}.")
        options[name] = value
        at = item.end()
    return Local(options, options.pop("v", text[block.end() :]))


def _option(item: re.Match[str], look_up: Callable[[str], str]) -> tuple[str, str]:
    name, in_quotes, reference, bare = item.groups()
    if in_quotes:
        return name, unescaped(in_quotes[1:-1])
    if reference:
        return name, look_up(reference)
    # A name with no value is the parser's.
    return (name, bare) if bare else ("type", name)


def write(options: Mapping[str, str], body: str = "") -> str:
    """Returns the body with the options in front, quoted."""
    listed = " ".join(f"{name}={quoted(value)}" for name, value in options.items())
    return f"{{!{listed}}}{body}" if options else body


def labels(text: str) -> str:
    """Returns tags with commas between as they are, or refuses them."""
    if not _LABELS.fullmatch(text):
        raise Refused(f"A tag may hold only letters, digits, dots, hyphens and underscores, unlike {text[:60]}.")
    return text
