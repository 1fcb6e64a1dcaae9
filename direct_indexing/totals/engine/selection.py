"""The flow rows that a question selects, as Solr's filters."""

from direct_indexing.money.shares import DAC
from direct_indexing.search import solr_query
from direct_indexing.totals.engine import clauses
from direct_indexing.totals.question import Question


def dimension_filters(question: Question) -> dict[str, str]:
    """A filter for each dimension that the question names. Solr knows the sectors of no vocabulary but DAC's."""
    filters = {name: clauses.any_of(name, values) for name, values in question.filters.items()}
    if question.sector_vocabulary != DAC:
        filters.pop("sector", None)
    return filters


def matching_rows(question: Question) -> list[str]:
    """Filters for the rows that match, whether or not they count."""
    return [*dimension_filters(question).values(), *_search_filters(question)]


def tagged_rows(question: Question) -> list[str]:
    """Like `matching_rows`, with each dimension's name as a tag, so that a facet can set its filter aside."""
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
    return [*matching_rows(question), counted_rows(question), converted_rows(question)]


def _search_filters(question: Question) -> list[str]:
    return [solr_query.flow_filter(question.q)] if question.q else []
