"""Splits an activity's transactions and effective plans into rows of one place, one sector and one quarter."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from direct_indexing.money import budgets, organisations, shares
from direct_indexing.money.amounts import Amount
from direct_indexing.money.classification import DAC_GROUPS, Classification, humanitarian_flag
from direct_indexing.money.sectors import is_humanitarian
from direct_indexing.money.shares import DAC, NO_SHARES, UNSPECIFIED, Period, Shares
from direct_indexing.reading.records import GROUPS, LINE, Finding, Record, group
from direct_indexing.reading.values import first_plausible, quarter_of
from direct_indexing.standard.codes import Codelists
from direct_indexing.standard.identifiers import plain_text
from solr.fields import Document

BUDGET, PLANNED = "budget", "planned"  # the types of the rows that are not from transactions
_PLANNED_ELEMENT = "planned_disbursement"
_TYPE = "transaction_transaction_type_code"
_OUTGOING_COMMITMENT, _INCOMING_COMMITMENT = "2", "11"
# Places times sectors times quarters can turn a small activity into any number of rows. Once it has this many, each
# further value gets few: enough for every country, or for every quarter of the longest period.
MOST_ROWS = 1_000_000
ROWS_BEYOND = 250
_UNSPLIT = NO_SHARES._replace(repair="too finely split")
# What totals call a code, the element that has it, and the vocabularies that totals use.
_NAMED_IN_ACTIVITY = [("sector", "sector", (DAC, DAC_GROUPS)), ("country", "recipient_region", (DAC,))]
_NAMED_IN_TRANSACTION = [(what, f"transaction_{element}", used) for what, element, used in _NAMED_IN_ACTIVITY]
When = tuple[int | None, int | None, float]  # year, quarter and share


class Splitter:
    """Splits one activity. `vocabulary` is that of the sectors, and `codelists` may hold codes newer than ours."""

    def __init__(
        self, activity: Record, amounts: Sequence[Amount], vocabulary: str = DAC, codelists: Codelists | None = None
    ) -> None:
        self.activity = activity
        self.transactions = [amount for amount in amounts if amount.holder.name == "transaction"]
        self.budgets = [amount for amount in amounts if amount.holder.name == BUDGET]
        self.planned = [amount for amount in amounts if amount.holder.name == _PLANNED_ELEMENT]
        self.unsplit = 0  # values that `rows` has not split in full
        self.classification = Classification(activity, codelists or {}, vocabulary)
        self._reporter = organisations.reporter_of(activity)
        self._rows_left = MOST_ROWS

    def findings(self) -> Iterator[Finding]:
        """What the split could not use as published."""
        yield from self.classification.findings()
        # The Standard lets a planned disbursement have no end.
        with_end = (amount for amount in self.planned if shares.ends_of(amount.member, _PLANNED_ELEMENT)[1])
        for amount in (*self.budgets, *with_end):
            if not shares.period_of(amount.member, amount.holder.name):
                text = " to ".join(end[:10] for end in shares.ends_of(amount.member, amount.holder.name))
                action = f"not spread: counted whole in {_booked(amount)[0] or 'no year'}"
                yield Finding("unusable period", amount.member[LINE], amount.holder.dotted, text, action)

    @cached_property
    def budget_sectors(self) -> Shares:
        """How each budget and planned disbursement divides between sectors."""
        return self.classification.sectors or self._as_committed(self.classification.own_sectors)

    @cached_property
    def _budget_places(self) -> Shares:
        return self.classification.places or self._as_committed(self.classification.own_places)

    def _as_committed(self, shares_of: Callable[[Record], Shares | None]) -> Shares:
        """For an activity that names places or sectors on its transactions alone."""
        for commitment in (_OUTGOING_COMMITMENT, _INCOMING_COMMITMENT):
            weights = [
                (code, share * (amount.value or 0) * (amount.conversion.rates[0] or 0))
                for amount in self.transactions
                if amount.member.get(_TYPE) == commitment
                for code, share in (shares_of(amount.member) or NO_SHARES).parts
            ]
            found = shares.scaled(weights)
            if found != NO_SHARES:
                return found
        return NO_SHARES

    def rows(
        self, key: str, shared: Document, suffixes: Sequence[str], covered: tuple[Period, ...]
    ) -> Iterator[Document]:
        """The split rows, but for the days in `covered`, for which the activity's children have budgets.

        One dict is reused, so each row must be serialised before the next is taken.
        """
        activity = self.activity
        shared = shared | _present(
            reporting_org=self._reporter.key,
            reporting_org_type=organisations.reporter_type(activity),
            secondary=activity.get("reporting_org_secondary_reporter"),
            aid_type=_aid_type(activity, "default_aid_type"),
            finance_type=activity.get("default_finance_type_code"),
        )
        fields = [f"value_{suffix}" for suffix in suffixes]
        yield from self._transaction_rows(key, shared, fields)
        if self.budgets:
            yield from self._budget_rows(key, shared, fields, covered)
        if self.planned:
            yield from self._planned_rows(key, shared, fields)

    def _transaction_rows(self, key: str, shared: Document, fields: list[str]) -> Iterator[Document]:
        for position, (places, sectors) in enumerate(self.classification.of_transactions):
            amount = self.transactions[position]
            member = amount.member
            row = shared | _present(
                type=member.get(_TYPE),
                provider_org=organisations.provider_of(member, self._reporter).key,
                receiver_org=organisations.receiver_of(member, self._reporter).key,
                aid_type=GROUPS in member and _aid_type(member, "transaction_aid_type"),
                finance_type=member.get("transaction_finance_type_code"),
            )
            row["humanitarian"] = humanitarian_flag(self.activity, member)
            day = first_plausible(
                member.get("transaction_transaction_date_iso_date"), member.get("transaction_value_value_date")
            )
            fitted = self._fitted(1, places, sectors)
            yield from _split(row, f"{key}-t{position:05}", amount, fields, [_quarter(day)], *fitted)

    def _budget_rows(
        self, key: str, shared: Document, fields: list[str], covered: tuple[Period, ...]
    ) -> Iterator[Document]:
        revisions = budgets.Revisions(amount.member for amount in self.budgets)
        covered_or_revised = shares.merged((*covered, *revisions.days))
        for position, amount in enumerate(self.budgets):
            if not amount.member[budgets.REPLACED]:
                left_out = covered if budgets.is_revised(amount.member) else covered_or_revised
                yield from self._spread(shared | {"type": BUDGET}, f"{key}-b{position:05}", amount, fields, left_out)

    def _planned_rows(self, key: str, shared: Document, fields: list[str]) -> Iterator[Document]:
        """A revision replaces only what was planned between the same provider and receiver."""
        parties = [organisations.planned_parties(amount.member, self._reporter) for amount in self.planned]
        plans_between = defaultdict(list)
        for pair, amount in zip(parties, self.planned, strict=True):
            plans_between[pair].append(amount.member)
        revisions = {pair: budgets.Revisions(plans, _PLANNED_ELEMENT) for pair, plans in plans_between.items()}
        for position, (pair, amount) in enumerate(zip(parties, self.planned, strict=True)):
            if revisions[pair].share_replaced(amount.member) < 1:
                left_out = () if budgets.is_revised(amount.member, _PLANNED_ELEMENT) else revisions[pair].days
                row = shared | _present(type=PLANNED, provider_org=pair[0], receiver_org=pair[1])
                yield from self._spread(row, f"{key}-p{position:05}", amount, fields, left_out)

    def _spread(
        self, row: Document, source: str, amount: Amount, fields: list[str], left_out: tuple[Period, ...]
    ) -> Iterator[Document]:
        """A plan's rows, by the days of its period that are not left out."""
        period = shares.period_of(amount.member, amount.holder.name)
        quarters: Sequence[When] = shares.quarter_shares(period, left_out) if period else [_booked(amount)]
        row["humanitarian"] = self.activity.get("humanitarian")
        fitted = self._fitted(len(quarters), self._budget_places, self.budget_sectors)
        return _split(row, source, amount, fields, quarters, *fitted)

    def _fitted(self, quarters: int, places: Shares, sectors: Shares) -> tuple[Shares, Shares]:
        """What does not fit is counted whole under `unspecified`: the sectors first, and then the places."""
        allowed = max(self._rows_left, ROWS_BEYOND)
        if quarters * len(places.parts) * len(sectors.parts) > allowed:
            self.unsplit += 1
            if quarters * len(places.parts) > allowed:
                places = _UNSPLIT
            if quarters * len(places.parts) * len(sectors.parts) > allowed:
                sectors = _UNSPLIT
        self._rows_left -= quarters * len(places.parts) * len(sectors.parts)
        return places, sectors


def _split(
    row: Document, source: str, amount: Amount, fields: list[str], when: Sequence[When], places: Shares, sectors: Shares
) -> Iterator[Document]:
    """The amount's rows. This makes most of the index's documents, so one dict is overwritten rather than copied."""
    values = _values(amount, fields)
    if values and amount.conversion.estimated:
        row["estimated"] = True
    if amount.currency:
        row["currency"] = amount.currency
    if places.repair or sectors.repair:
        row["repaired"] = True
    is_flagged = row["humanitarian"] is not None
    number = 0
    for year, quarter, time_share in when:
        if year is not None:
            row["year"], row["quarter"] = year, f"{year:04}-Q{quarter}"
        for place, place_share in places.parts:
            row["country"] = place
            for sector, sector_share in sectors.parts:
                row["id"], row["sector"] = f"{source}-{number}", sector
                if not is_flagged:
                    row["humanitarian"] = is_humanitarian(sector)
                share = time_share * place_share * sector_share
                for field, value in values:
                    row[field] = value * share
                number += 1
                yield row


def _values(amount: Amount, fields: list[str]) -> list[tuple[str, float]]:
    """The whole amount by field: in its own currency, and in each for which it has a rate."""
    if amount.value is None:
        return []
    rates = zip(fields, amount.conversion.rates, strict=True)
    return [("value", amount.value)] + [(field, amount.value * rate) for field, rate in rates if rate is not None]


def _present(**values: object) -> Document:
    return {name: value for name, value in values.items() if value}


def _aid_type(record: Record, name: str) -> str | None:
    codes = (each.get(f"{name}_code") for each in group(record, name) if each[f"{name}_vocabulary"] == DAC)
    code = next(filter(None, codes), None)
    # No aid type has the letter O, so CO1 is C01.
    return code and code.replace("O", "0")


def _quarter(day: str | None) -> When:
    return (int(day[:4]), quarter_of(day), 1.0) if day else (None, None, 1.0)


def _booked(plan: Amount) -> When:
    """Where a plan goes that cannot be spread: to its start, or else its end, unless that is a placeholder."""
    start, end = shares.ends_of(plan.member, plan.holder.name)
    is_too_long = start and end and start <= end
    return _quarter(None if is_too_long else first_plausible(start, end))


def stand_in_names(activity: Record) -> list[str]:
    """`<what>\\t<code>\\t<name>` for the codes in its rows. Totals name a code as most activities do."""
    reporter = organisations.reporter_of(activity)
    named = {("reporting_org", reporter)}
    names = set(_code_names(activity, _NAMED_IN_ACTIVITY))
    for transaction in group(activity, "transaction"):
        named.add(("provider_org", organisations.provider_of(transaction, reporter)))
        named.add(("receiver_org", organisations.receiver_of(transaction, reporter)))
        if GROUPS in transaction:
            names.update(_code_names(transaction, _NAMED_IN_TRANSACTION))
    names.update((role, key, name) for role, (key, name) in named if key and name and key != name)
    return sorted(f"{what}\t{code}\t{plain_text(name)}"[:1000] for what, code, name in names)


def _code_names(record: Record, elements: Sequence[tuple[str, str, tuple[str, ...]]]) -> Iterator[tuple[str, str, str]]:
    for what, element, vocabularies in elements:
        for member in group(record, element):
            if member[f"{element}_vocabulary"] in vocabularies and (name := member.get(f"{element}_name")):
                yield what, member.get(f"{element}_code", UNSPECIFIED), name
