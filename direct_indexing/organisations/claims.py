"""What one record says about who organisations are."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from direct_indexing.money.organisations import LONGEST_KEY, organisation_key, reporter_of
from direct_indexing.organisations.names import is_common
from direct_indexing.reading.records import Record, group
from direct_indexing.standard.identifiers import plain_text

_PREVIOUS_REFERENCE = "B1"  # in the codelist OtherIdentifierType
_PARTIES = {
    "transaction": ("transaction_provider_org", "transaction_receiver_org"),
    "participating_org": ("participating_org",),
    "planned_disbursement": ("planned_disbursement_provider_org", "planned_disbursement_receiver_org"),
    "recipient_org_budget": ("recipient_org_budget_recipient_org",),
}


class Says(StrEnum):
    OWN = "own"  # the reporter has this reference and name
    NAMED = "named"  # some organisation has this reference, this name, or both
    FORMER = "former"  # the reporter once had this reference


class Claim(NamedTuple):
    says: str
    reporter: str  # the key of the organisation that says so
    reference: str  # empty if none identifies the organisation
    name: str
    country: str = ""  # where the activity is, if the name is one that each country has


def claims_in(record: Record) -> set[Claim]:
    """The distinct claims of an activity or an organisation."""
    reporter = reporter_of(record).key
    claims = set(_of_the_reporter(record, reporter))
    parties = {
        (member.get(f"{party}_ref", ""), member.get(f"{party}_narrative", ""))
        for element, roles in _PARTIES.items()
        for member in group(record, element)
        for party in roles
    }
    parties.add((record.get("organisation_identifier", ""), record.get("name_narrative", "")))
    for written_reference, written_name in parties:
        reference, name = organisation_key(written_reference, ""), organisation_key("", written_name)
        if name and is_common(name):
            claims.update(Claim(Says.NAMED, reporter, reference, name, country) for country in _countries(record))
        elif reference or name:
            claims.add(Claim(Says.NAMED, reporter, reference, name))
    return claims


def _of_the_reporter(record: Record, reporter: str) -> Iterator[Claim]:
    reference = organisation_key(record.get("reporting_org_ref", ""), "")
    for narrative in (record, *group(record, "reporting_org_narrative")):
        name = plain_text(narrative.get("reporting_org_narrative", ""))[:LONGEST_KEY]
        if reference or name:
            yield Claim(Says.OWN, reporter, reference, name)
    if not reference or record.get("reporting_org_secondary_reporter"):
        return
    for other in group(record, "other_identifier"):
        if other.get("other_identifier_type") != _PREVIOUS_REFERENCE:
            continue
        former = organisation_key(other.get("other_identifier_ref", ""), "")
        owner = organisation_key(other.get("other_identifier_owner_org_ref", ""), "")
        if former and former != reference and owner in ("", reference, former):
            yield Claim(Says.FORMER, reporter, former, "")


def _countries(record: Record) -> set[str]:
    codes = {each.get("recipient_country_code", "") for each in group(record, "recipient_country")}
    codes.update(each.get("transaction_recipient_country_code", "") for each in group(record, "transaction"))
    return codes - {""} or {""}
