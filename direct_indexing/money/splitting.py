"""Splits an activity's transactions and effective budgets into rows of one place, one sector and one quarter."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import fsum

from direct_indexing.money import shares
from direct_indexing.money.amounts import Amount
from direct_indexing.money.shares import DAC, NO_SHARES, UNSPECIFIED, Period, Shares
from direct_indexing.reading.records import GROUPS, LINE, Finding, Record, group
from direct_indexing.reading.values import quarter_of
from solr.fields import Document

BUDGET = "budget"
_TYPE = "transaction_transaction_type_code"
_LONGEST_NAME = 300
# Places times sectors times quarters can turn a small activity into any number of rows. Once it has this many, each
# further value gets few: enough for every country, or for every quarter of the longest period.
MOST_ROWS = 1_000_000
ROWS_BEYOND = 250
_UNSPLIT = NO_SHARES._replace(repaired=True)
When = tuple[int | None, int | None, float]  # year, quarter and share


class Splitter:
    def __init__(self, activity: Record, amounts: Sequence[Amount], vocabulary: str = DAC) -> None:
        self.activity = activity
        self.vocabulary = vocabulary
        self.transactions = [amount for amount in amounts if amount.holder.name == "transaction"]
        self.budgets = [amount for amount in amounts if amount.holder.name == BUDGET]
        self.places = shares.activity_places(activity)
        self.sectors = shares.activity_sectors(activity, vocabulary)
        self.unsplit = 0  # values that `rows` has not split in full
        self._rows_left = MOST_ROWS

    def findings(self) -> Iterator[Finding]:
        for field, found in (("recipient-country.percentage", self.places), ("sector.percentage", self.sectors)):
            if found and found.repaired:
                used = ", ".join(f"{code} {share:.1%}" for code, share in found.parts[:20])
                yield Finding("percentages repaired", 0, field, "", f"they do not add up to 100; money is split {used}")
        for amount in self.budgets:
            if not shares.period_of(amount.member):
                ends = [amount.member.get(f"budget_period_{end}_iso_date", "")[:10] for end in ("start", "end")]
                year = _booked(amount.member)[0]
                action = f"not spread: counted whole in {year or 'no year'}"
                yield Finding("unusable period", amount.member[LINE], "budget", " to ".join(ends), action)

    def transaction_sectors(self, transaction: Record) -> Shares:
        return shares.transaction_sectors(transaction, self.vocabulary) or self.sectors or NO_SHARES

    @cached_property
    def budget_sectors(self) -> Shares:
        return self.sectors or self._as_committed(lambda member: shares.transaction_sectors(member, self.vocabulary))

    def _as_committed(self, shares_of: Callable[[Record], Shares | None]) -> Shares:
        """For an activity that names places or sectors on its transactions alone."""
        for commitment in ("2", "11"):
            weights = [
                (code, share * (amount.value or 0) * (amount.conversion.rates[0] or 0))
                for amount in self.transactions
                if amount.member.get(_TYPE) == commitment
                for code, share in (shares_of(amount.member) or NO_SHARES).parts
            ]
            if (found := shares.scaled(weights)) != NO_SHARES:
                return found
        return NO_SHARES

    def _net_shares(self) -> dict[str, float]:
        """By transaction type, the part of what goes out that is not money received and passed on."""

        def total(*types: str) -> float:
            matching = (amount for amount in self.transactions if amount.member.get(_TYPE) in types)
            return fsum((amount.value or 0) * (amount.conversion.rates[0] or 0) for amount in matching)

        if (incoming := max(total("1"), total("11"))) <= 0:
            return {}
        outgoing = {types: total(*types) for types in (("3", "4"), ("2",))}
        return {code: max(0.0, 1 - incoming / sent) for types, sent in outgoing.items() if sent > 0 for code in types}

    def rows(
        self, key: str, shared: Document, suffixes: Sequence[str], covered: tuple[Period, ...]
    ) -> Iterator[Document]:
        """`covered` holds the days for which the activity's children have budgets. One document is reused."""
        activity = self.activity
        shared = shared | _present(
            reporting_org=_organisation(activity, "reporting_org"),
            reporting_org_type=activity.get("reporting_org_type"),
            secondary=activity.get("reporting_org_secondary_reporter"),
            aid_type=_aid_type(activity, "default_aid_type"),
            finance_type=activity.get("default_finance_type_code"),
        )
        shared["humanitarian"] = activity.get("humanitarian", False)
        fields = [f"value_{suffix}" for suffix in suffixes]
        net_shares = self._net_shares()
        for position, amount in enumerate(self.transactions):
            member = amount.member
            row = shared | _present(
                type=member.get(_TYPE),
                provider_org=_organisation(member, "transaction_provider_org"),
                receiver_org=_organisation(member, "transaction_receiver_org"),
                aid_type=GROUPS in member and _aid_type(member, "transaction_aid_type"),
                finance_type=member.get("transaction_finance_type_code"),
            )
            if "transaction_humanitarian" in member:
                row["humanitarian"] = member["transaction_humanitarian"]
            if row.get("type") in net_shares:
                row["net_share"] = net_shares[row["type"]]
            places = shares.transaction_places(member) or self.places or NO_SHARES
            when = [_quarter(member.get("transaction_transaction_date_iso_date"))]
            fitted = self._fitted(1, places, self.transaction_sectors(member))
            yield from _split(row, f"{key}-t{position:05}", amount, fields, when, *fitted)
        if self.budgets:
            places = self.places or self._as_committed(shares.transaction_places)
        for position, amount in enumerate(self.budgets):
            if not amount.member["budget_replaced"]:
                period = shares.period_of(amount.member)
                quarters = shares.quarter_shares(period, covered) if period else [_booked(amount.member)]
                row = shared | {"type": BUDGET}
                fitted = self._fitted(len(quarters), places, self.budget_sectors)
                yield from _split(row, f"{key}-b{position:05}", amount, fields, quarters, *fitted)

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
    conversion = amount.conversion
    converted = []
    if amount.value is not None:
        converted = [("value", amount.value)]
        converted += [
            (f, amount.value * rate) for f, rate in zip(fields, conversion.rates, strict=True) if rate is not None
        ]
        if conversion.estimated:
            row["estimated"] = True
    if amount.currency:
        row["currency"] = amount.currency
    if amount.value is None or conversion.reason:
        row["unconverted_id"] = source
    if places.repaired or sectors.repaired:
        row["repaired"] = True
    number = 0
    for year, quarter, time_share in when:
        if year is not None:
            row["year"], row["quarter"] = year, f"{year:04}-Q{quarter}"
        for place, place_share in places.parts:
            row["country"] = place
            for sector, sector_share in sectors.parts:
                row["id"], row["sector"], row["cell"] = f"{source}-{number}", sector, f"{year or ''}\t{place}\t{sector}"
                share = time_share * place_share * sector_share
                for field, value in converted:
                    row[field] = value * share
                number += 1
                yield row


def _present(**values: object) -> Document:
    return {name: value for name, value in values.items() if value}


def _organisation(record: Record, name: str) -> str:
    """Its reference, in capitals so that spellings add up together, or else its name."""
    return (record.get(f"{name}_ref", "").upper() or record.get(f"{name}_narrative", ""))[:_LONGEST_NAME]


def _aid_type(record: Record, name: str) -> str | None:
    codes = (each.get(f"{name}_code") for each in group(record, name) if each[f"{name}_vocabulary"] == DAC)
    return next(filter(None, codes), None)


def _quarter(day: str | None) -> When:
    return (int(day[:4]), quarter_of(day), 1.0) if day else (None, None, 1.0)


def _booked(budget: Record) -> When:
    """Where a budget goes that cannot be spread: to its start, or else its end, unless that is a placeholder."""
    start, end = (budget.get(f"budget_period_{name}_iso_date") for name in ("start", "end"))
    return _quarter(None if start and end and start <= end else start or end)


def stand_in_names(activity: Record) -> list[str]:
    """`<what>\\t<code>\\t<name>` for the codes in its rows. Totals name a code as most activities do."""
    names = set()
    for record, prefix in ((activity, ""), *((member, "transaction_") for member in group(activity, "transaction"))):
        for role in ("provider_org", "receiver_org") if prefix else ("reporting_org",):
            if (ref := record.get(f"{prefix}{role}_ref")) and (name := record.get(f"{prefix}{role}_narrative")):
                names.add((role, ref.upper()[:_LONGEST_NAME], name))
        if GROUPS in record:
            for what, element in (("sector", f"{prefix}sector"), ("country", f"{prefix}recipient_region")):
                for member in group(record, element):
                    if member[f"{element}_vocabulary"] == DAC and (name := member.get(f"{element}_name")):
                        names.add((what, member.get(f"{element}_code", UNSPECIFIED), name))
    return sorted(f"{what}\t{code}\t{' '.join(name.split())}"[:1000] for what, code, name in names)
