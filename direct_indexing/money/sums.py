"""An activity's sums, its children's, and both together. No sum mixes currencies or counts a missing rate as 0."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum

from direct_indexing.money.amounts import Amount
from direct_indexing.money.budgets import REPLACED, REPLACED_SHARE
from direct_indexing.money.exchange import Exchange
from direct_indexing.reading.records import GROUPS, Record
from direct_indexing.standard.codes import CLOSED_LISTS

SCOPES = ("activity-aggregation", "child-aggregation", "activity-plus-child-aggregation")
_BY_TYPE = {code: name.lower().replace(" ", "_") for code, name in CLOSED_LISTS["TransactionType"].items()}
_UNTYPED = "untyped"
_PLANS = ("budget", "planned_disbursement")
CATEGORIES = (*_PLANS, *_BY_TYPE.values())
RELATED_BUDGET = tuple(f"period_{end}_{part}" for end in ("start", "end") for part in ("iso_date", "quarter"))

Sums = dict[str, float]  # by the ending of the field's name: value, value_usd and so on


def _counted(amounts: Iterable[Amount]) -> list[Amount]:
    """Those that have a value, with only what is left of each budget that a revised one replaces."""
    counted = []
    for amount in amounts:
        if amount.value is None or amount.member.get(REPLACED):
            continue
        if REPLACED_SHARE in amount.member:
            amount = amount._replace(value=amount.value * (1 - amount.member[REPLACED_SHARE]))
        counted.append(amount)
    return counted


def _by_category(amounts: Iterable[Amount], exchange: Exchange) -> dict[str, Sums]:
    grouped = defaultdict(list)
    for amount in amounts:
        category = amount.holder.name
        if category == "transaction":
            category = _BY_TYPE.get(amount.member.get("transaction_transaction_type_code", ""), _UNTYPED)
        grouped[category].append(amount)
    return {category: _sums(members, exchange.suffixes) for category, members in grouped.items()}


def _sums(amounts: Sequence[Amount], suffixes: Sequence[str]) -> Sums:
    values = [amount.value or 0.0 for amount in amounts]
    columns = zip(*[(amount.conversion.to_own, *amount.conversion.rates) for amount in amounts], strict=True)
    sums = {}
    for ending, rates in zip(("value", *(f"value_{suffix}" for suffix in suffixes)), columns, strict=False):
        if products := [value * rate for value, rate in zip(values, rates, strict=True) if rate is not None]:
            sums[ending] = fsum(products)
    return sums


def _added(*parts: Sums) -> Sums:
    if len(parts) == 1:
        return parts[0]
    return {ending: fsum([part.get(ending, 0.0) for part in parts]) for ending in set().union(*parts)}


def add_sums(
    activity: Record, own: Sequence[Amount], children: Sequence[Amount], currency: str, exchange: Exchange
) -> None:
    """Put on the activity its sums, the counts of values without a rate, and its children's budgets."""
    of_children = _counted(children)
    own_sums, child_sums = _by_category(_counted(own), exchange), _by_category(of_children, exchange)
    both = own_sums | {category: _added(own_sums.get(category, {}), sums) for category, sums in child_sums.items()}
    _add_aggregation(activity, "activity", own_sums, currency)
    _add_aggregation(activity, "child", child_sums, currency)
    _add_aggregation(activity, "activity_plus_child", both, currency)
    _add_element_sums(activity, own_sums)
    _count_unconverted(activity, "unconverted_values", [amount for amount in own if amount.value is not None], exchange)
    if of_children:
        _count_unconverted(activity, "child_unconverted_values", of_children, exchange)
    if related := [_related_budget(amount) for amount in of_children if amount.holder.name == "budget"]:
        activity.setdefault(GROUPS, {})["related_budget"] = related


def _add_aggregation(activity: Record, scope: str, by_category: dict[str, Sums], currency: str) -> None:
    for category, sums in by_category.items():
        if category == _UNTYPED:
            continue
        for ending, total in sums.items():
            activity[f"{scope}_aggregation_{category}_{ending}"] = total
        if "value" in sums:
            activity[f"{scope}_aggregation_{category}_currency"] = currency


def _add_element_sums(activity: Record, by_category: dict[str, Sums]) -> None:
    """The `.sum` fields, in which transactions of all types count together."""
    by_element = {name: by_category.get(name, {}) for name in _PLANS}
    by_element["transaction"] = _added(*(sums for name, sums in by_category.items() if name not in _PLANS))
    for name, sums in by_element.items():
        activity |= {f"{name}_{ending}_sum": total for ending, total in sums.items() if ending != "value"}


def _count_unconverted(activity: Record, field: str, amounts: Sequence[Amount], exchange: Exchange) -> None:
    activity[field] = 0
    endings = ("", *(f"_{suffix}" for suffix in exchange.suffixes[1:]), "_default_currency")
    for amount in amounts:
        if amount.conversion.reason or amount.conversion.to_own is None:
            for ending, rate in zip(endings, (*amount.conversion.rates, amount.conversion.to_own), strict=True):
                if rate is None:
                    activity[field + ending] = activity.get(field + ending, 0) + 1


def _related_budget(amount: Amount) -> Record:
    budget = {
        f"related_budget_{name}": amount.member[f"budget_{name}"]
        for name in RELATED_BUDGET
        if f"budget_{name}" in amount.member
    }
    if amount.value is not None and amount.conversion.to_own is not None:
        budget["related_budget_value"] = amount.value * amount.conversion.to_own
    return budget
