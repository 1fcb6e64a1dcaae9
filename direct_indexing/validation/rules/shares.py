"""Rules on the percentages that share an activity among sectors, places and budget items."""

from collections import defaultdict
from collections.abc import Sequence

from direct_indexing.standard.structure import BEFORE_2_03, SINCE_2_03
from direct_indexing.validation.findings import Check, Element, Fault
from direct_indexing.validation.records import Record, spots_of
from direct_indexing.validation.rules.declaring import ACTIVITY, Faults, Rule, error, rule, warning
from direct_indexing.validation.rules.values import by_vocabulary, lenient_number, plain_number

_WHOLE = 100
_PERCENTAGE = "percentage"


def _unstated(check: Check, group: Sequence[Element]) -> Faults:
    """Each of several must have a percentage."""
    lacking = [(element, "code") for element in group if element.get(_PERCENTAGE) is None]
    if lacking and len(group) > 1:
        yield Fault(check, lacking)


def _lone_part(check: Check, group: Sequence[Element]) -> Faults:
    """One alone must have no percentage, or 100."""
    if len(group) == 1 and plain_number(group[0].get(_PERCENTAGE, "100")) != _WHOLE:
        yield Fault(check, spots_of(group, _PERCENTAGE))


def _sum_of(group: Sequence[Element]) -> float:
    return sum(lenient_number(element.get(_PERCENTAGE, "")) for element in group)


def _wrong_sum(check: Check, group: Sequence[Element], extra: bool = False, others: float | None = None) -> Faults:
    """Several must add up to 100. `others` is the sum of any that share with the group."""
    if len(group) > 1 or others is not None:
        total = round(_sum_of(group) + (others or 0), 4)
        if total != _WHOLE:
            yield Fault(check, spots_of(group, _PERCENTAGE) or spots_of(group), extra, f"{total:.12g}")


def _sectors(record: Record, unstated: Check, wrong_sum: Check, lone: Check) -> Faults:
    for vocabulary, group in by_vocabulary(record.at("sector")).items():
        yield from _unstated(unstated, group)
        yield from _lone_part(lone, group)
        if vocabulary == "1":
            yield from _wrong_sum(wrong_sum, [sector for sector in group if sector.get(_PERCENTAGE) is not None])
        elif vocabulary:
            yield from _wrong_sum(wrong_sum, group, extra=True)


def _countries(record: Record, unstated: Check, wrong_sum: Check, lone: Check) -> Faults:
    if not record.at("recipient-region"):
        countries = record.at("recipient-country")
        yield from _unstated(unstated, countries)
        yield from _wrong_sum(wrong_sum, countries)
        yield from _lone_part(lone, countries)


def _regions(record: Record, *checks: Check) -> Faults:
    """The official Validator overlooks regions that leave their vocabulary to the default."""
    groups = defaultdict(list)
    for region in record.at("recipient-region"):
        groups[region.get("vocabulary", "1")].append(region)
    countries = record.at("recipient-country")
    of_countries = _sum_of(countries) if groups and countries else None
    for group in groups.values():
        stated = [region for region in group if region.get("vocabulary") is not None]
        seen_officially = {fault.check for fault in _region_faults(stated, of_countries, *checks)}
        for fault in _region_faults(group, of_countries, *checks):
            yield fault._replace(extra=fault.check not in seen_officially)


def _region_faults(regions: Sequence[Element], of_countries: float | None, *checks: Check) -> Faults:
    unstated, wrong_sum, lone = checks
    if regions:
        yield from _unstated(unstated, regions)
        yield from _wrong_sum(wrong_sum, regions, others=of_countries)
    if of_countries is None:
        yield from _lone_part(lone, regions)


def _budget_items(record: Record, unstated: Check, wrong_sum: Check, lone: Check) -> Faults:
    groups = defaultdict(list)
    for item in record.at("country-budget-items/budget-item"):
        groups[item.getparent().get("vocabulary")].append(item)
    groups.pop(None, None)
    for group in groups.values():
        if not spots_of(group, _PERCENTAGE):
            yield from _unstated(unstated, group)
        yield from _wrong_sum(wrong_sum, group)
        yield from _lone_part(lone, group)


def _within_bounds(record: Record, bounded: Check, not_negative: Check, paths: Sequence[str]) -> Faults:
    for path in paths:
        outside = [each for each in record.at(path) if not 0 <= lenient_number(each.get(_PERCENTAGE, "")) <= _WHOLE]
        if not outside:
            continue
        yield Fault(bounded, spots_of(outside, _PERCENTAGE))
        if negative := [each for each in outside if not lenient_number(each.get(_PERCENTAGE, "")) >= 0]:
            yield Fault(not_negative, spots_of(negative, _PERCENTAGE))


def _sharing_checks(number: str, category: str, one: str, several: str, is_advice: bool = False) -> list[Check]:
    """The three checks of one way of sharing, whose ids end in 1, 2 and 4."""
    wordings = (
        (1, "ifThen", f"The {one} {{value}} is one of several, and has no percentage.", "Give each a percentage."),
        (2, "strictSum", f"The percentages of the {several} add up to {{value}}.", "Make them add up to 100."),
        (4, "ifThen", f"The only {one} has the percentage {{value}}.", "Make it 100, or add the others."),
    )
    if is_advice:
        return [warning(f"{number}.{last}", category, *words, versions=SINCE_2_03) for last, *words in wordings]
    return [error(f"{number}.{last}", category, *words) for last, *words in wordings]


def _bounds_rule(number: str, category: str, *paths: str) -> Rule:
    mend = "Write a number from 0 to 100."
    outside, negative = "The percentage {value} is not from 0 to 100.", "The percentage {value} is not 0 or more."
    bounded = error(f"{number}.1", category, "range", outside, mend, versions=SINCE_2_03)
    not_negative = error(f"{number}.2", category, "range", negative, mend, versions=BEFORE_2_03)
    return rule(ACTIVITY, _within_bounds, bounded, not_negative, paths=paths)


RULES = [
    rule(ACTIVITY, _sectors, *_sharing_checks("2.1", "classifications", "sector", "sectors of one vocabulary")),
    rule(ACTIVITY, _countries, *_sharing_checks("3.1", "geo", "country", "countries")),
    rule(ACTIVITY, _regions, *_sharing_checks("3.4", "geo", "region", "countries and one vocabulary's regions")),
    rule(ACTIVITY, _budget_items, *_sharing_checks("7.9", "financial", "budget item", "budget items", is_advice=True)),
    _bounds_rule("12.1", "geo", "recipient-country", "recipient-region"),
    _bounds_rule("12.2", "financial", "capital-spend", "country-budget-items/budget-item"),
    _bounds_rule("12.3", "classifications", "sector"),
]
