"""The Solr that this installation uses: the one in SOLR_URL, or else its own."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from django.conf import settings

from iaticloud import registry
from solr.client import Solr
from solr.fields import Core
from solr.server import LocalClient, LocalSolr

Result = TypeVar("Result")


@cache
def local_solr() -> LocalSolr:
    """Returns the home's own Solr server, whether it is running or not."""
    return LocalSolr(settings.HOME / "solr", settings.CACHE, settings.SOLR_HEAP)


@cache
def get_solr() -> Solr:
    """Returns the client that this process shares."""
    layout = (settings.SOLR_PREFIX, settings.SOLR_SHARDS, settings.SOLR_REPLICAS)
    if settings.SOLR_URLS_WITH_PASSWORD:
        return Solr(settings.SOLR_URLS_WITH_PASSWORD, *layout)
    return LocalClient(local_solr(), *layout)


def solr_running(lingering: bool = True) -> AbstractContextManager[None]:
    """Returns a context in which Solr is up. Unless SOLR_URL is set, it starts the home's own.

    With `lingering`, that stays up for a while afterwards, so that the next command need not start it.
    """
    if settings.SOLR_URLS:
        return nullcontext()
    return local_solr().running(settings.SOLR_LINGER_SECONDS if lingering else 0)


def on_one_state(core: Core, search: Callable[[], Result]) -> Result:
    """Returns the result of a search that saw no two updates of the core and its relatives. It may run it again."""
    guard = _search_guards().get(core.name)
    return guard(core, search) if guard else search()


@cache
def _search_guards() -> dict[str, Callable[..., Any]]:
    return dict(registry.declared("guards", "SEARCH_GUARDS"))


def finish_stopped_work() -> None:
    """Let each app finish what a stopped process left half visible in Solr."""
    for finish in registry.declared("startup", "AT_START"):
        finish()


def prepare_for_command() -> None:
    """Let each app do what a site's workers would have done, so that a command that reads the cores can answer."""
    for prepare in registry.declared("startup", "BEFORE_COMMANDS"):
        prepare()
    finish_stopped_work()
