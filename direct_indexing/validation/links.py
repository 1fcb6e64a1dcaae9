"""Links to activities that cannot be found: 1000.0.1 to 1000.0.6."""

from collections.abc import Iterator

from direct_indexing.standard.structure import SINCE_2_02, VERSIONS
from direct_indexing.validation.findings import ADVISORY, Check, Fault
from direct_indexing.validation.records import Record


def _link(number: int, path: str, attribute: str, versions: tuple[str, ...] = VERSIONS) -> tuple[Check, str, str]:
    message = f"The activity {{value}} in {path}/@{attribute} is neither in this file nor in the index."
    mend = "Copy the identifier exactly from the other activity, or ask its publisher to publish it."
    return Check(f"1000.0.{number}", ADVISORY, "identifiers", "link", message, mend, versions), path, attribute


_LINKS = (
    _link(1, "participating-org", "activity-id", SINCE_2_02),
    _link(2, "planned-disbursement/provider-org", "provider-activity-id", SINCE_2_02),
    _link(3, "planned-disbursement/receiver-org", "receiver-activity-id", SINCE_2_02),
    _link(4, "transaction/provider-org", "provider-activity-id"),
    _link(5, "transaction/receiver-org", "receiver-activity-id"),
    _link(6, "related-activity", "ref"),
)
CHECKS = tuple(check for check, _, _ in _LINKS)


def unresolved(record: Record, identifiers: set[str]) -> Iterator[Fault]:
    """Yields the record's links to none of these identifiers. The rest of the file, or the index, may resolve them."""
    for check, path, attribute in _LINKS:
        for element in record.at(path):
            target = element.get(attribute)
            if target and target not in identifiers:
                yield Fault(check, [(element, attribute)], value=target)
