"""Keeps what each dataset says about who organisations are. Only a dataset that changes is read again."""

import secrets
from collections.abc import Iterable

import orjson

from direct_indexing.ledger import content
from direct_indexing.models import Dataset, OrganisationClaims
from direct_indexing.organisations.claims import Claim, claims_in
from iaticloud.storage.database import chunks


def of_entries(keys: Iterable[str]) -> set[Claim]:
    """Returns the claims in the stored records of these entries."""
    claims: set[Claim] = set()
    for _, record in content.records(keys):
        claims |= claims_in(record)
    return claims


def after_change(dataset: Dataset, incoming: set[Claim], unchanged: list[str], outgoing: list[str]) -> set[Claim]:
    """Returns the dataset's claims once records that make the `incoming` ones replace the `outgoing` entries."""
    stored = OrganisationClaims.objects.filter(dataset=dataset).values_list("claims", flat=True).first()
    if stored is None or len(outgoing) >= len(unchanged):
        return incoming | of_entries(unchanged)
    withdrawn = of_entries(outgoing) - incoming
    # Most claims are made by many records, so few must be read before each is found.
    for keys in chunks(unchanged, 10):
        if not withdrawn:
            break
        withdrawn -= of_entries(keys)
    return incoming | ({Claim(*claim) for claim in orjson.loads(stored)} - withdrawn)


def save(dataset: Dataset, claims: set[Claim]) -> None:
    """Replace the dataset's claims, unless they are the same. The caller holds a transaction."""
    text = orjson.dumps(sorted(map(tuple, claims))).decode()
    stored = OrganisationClaims.objects.filter(dataset=dataset)
    if stored.values_list("claims", flat=True).first() == text:
        return
    stored.delete()
    OrganisationClaims.objects.create(dataset=dataset, claims=text, stamp=secrets.randbits(40))
