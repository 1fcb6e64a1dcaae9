"""What each web process works out when the index has changed, ahead of its visitors."""

from collections.abc import Callable, Hashable

from direct_indexing.ledger.consistent_reads import current_state, read_one_state
from direct_indexing.organisations import directory
from direct_indexing.search import asking
from direct_indexing.totals import code_names, name_lookup, suggestions
from direct_indexing.totals.dimensions import DIMENSIONS
from direct_indexing.totals.engine import sums
from iaticloud.stack.keeping_warm import Warmer, make_front_page

_NAMED = [name for name, dimension in DIMENSIONS.items() if dimension.codelists or dimension.is_organisation]


def _version() -> Hashable:
    return current_state().version, code_names.last_run(), directory.current().version


def _names() -> None:
    for dimension in _NAMED:
        code_names.names_of(dimension)


def _searchers() -> None:
    """Solr opens a core's files anew at the first search after a commit."""
    for core in ("activity", "transaction", "budget", "result"):
        asking.select(core, {"q": "*:*", "rows": 1})


def _names_in_filters() -> None:
    """Not organisations' names, which few filters use, and which take seconds and much memory in a large index."""
    for dimension in _NAMED:
        if not DIMENSIONS[dimension].is_organisation:
            name_lookup.is_a_name(dimension, "")


def _on_one_state(step: Callable[[], object]) -> Callable[[], None]:
    def guarded() -> None:
        # Until something is published there may be no cores, and a total would make them.
        if current_state().version:
            read_one_state(lambda state: step())

    return guarded


# What most requests need comes first.
_STEPS = (
    _searchers,
    sums.prepare,
    _names,
    sums.ask_recent_again,
    make_front_page,
    _names_in_filters,
    suggestions.prepare,
)
WARMERS = [Warmer(_version, [_on_one_state(step) for step in _STEPS])]
