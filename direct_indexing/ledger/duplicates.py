"""Chooses the one copy of each identifier that counts. The choice never depends on the order of indexing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Q

from direct_indexing.ledger.problems import problem_rows
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.reading.records import Finding
from direct_indexing.standard.codes import spelling_key
from iaticloud.storage.database import chunks, insert_rows

KIND = "duplicate identifier"
_OTHER_COPIES_NAMED = 5


class Copy(NamedTuple):
    key: str
    kind: str
    identifier: str
    identity: str
    line: int
    secondary: bool
    republished: bool
    reporter: str
    updated: str
    duplicate: bool
    dataset: int
    dataset_name: str
    publisher: str
    publisher_iati_id: str

    @property
    def is_first_hand(self) -> bool:
        return not (self.secondary or self.republished)

    @property
    def place(self) -> str:
        return f"{self.publisher}/{self.dataset_name} line {self.line}"


_COLUMNS = (*Copy._fields[:-3], "dataset__name", "dataset__publisher__name", "dataset__publisher__iati_id")


def ownership(copy: Copy) -> int:
    """How sure it is that the copy's reporting organisation published it."""
    if copy.publisher_iati_id:
        return 2 * (copy.publisher_iati_id.lower() == copy.reporter)
    # Without the registry, a folder named after the organisation says so, and an identifier's prefix suggests it.
    if copy.reporter and spelling_key(copy.publisher) == spelling_key(copy.reporter):
        return 2
    return int(bool(copy.reporter) and copy.identifier.lower().startswith(copy.reporter))


def ranked(copies: list[Copy]) -> list[Copy]:
    """The winner first."""
    by_place = sorted(copies, key=lambda copy: (copy.publisher, copy.dataset_name, copy.line, copy.key))
    return sorted(by_place, key=lambda copy: (copy.is_first_hand, ownership(copy), copy.updated), reverse=True)


@transaction.atomic
def choose_winners() -> None:
    """Decide again wherever there are, or were, several copies, and mark the copies whose standing changes."""
    present = Entry.objects.filter(removed=False)
    changed = present.filter(identity__in=Entry.objects.filter(pending=True).values("identity"))
    contested = changed.values("identity").annotate(copies=Count("key")).filter(copies__gt=1).values("identity")
    hidden = Entry.objects.filter(duplicate=True).values("identity")
    by_identity = defaultdict(list)
    for row in present.filter(Q(identity__in=contested) | Q(identity__in=hidden)).values_list(*_COLUMNS):
        copy = Copy(*row)
        by_identity[copy.identity].append(copy)

    flipped: dict[bool, list[str]] = {True: [], False: []}
    problems: set[tuple[Any, ...]] = set()
    for copies in map(ranked, by_identity.values()):
        for place, copy in enumerate(copies):
            if copy.duplicate != (place > 0):
                flipped[place > 0].append(copy.key)
        problems.update(_problems(copies))
    for duplicate, keys in flipped.items():
        for chunk in chunks(keys):
            Entry.objects.filter(key__in=chunk).update(duplicate=duplicate, pending=True)

    recorded = Problem.objects.filter(stage=Problem.Stage.DUPLICATES)
    if differences := problems ^ set(recorded.values_list(*Problem.COLUMNS)):
        recorded.delete()
        insert_rows(Problem, Problem.COLUMNS, problems)
        for datasets in chunks({row[0] for row in differences}):
            Dataset.objects.filter(pk__in=datasets).update(pending=True)


def _problems(copies: list[Copy]) -> Iterator[tuple[Any, ...]]:
    winner, *losers = copies
    if losers:
        others = ", ".join(loser.place for loser in losers[:_OTHER_COPIES_NAMED])
        for copy in copies:
            action = (
                f"this copy counts; {len(losers)} hidden: {others}"
                if copy is winner
                else f"hidden: the copy in {winner.place} counts"
            )
            name = "iati-identifier" if copy.kind == "activity" else "organisation-identifier"
            finding = Finding(KIND, copy.line, name, copy.identifier, action)
            yield from problem_rows(copy.dataset, copy.key, copy.identifier, "election", [finding])
