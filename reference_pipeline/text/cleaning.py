"""Turns marked-up strings into plain ones."""

import html
import re

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_STYLE_TAG = re.compile(r"</?(?:i|b|u|em|strong|sup|sub|it|italic|bold|sc|span|font|a)(?: [^<>]*)?>", re.I)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ufeff]")
_STRAY_SPACE = re.compile(r" (?=[,;)\]]|\.(?: |$))|(?<=[(\[]) ")
_INITIALS_LAST = re.compile(r"([^,]*[a-zß-ž]) (?!I[IV]I?$)((?:[A-Z]\.?[ -]?){1,3})")
# "See V, Ek K" and "See, V." open with a surname.
_LEAD_IN = re.compile(
    r"(?:(?:and|but|[Ss]ee|also|[Cc]fr?\.?|[Cc]ompare|[Vv]edi|[Vv]oir|[Vv]gl\.|e\.g\.|for example|"
    r"[Ff]or (?:a |recent )*reviews?)(?::|,(?! [A-Z]\.)|(?<=g\.),|(?<=le),)? (?![A-Z]{1,3}\.?,|[A-Z]{1,3}\.? \(?\d))+"
)
_LABEL = re.compile(r"(?:\[\d{1,4}[a-z]?\]|\(?\d{1,3}[a-z]?\)|\d{1,3}\.(?!\d)|[*•·▪])\s*")


def unescape(text: str) -> str:
    """Replaces the entities that end in a semicolon: `&sect=2` in an address is not a section sign."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def plain(text: str) -> str:
    """One line, with no entities and no style tags. Publishers often escape both a second time."""
    text = unescape(unescape(text))
    if "<" in text:
        text = _STYLE_TAG.sub("", text)
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_INVISIBLE.sub("", text).split())


def tidy(text: str) -> str:
    """`plain`, without the spaces that removed markup leaves around punctuation."""
    return _STRAY_SPACE.sub("", plain(text))


def surname_first(name: str) -> str:
    """Returns MEDLINE's "Smith JA" as "Smith, JA", and any other name unchanged."""
    found = _INITIALS_LAST.fullmatch(name)
    return ", ".join(found.groups()) if found else name


def without_lead_in(text: str) -> str:
    """Returns the text without the words, such as "See also" or "Cf.", that lead to a citation."""
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text


def without_label(text: str) -> str:
    """Returns the text without a leading list number or bullet."""
    label = _LABEL.match(text)
    return text[label.end() :] if label else text
