"""Chooses the one copy of each identifier that counts. The choice never depends on the order of indexing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from direct_indexing.ledger import pending
from direct_indexing.ledger.problems import Row, problem_rows
from direct_indexing.models import Dataset, Entry, Problem
from direct_indexing.reading.records import Finding
from direct_indexing.standard.codes import spelling_key
from direct_indexing.standard.tree import IDENTIFIER_FIELDS
from iaticloud.storage.database import chunks, insert_rows

KIND = "duplicate identifier"
_OTHER_COPIES_NAMED = 5


class Copy(NamedTuple):
    """An entry, with all that decides whether it is the one that counts."""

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


def _ranked(copies: list[Copy]) -> list[Copy]:
    """Returns the copies with the winner first. Where all else is equal, their places decide."""
    by_place = sorted(copies, key=lambda copy: (copy.publisher, copy.dataset_name, copy.line, copy.key))
    return sorted(by_place, key=lambda copy: (copy.is_first_hand, _ownership(copy), copy.updated), reverse=True)


def _ownership(copy: Copy) -> tuple[bool, bool]:
    """Returns whether the copy's reporting organisation is known to have published it, and whether that is likely."""
    if copy.publisher_iati_id:
        return copy.publisher_iati_id.lower() == copy.reporter, False
    # Without the registry, a folder named after the organisation says so, and an identifier's prefix suggests it.
    if copy.reporter and spelling_key(copy.publisher) == spelling_key(copy.reporter):
        return True, False
    return False, bool(copy.reporter) and copy.identifier.lower().startswith(copy.reporter)


@transaction.atomic
def choose_winners() -> None:
    """Decide again wherever a copy may have changed or moved, and mark the copies that come to count or cease to."""
    touched = _touched_identities()
    contests = [_ranked(copies) for copies in _contested_copies(touched)]
    now_counting = [copies[0].key for copies in contests if copies[0].duplicate]
    now_hidden = [copy.key for copies in contests for copy in copies[1:] if not copy.duplicate]
    for is_duplicate, keys in ((False, now_counting), (True, now_hidden)):
        for chunk in chunks(keys):
            pending.flag_changed(Entry.objects.filter(key__in=chunk), "duplicate", is_duplicate)

    if now_counting or now_hidden:
        # Those copies are pending now, so `touched` has come to include the other identities in their files.
        contests = [_ranked(copies) for copies in _contested_copies(touched)]
    problems = {row for copies in contests if len(copies) > 1 for row in _problems(*copies)}
    recorded = Problem.objects.filter(stage=Problem.Stage.DUPLICATES, entry__identity__in=touched)
    if differences := problems ^ set(recorded.values_list(*Problem.COLUMNS)):
        recorded.delete()
        insert_rows(Problem, Problem.COLUMNS, problems)
        pending.problems_changed({dataset for dataset, *_ in differences})


def _touched_identities() -> QuerySet[Any]:
    """Those of all entries in a file that has changed, since an entry that only moves within it is not pending."""
    changed_files = Q(pending=True) | Q(pk__in=pending.entries().values("dataset"))
    return Entry.objects.filter(dataset__in=Dataset.objects.filter(changed_files)).values("identity")


def _contested_copies(touched: QuerySet[Any]) -> Iterable[list[Copy]]:
    """Returns the copies of each of these identities that has several, or a hidden one."""
    present = Entry.objects.filter(removed=False)
    changed = present.filter(identity__in=touched)
    contested = changed.values("identity").annotate(copies=Count("key")).filter(copies__gt=1).values("identity")
    hidden = changed.filter(duplicate=True).values("identity")
    by_identity = defaultdict(list)
    for row in present.filter(Q(identity__in=contested) | Q(identity__in=hidden)).values_list(*_COLUMNS):
        copy = Copy(*row)
        by_identity[copy.identity].append(copy)
    return by_identity.values()


def _problems(winner: Copy, *losers: Copy) -> Iterator[Row]:
    others = ", ".join(loser.place for loser in losers[:_OTHER_COPIES_NAMED])
    actions = dict.fromkeys(losers, f"hidden: the copy in {winner.place} counts")
    actions[winner] = f"this copy counts; {len(losers)} hidden: {others}"
    for copy, action in actions.items():
        finding = Finding(KIND, copy.line, IDENTIFIER_FIELDS[copy.kind].replace("_", "-"), copy.identifier, action)
        yield from problem_rows(copy.dataset, copy.key, copy.identifier, Problem.Stage.DUPLICATES, [finding])
