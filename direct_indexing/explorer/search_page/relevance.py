"""What puts one match above another: an identifier, then words that stand together, then words in the title."""

from dataclasses import replace
from itertools import pairwise

from direct_indexing.search.meaning import as_typed, countries_in, phrase, sought
from iaticloud.api.interface import Clause, Group, operators

TITLE = "title_narrative"
# Points are far above Solr's own score, which only orders the matches that have equal points.
_IDENTIFIER_POINTS = 1_000_000
COUNTED_POINTS = 100_000
_TOGETHER_POINTS = {TITLE: 8000, "reporting_org_narrative": 2000, "participating_org_narrative": 1000, "": 4000}
_ALL_IN_TITLE_POINTS = 3500
_COUNTRY_POINTS = 4000
_PAIR_POINTS = 400
_MOST_PAIRS = 6


def bonuses(search: Group, typed: str) -> Group:
    """Clauses that add to a match's score. `typed` is the box's whole text, which may be an identifier."""
    parts = list(sought(search))
    clauses = [_worth(_IDENTIFIER_POINTS, phrase(typed.strip('"'), "iati_identifier"))]
    if not parts:
        return Group(clauses)
    in_title = [replace(part, field=TITLE) for part in parts]
    clauses.append(_worth(_ALL_IN_TITLE_POINTS, Clause(Group(operators.joined("AND", in_title)))))
    clauses += [replace(part, boost="^3") for part in in_title]
    clauses += _together([as_typed(part) for part in parts])
    clauses += [_worth(_COUNTRY_POINTS, phrase(name.country, "any_country_code")) for name in countries_in(search)]
    return Group(operators.joined("OR", clauses))


def _together(words: list[str]) -> list[Clause]:
    """The whole search as a phrase, and in a longer one each two neighbours, as in "World Bank education"."""
    clauses = [_worth(points, phrase(" ".join(words), field)) for field, points in _TOGETHER_POINTS.items()]
    if len(words) > 2:
        clauses += [_worth(_PAIR_POINTS, phrase(" ".join(pair))) for pair in pairwise(words[: _MOST_PAIRS + 1])]
    return clauses


def _worth(points: int, clause: Clause) -> Clause:
    return replace(clause, boost=f"^={points}")
