"""Names for the codes in totals: from the codelists, or else as most activities give them."""

from collections.abc import Mapping
from datetime import datetime

from direct_indexing.ledger import codelists
from direct_indexing.ledger.index_state import LOCK, SHOWING_VALIDATION
from direct_indexing.money.shares import UNSPECIFIED
from direct_indexing.organisations import directory
from direct_indexing.organisations.names import is_damaged
from direct_indexing.search import asking
from direct_indexing.totals.dimensions import DIMENSIONS
from iaticloud.models import Run
from iaticloud.remembering import remembered, remembered_for_one_state


def names_of(dimension: str) -> Mapping[str, str]:
    """The names of a dimension's codes. Only a run changes them, so they are kept until the next has finished."""
    if DIMENSIONS[dimension].is_organisation:
        return _organisation_names(last_run(), directory.current())
    return _names_of(last_run(), dimension)


def listed_names(dimension: str) -> Mapping[str, str]:
    """The names that the codelists give a dimension's codes."""
    return _listed_names(last_run(), dimension)


def last_run() -> datetime | None:
    """When the latest run on the IATI data ended, which is the key of whatever is cached about that data."""
    runs = Run.objects.filter(area=LOCK).exclude(finished=None).exclude(kind=SHOWING_VALIDATION)
    return runs.values_list("finished", flat=True).first()


@remembered(latest=1)
def _organisation_names(as_of: datetime | None, known: directory.Directory) -> dict[str, str]:
    """By reference, and the same in every role. A publisher has the name that most of its activities give it."""
    names = _names_of(as_of, "receiver_org") | _names_of(as_of, "provider_org")
    names |= {key: known.name_of(key) for key in known.organisations if known.is_reference(key) and known.names_of(key)}
    for key, name in _names_of(as_of, "reporting_org").items():
        if not is_damaged(name) or key not in names:
            names[key] = name
    return names | {key: names[into] for key, into in known.joined.items() if key in names and into in names}


@remembered_for_one_state(latest=len(DIMENSIONS))
def _names_of(as_of: datetime | None, dimension: str) -> dict[str, str]:
    names = {}
    if DIMENSIONS[dimension].named_by_publishers:
        # The most common comes first, and so is the last to be set.
        for entry in reversed(asking.value_counts("activity", "stand_in_names", prefix=f"{dimension}\t")):
            parts = entry.split("\t")
            names[parts[1]] = parts[-1]
    return names | _listed_names(as_of, dimension) | {UNSPECIFIED: "Unspecified"}


@remembered_for_one_state(latest=len(DIMENSIONS))
def _listed_names(as_of: datetime | None, dimension: str) -> dict[str, str]:
    names = dict(DIMENSIONS[dimension].built_in_names)
    lists = codelists.current()
    for codelist in DIMENSIONS[dimension].codelists:
        names |= lists.get(codelist, {})
    return names
