"""The flow rows that a question selects, as Solr's filters."""

from direct_indexing.money.shares import DAC
from direct_indexing.search.solr_query import OPERATOR, activity_query
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.question import Question
from iaticloud.search import get_solr
from solr.joins import join


def dimension_filters(question: Question) -> dict[str, str]:
    """A filter for each dimension that the question names. Solr knows the sectors of no vocabulary but DAC's."""
    filters = {name: clauses.any_of(name, values) for name, values in question.filters.items()}
    if question.sector_vocabulary != DAC:
        filters.pop("sector", None)
    return filters


def tagged_rows(question: Question) -> list[str]:
    """Filters for the rows that match, counted or not. Each has its dimension as a tag, so a facet can set it aside."""
    tagged = [f"{{!tag={name}}}{query}" for name, query in dimension_filters(question).items()]
    return [*tagged, *_search_filters(question)]


def uncounted_flags(question: Question) -> list[str]:
    """The fields that keep a row out of the total. A row that has several is reported under the first."""
    included = {"duplicate": question.duplicates, "secondary": question.secondary, "excluded": question.excluded}
    return [flag for flag, is_included in included.items() if not is_included]


def counted_rows(question: Question) -> str:
    """A filter against duplicates, secondary reporters and excluded activities, unless they are asked for."""
    return " ".join(("*:*", *(f"-{flag}:true" for flag in uncounted_flags(question))))


def converted_rows(question: Question) -> str:
    """A filter for the rows that have a value in the question's currency."""
    return f"{question.value_field}:[* TO *]"


def valued_rows(question: Question) -> list[str]:
    """Filters for exactly the rows that make up the total."""
    matching = [*dimension_filters(question).values(), *_search_filters(question)]
    return [*matching, counted_rows(question), converted_rows(question)]


def _search_filters(question: Question) -> list[str]:
    if not question.q:
        return []
    return [join(get_solr(), "activity", "id", "activity_id", activity_query(question.q), OPERATOR)]
