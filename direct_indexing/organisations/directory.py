"""The identities of all organisations in the index.

The update that changes a claim works them out and stores them, and each process loads that once.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TypedDict

import orjson
from django.db.models import QuerySet

from direct_indexing.models import Dataset, Marker, OrganisationClaims, OrganisationDecision
from direct_indexing.money.organisations import organisation_key
from direct_indexing.organisations.claims import Claim
from direct_indexing.organisations.evidence import Evidence
from direct_indexing.organisations.joining import Identities, dac_forms
from direct_indexing.organisations.names import is_common, name_key
from direct_indexing.standard.identifiers import plain_identifier, plain_text
from iaticloud.remembering import remembered

# Raise it when the same claims would give other identities, so that the stored ones are not used.
RULES_VERSION = 4
# More references than this under one name are namesakes, or numbers from publishers' own books.
MOST_NAMESAKES = 6
# The markers that hold a digest of the published claims, and the version of the stored facts followed by them as JSON.
_CLAIMS, _STORED = "organisations", "directory"

Decisions = tuple[tuple[str, str], ...]  # each key, with the key that it is merged into or else nothing


class Facts(TypedDict):
    """What a directory answers from."""

    joined: dict[str, str]  # the key by which each goes, for only the keys that change
    reasons: dict[str, str]
    names: dict[str, list[str]]  # as `names_of` gives them, unless the key is the only one
    doubted_names: dict[str, list[str]]  # only those that are nobody else's
    doubts: list[tuple[str, str, str]]
    references: list[str]
    unreferenced: list[str]
    reporters: list[str]


class Directory:
    """Answers who is who. A key is a reference in capitals or a name, as `organisation_key` gives them."""

    def __init__(self, version: str, facts: Facts) -> None:
        self.version = version
        self.joined, self.reasons = facts["joined"], facts["reasons"]
        self._names, self._doubted_names, self._doubts = facts["names"], facts["doubted_names"], facts["doubts"]
        self._references, self._unreferenced = set(facts["references"]), set(facts["unreferenced"])
        self._reporters = set(facts["reporters"])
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
        key = self.key_of(key)
        if key in self._names:
            return self._names[key]
        return [key] if key in self._unreferenced else []

    def findable_names(self, key: str) -> list[str]:
        """The organisation's names, then any other that stands beside its reference and is nobody else's."""
        return [*self.names_of(key), *self._doubted_names.get(self.key_of(key), ())]

    def name_of(self, key: str) -> str:
        """The organisation's best name, or else its key."""
        return next(iter(self.names_of(key)), key)

    def is_reference(self, key: str) -> bool:
        """Whether the key is a reference, rather than a name."""
        if key in self.joined:
            return key not in self._unreferenced
        return key in self._references

    def reporting_keys(self, key: str) -> list[str]:
        """The keys under which the organisation is the reporter of anything."""
        return [each for each in self.keys_of(key) if each in self._reporters]

    def held_key(self, text: str) -> str | None:
        """The key that the data holds for a typed reference, or for a name that stands without one."""
        reference = organisation_key(text, "")
        for key in (organisation_key("", text), reference, *dac_forms(reference)):
            if key in self._references or key in self._unreferenced or key in self.joined:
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
        return sorted({self.key_of(key) for key in self._references | self._unreferenced})

    def merged(self) -> list[str]:
        """The keys of the organisations that have several."""
        return sorted(self._others)

    def candidates(self) -> list[tuple[str, str, str]]:
        """Pairs that may be one organisation: a key, the key to merge it into, and why. None is joined by itself."""
        pairs: dict[tuple[str, str], str] = {}
        for key, into, hint in (*self._doubts, *self._namesakes()):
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
    return _directory(*_wanted())


def publish_claims() -> None:
    """Let readers see the claims as they are now: once an update, not once a file. If none changed, nothing happens."""
    stamps = _claims().order_by("dataset").values_list("stamp", "dataset__publisher")
    claims = _digest(list(stamps))
    # First, so that no reader has to work them out.
    _store(*_wanted(claims))
    Marker.objects.update_or_create(name=_CLAIMS, defaults={"value": claims})


def publish_decisions() -> None:
    """Store the identities after a merge or a split. It shows without this, but each process would work it out."""
    _store(*_wanted())


def _claims() -> QuerySet[OrganisationClaims]:
    return OrganisationClaims.objects.exclude(dataset__status=Dataset.Status.REMOVED)


def _wanted(claims: str | None = None) -> tuple[str, Decisions]:
    """The version of the directory for these claims, or else the published ones, and the decisions that it heeds."""
    claims = claims or Marker.objects.filter(name=_CLAIMS).values_list("value", flat=True).first()
    decisions = tuple(OrganisationDecision.objects.order_by("key").values_list("key", "into"))
    return _digest([RULES_VERSION, claims, decisions]), decisions


def _digest(value: object) -> str:
    return hashlib.sha1(orjson.dumps(value)).hexdigest()


def _store(version: str, decisions: Decisions) -> None:
    if not Marker.objects.filter(name=_STORED, value__startswith=version).exists():
        value = version + orjson.dumps(_work_out(decisions)).decode()
        Marker.objects.update_or_create(name=_STORED, defaults={"value": value})


@remembered(latest=1)
def _directory(version: str, decisions: Decisions) -> Directory:
    stored = Marker.objects.filter(name=_STORED, value__startswith=version).first()
    if stored:
        return Directory(version, orjson.loads(stored.value.removeprefix(version)))
    return Directory(version, _work_out(decisions))


def _work_out(decisions: Decisions) -> Facts:
    evidence = Evidence()
    for publisher, claims in _claims().values_list("dataset__publisher__name", "claims").iterator():
        for claim in orjson.loads(claims):
            evidence.add(publisher, Claim(*claim))
    merges = {key: into for key, into in decisions if into}
    splits = [key for key, into in decisions if not into]
    identities = Identities(evidence, merges, splits)
    joined = {key: identities.key_of(key) for key in identities.reasons}
    return Facts(
        joined=joined,
        reasons={key: reason.value for key, reason in identities.reasons.items()},
        names=_names(identities, joined, evidence.unreferenced),
        doubted_names=_doubted_names(identities, evidence.unreferenced),
        doubts=identities.doubts,
        references=list(evidence.references),
        unreferenced=list(evidence.unreferenced),
        reporters=list(evidence.publishers),
    )


def _names(identities: Identities, joined: dict[str, str], unreferenced: Collection[str]) -> dict[str, list[str]]:
    """The names that stand beside each organisation's references, and then those of its keys that are names."""
    names = defaultdict(list, {key: list(naming.names) for key, naming in identities.namings.items() if naming.names})
    for key in (*{*names, *joined.values()}, *sorted(joined)):
        if key in unreferenced:
            names[joined.get(key, key)].append(key)
    return {key: _one_spelling_each(spellings) for key, spellings in names.items()}


def _one_spelling_each(names: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name_key(name), name)
    return list(spellings.values())


def _doubted_names(identities: Identities, unreferenced: Collection[str]) -> dict[str, list[str]]:
    namings = identities.namings
    taken = {name_key(name) for naming in namings.values() for name in naming.names}
    taken.update(map(name_key, unreferenced))
    doubted = {key: [name for name in each.doubted if name_key(name) not in taken] for key, each in namings.items()}
    return {key: names for key, names in doubted.items() if names}
