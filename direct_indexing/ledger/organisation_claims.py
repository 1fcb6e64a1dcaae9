"""Keeps what each dataset says about who organisations are. Only a dataset that changes is read again."""

import secrets
from collections.abc import Iterable

import orjson

from direct_indexing.ledger import content
from direct_indexing.models import Dataset, OrganisationClaims
from direct_indexing.organisations.claims import Claim, claims_in


def of_entries(keys: Iterable[str]) -> set[Claim]:
    """Returns the claims in the stored records of these entries."""
    claims: set[Claim] = set()
    for _, record in content.records(keys):
        claims |= claims_in(record)
    return claims


def after_change(dataset: Dataset, incoming: set[Claim], unchanged: list[str], outgoing: list[str]) -> set[Claim]:
    """Returns the dataset's claims once records that make the `incoming` ones replace the `outgoing` entries."""
    if len(outgoing) < len(unchanged) and of_entries(outgoing) <= incoming:
        # No claim is withdrawn, so there is no need to ask which of the other records make it.
        stored = OrganisationClaims.objects.filter(dataset=dataset).values_list("claims", flat=True).first()
        if stored:
            return incoming | {Claim(*claim) for claim in orjson.loads(stored)}
    return incoming | of_entries(unchanged)


def save(dataset: Dataset, claims: set[Claim]) -> None:
    """Replace the dataset's claims, unless they are the same. The caller holds a transaction."""
    text = orjson.dumps(sorted(map(tuple, claims))).decode()
    stored = OrganisationClaims.objects.filter(dataset=dataset)
    if stored.values_list("claims", flat=True).first() == text:
        return
    stored.delete()
    OrganisationClaims.objects.create(dataset=dataset, claims=text, stamp=secrets.randbits(40))
