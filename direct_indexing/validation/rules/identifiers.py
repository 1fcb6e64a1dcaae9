"""Rules on how activities and organisations are identified."""

import re
from collections.abc import Callable, Sequence

from direct_indexing.validation.findings import Check, Fault, Spot
from direct_indexing.validation.lists import ORG_ID_PREFIXES, PUBLISHER_IDS
from direct_indexing.validation.records import Record, spots_of
from direct_indexing.validation.rules.declaring import ACTIVITY, ORGANISATION, Faults, Rule, error, rule, warning
from direct_indexing.validation.rules.values import WHITE_SPACE
from direct_indexing.validation.source import value_at

_RESERVED_SIGN = re.compile(r"[/&|?]")
_LONGEST_PREFIX = 255
PROVIDERS = ("transaction/provider-org", "planned-disbursement/provider-org")
RECEIVERS = ("transaction/receiver-org", "planned-disbursement/receiver-org")
PARTICIPANTS = ("participating-org",)
OWNERS = ("other-identifier/owner-org",)


def _is_padded(value: str) -> bool:
    return value != value.strip(WHITE_SPACE)


def _where(spots: list[Spot], is_wrong: Callable[[str], object]) -> list[Spot]:
    return [spot for spot in spots if is_wrong(value_at(spot))]


def _other_identifiers(record: Record, kind: str) -> list[Spot]:
    return spots_of([other for other in record.at("other-identifier") if other.get("type") == kind], "ref")


def _is_registered(record: Record, spots: list[Spot]) -> bool:
    return any(value_at(spot) in record.setting.lists[PUBLISHER_IDS] for spot in spots)


def _differs_from_reporter(record: Record, check: Check) -> Faults:
    seen = set()
    for spot in record.spots("reporting-org", "ref") + record.spots("iati-identifier"):
        if value_at(spot) in seen:
            yield Fault(check, [spot])
            return
        seen.add(value_at(spot))


def _starts_with_reporter(record: Record, check: Check) -> Faults:
    reporters = record.spots("reporting-org", "ref")
    prefixes = tuple(f"{value_at(spot)}-" for spot in reporters + _other_identifiers(record, "B1"))
    if wrong := _where(record.spots("iati-identifier"), lambda identifier: not identifier.startswith(prefixes)):
        yield Fault(check, wrong + reporters)


def _reporter_has_known_prefix(record: Record, check: Check) -> Faults:
    reporters = record.spots("reporting-org", "ref")
    if _is_registered(record, reporters):
        return
    prefixes = record.setting.lists[ORG_ID_PREFIXES]
    if wrong := _where(reporters, lambda reference: "-".join(reference.split("-", 2)[:2]) not in prefixes):
        yield Fault(check, wrong)


def _identifier_has_no_reserved_sign(record: Record, check: Check) -> Faults:
    identifiers = record.spots("iati-identifier")
    wrong = _where(identifiers, _RESERVED_SIGN.search)
    registered = record.setting.lists[PUBLISHER_IDS]
    if wrong and not _where(identifiers, lambda identifier: registered.intersection(_prefixes_of(identifier))):
        yield Fault(check, wrong)


def _prefixes_of(identifier: str) -> list[str]:
    return [identifier[: hyphen.start()] for hyphen in re.finditer("-", identifier[:_LONGEST_PREFIX])]


def _record_has_no_reserved_sign(record: Record, check: Check, path: str, attribute: str) -> Faults:
    spots = record.spots(path, attribute)
    wrong = _where(spots, _RESERVED_SIGN.search)
    if wrong and not _is_registered(record, spots):
        yield Fault(check, wrong)


def _record_has_no_padding(record: Record, check: Check, path: str, attribute: str) -> Faults:
    if wrong := _where(record.spots(path, attribute), _is_padded):
        yield Fault(check, wrong)


def _other_identifiers_have_no_padding(record: Record, check: Check, kind: str) -> Faults:
    if wrong := _where(_other_identifiers(record, kind), _is_padded):
        yield Fault(check, wrong)


def _each_has_no_padding(record: Record, check: Check, paths: Sequence[str], attribute: str) -> Faults:
    for path in paths:
        for element in record.at(path):
            value = element.get(attribute)
            if value and _is_padded(value):
                yield Fault(check, [(element, attribute)])


def _each_reference_is_plain(record: Record, padded: Check, signed: Check, paths: Sequence[str]) -> Faults:
    registered = record.setting.lists[PUBLISHER_IDS]
    for path in paths:
        for element in record.at(path):
            reference = element.get("ref")
            if reference and _is_padded(reference):
                yield Fault(padded, [(element, "ref")])
            if reference and reference not in registered and _RESERVED_SIGN.search(reference):
                yield Fault(signed, [(element, "ref")])


def _padded(id: str, category: str, subject: str) -> Check:
    message = f"The {subject} {{value}} starts or ends with white space."
    return warning(id, category, "noSpaces", message, "Remove the spaces and line breaks around it.")


def _signed(id: str, category: str, subject: str) -> Check:
    message = f"The {subject} {{value}} has one of the signs / & | ? in it."
    return warning(id, category, "regexMatches", message, "Put a hyphen in the sign's place.", lists=(PUBLISHER_IDS,))


def _unknown_prefix(id: str) -> Check:
    message = "The reporting organisation's identifier {value} does not start with a known registration agency."
    mend = "Start it with your agency's code from org-id.guide, such as GB-COH."
    return warning(id, "identifiers", "startsWith", message, mend, lists=(ORG_ID_PREFIXES, PUBLISHER_IDS))


def _own(records: tuple[str, ...], number: str, category: str, subject: str, path: str, attribute: str) -> list[Rule]:
    """The two rules on an identifier that a record has once."""
    where = {"path": path, "attribute": attribute}
    return [
        rule(records, _record_has_no_padding, _padded(f"{number}.1", category, subject), **where),
        rule(records, _record_has_no_reserved_sign, _signed(f"{number}.13", category, subject), **where),
    ]


def _partners(number: str, category: str, role: str, paths: Sequence[str]) -> Rule:
    """The same two rules on the references of other organisations, each of which gets its own finding."""
    subject = f"{role} organisation's identifier"
    checks = _padded(f"{number}.1", category, subject), _signed(f"{number}.13", category, subject)
    return rule(ACTIVITY, _each_reference_is_plain, *checks, paths=paths)


def _linked(id: str, category: str, paths: Sequence[str], attribute: str) -> Rule:
    return rule(ACTIVITY, _each_has_no_padding, _padded(id, category, attribute), paths=paths, attribute=attribute)


def _unpadded(records: tuple[str, ...], check: Check, path: str, attribute: str = "") -> Rule:
    return rule(records, _record_has_no_padding, check, path=path, attribute=attribute)


_SAME_AS_REPORTER = error(
    "1.1.3",
    "identifiers",
    "unique",
    "The activity and its reporting organisation have the same identifier, {value}.",
    "Add a hyphen and your own code for the activity to the activity's identifier.",
)
_WRONG_PREFIX = warning(
    "1.1.21",
    "identifiers",
    "startsWith",
    "The activity's identifier {value} does not start with the reporting organisation's and a hyphen.",
    "Start it so, or name your earlier organisation identifier in an <other-identifier> of type B1.",
)
_REPORTER = "reporting organisation's identifier"

RULES = [
    rule(ACTIVITY, _differs_from_reporter, _SAME_AS_REPORTER),
    rule(ACTIVITY, _starts_with_reporter, _WRONG_PREFIX),
    rule(ACTIVITY, _reporter_has_known_prefix, _unknown_prefix("1.14.8")),
    rule(ACTIVITY, _identifier_has_no_reserved_sign, _signed("1.3.13", "identifiers", "activity's identifier")),
    _unpadded(ACTIVITY, _padded("1.3.1", "identifiers", "activity's identifier"), "iati-identifier"),
    _unpadded(ACTIVITY, _padded("1.7.1", "relations", "related activity's identifier"), "related-activity", "ref"),
    *_own(ACTIVITY, "1.14", "identifiers", _REPORTER, "reporting-org", "ref"),
    rule(ACTIVITY, _other_identifiers_have_no_padding, _padded("1.16.1", "identifiers", "other identifier"), kind="B1"),
    rule(ACTIVITY, _other_identifiers_have_no_padding, _padded("1.6.1", "identifiers", "other identifier"), kind="A3"),
    _partners("1.8", "participating", "participating", PARTICIPANTS),
    _partners("1.10", "financial", "providing", PROVIDERS),
    _partners("1.11", "identifiers", "owning", OWNERS),
    _partners("1.15", "financial", "receiving", RECEIVERS),
    _linked("1.4.1", "financial", PROVIDERS, "provider-activity-id"),
    _linked("1.5.1", "financial", RECEIVERS, "receiver-activity-id"),
    _linked("1.9.1", "participating", PARTICIPANTS, "activity-id"),
    rule(ORGANISATION, _reporter_has_known_prefix, _unknown_prefix("1.18.8")),
    *_own(ORGANISATION, "1.12", "organisation", "organisation's identifier", "organisation-identifier", ""),
    *_own(ORGANISATION, "1.18", "identifiers", _REPORTER, "reporting-org", "ref"),
    _unpadded(
        ORGANISATION,
        _padded("1.17.1", "organisation", "recipient's identifier"),
        "recipient-org-budget/recipient-org",
        "ref",
    ),
]
