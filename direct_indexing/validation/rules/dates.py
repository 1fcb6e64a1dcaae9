"""Rules on the order of dates. A date that cannot be read is left to the schema check."""

from collections.abc import Sequence

from direct_indexing.validation.findings import Check, Element, Fault, Spot
from direct_indexing.validation.records import Record
from direct_indexing.validation.rules.declaring import ACTIVITY, ORGANISATION, Faults, Rule, error, rule
from direct_indexing.validation.rules.values import SECONDS_IN_A_DAY, moment

_LONGEST_BUDGET_DAYS = 365
_ORGANISATION_BUDGETS = (
    "total-budget",
    "recipient-country-budget",
    "recipient-org-budget",
    "recipient-region-budget",
    "total-expenditure",
)


def _activity_date(record: Record, kind: str) -> Element | None:
    for date in record.at("activity-date"):
        if date.get("type") == kind and date.get("iso-date") is not None:
            return date
    return None


def _first_dates(record: Record, path: str) -> dict[Element, Element]:
    """The first element with a date at a path, by its parent."""
    return {date.getparent(): date for date in reversed(record.at(path)) if date.get("iso-date") is not None}


def _periods(record: Record, path: str) -> dict[Element, tuple[Element, Element]]:
    """The start and the end of each element at a path that has both."""
    if not record.at(path):
        return {}
    starts, ends = _first_dates(record, f"{path}/period-start"), _first_dates(record, f"{path}/period-end")
    return {each: (starts[each], ends[each]) for each in record.at(path) if each in starts and each in ends}


def _span_faults(start: Element, end: Element, backwards: Check, too_long: Check | None = None) -> Faults:
    first, last = moment(start.get("iso-date")), moment(end.get("iso-date"))
    if first is None or last is None:
        return
    days = (last.seconds - first.seconds) // SECONDS_IN_A_DAY
    check = backwards if days < 0 else too_long
    if check and not 0 <= days <= _LONGEST_BUDGET_DAYS:
        yield Fault(check, [(end, "iso-date"), (start, "iso-date")], extra=first.is_missed or last.is_missed)


def _starts_before_it_ends(record: Record, check: Check, start_type: str, end_type: str) -> Faults:
    start, end = _activity_date(record, start_type), _activity_date(record, end_type)
    if start is not None and end is not None:
        yield from _span_faults(start, end, check)


def _periods_run_forwards(record: Record, *checks: Check, paths: Sequence[str]) -> Faults:
    for path in paths:
        for start, end in _periods(record, path).values():
            yield from _span_faults(start, end, *checks)


def _future_faults(record: Record, check: Check, elements: Sequence[Element], attribute: str) -> Faults:
    """The official Validator reads only the first of the dates, so the others are extras."""
    now, is_first = record.setting.now, True
    for element in elements:
        text = element.get(attribute)
        if text is None:
            continue
        date = moment(text)
        if date and date.seconds > now:
            yield Fault(check, [(element, attribute)], extra=date.is_missed or not is_first)
        is_first = False


def _has_happened(record: Record, check: Check, path: str, attribute: str) -> Faults:
    return _future_faults(record, check, record.at(path), attribute)


def _actual_date_has_happened(record: Record, check: Check, kind: str) -> Faults:
    dates = [date for date in record.at("activity-date") if date.get("type") == kind]
    return _future_faults(record, check, dates, "iso-date")


def _lines_are_valued_in_period(record: Record, check: Check) -> Faults:
    """The official Validator reads only a budget's first line."""
    for budget, (start, end) in _periods(record, "recipient-country-budget").items():
        first, last = moment(start.get("iso-date")), moment(end.get("iso-date"))
        for number, value in enumerate(budget.iterfind("budget-line/value[@value-date]")):
            date = moment(value.get("value-date"))
            if first and last and date and not first.seconds <= date.seconds <= last.seconds:
                spot: Spot = (value, "value-date")
                yield Fault(check, [spot], extra=number > 0 or first.is_missed or last.is_missed or date.is_missed)


def _backwards(id: str, category: str, subject: str) -> Check:
    message = f"The {subject} ends on {{value}}, before it starts on {{other}}."
    return error(id, category, "dateOrder", message, "Correct the start or the end, or swap them.")


def _future(id: str, category: str, subject: str, mend: str, kind: str = "dateOrder") -> Check:
    return error(id, category, kind, f"The {subject} {{value}} is in the future.", mend)


def _updated_rule(records: tuple[str, ...], id: str) -> Rule:
    mend = "Give the time of the last change, with its time zone."
    check = _future(id, "information", "time of the last update", mend, kind="dateNow")
    return rule(records, _has_happened, check, path="", attribute="last-updated-datetime")


_BACKWARDS = _backwards("8.6.3", "financial", "period")
_TOO_LONG = error(
    "7.5.3",
    "financial",
    "timeLimit",
    "The period from {other} to {value} is longer than a year.",
    "Split the amount into periods of a year or less.",
)
_OUTSIDE_PERIOD = error(
    "11.3.1",
    "financial",
    "betweenDates",
    "The budget line's value date {value} is outside the budget's period.",
    "Use a day within the period, such as its first.",
)
_FUTURE_START = _future("11.1.4", "iati", "actual start", "Make it a planned start, type 1, until it has happened.")
_FUTURE_END = _future("11.1.5", "iati", "actual end", "Make it a planned end, type 3, until it has happened.")
_FUTURE_TRANSACTION = _future(
    "11.2.1", "financial", "transaction's date", "Correct the date, or publish it as a planned disbursement."
)
_FUTURE_VALUE = _future("11.2.2", "financial", "transaction's value date", "Give the day on which it was valued.")

RULES = [
    _updated_rule(ACTIVITY, "11.1.1"),
    _updated_rule(ORGANISATION, "11.4.1"),
    rule(ACTIVITY, _starts_before_it_ends, _backwards("11.1.2", "iati", "plan"), start_type="1", end_type="3"),
    rule(ACTIVITY, _starts_before_it_ends, _backwards("11.1.3", "iati", "activity"), start_type="2", end_type="4"),
    rule(ACTIVITY, _actual_date_has_happened, _FUTURE_START, kind="2"),
    rule(ACTIVITY, _actual_date_has_happened, _FUTURE_END, kind="4"),
    rule(ACTIVITY, _has_happened, _FUTURE_TRANSACTION, path="transaction/transaction-date", attribute="iso-date"),
    rule(ACTIVITY, _has_happened, _FUTURE_VALUE, path="transaction/value", attribute="value-date"),
    rule(ACTIVITY, _periods_run_forwards, _BACKWARDS, paths=["planned-disbursement"]),
    rule(ACTIVITY, _periods_run_forwards, _BACKWARDS, _TOO_LONG, paths=["budget"]),
    rule(
        ACTIVITY, _periods_run_forwards, _backwards("8.6.1", "performance", "period"), paths=["result/indicator/period"]
    ),
    rule(ORGANISATION, _periods_run_forwards, _BACKWARDS, _TOO_LONG, paths=_ORGANISATION_BUDGETS),
    rule(ORGANISATION, _lines_are_valued_in_period, _OUTSIDE_PERIOD),
]
