"""Applies the operator's two lists, of republishers and of excluded activities, to the entries."""

import hashlib

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Dataset, Entry, Exclusion, Marker, Publisher, Republisher

MARKER = "standing"


def lists_have_changed() -> bool:
    """Whether either list was edited after it was last applied."""
    return not Marker.objects.filter(name=MARKER, value=_version()).exists()


@transaction.atomic
def apply_lists() -> None:
    """Set each entry's `republished` and `excluded`, and mark those that change, so that they are written again."""
    # Taken before the lists, so that an edit in between is noticed next time.
    version = _version()
    # While the lists stay the same, only an entry that has changed can come under one.
    entries = Entry.objects.all() if lists_have_changed() else Entry.objects.filter(pending=True)
    _set_flag(entries, "republished", published_by(_republishers()))
    _set_flag(entries, "excluded", Q(identity__in=_excluded_identities()))
    Marker.objects.update_or_create(name=MARKER, defaults={"value": version})


def published_by(references: list[str]) -> Q:
    """Selects the activities that name one of these as their reporter, or that are in the files of one."""
    lowered = [reference.lower() for reference in references]
    in_their_files = Q(dataset__in=Dataset.objects.filter(publisher__in=publishers_known_as(lowered)).values("pk"))
    return Q(kind="activity") & (Q(reporter__in=lowered) | in_their_files)


def publishers_known_as(references: list[str]) -> QuerySet[Publisher]:
    """The publishers whose organisation identifier or short name, in lower case, is among `references`."""
    publishers = Publisher.objects.alias(lower_id=Lower("iati_id"), lower_name=Lower("name"))
    return publishers.filter(Q(lower_id__in=references) | Q(lower_name__in=references))


def exclusions() -> dict[str, Exclusion]:
    """Every exclusion, by the identity of its activity."""
    return {identity_of(exclusion.identifier): exclusion for exclusion in Exclusion.objects.all()}


def _set_flag(entries: QuerySet[Entry], flag: str, deserved: Q) -> None:
    entries.filter(deserved, **{flag: False}).update(**{flag: True}, pending=True)
    entries.filter(**{flag: True}).exclude(deserved).update(**{flag: False}, pending=True)


def _republishers() -> list[str]:
    return sorted(Republisher.objects.values_list("reference", flat=True))


def _excluded_identities() -> list[str]:
    return sorted(exclusions())


def _version() -> str:
    return hashlib.sha1(repr((_republishers(), _excluded_identities())).encode()).hexdigest()
