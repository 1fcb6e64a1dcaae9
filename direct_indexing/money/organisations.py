"""What identifies an organisation. Every total by reporter, provider or receiver goes by `organisation_key`."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from direct_indexing.reading.records import Record
from direct_indexing.standard.codes import CLOSED_LISTS, INCOMING_TYPES, OUTGOING_TYPES, SPELLINGS, spelling_key
from direct_indexing.standard.identifiers import plain_identifier, plain_text

LONGEST_KEY = 300
_LONGEST_NAME = 1000
_PROVIDER_FIELDS = ("transaction_provider_org_ref", "transaction_provider_org_narrative")
_RECEIVER_FIELDS = ("transaction_receiver_org_ref", "transaction_receiver_org_narrative")

# The DAC's channel codes that stand for a kind of organisation, such as 12000, "Recipient Government".
_KIND_OF_ORGANISATION = re.compile(
    r"(XM-DAC-|DAC-)?([1-9]\d(000|999)|1[12]00[1-4]|41[1-7]00|6[1-3]0(0\d|10))", re.ASCII
)
# These head a family of channel codes too, but each is one institution: the EU, IMF, World Bank and WTO.
_INSTITUTIONS = ("42000", "43000", "44000", "45000")
_FILLER_NUMBER = re.compile(r"\d{0,2}|0+|9+|X+")
# As `spelling_key` gives them. These stand where a value is missing, in a reference or a name.
_NO_VALUE = frozenset(
    ("", "na", "nan", "nil", "none", "null", "notapplicable", "notavailable", "undefined", "unknown", "unspecified")
)
# A reference in words, without a digit, that has one of these is a remark: "No identifier", "Name withheld".
_REMARK_WORDS = frozenset(
    """
    ANONYMOUS CONFIDENTIAL EXCLUDED MISC MISCELLANEOUS MISSING MULTIPLE NO NON NON-IATI NOT OTHER OTHERS PENDING
    REDACTED TBA TBC TBD UNDISCLOSED UNKNOWN UNREGISTERED VARIOUS WITHHELD
    """.split()
)


class Organisation(NamedTuple):
    key: str  # empty if nothing identifies it
    name: str


@lru_cache(maxsize=8192)
def organisation_key(reference: str, name: str) -> str:
    """The reference in capitals, if it identifies one organisation; or else the name; or else nothing."""
    reference = plain_identifier(reference).upper()
    if is_identifying(reference):
        return reference[:LONGEST_KEY]
    if spelling_key(name) in _NO_VALUE:
        return ""
    return plain_text(name)[:LONGEST_KEY]


def is_identifying(reference: str) -> bool:
    """Whether a plain reference in capitals names one organisation, rather than a kind of them or a gap."""
    if _KIND_OF_ORGANISATION.fullmatch(reference):
        return reference.endswith(_INSTITUTIONS)
    spelling = spelling_key(reference)
    if spelling in _NO_VALUE or _FILLER_NUMBER.fullmatch(spelling.upper()):
        return False
    has_digit = any(character.isdigit() for character in reference)
    return has_digit or _REMARK_WORDS.isdisjoint(reference.split())


def reporter_of(activity: Record) -> Organisation:
    """The organisation that reports an activity."""
    name = activity.get("reporting_org_narrative", "")[:_LONGEST_NAME]
    return Organisation(organisation_key(activity.get("reporting_org_ref", ""), name), name)


def reporter_type(activity: Record) -> str | None:
    """The code of the reporter's type, which some give by its name. None if it is not one of the Standard's."""
    written = activity.get("reporting_org_type", "")
    if written in CLOSED_LISTS["OrganisationType"]:
        return written
    return SPELLINGS["OrganisationType"].get(spelling_key(written))


def provider_of(transaction: Record, reporter: Organisation) -> Organisation:
    """Who pays. The schema says that an omitted provider of outgoing money is the reporter."""
    return _party(transaction, _PROVIDER_FIELDS, OUTGOING_TYPES, reporter)


def receiver_of(transaction: Record, reporter: Organisation) -> Organisation:
    """Who is paid. The schema says that an omitted receiver of incoming money is the reporter."""
    return _party(transaction, _RECEIVER_FIELDS, INCOMING_TYPES, reporter)


def planned_parties(planned: Record, reporter: Organisation) -> tuple[str, str]:
    """The keys of a planned disbursement's provider, which is the reporter if none is named, and of its receiver."""
    provider = named_in(planned, "planned_disbursement_provider_org", reporter)
    return provider.key or reporter.key, named_in(planned, "planned_disbursement_receiver_org", reporter).key


def named_in(member: Record, element: str, reporter: Organisation) -> Organisation:
    """The organisation that an element such as `participating_org` names."""
    name = member.get(f"{element}_narrative", "")[:_LONGEST_NAME]
    return _identified(member.get(f"{element}_ref", ""), name, reporter)


def _party(
    transaction: Record, fields: tuple[str, str], reporter_types: Collection[str], reporter: Organisation
) -> Organisation:
    """In transactions of `reporter_types`, an omitted party is the reporter."""
    reference, name = transaction.get(fields[0], ""), transaction.get(fields[1], "")
    if not reference and not name and transaction.get("transaction_transaction_type_code") in reporter_types:
        return reporter
    return _identified(reference, name[:_LONGEST_NAME], reporter)


# An activity's transactions name the same few parties over and over.
@lru_cache(maxsize=1024)
def _identified(reference: str, name: str, reporter: Organisation) -> Organisation:
    """One that goes by its name, and has the reporter's, is the reporter."""
    key = organisation_key(reference, name)
    if key and key.casefold() == plain_text(reporter.name).casefold():
        return reporter
    return Organisation(key, name)
