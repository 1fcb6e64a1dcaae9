"""Caches for work that takes long enough for many requests to want it at once."""

import threading
from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache, cached

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remembered(
    latest: int, weight: Callable[[Any], int] | None = None
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Like `lru_cache`, except that one thread works a result out while any others that want it wait.

    With `weight`, a result counts as that many of the `latest`.
    """
    return cached(LRUCache(latest, weight), condition=threading.Condition(), info=True)


def remembered_for_one_state(
    latest: int, weight: Callable[[Any], int] | None = None
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """For a function whose first argument stands for the state of the data. When that changes, all is forgotten."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        @remembered(latest=1)
        def in_state(state: object) -> Callable[..., Result]:
            return remembered(latest, weight)(partial(function, state))

        @wraps(function)
        def recall(state: object, *arguments: object) -> Result:
            return in_state(state)(*arguments)

        return recall

    return decorate
