"""The lists that checks compare values with."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property

import orjson

# These two stand beside the Standard's codelists.
ORG_ID_PREFIXES = "org_id_prefixes"
PUBLISHER_IDS = "publisher_ids"


class Lists:
    """The values on each list that is at hand, by the list's name."""

    def __init__(self, values: Mapping[str, Iterable[str]]) -> None:
        self._values = {name: frozenset(listed) for name, listed in values.items()}

    def __getitem__(self, name: str) -> frozenset[str]:
        """The values on a list. A missing list has none."""
        return self._values.get(name, frozenset())

    def version_of(self, *names: str) -> str:
        """Returns twelve characters that change when any of these lists does."""
        content = orjson.dumps([(name, sorted(self[name])) for name in sorted(names)])
        return hashlib.sha1(content).hexdigest()[:12]

    @cached_property
    def fingerprint(self) -> str:
        """The version of all the lists together."""
        return self.version_of(*self._values)

    @cached_property
    def prefixes_version(self) -> str:
        """The version of the prefixes of organisation identifiers, or nothing without them."""
        return self.version_of(ORG_ID_PREFIXES) if self[ORG_ID_PREFIXES] else ""
