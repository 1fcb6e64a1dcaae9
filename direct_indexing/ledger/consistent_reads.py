"""Which published state of the IATI index is current, whether it is whole, and how to read from that state alone."""

import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from django.db import OperationalError

from direct_indexing.cores import CORES as DECLARED_CORES
from direct_indexing.ledger import index_state
from direct_indexing.ledger.index_state import CORES, Publication
from iaticloud.errors import IndexChanging
from iaticloud.rebuilding import is_outdated
from solr.errors import SolrRejected
from solr.fields import Core

Result = TypeVar("Result")

ATTEMPTS = 5
WAIT_SECONDS = 20
POLL_SECONDS = 0.05
_BEING_UPDATED = "The index is being updated. Ask again shortly."
_STOPPED = "An update of the index stopped part of the way. Ask again when it has been finished."
_OUTDATED = (
    "The index was built by an earlier release, and cannot answer this until it has been rebuilt. "
    "A running site does that by itself, and so do the commands `index`, `sync` and `verify --fix`."
)


@dataclass(frozen=True)
class IndexState:
    """One published state of the index, as far as some of its cores go."""

    _publication: Publication
    _cores: Sequence[str]

    @property
    def version(self) -> str:
        """Changes whenever an update is published or a core is cleared, so it can be the key of a cache."""
        return self._publication.version

    def is_whole(self) -> bool:
        """Asks Solr. False if a core was emptied, lost documents or awaits its first load, or an update has stopped."""
        return self._publication.is_whole(self._cores)


_being_read: ContextVar[IndexState | None] = ContextVar("state being read", default=None)


def current_state(cores: Sequence[str] = CORES) -> IndexState:
    """Returns the state that was published last. To read from it, use `read_one_state`."""
    return IndexState(index_state.current(), cores)


def read_one_state(read: Callable[[IndexState], Result], cores: Sequence[str] = CORES) -> Result:
    """Returns what `read` returns from a call during which the cores showed one state, which it is given.

    If an update is published meanwhile, `read` is called again. So it must do all its reading before it returns, and be
    safe to repeat. A call within another joins it. Raises `IndexChanging` if no one state can be had.
    """
    if outer := _being_read.get():
        return read(IndexState(outer._publication, cores))
    before = index_state.current()
    for attempt in range(ATTEMPTS):
        if attempt or before.switching:
            before = _await_one_state(cores)
        state = IndexState(before, cores)
        token = _being_read.set(state)
        try:
            result = read(state)
        except Exception as error:
            # A change can also make a read fail, as when a rebuild drops the collection under it.
            if _still_shows(before, cores):
                _refuse_if_outdated(error)
                raise
        else:
            if _still_shows(before, cores):
                return result
        finally:
            _being_read.reset(token)
    raise IndexChanging(_BEING_UPDATED)


def _refuse_if_outdated(error: Exception) -> None:
    """After an upgrade, Solr rejects a request for a field that the cores will have only once they are rebuilt."""
    was_rejected = isinstance(error, SolrRejected) or isinstance(error.__cause__, SolrRejected)
    if was_rejected and is_outdated(*DECLARED_CORES):
        raise IndexChanging(_OUTDATED) from error


def _still_shows(before: Publication, cores: Sequence[str]) -> bool:
    now = index_state.current()
    return now.version == before.version and _is_steady(now, cores)


def _is_steady(now: Publication, cores: Sequence[str]) -> bool:
    if now.switching and now.writer_is_alive():
        return False
    return not now.is_mixed(cores)


def _await_one_state(cores: Sequence[str]) -> Publication:
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        now = index_state.current()
        if _is_steady(now, cores):
            return now
        # The record is read again, since a writer that has just published is gone too.
        if now.is_stopped() and now == index_state.current():
            raise IndexChanging(_STOPPED)
        if time.monotonic() > deadline:
            raise IndexChanging(_BEING_UPDATED)
        time.sleep(POLL_SECONDS)


def search_one_state(core: Core, search: Callable[[], Result]) -> Result:
    """Runs a search of the core, and its joins to the activities, on one state."""
    try:
        return read_one_state(lambda state: search(), sorted({core.name, "activity"}))
    except OperationalError:
        # Search needs no database, and without one no update can begin to publish.
        return search()
