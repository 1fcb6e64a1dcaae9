"""Reads the elements of one citation.

Publishers send fragments with unclosed and unopened tags, bare ampersands, undeclared prefixes and SGML attributes,
on which a recovering XML parser drops text. So tags are only split out, and nothing is ever declared or fetched.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from reference_pipeline.parsing.flavours import Flavour
from reference_pipeline.text.cleaning import plain

_TAG = re.compile(r"<(/?)(?:[A-Za-z][\w.-]*+:)?+([A-Za-z][\w.-]*+)((?:\s[^<>]*+)?+/?)>")
_ATTRIBUTE_VALUE = re.compile(r"""=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_INLINE = frozenset(
    "x i b u it bf em emph italic bold sc sub sup inf underline roman monospace span mi mo mn mrow msub msup".split()
)
_NAME_PARTS = ("surname", "given")
_LEFT_OUT = ("skip", "bibcode")
_JOINING = ("-", "–", "&ndash;", "&#x2013;", '"', "“", "&ldquo;")
MAX_DEPTH = 50


@dataclass(slots=True)
class Elements:
    text: str = ""
    values: dict[str, list[str]] = field(default_factory=dict)  # by role, still escaped
    links: list[str] = field(default_factory=list)  # the attribute values that may hold an identifier


def read_elements(markup: str, flavour: Flavour) -> Elements:
    """Returns a citation's text and tagged values. It runs for every tag, so its state is in locals, for speed."""
    found = Elements()
    values, selectors, qualified = found.values, flavour.selectors, flavour.qualified
    tokens = _TAG.split(markup)
    pieces = [tokens[0]]
    tags: list[str] = []
    opened: list[tuple[str | None, int]] = []  # each open tag's role, and its first piece
    name: dict[str, str] = {}
    editing = 0
    after_field = False  # whether nothing has been printed since a field ended

    def close() -> None:
        nonlocal editing, after_field
        tag = tags.pop()
        role, start = opened.pop()
        if not role:
            return
        value = "".join(pieces[start:])
        if role in _NAME_PARTS:
            name[role] = f"{name[role]} {value}" if role in name else value
        elif role == "editors":
            editing -= 1
            name.clear()
        elif role == "person":
            if not editing:
                values.setdefault(role, []).append(_written(name) or value)
            name.clear()
        else:
            values.setdefault(role, []).append(value)
            if role in _LEFT_OUT or (role == "page" and len(values[role]) > 1 and tag == "page-range"):
                del pieces[start:]
        after_field = role not in _NAME_PARTS and role not in _LEFT_OUT

    each = iter(tokens)
    next(each)
    for closing, tag, attributes, text in zip(each, each, each, each, strict=True):
        tag = tag.lower()
        if closing:
            if tag in tags:
                while tags[-1] != tag:
                    close()
                close()
        elif len(tags) < MAX_DEPTH:
            role = _qualified_role(tag, attributes, tags, selectors) if tag in qualified else selectors.get(tag)
            if tag not in _INLINE:
                pieces.append(_separator(pieces[-1], role, after_field))
                after_field = False
            if "href" in attributes or "link" in attributes or "Address" in attributes:
                found.links += _attribute_values(attributes)
            tags.append(tag)
            opened.append((role, len(pieces)))
            if role == "editors":
                editing += 1
            if attributes.endswith("/"):
                if role == "etal":
                    pieces.append("et al.")
                close()
        if text:
            pieces.append(text)
            after_field = after_field and text.isspace()
    while tags:
        close()
    found.text = "".join(pieces)
    return found


def _separator(before: str, role: str | None, after_field: bool) -> str:
    """What a publisher's style sheet would print between two elements."""
    if after_field and role not in _LEFT_OUT:
        return "-" if role == "last_page" else ", "
    return "" if before.endswith(_JOINING) else " "


def _qualified_role(tag: str, attributes: str, ancestors: list[str], selectors: dict[str, str]) -> str | None:
    for value in _attribute_values(attributes):
        if role := selectors.get(f"{tag}={value.lower()}"):
            return role
    for ancestor in ancestors:
        if role := selectors.get(f"{ancestor}/{tag}"):
            return role
    return selectors.get(tag)


@lru_cache(maxsize=256)
def _attribute_values(attributes: str) -> tuple[str, ...]:
    return tuple("".join(quoted) for quoted in _ATTRIBUTE_VALUE.findall(attributes))


def _written(name: dict[str, str]) -> str:
    """`Surname, I. J.`, whether the source gives first names, initials or run-together initials."""
    surname = name.get("surname", "").strip()
    initials = _initials(name["given"]) if surname and "given" in name else ""
    return f"{surname}, {initials}" if initials else surname


@lru_cache(maxsize=4096)
def _initials(given: str) -> str:
    words = re.findall(r"[^\W\d_]+", plain(given))
    letters = (word if word.isupper() and len(word) <= 3 else word[0] for word in words)
    return " ".join(f"{letter}." for letter in "".join(letters))
