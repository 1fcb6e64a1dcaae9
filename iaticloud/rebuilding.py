"""Rebuilds cores from the database: fill new ones beside the live ones, check their counts, and swap them in.

Readers see the old cores until then. The caller holds a lock, so that only one rebuild of a core runs at a time.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from iaticloud.errors import Refused
from iaticloud.search import get_solr
from solr import collections
from solr.fields import Core, Document
from solr.writer import BatchWriter


def rebuild(
    cores: Sequence[Core],
    fill: Callable[[dict[str, str]], Mapping[str, int]],
    swapping: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Mapping[str, int]:
    """Replaces the cores, and returns how many documents each holds. If a count is wrong, it replaces none.

    `fill` is given each core's new collection. It writes and commits, and returns the counts that it expects.
    """
    solr = get_solr()
    with collections.staging(solr, cores, swapping) as targets:
        expected = fill(targets)
        for core, count in expected.items():
            found = solr.count(targets[core])
            if found != count:
                raise Refused(
                    f"The rebuilt {core} core holds {found} documents, not {count}. The live cores are unchanged."
                )
    return expected


def rebuild_from(core: Core, documents: Iterable[Document]) -> int:
    """Replaces one core with one that holds these documents, and returns their number."""

    def fill(targets: dict[str, str]) -> dict[str, int]:
        with BatchWriter(get_solr(), targets) as writer:
            writer.add(core.name, documents)
        get_solr().commit(targets[core.name])
        return {core.name: writer.counts[core.name]}

    return rebuild([core], fill)[core.name]


def is_outdated(*cores: Core) -> bool:
    """Returns whether any of the cores was built with another schema than this release's."""
    return bool(collections.outdated(get_solr(), cores))


def is_current(*cores: Core) -> bool:
    """Returns whether all the cores exist, with this release's schema."""
    return not collections.missing(get_solr(), cores) and not is_outdated(*cores)
