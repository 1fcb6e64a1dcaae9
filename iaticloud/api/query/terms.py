"""Writes one term or range for a field, escaped so that Solr can read it as nothing else."""

import calendar
import math
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from iaticloud.api.protocol import limits
from iaticloud.api.query import loose_codes, points
from iaticloud.api.query.syntax import Range, Term, unescaped
from iaticloud.errors import Refused
from iaticloud.text.dates import in_utc
from iaticloud.words.phrases import other_wordings
from solr.analysis import words
from solr.fields import Field, Kind

NUMERIC = (Kind.NUMBER, Kind.INTEGER)
BY_WORD = (Kind.TEXT, Kind.NAME)
# Other forms count for little, so that the form as typed ranks first. Solr adds up the rarity of each form in a phrase.
_OTHER_WORD_WEIGHT = 0.1
_OTHER_PHRASE_WEIGHT = 0.02
_WORDLESS = (*NUMERIC, Kind.DATE, Kind.BOOLEAN)
_SPECIAL = re.compile(r"""[\s+!():^\[\]"{}~/\\*?&|$']|^-|^(?=(AND|OR|NOT|TO)$)""")
# Quotes alone would do for a phrase. The rest is so that no macro or local parameter is even visible in one.
_SPECIAL_IN_PHRASE = re.compile(r'["\\{!:]')
_WILDCARD_PARTS = re.compile(r"([*?])|((?:[^*?\\]|\\.)++)", re.DOTALL)
# Words that hyphens join, and scripts that put no blanks between words.
_COMPOUND = re.compile(r"\w-\w|[\u3040-\u9fff]{2}")
# What lists words, as in water/sanitation, where a full stop or an underscore joins them.
_BETWEEN_WORDS = re.compile(r"[\s/;&+|]+|,(?!\d)")
_PIECE_OF_PATTERN = re.compile(r"\\[-\s:/]|((?:[^-\\._]|\.(?=\d)|\\[^-\s:/])++)")
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?[-T]?\*?")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d?):(\d\d?):(\d\d?)(\.\d+)?Z?(.*)", re.DOTALL)
_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")
_STEP = re.compile(r"([+-]\d{1,12}|/)(YEAR|MONTH|DAY|DATE|HOUR|MINUTE|SECOND|MILLI(?:SECOND)?)S?")
_UNIT_SECONDS = {
    "YEAR": 31_556_952,
    "MONTH": 2_629_746,
    "DAY": 86_400,
    "DATE": 86_400,
    "HOUR": 3600,
    "MINUTE": 60,
    "SECOND": 1,
}
# Months and years differ in length by up to three days.
_UNEVEN_SECONDS = dict.fromkeys(("YEAR", "MONTH"), 3 * 86_400)
_DATE_MATH = re.compile(rf"(?:{_STEP.pattern})*")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_BOOLEANS = {"1": "true", "t": "true", "true": "true", "0": "false", "f": "false", "false": "false"}


def word(text: str) -> str:
    """Returns the text as one word of a query, with its special characters escaped."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def phrase(text: str) -> str:
    """Returns the text as a quoted phrase of a query."""
    return '"' + _SPECIAL_IN_PHRASE.sub(r"\\\g<0>", text) + '"'


def written(field: Field, name: str, value: Term | Range, fuzziness: str = "") -> str:
    """The part after `field:`. `name` is what the client called the field."""
    if field.kind is Kind.POINT:
        return points.box(name, value)
    if isinstance(value, Range):
        return _range(field, name, value)
    if value.form != "pattern":
        value = replace(value, text=field.letter_case(value.text))
    if value.form == "word" and value.text == "*":
        return "*"
    if field.kind in _WORDLESS:
        return _wordless(field, name, unescaped(value.text), fuzziness)
    if field.kind in BY_WORD and is_plain(value, fuzziness):
        return in_any_form(value, fuzziness)
    if field.loosely and not fuzziness and (loose := loose_codes.pattern(field, value)):
        return loose
    if value.form == "phrase":
        return phrase(unescaped(value.text)) + fuzziness
    return _inexact(field, name, value, fuzziness)


def _wordless(field: Field, name: str, text: str, fuzziness: str) -> str:
    """A number, date or boolean. A year, month or day stands for all its moments."""
    if fuzziness:
        raise Refused(f"{name} is not text, so it cannot be searched with ~.")
    if field.kind is Kind.DATE and _PERIOD.fullmatch(text):
        return _range(field, name, Range("[", text, text, "]"))
    return word(exact(field, name, text))


def _inexact(field: Field, name: str, value: Term, fuzziness: str) -> str:
    """A code, or a word with wildcards, a fuzzy word or a regular expression."""
    parts = _WILDCARD_PARTS.findall(value.text)
    is_pattern = value.form == "pattern" or any(wildcard for wildcard, _ in parts)
    if (is_pattern or fuzziness) and len(value.text) > limits.PATTERN_CHARACTERS:
        raise Refused(f"A wildcard, fuzzy term or pattern may have at most {limits.PATTERN_CHARACTERS} characters.")
    if value.form == "pattern":
        if value.text.endswith("\\") or re.search(r"\$\{|\{!", value.text):
            raise Refused(f"The pattern /{value.text}/ is not allowed.")
        return f"/{value.text}/"
    if fuzziness and field.kind is Kind.CODE and not field.indexed:
        raise Refused(f"{name} cannot be searched with ~. Use a wildcard instead.")
    whole = "".join(wildcard or word(unescaped(plain)) for wildcard, plain in parts)
    if fuzziness or field.kind not in BY_WORD:
        return whole + fuzziness
    return _pattern_of_words(whole)


def is_plain(value: Term, fuzziness: str) -> bool:
    """Whether this is a phrase or a word, and no wildcard, pattern or fuzzy term, which see words as published."""
    if value.form != "word":
        return value.form == "phrase"
    return not fuzziness and not any(wildcard for wildcard, _ in _WILDCARD_PARTS.findall(value.text))


def in_any_form(value: Term, slop: str = "") -> str:
    """A plain word or phrase for a text field: as typed, or else in another number or spelling."""
    text = unescaped(value.text)
    if value.form == "word" and not value.is_exact and len(listed := _listed_words(text)) > 1:
        return f"({' '.join(in_any_form(Term('word', word(each))) for each in listed)})"
    is_several = len(words(text)) > 1
    # The index holds covid-19 as two words, and Solr would look for either.
    needs_quotes = value.form == "phrase" or is_several or _COMPOUND.search(text)
    typed = phrase(text) + slop if needs_quotes else word(text)
    others = _other_forms(value)
    if not others:
        return typed
    weight = _OTHER_PHRASE_WEIGHT if is_several else _OTHER_WORD_WEIGHT
    return f"({' OR '.join([typed, *(f'{phrase(other)}{slop}^{weight}' for other in others)])})"


def _other_forms(value: Term) -> list[str]:
    if value.is_exact:
        return []
    others = other_wordings(unescaped(value.text))
    if value.with_neighbour:
        others.append(value.with_neighbour)
    return others


def _listed_words(text: str) -> list[str]:
    if _COMPOUND.search(text):
        return [text]
    return [each for each in _BETWEEN_WORDS.split(text) if words(each)]


def _pattern_of_words(whole: str) -> str:
    """No single word matches covid-19*, so its parts are looked for too. The whole is for edismax's other fields."""
    pieces = [piece for piece in _PIECE_OF_PATTERN.findall(whole) if any(map(str.isalnum, piece))]
    if len(pieces) < 2:
        return whole
    # In lower case, no piece is an operator.
    return f"({whole} OR ({' '.join(f'+{piece.lower()}' for piece in pieces)}))"


def exact(field: Field, name: str, text: str, end_of_period: bool = False) -> str:
    """A value as Solr spells it for this kind of field."""
    if field.kind is Kind.BOOLEAN:
        # Solr would read any other word as false.
        if text.lower() not in _BOOLEANS:
            raise Refused(f"{name} is true or false (or 1 or 0), not {text}.")
        return _BOOLEANS[text.lower()]
    if field.kind in NUMERIC:
        if not NUMBER.fullmatch(text) or not math.isfinite(float(text)):
            raise Refused(f"{name} is a number, and {text} is not. For several values, write [low TO high].")
        return text.removeprefix("+")
    if field.kind is Kind.DATE:
        return moment(name, text, end_of_period)
    return text


def moment(name: str, text: str, end_of_period: bool = False) -> str:
    """Returns a date as Solr spells it. A year, month or day stands for its first moment, or its last."""
    if period := _PERIOD.fullmatch(text):
        if day := _day_of(period, end_of_period):
            return day + ("T23:59:59.999Z" if end_of_period else "T00:00:00Z")
    elif (full := _MOMENT.fullmatch(text)) and _DATE_MATH.fullmatch(full[6].upper()):
        return f"{full[1]}T{full[2]:0>2}:{full[3]:0>2}:{full[4]:0>2}{full[5] or ''}Z{full[6].upper()}"
    elif _WITH_TIME.match(text):
        with suppress(ValueError, OverflowError):
            return in_utc(datetime.fromisoformat(text)).isoformat(timespec="milliseconds") + "Z"
    elif text.upper().startswith("NOW") and _DATE_MATH.fullmatch(text[3:].upper()):
        return text.upper()
    raise Refused(
        f"{name} is a date, and {text} is not. Write 2024-12-31, 2024-12-31T00:00:00Z or NOW-1YEAR; "
        "in an address, a plus sign is %2B."
    )


def _day_of(period: re.Match[str], is_last: bool) -> str:
    """The first or last day of a year, month or day. Nothing, if the calendar has no such period."""
    month_of_year = 12 if is_last else 1
    year, month = int(period[1]), int(period[2] or month_of_year)
    if not 1 <= month <= 12:
        return ""
    days = calendar.monthrange(year, month)[1]
    day_of_month = days if is_last else 1
    day = int(period[3] or day_of_month)
    if not 1 <= day <= days:
        return ""
    return f"{year:04}-{month:02}-{day:02}"


def rough_seconds(text: str) -> tuple[float, float]:
    """The earliest and latest time that a checked moment can be. Solr does the calendar's arithmetic."""
    base, _, steps = text.partition("NOW" if text.startswith("NOW") else "Z")
    try:
        start = datetime.fromisoformat(f"{base}Z") if base else datetime.now(UTC)
    except ValueError:
        raise Refused(f"There is no such date as {text}.") from None
    earliest = latest = start.timestamp()
    for count, unit in _STEP.findall(steps):
        size = _UNIT_SECONDS.get(unit, 0.001)
        if count == "/":
            # Rounding loses up to one unit.
            earliest -= size
        else:
            slack = _UNEVEN_SECONDS.get(unit, 0)
            earliest += int(count) * size - slack
            latest += int(count) * size + slack
    return earliest, latest


def gap_seconds(text: str) -> float:
    """Returns the average length in seconds of a gap such as +1MONTH."""
    if not (step := _STEP.fullmatch(text)):
        raise Refused(f"A gap between dates is written like +1MONTH, not {text[:60]}.")
    return int(step[1]) * _UNIT_SECONDS.get(step[2], 0.001)


def _range(field: Field, name: str, value: Range) -> str:
    def bound(text: str | None, end_of_period: bool) -> str:
        return "*" if text is None else phrase(exact(field, name, text, end_of_period))

    if field.ranges_in and (value.low, value.high) != (None, None):
        raise Refused(f"{name} is text as published, so a range on it means nothing. Use {field.ranges_in}.")
    low, high = bound(value.low, value.opening == "{"), bound(value.high, value.closing == "]")
    return f"{value.opening}{low} TO {high}{value.closing}"
