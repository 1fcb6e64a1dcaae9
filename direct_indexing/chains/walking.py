"""Finds the activities above and below one, along the links that either side declares."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import connection

from direct_indexing.ledger.content import identity_of
from direct_indexing.ledger.family import BY_INDEX
from direct_indexing.models import Entry, FundingLink
from iaticloud.storage.database import chunks

UP, DOWN = "up", "down"
_COLUMNS = {UP: ("receiver", "payer"), DOWN: ("payer", "receiver")}
# An identifier starts with its reporter's reference: a register's prefix and more, or a DAC channel code.
_IDENTIFIER = re.compile(r"a:([a-z]{2,3}-[^-]+-|[2-5]\d[\da-z]{3}-)\w")

_DECLARED = f"""
    {FundingLink._meta.db_table} link
    JOIN {Entry._meta.db_table} declarer
        ON declarer."key" = link.entry_id AND NOT declarer.duplicate AND NOT declarer.removed
"""
# One query for a chain of any length. UNION visits each link once, so a ring ends.
_REACHED = f"""
    WITH RECURSIVE reached(identity) AS (
        SELECT CAST(%s AS TEXT)
        UNION SELECT CAST(link.{{far}} AS TEXT) FROM reached, {_DECLARED} WHERE link.{{near}} = reached.identity
    )
    SELECT link.{{near}}, link.{{far}}, link.reporter FROM {_DECLARED}
    WHERE link.{{near}} IN (SELECT identity FROM reached)
"""


class Declaration(NamedTuple):
    """A link between two activities' identities, as one of them declares it."""

    payer: str
    receiver: str
    declarer: str
    reporter: str  # the declarer's organisation


def distances(start: str, direction: str) -> dict[str, int]:
    """The identity of every activity that can be reached in one direction, with the fewest links to it."""
    near, far = _COLUMNS[direction]
    neighbours = defaultdict(set)
    reporters = set()
    with connection.cursor() as cursor:
        cursor.execute(BY_INDEX.get(connection.vendor, "") + _REACHED.format(near=near, far=far), [start])
        for one, other, reporter in cursor.fetchall():
            neighbours[one].add(other)
            reporters.add(reporter)
    for identity in _dead_ends_among(neighbours.keys(), reporters):
        del neighbours[identity]
    found = {start: 0}
    queue = [start]
    for identity in queue:
        for other in neighbours[identity] - found.keys():
            found[other] = found[identity] + 1
            queue.append(other)
    return found


def _dead_ends_among(identities: Collection[str], reporters: set[str]) -> set[str]:
    """Those that are no activity's identifier, but a reporter's reference, a filler such as N/A, or a grant's number.

    Walking on through one would link a grant to every activity that happens to write the same.
    """
    suspects = {identity_of(reporter) for reporter in reporters if reporter}.intersection(identities)
    suspects.update(each for each in identities if not _IDENTIFIER.match(each))
    for some in chunks(set(suspects)):
        activities = Entry.objects.filter(identity__in=some, duplicate=False, removed=False)
        suspects.difference_update(activities.values_list("identity", flat=True))
    return suspects


def declarations(identities: Collection[str]) -> set[Declaration]:
    """Every declared link that has one of these activities at an end."""
    counted = FundingLink.objects.filter(entry__duplicate=False, entry__removed=False)
    found: set[Declaration] = set()
    for some in chunks(identities):
        for links in (counted.filter(payer__in=some), counted.filter(receiver__in=some)):
            found.update(map(Declaration._make, links.values_list("payer", "receiver", "entry__identity", "reporter")))
    return found
