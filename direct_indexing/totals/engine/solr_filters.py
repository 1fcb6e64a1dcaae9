"""A question as filters on the flow core, for searches of the activities that have a part in its total."""

from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.totals.dimensions import is_sector_group, sector_prefix
from direct_indexing.totals.engine import conditions
from direct_indexing.totals.question import Question
from solr.client import quoted


def dimension_filters(question: Question) -> list[str]:
    """A filter for each dimension that the question names."""
    return [" OR ".join(_clause(name, value) for value in values) for name, values in question.filters.items()]


def valued_rows(question: Question) -> list[str]:
    """Filters for the rows that make up the total, but for `q`, which is a search of the activities themselves."""
    counted = " ".join(("*:*", *(f"-{flag}:true" for flag in conditions.uncounted_flags(question))))
    return [*dimension_filters(question), counted, f"{question.value_field}:[* TO *]"]


def _clause(dimension: str, value: str) -> str:
    if value == UNSPECIFIED and dimension not in conditions.NEVER_NULL:
        return f"(*:* -{dimension}:*)"
    if dimension == "year":
        first, _, last = value.partition("-")
        return f"year:[{first} TO {last or first}]"
    if dimension == "sector" and is_sector_group(value):
        return f"sector:{sector_prefix(value)}*"
    return f"{dimension}:({' OR '.join(map(quoted, conditions.held_forms(dimension, value)))})"
