"""Finds the code behind a name, and suggests one for a value that means nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from direct_indexing.models import Publisher
from direct_indexing.money.places import AMBIGUOUS_NAMES
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory as organisations
from direct_indexing.organisations.names import name_key
from direct_indexing.standard.codes import SPELLINGS
from direct_indexing.standard.dac import SECTOR_GROUPS
from direct_indexing.totals import code_names
from direct_indexing.totals.dimensions import DIMENSIONS, SECTOR_GROUP_ENDING, is_sector_group, sector_prefix
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.question import MEASURES
from iaticloud.errors import Refused
from iaticloud.remembering import remembered_for_one_state
from iaticloud.text import countries

SUGGESTIONS = 3
MEANINGS_SHOWN = 10
_LEAST_SIMILARITY = 70  # out of 100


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
    directory, key = _directory(dimension), name_key(text)
    is_a_country = dimension == "country" and countries.code_of_name(text) is not None
    return is_a_country or key in directory.codes or key in directory.unreferenced


def codes_named(dimension: str, name: str) -> list[str]:
    """The values that a name stands for; none if nothing is called so. A name with several meanings is refused."""
    key = name_key(name)
    if dimension == "country":
        if meanings := AMBIGUOUS_NAMES.get(key.removeprefix("the")):
            raise _several_meanings(dimension, name, _listed(meanings, meanings))
        if code := countries.code_of(name):
            return [code]
    if dimension == "type" and key in MEASURES:
        return list(MEASURES[key].types)
    directory = _directory(dimension)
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
    directory = _directory(dimension)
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


def _directory(dimension: str) -> _Directory:
    if DIMENSIONS[dimension].is_organisation:
        return _organisations((code_names.last_run(), organisations.current()), dimension)
    return _codes(code_names.last_run(), dimension)


@remembered_for_one_state(latest=len(DIMENSIONS))
def _codes(as_of: datetime | None, dimension: str) -> _Directory:
    """Only a run changes them."""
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


@remembered_for_one_state(latest=len(DIMENSIONS))
def _organisations(state: tuple[datetime | None, organisations.Directory], dimension: str) -> _Directory:
    """An organisation is known in every role, even one that it has no money in."""
    _, known = state
    registered = Publisher.objects.exclude(iati_id="")
    names = {publisher.iati_id.upper(): publisher.title for publisher in registered}
    names |= code_names.names_of(dimension)
    del names[UNSPECIFIED]
    held = clauses.held_values(dimension)
    in_this_role = set(map(known.key_of, held))
    codes: dict[str, set[str]] = {}
    for key in known.organisations:
        if known.is_reference(key):
            for name in known.names_of(key):
                codes.setdefault(name_key(name), set()).add(key)
    # Of namesakes, those with money in this role are the ones meant.
    codes = {name: keys & in_this_role or keys for name, keys in codes.items()}
    for publisher in registered:
        for name in (publisher.name, publisher.title):
            codes.setdefault(name_key(name), {publisher.iati_id.upper()})
    for reference, name in names.items():
        codes.setdefault(name_key(name), {known.key_of(reference)})
    for reference in (*names, *filter(known.is_reference, known.joined)):
        codes.setdefault(name_key(reference), {reference})
    unreferenced = defaultdict(list)
    for value in held:
        if known.key_of(value) not in names:
            unreferenced[name_key(value)].append(value)
            names[value] = value
    # What has no letter or digit is no name.
    codes.pop("", None)
    unreferenced.pop("", None)
    return _Directory(names, codes, dict(unreferenced))


def _by_name(names: dict[str, str]) -> dict[str, set[str]]:
    codes: dict[str, set[str]] = {}
    for code, name in names.items():
        if key := name_key(name):
            codes.setdefault(key, set()).add(code)
    return codes
