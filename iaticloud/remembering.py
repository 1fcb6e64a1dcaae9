"""A cache for work that takes long enough for many requests to want it at once."""

import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from cachetools import LRUCache, cached

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def remembered(latest: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Like `lru_cache`, except that one thread works a result out while any others that want it wait."""
    return cached(LRUCache(latest), condition=threading.Condition(), info=True)
