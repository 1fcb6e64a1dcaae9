"""The traced links between activities, and what follows from them: the shares passed on, and the first funders.

They depend on the published tables and the organisations' identities, so they are worked out once for each of those.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import fsum
from typing import TYPE_CHECKING, NamedTuple

from direct_indexing.documents.flow_tables import TRACED_TYPES
from direct_indexing.money import tracing
from direct_indexing.money.payments import INCOMING, OUTGOING
from direct_indexing.organisations import directory
from direct_indexing.totals.engine import conditions
from direct_indexing.totals.engine.tables import Given, Tables, given_table, literals
from direct_indexing.totals.question import MEASURES, Question
from iaticloud.remembering import remembered

if TYPE_CHECKING:
    import pyarrow as pa

# The type under which a receiver reports the money of each measure.
_RECEIVED_AS = {"spending": "1", "commitments": "11"}
# Most payments and most activities have no part in any link. They are set aside first, before they take up memory.
_PAYMENTS = """
    WITH publishers AS (
        SELECT DISTINCT coalesce(identity, reporting_org)
        FROM activities LEFT JOIN identities ON key = reporting_org WHERE {counted}
    ), publisher_keys AS (
        FROM publishers UNION SELECT key FROM identities WHERE identity IN (FROM publishers)
    ), sums AS (
        SELECT activity_number, payment, receiver_org, receiver_activity, fsum(value_usd) AS paid FROM flows
        WHERE type IN ({types}) AND (receiver_activity IS NOT NULL OR receiver_org IN (FROM publisher_keys))
        GROUP BY ALL
    ), claims AS (
        SELECT activity_number, provider_activity, fsum(value_usd) FILTER (type = '{received_as}') AS received
        FROM flows WHERE provider_activity IS NOT NULL AND type IN ({receipts}) GROUP BY ALL
    ), involved AS (
        SELECT activity_number, identifier, duplicate, coalesce(identity, reporting_org) AS publisher
        FROM activities LEFT JOIN identities ON key = reporting_org
        WHERE {counted} AND (
            activity_number IN (SELECT activity_number FROM sums UNION SELECT activity_number FROM claims)
            OR identifier IN (SELECT DISTINCT receiver_activity FROM sums)
        )
    ), receivers AS (
        FROM involved WHERE duplicate IS NULL
    ), payments AS (
        SELECT *, coalesce(identity, receiver_org) AS paid_to
        FROM sums JOIN involved USING (activity_number) LEFT JOIN identities ON key = receiver_org
    ), known_to_payer AS (
        SELECT DISTINCT activity_number AS payer, receiver_activity AS known
        FROM flows WHERE receiver_activity IS NOT NULL AND type IN ({outgoing})
    ), named_by_payer AS (
        SELECT payment, receivers.activity_number, receivers.identifier, receivers.publisher
        FROM payments JOIN receivers ON receivers.identifier = receiver_activity
        WHERE receivers.identifier <> payments.identifier
    ), named_by_receiver AS (
        SELECT payment, receivers.activity_number, receivers.identifier, receivers.publisher
        FROM claims JOIN receivers USING (activity_number)
        JOIN payments ON payments.identifier = provider_activity AND paid_to = receivers.publisher
        LEFT JOIN known_to_payer ON payer = payments.activity_number AND known = receivers.identifier
        WHERE receivers.identifier <> payments.identifier AND payment NOT IN (SELECT payment FROM named_by_payer)
            -- A payer that knows this receiver's identifier, and wrote another, meant another.
            AND (known IS NULL OR receiver_activity IS NULL OR receiver_activity = payments.identifier)
    ), traced AS (
        FROM named_by_payer UNION ALL FROM named_by_receiver
    ), spending AS (
        SELECT activity_number, fsum(value_usd) AS spent FROM flows
        WHERE type IN ({types}) AND activity_number IN (SELECT activity_number FROM traced) GROUP BY ALL
    )
    SELECT payments.payment, payments.activity_number, payments.identifier, payments.publisher, coalesce(paid, 0),
        traced.activity_number, traced.identifier, traced.publisher,
        coalesce(received, 0), coalesce(spent, 0), claims.activity_number IS NOT NULL
    FROM payments
    LEFT JOIN traced USING (payment)
    LEFT JOIN spending ON spending.activity_number = traced.activity_number
    LEFT JOIN claims ON claims.activity_number = traced.activity_number AND provider_activity = payments.identifier
    WHERE traced.activity_number IS NOT NULL OR (paid_to <> payments.publisher AND paid_to IN (FROM publishers))
"""
# Rows already have the funder that their activity names. That changes if it has a payer, or if its sources are joined.
_SOURCES = """
    SELECT activity_number, reporting_org, sources FROM activities
    WHERE activity_number IN (SELECT number FROM linked) OR activity_number IN (
        SELECT activity_number
        FROM (SELECT activity_number, unnest(sources) AS source FROM activities WHERE len(sources) > 1)
        LEFT JOIN identities ON key = source
        GROUP BY ALL HAVING count(DISTINCT coalesce(identity, source)) = 1
    )
"""


class Payment(NamedTuple):
    """All that an activity has paid to one receiver, in USD, with an activity that it is traced to, if there is one."""

    number: int
    payer: int
    payer_identifier: str
    payer_org: str
    paid: float
    receiver: int | None
    receiver_identifier: str
    receiver_org: str
    received: float  # as the receiver reports it
    spent: float  # by the receiver, in all
    is_named_by_receiver: bool

    @property
    def pair(self) -> tracing.Pair:
        """The link that it is a part of."""
        return self.payer_identifier, self.receiver_identifier


def shares_passed_on(tables: Tables, question: Question) -> "pa.Table":
    """For each payment and receiver, the share that is passed on. A payment to a publisher may have no receiver."""
    types = tuple(sorted(TRACED_TYPES.keys() & question.filters.get("type", TRACED_TYPES)))
    return _shares_passed_on(tables, directory.current().version, types, conditions.uncounted_flags(question))


@remembered(latest=8)
def _shares_passed_on(tables: Tables, version: str, types: tuple[str, ...], flags: tuple[str, ...]) -> "pa.Table":
    rows: list[tuple[int, int | None, float, bool]] = []
    for measure in _RECEIVED_AS:
        payments = _payments(tables, measure, types, flags)
        rows += [(each.number, None, 0.0, False) for each in payments if each.receiver is None]
        parts = _parts([each for each in payments if each.receiver is not None])
        paid = _paid_along_links(parts)
        passed = tracing.passed_on(paid, {each.receiver_identifier: each.spent for each in parts})
        for each, part in parts.items():
            share = part * passed[each.pair] / paid[each.pair] if each.pair in passed else 0.0
            rows.append((each.number, each.receiver, share, each.payer_org == each.receiver_org))
    return given_table(rows, payment="int64", receiver="int64", share="double", is_internal="bool")


def _payments(tables: Tables, measure: str, types: Sequence[str], flags: tuple[str, ...]) -> list[Payment]:
    """Those that are traced, or made to another publisher, in those of the measure's types that are among `types`."""
    chosen = tuple(code for code in MEASURES[measure].types if code in types)
    if not chosen:
        return []
    return _payments_of_types(tables, directory.current().version, chosen, _RECEIVED_AS[measure], flags)


@remembered(latest=len(_RECEIVED_AS))
def _payments_of_types(
    tables: Tables, version: str, types: tuple[str, ...], received_as: str, flags: tuple[str, ...]
) -> list[Payment]:
    sql = _PAYMENTS.format(
        counted=conditions.without(flags),
        types=literals(types),
        receipts=literals(INCOMING.types),
        outgoing=literals(OUTGOING.types),
        received_as=received_as,
    )
    return list(map(Payment._make, tables.rows(sql, identities())))


def identities() -> Given:
    """The table `identities`: the key by which an organisation goes, for each of its other keys."""
    return _identities(directory.current())


@remembered(latest=1)
def _identities(known: directory.Directory) -> Given:
    return {"identities": given_table(known.joined.items(), key="string", identity="string")}


def _parts(traced: list[Payment]) -> dict[Payment, float]:
    """Activities that claim the same payment share it by what they say they received, or else by what they spent."""
    claimants = defaultdict(list)
    for each in traced:
        claimants[each.number].append(each)
    parts = {}
    for rivals in claimants.values():
        ways = ([max(0, each.received) for each in rivals], [max(0, each.spent) for each in rivals], [1] * len(rivals))
        weights = next(way for way in ways if any(way))
        whole = fsum(weights)
        parts.update({each: weight / whole for each, weight in zip(rivals, weights, strict=True)})
    return parts


def _paid_along_links(parts: dict[Payment, float]) -> dict[tracing.Pair, float]:
    amounts = defaultdict(list)
    for each, part in parts.items():
        amounts[each.pair].append(each.paid * part)
    return {pair: fsum(each) for pair, each in amounts.items()}


def first_funders(tables: Tables) -> "pa.Table":
    """The funder of each activity for which it may not be the one on its rows."""
    return _first_funders(tables, directory.current().version)


@remembered(latest=1)
def _first_funders(tables: Tables, version: str) -> "pa.Table":
    flags = conditions.uncounted_flags(Question())
    payments = (each for measure in _RECEIVED_AS for each in _payments(tables, measure, list(TRACED_TYPES), flags))
    traced = [each for each in payments if each.receiver is not None]
    linked = given_table([(end,) for each in traced for end in (each.payer, each.receiver)], number="int64")
    known = directory.current()
    funders, only_sources, without_source = {}, {}, set()
    for number, reporter, sources in tables.rows(_SOURCES, {"linked": linked, **identities()}):
        distinct = set(map(known.key_of, sources))
        if not distinct:
            without_source.add(number)
        elif len(distinct) == 1:
            only_sources[number] = distinct.pop()
        funders[number] = only_sources.get(number, reporter and known.key_of(reporter))
    from_source = [each for each in traced if _is_from(each, only_sources.get(each.receiver))]
    # A receiver may name its source only by the activity that pays it.
    from_source += [each for each in traced if each.is_named_by_receiver and each.receiver in without_source]
    followed = tracing.without_rings(_paid_along_links(dict.fromkeys(from_source, 1.0)))
    links = [(each.payer, each.receiver) for each in from_source if each.pair in followed]
    return given_table(tracing.first_funders(funders, links).items(), activity_number="int64", first_funder="string")


def _is_from(payment: Payment, only_source: str | None) -> bool:
    """Whether a payment is from the one source that its receiver names."""
    return only_source is not None and (payment.is_named_by_receiver or payment.payer_org == only_source)
