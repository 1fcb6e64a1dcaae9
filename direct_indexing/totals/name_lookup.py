"""Finds the code behind a name, and suggests one for a value that means nothing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from direct_indexing.models import Publisher
from direct_indexing.money.places import AMBIGUOUS_NAMES
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.standard.codes import SPELLINGS, spelling_key
from direct_indexing.standard.dac import SECTOR_GROUPS
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING, is_sector_group, sector_prefix
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.question import MEASURES
from iaticloud.errors import Refused
from iaticloud.text import countries

SUGGESTIONS = 3
MEANINGS_SHOWN = 10
_LEAST_SIMILARITY = 70  # out of 100
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[^\w]{1,10}(?=\d)")


@dataclass(frozen=True)
class _Directory:
    """What the values of one dimension are called. The keys are names without case, blanks or punctuation."""

    names: dict[str, str]  # by code
    codes: dict[str, set[str]]
    unreferenced: dict[str, list[str]]  # organisations that go by their name alone, in each of its spellings


def listed_codes(dimension: str) -> Collection[str]:
    """The codes on the dimension's codelists."""
    return {*DIMENSIONS[dimension].dac_codes, *code_names.listed_names(dimension)}


def is_a_name(dimension: str, text: str) -> bool:
    """Whether the text is the name of one of the dimension's values."""
    directory, key = _directory(dimension, code_names.last_run()), _key(text)
    is_a_country = dimension == "country" and countries.code_of_name(text) is not None
    return is_a_country or key in directory.codes or key in directory.unreferenced


def codes_named(dimension: str, name: str) -> list[str]:
    """The values that a name stands for; none if nothing is called so. A name with several meanings is refused."""
    key = _key(name)
    if dimension == "country":
        if meanings := AMBIGUOUS_NAMES.get(key.removeprefix("the")):
            raise _several_meanings(dimension, name, _listed(meanings, meanings))
        if code := countries.code_of(name):
            return [code]
    if dimension == "type" and key in MEASURES:
        return list(MEASURES[key].types)
    directory = _directory(dimension, code_names.last_run())
    codes = sorted(directory.codes.get(key, ()))
    if dimension.startswith("sector"):
        codes = _widest(codes)
    if len(codes) > 1:
        raise _several_meanings(dimension, name, _listed(codes[:MEANINGS_SHOWN], directory.names))
    if dimension == "sector_group" and codes:
        prefix = sector_prefix(codes[0])
        return sorted({*codes, *(group for group in SECTOR_GROUPS if group.startswith(prefix))})
    return [*codes, *directory.unreferenced.get(key, ())]


def unknown(dimension: str, value: str) -> Refused:
    """The refusal of a value that is neither known nor in the data, with the nearest that are."""
    directory = _directory(dimension, code_names.last_run())
    advice = f"{dimension} takes {DIMENSIONS[dimension].takes}, or their names."
    if nearest := _nearest(value, directory):
        advice = f"Did you mean {_listed(nearest, directory.names)}? {advice}"
    return Refused(f"No data has the {dimension} {value}. {advice}")


def _widest(codes: list[str]) -> list[str]:
    """Some groups hold a sector or a group of their own name, as 520 holds 52010. That is still one meaning."""
    groups = [code for code in codes if len(code) == 3 or is_sector_group(code)]
    return [
        code for code in codes if not any(code != group and code.startswith(sector_prefix(group)) for group in groups)
    ]


def _several_meanings(dimension: str, name: str, meanings: str) -> Refused:
    return Refused(f"The {dimension} {name} has several meanings. Did you mean {meanings}?")


def _listed(codes: Iterable[str], names: dict[str, str]) -> str:
    return " or ".join(code if names.get(code, code) == code else f"{code} ({names[code]})" for code in codes)


def _nearest(value: str, directory: _Directory) -> list[str]:
    """The codes that the value most likely means, the likeliest first."""
    typed = value[:200].casefold()
    names = {code: name.casefold() for code, name in directory.names.items()}
    # A sector's code in place of its group's, or an acronym in place of a name.
    shortened = [code for code in names if typed.isdigit() and len(code) > 2 and typed.startswith(code)]
    abbreviated = [code for code, name in directory.names.items() if len(typed) > 2 and _initials(name) == typed]
    containing = sorted((code for code in names if typed in names[code]), key=lambda code: len(names[code]))
    alike = _spelt_alike(typed, names, {code: code.casefold() for code in names})
    return list(dict.fromkeys((*shortened, *abbreviated, *alike, *containing)))[:SUGGESTIONS]


def _spelt_alike(typed: str, *spellings: dict[str, str]) -> list[str]:
    """The codes that have a spelling like `typed`, the most alike first."""
    # Imported late, since it adds to the start of every command.
    from rapidfuzz import fuzz, process

    found = []
    for by_code in spellings:
        found += process.extract(typed, by_code, scorer=fuzz.ratio, limit=SUGGESTIONS, score_cutoff=_LEAST_SIMILARITY)
    return [code for _, _, code in sorted(found, key=lambda match: -match[1])]


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split() if word[0].isupper()).casefold()


@lru_cache(maxsize=len(DIMENSIONS))
def _directory(dimension: str, as_of: datetime | None) -> _Directory:
    """Only a run changes it."""
    if DIMENSIONS[dimension].is_organisation:
        return _organisations(dimension)
    names = {code: name for code, name in code_names.names_of(dimension).items() if code != UNSPECIFIED}
    if dimension == "sector":
        names = {code + SECTOR_GROUP_ENDING if len(code) == 3 else code: name for code, name in names.items()}
    codes = _by_name(names)
    if dimension == "type":
        codes |= {key: {code} for key, code in SPELLINGS["TransactionType"].items()}
    if dimension != "sector_group":
        held = (code for code in clauses.held_values(dimension) if code != UNSPECIFIED)
        names = {code: code for code in held if code + SECTOR_GROUP_ENDING not in names} | names
    return _Directory(names, codes, {})


def _organisations(dimension: str) -> _Directory:
    """A publisher is known in every role, even one that it has no money in."""
    registered = Publisher.objects.exclude(iati_id="")
    names = {publisher.iati_id.upper(): publisher.title for publisher in registered}
    names |= {**code_names.names_of("reporting_org"), **code_names.names_of(dimension)}
    del names[UNSPECIFIED]
    codes = _by_name(names)
    for publisher in registered:
        for name in (publisher.name, publisher.title):
            codes.setdefault(_key(name), {publisher.iati_id.upper()})
    for reference, name in code_names.names_of("reporting_org").items():
        codes.setdefault(_key(name), {reference})
    for reference in names:
        codes.setdefault(_key(reference), {reference})
    unreferenced = defaultdict(list)
    for value in clauses.held_values(dimension):
        if value not in names:
            unreferenced[_key(value)].append(value)
            names[value] = value
    # What has no letter or digit is no name.
    codes.pop("", None)
    unreferenced.pop("", None)
    return _Directory(names, codes, dict(unreferenced))


def _key(name: str) -> str:
    """Equal for spellings of one name. What stands between digits is kept, as XM-1-2 and XM-12 are two references."""
    plain = unicodedata.normalize("NFKD", name).replace("&", "and")
    return "-".join(map(spelling_key, _BETWEEN_DIGITS.split(plain)))


def _by_name(names: dict[str, str]) -> dict[str, set[str]]:
    codes: dict[str, set[str]] = {}
    for code, name in names.items():
        if key := _key(name):
            codes.setdefault(key, set()).add(code)
    return codes
