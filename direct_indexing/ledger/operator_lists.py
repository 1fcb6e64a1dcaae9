"""Applies the operator's two lists, of republishers and of excluded activities, to the entries."""

import hashlib

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from direct_indexing.ledger import pending
from direct_indexing.ledger.content import identity_of
from direct_indexing.models import Dataset, Entry, Exclusion, Marker, Publisher, Republisher

MARKER = "standing"


def lists_have_changed() -> bool:
    """Whether either list was edited after it was last applied."""
    return not Marker.objects.filter(name=MARKER, value=_version(*_lists())).exists()


@transaction.atomic
def apply_lists() -> None:
    """Set each entry's `republished` and `excluded`, and mark those that change, so that they are written again."""
    republishers, excluded = _lists()
    # While the lists stay the same, only an entry that has changed can come under one.
    entries = Entry.objects.all() if lists_have_changed() else pending.entries()
    for flag, applies in (("republished", published_by(republishers)), ("excluded", Q(identity__in=excluded))):
        pending.flag_changed(entries.filter(applies, **{flag: False}), flag, True)
        pending.flag_changed(entries.filter(**{flag: True}).exclude(applies), flag, False)
    Marker.objects.update_or_create(name=MARKER, defaults={"value": _version(republishers, excluded)})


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


def _lists() -> tuple[list[str], list[str]]:
    """Returns the republishers' references and the identities of the excluded activities."""
    return sorted(Republisher.objects.values_list("reference", flat=True)), sorted(exclusions())


def _version(republishers: list[str], excluded: list[str]) -> str:
    return hashlib.sha1(repr((republishers, excluded)).encode()).hexdigest()
