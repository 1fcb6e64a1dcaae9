"""What an activity's policy markers say of it, for filtering and for searching."""

from direct_indexing.reading.records import Record, group
from direct_indexing.standard.codes import CLOSED_LISTS

_STANDARD_VOCABULARY = "1"
_STANDARD_MARKERS = CLOSED_LISTS["PolicyMarker"]
_NOT_TARGETED = "0"
_NO_SIGNIFICANCE = "n"


def add_marker_fields(activity: Record) -> None:
    """Add the Standard's markers as `code__significance`, and the words of every marker that the activity targets."""
    combined, words = [], []
    for marker in group(activity, "policy_marker"):
        significance = significance_of(marker)
        if code := standard_marker(marker):
            combined.append(f"{code}__{significance}"[:1000])
            if code != marker["policy_marker_code"]:
                marker["policy_marker_name"] = _STANDARD_MARKERS[code]
        if significance != _NOT_TARGETED:
            words += _words(marker)
    if combined:
        activity["policy_marker_combined"] = combined
    if words:
        activity["policy_marker_words"] = words


def standard_marker(marker: Record) -> str | None:
    """The marker's code, if it is one of the Standard's."""
    code = _without_padding(marker.get("policy_marker_code", ""))
    is_standard = marker["policy_marker_vocabulary"] == _STANDARD_VOCABULARY and code in _STANDARD_MARKERS
    return code if is_standard else None


def significance_of(marker: Record) -> str:
    """The code of the marker's significance, or `n` if it states none."""
    return _without_padding(marker.get("policy_marker_significance", _NO_SIGNIFICANCE))


def _without_padding(code: str) -> str:
    """`07` is 7, and `0.0` is 0."""
    whole = code.removesuffix(".0")
    return whole.lstrip("0") or whole[:1]


def _words(marker: Record) -> list[str]:
    narratives = [each.get("policy_marker_narrative") for each in (marker, *group(marker, "policy_marker_narrative"))]
    return [text for text in dict.fromkeys((marker.get("policy_marker_name"), *narratives)) if text]
