"""The identities of all organisations in the index. Each process keeps them until a claim or a decision changes."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

import orjson
from django.db.models import Count, Sum

from direct_indexing.models import Marker, OrganisationClaims, OrganisationDecision
from direct_indexing.money.organisations import organisation_key
from direct_indexing.organisations.claims import Claim
from direct_indexing.organisations.joining import Evidence, Identities, dac_forms
from direct_indexing.organisations.names import is_common, name_key
from direct_indexing.standard.identifiers import plain_identifier, plain_text

# More references than this under one name are namesakes, or numbers from publishers' own books.
MOST_NAMESAKES = 6
MARKER = "organisations"
_WORKING_OUT = threading.Lock()


class Directory:
    """Answers who is who. A key is a reference in capitals or a name, as `organisation_key` gives them."""

    def __init__(self, version: str, evidence: Evidence, identities: Identities) -> None:
        self.version = version
        self.reasons = identities.reasons
        self.joined = {key: identities.key_of(key) for key in identities.reasons}  # only the keys that change
        self._evidence, self._identities = evidence, identities
        self._others: dict[str, list[str]] = defaultdict(list)
        for key, into in sorted(self.joined.items()):
            self._others[into].append(key)

    def key_of(self, key: str) -> str:
        """The key by which the organisation goes."""
        return self.joined.get(key, key)

    def keys_of(self, key: str) -> list[str]:
        """Every key of the organisation, the one by which it goes first."""
        key = self.key_of(key)
        return [key, *self._others.get(key, ())]

    def keys_meant(self, text: str) -> list[str]:
        """Every key that a filter on a typed reference or name selects."""
        spellings = (text, plain_text(text), plain_identifier(text).upper(), self.held_key(text) or text)
        return list(dict.fromkeys(key for spelling in spellings for key in self.keys_of(spelling)))

    def names_of(self, key: str) -> list[str]:
        """One spelling of each of the organisation's names, the best first."""
        naming = self._identities.namings.get(self.key_of(key))
        unreferenced = [each for each in self.keys_of(key) if each in self._evidence.unreferenced]
        spellings: dict[str, str] = {}
        for name in (*(naming.names if naming else ()), *unreferenced):
            spellings.setdefault(name_key(name), name)
        return list(spellings.values())

    def findable_names(self, key: str) -> list[str]:
        """The organisation's names, then any other that stands beside its reference and is nobody else's."""
        naming = self._identities.namings.get(self.key_of(key))
        doubted = naming.doubted if naming else []
        return [*self.names_of(key), *(name for name in doubted if name_key(name) not in self._by_name)]

    def name_of(self, key: str) -> str:
        """The organisation's best name, or else its key."""
        return next(iter(self.names_of(key)), key)

    def is_reference(self, key: str) -> bool:
        """Whether the key is a reference, rather than a name."""
        if key in self.joined:
            return key not in self._evidence.unreferenced
        return key in self._evidence.references

    def reporting_keys(self, key: str) -> list[str]:
        """The keys under which the organisation is the reporter of anything."""
        return [each for each in self.keys_of(key) if each in self._evidence.publishers]

    def held_key(self, text: str) -> str | None:
        """The key that the data holds for a typed reference, or for a name that stands without one."""
        reference = organisation_key(text, "")
        for key in (organisation_key("", text), reference, *dac_forms(reference)):
            if key in self._evidence.references or key in self._evidence.unreferenced or key in self.joined:
                return key
        return None

    def named(self, text: str) -> list[str]:
        """The keys of the organisations that a typed reference or name stands for."""
        if key := self.held_key(text):
            return [self.key_of(key)]
        return sorted(self._by_name.get(name_key(text), ()))

    @cached_property
    def organisations(self) -> list[str]:
        """The key of each organisation."""
        return sorted({self.key_of(key) for key in self._evidence.references | self._evidence.unreferenced})

    def merged(self) -> list[str]:
        """The keys of the organisations that have several."""
        return sorted(self._others)

    def candidates(self) -> list[tuple[str, str, str]]:
        """Pairs that may be one organisation: a key, the key to merge it into, and why. None is joined by itself."""
        pairs: dict[tuple[str, str], str] = {}
        for key, into, hint in (*self._identities.doubts, *self._namesakes()):
            if self.key_of(key) != self.key_of(into):
                pairs.setdefault((self.key_of(key), self.key_of(into)), hint)
        return [(key, into, hint) for (key, into), hint in pairs.items()]

    def _namesakes(self) -> Iterator[tuple[str, str, str]]:
        for keys in self._by_name.values():
            if 1 < len(keys) <= MOST_NAMESAKES:
                best, *others = sorted(keys, key=self._standing)
                yield from ((key, best, "They share a name.") for key in others if not is_common(self.name_of(key)))

    def _standing(self, key: str) -> tuple[object, ...]:
        """Sorts a publisher first, then a reference with an agency's prefix, any other reference, and a name."""
        return not self.reporting_keys(key), not self.is_reference(key), "-" not in key, key

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        keys = defaultdict(set)
        for key in self.organisations:
            for name in self.names_of(key):
                keys[name_key(name)].add(key)
        keys.pop("", None)
        return keys


def current() -> Directory:
    """Returns the directory for the latest update and the operator's decisions."""
    claims = Marker.objects.filter(name=MARKER).values_list("value", flat=True).first()
    decisions = tuple(OrganisationDecision.objects.order_by("key").values_list("key", "into"))
    # One thread works it out while the others wait for the result.
    with _WORKING_OUT:
        return _directory(hashlib.sha1(repr((claims, decisions)).encode()).hexdigest(), decisions)


def publish_claims() -> None:
    """Have every process work the identities out again if any claim has changed: once an update, not once a file."""
    # New claims have a new random stamp, so the sum changes with them.
    claims = OrganisationClaims.objects.aggregate(count=Count("stamp"), stamps=Sum("stamp"))
    Marker.objects.update_or_create(name=MARKER, defaults={"value": repr(claims)})


@lru_cache(maxsize=1)
def _directory(version: str, decisions: tuple[tuple[str, str], ...]) -> Directory:
    evidence = Evidence()
    for publisher, claims in OrganisationClaims.objects.values_list("dataset__publisher__name", "claims").iterator():
        for claim in orjson.loads(claims):
            evidence.add(publisher, Claim(*claim))
    merges = {key: into for key, into in decisions if into}
    splits = [key for key, into in decisions if not into]
    return Directory(version, evidence, Identities(evidence, merges, splits))
