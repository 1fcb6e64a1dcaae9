"""The passage of each listed activity that shows why it matched."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from direct_indexing.search import asking
from direct_indexing.search.meaning import countries_in, phrase, sought
from direct_indexing.search.solr_query import written
from direct_indexing.totals import code_names
from iaticloud import registry
from iaticloud.api.interface import Clause, Group, operators

CHARACTERS_BEFORE = 70
LONGEST_PASSAGE = 220
# Solr puts this on both sides of a match. XML cannot hold it, so no publisher's text does.
_MARK = "\x02"
_TITLE = "title_narrative"
_FIRST_LOOKED_IN = ("description_narrative", _TITLE)
_SOURCES = {
    "iati-identifier": "Identifier",
    "reporting-org": "Publisher",
    "participating-org": "Organisation",
    "contact-info": "Contact",
    "document-link": "Document",
}


class Passage(NamedTuple):
    source: str  # the part of the activity, such as "Description"
    pieces: list[tuple[str, bool]]  # each with whether it matched


class _Found(NamedTuple):
    field: str
    marked: str

    @property
    def matches(self) -> int:
        return len(set(self.marked.casefold().split(_MARK)[1::2]))


def of(keys: Sequence[str], search: Group) -> dict[str, Passage]:
    """By activity: the passage with most of the search's words. It is the description, if that has any."""
    clauses = list(_to_mark(search))
    if not clauses:
        return {}
    query = written(Group(operators.joined("OR", clauses)))
    # Most matches are in these two fields, and reading the other texts takes several times as long.
    found = _highlights(keys, query, _FIRST_LOOKED_IN)
    found |= _highlights([key for key in keys if key not in found], query, _other_fields())
    return {key: Passage(_source(each.field), _pieces(each.marked)) for key, each in found.items()}


def _to_mark(search: Group) -> Iterator[Clause]:
    yield from sought(search)
    for name in countries_in(search):
        # A match by code shows as the name that the codelist gives.
        yield phrase(code_names.names_of("country")[name.country])


@cache
def _other_fields() -> list[str]:
    """A marker's name is searched only if it is targeted, so it is the last resort."""
    fields = registry.cores()["activity"].fields.values()
    searched = [field.name for field in fields if field.catch_all and field.stored]
    return [*(name for name in searched if name not in _FIRST_LOOKED_IN), "policy_marker_name"]


def _highlights(keys: Sequence[str], query: str, fields: Sequence[str]) -> dict[str, _Found]:
    if not keys:
        return {}
    asked = {
        "q": "{!terms f=id}" + ",".join(keys),
        "fl": "id",
        "rows": len(keys),
        "hl": "true",
        "hl.q": query,
        "hl.qparser": "lucene",
        "hl.fl": ",".join(fields),
        "hl.tag.pre": _MARK,
        "hl.tag.post": _MARK,
        "hl.fragsize": LONGEST_PASSAGE // 2,
        "hl.bs.type": "SENTENCE",
        "hl.weightMatches": "false",
    }
    best = {}
    for key, snippets in asking.select("activity", asked)["highlighting"].items():
        # A snippet of a list may come with its neighbours in the list.
        found = [_Found(field, text) for field in fields for text in snippets.get(field, ()) if _MARK in text]
        if found:
            # The title is on the page already.
            best[key] = max(found, key=lambda each: (each.field != _TITLE, each.matches))
    return best


def _source(field: str) -> str:
    element = registry.cores()["activity"].fields[field].names[0].text.partition(".")[0]
    return _SOURCES.get(element) or element.replace("-", " ").capitalize()


def _pieces(marked: str) -> list[tuple[str, bool]]:
    """Cut between words, from a little before the first match."""
    text = " ".join(marked.split())
    first = text.find(_MARK)
    if first > CHARACTERS_BEFORE and len(text) > LONGEST_PASSAGE:
        text = "… " + re.sub(r"^\S* ", "", text[first - CHARACTERS_BEFORE : first]) + text[first:]
    if len(text) > LONGEST_PASSAGE:
        text = re.sub(r" [^\s\x02]*$", "", text[:LONGEST_PASSAGE]) + " …"
    return [(piece, place % 2 == 1) for place, piece in enumerate(text.split(_MARK)) if piece]
