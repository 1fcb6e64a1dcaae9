"""Rules on results and their indicators."""

import math

from direct_indexing.standard.structure import SINCE_2_03
from direct_indexing.validation.findings import Check, Fault
from direct_indexing.validation.records import Record, has_child
from direct_indexing.validation.rules.declaring import ACTIVITY, Faults, Rule, error, rule, warning
from direct_indexing.validation.rules.values import plain_number

_COUNTED_MEASURES = ("1", "2", "3", "4")
_QUALITATIVE_MEASURE = "5"


def _references_are_on_one_level(record: Record, check: Check) -> Faults:
    referring = {reference.getparent() for reference in record.at("result/reference")}
    if referring:
        for indicator in record.at("result/indicator"):
            if indicator.getparent() in referring and has_child(indicator, "reference"):
                yield Fault(check, [(indicator.findall("reference")[0], "code")])


def _values_suit_measure(record: Record, absent: Check, wordy: Check, needless: Check, path: str) -> Faults:
    for element in record.at(path):
        indicator = element.getparent()
        if indicator.tag == "period":
            indicator = indicator.getparent()
        measure, value = indicator.get("measure"), element.get("value")
        if measure in _COUNTED_MEASURES and value is None:
            yield Fault(absent, [(element, "value")])
        if measure in _COUNTED_MEASURES and math.isnan(plain_number(value)):
            yield Fault(wordy, [(element, "value")])
        if measure == _QUALITATIVE_MEASURE and value is not None:
            yield Fault(needless, [(element, "value")])


def _measure_rule(number: str, path: str) -> Rule:
    subject = path.rpartition("/")[2]
    absent = error(
        f"{number}.1",
        "performance",
        "atLeastOne",
        f"The {subject} of an indicator that is measured in numbers has no value.",
        f"Add the value, or leave the {subject} out until it is known.",
        versions=SINCE_2_03,
    )
    wordy = warning(
        f"{number}.2",
        "performance",
        "ifThen",
        f"The {subject} value {{value}} is not a number.",
        "Write a plain number, and put units and remarks in the <comment>.",
        versions=SINCE_2_03,
    )
    needless = warning(
        f"{number}.3",
        "performance",
        "ifThen",
        f"The {subject} of a qualitative indicator has the value {{value}}.",
        "Move it to the <comment>, or correct the indicator's measure.",
        versions=SINCE_2_03,
    )
    return rule(ACTIVITY, _values_suit_measure, absent, wordy, needless, path=path)


_REFERRED_TWICE = error(
    "8.11.1",
    "performance",
    "noMoreThanOne",
    "The indicator has the reference {value}, and its result has a reference too.",
    "Keep the references of either the result or its indicators.",
)

RULES = [
    rule(ACTIVITY, _references_are_on_one_level, _REFERRED_TWICE),
    _measure_rule("8.8", "result/indicator/baseline"),
    _measure_rule("8.9", "result/indicator/period/target"),
    _measure_rule("8.10", "result/indicator/period/actual"),
]
