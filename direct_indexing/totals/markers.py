"""Reads the filter `marker`: one of the Standard's policy markers, with or without a significance."""

from direct_indexing.standard.codes import CLOSED_LISTS, SPELLINGS, spelling_key
from iaticloud.errors import Refused

# Significant and principal. Two markers have further grades of those: 3 for desertification, and 4 for maternal health.
_TARGETED = ("1", "2", "3", "4")
_SIGNIFICANCE_WORDS = {"significant": "1", "principal": "2"}


def parse(value: str) -> str:
    """The marker as in 7, or with its significance as in 7:2. Either may be given by its name."""
    typed_marker, _, typed_significance = value.partition(":")
    marker = _code("PolicyMarker", typed_marker)
    if not typed_significance:
        return marker
    significance = _SIGNIFICANCE_WORDS.get(spelling_key(typed_significance), typed_significance)
    return f"{marker}:{_code('PolicySignificance', significance)}"


def selected_by(value: str) -> list[str]:
    """The markers with their significance, as in 7:2, that a parsed value selects."""
    if ":" in value:
        return [value]
    return [f"{value}:{significance}" for significance in _TARGETED]


def name_of(value: str) -> str:
    """A parsed value in words."""
    marker, _, significance = value.partition(":")
    grade = CLOSED_LISTS["PolicySignificance"].get(significance, "principal or significant objective")
    return f"{CLOSED_LISTS['PolicyMarker'][marker]}: {grade}"


def _code(codelist: str, typed: str) -> str:
    code = SPELLINGS[codelist].get(spelling_key(typed), typed.strip())
    if code not in CLOSED_LISTS[codelist]:
        known = ", ".join(f"{each} ({name})" for each, name in CLOSED_LISTS[codelist].items())
        raise Refused(f"marker takes 7, or 7:2 for one significance. In place of {typed}, choose from {known}.")
    return code
