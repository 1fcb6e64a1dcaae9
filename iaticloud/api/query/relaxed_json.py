"""JSON as Solr reads it: with bare words, single quotes, comments and spare commas."""

import re
from typing import Any

import orjson

from iaticloud.api.protocol import limits
from iaticloud.api.query.syntax import QUOTED, SINGLE_QUOTED, unescaped
from iaticloud.errors import Refused

_TOKEN = re.compile(
    rf"""(?:[\s,]|(?:#|//)[^\n]*+|/\*.*?\*/)*+({QUOTED}|{SINGLE_QUOTED}|[^\s,:{{}}\[\]"'#/]++|.|\Z)""", re.DOTALL
)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}


def loads(text: str, where: str) -> Any:
    """Returns the text's value. `where` names the text in a refusal."""
    reader = _Reader(text, where)
    value = reader.value(reader.token(), 0)
    if token := reader.token():
        raise reader.mistake(token)
    return value


class _Reader:
    def __init__(self, text: str, where: str) -> None:
        self._tokens = _TOKEN.finditer(text)
        self._where = where
        self._at = 0

    def token(self) -> str:
        if (match := next(self._tokens, None)) is None:
            return ""
        self._at = match.start(1)
        return match[1]

    def mistake(self, token: str) -> Refused:
        found = f"an unexpected {token[:30]}" if token else "an unexpected end"
        return Refused(f"{self._where} is not valid JSON: it has {found} at character {self._at + 1}.")

    def value(self, token: str, depth: int) -> Any:
        limits.check_nesting(depth)
        if token == "[":
            return [self.value(item, depth + 1) for item in iter(self.token, "]")]
        if token == "{":
            return dict(self._member(key, depth + 1) for key in iter(self.token, "}"))
        text = self._text(token)
        try:
            return orjson.loads(text) if text == token else text
        except orjson.JSONDecodeError:
            return text

    def _member(self, token: str, depth: int) -> tuple[str, Any]:
        key = self._text(token)
        if (colon := self.token()) != ":":
            raise self.mistake(colon)
        return key, self.value(self.token(), depth)

    def _text(self, token: str) -> str:
        if token in ("", *"{}[]:/\"'"):
            raise self.mistake(token)
        return unescaped(token[1:-1], _CONTROLS) if token[0] in "\"'" else token
