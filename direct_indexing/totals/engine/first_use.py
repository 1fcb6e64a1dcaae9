"""Lets totals answer on an installation that has indexed nothing yet."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from direct_indexing.cores import CORES
from iaticloud.search import get_solr
from solr import collections
from solr.errors import SolrError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def making_missing_cores(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function that reads the cores, so that it makes them and tries again if they do not exist."""

    @wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except SolrError:
            # Nothing has been indexed yet, or else Solr is down and says so again.
            if not collections.ensure(get_solr(), CORES):
                raise
            return function(*args, **kwargs)

    return guarded
