"""The jobs of the fault test, and the faults that can strike each."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

from harness.faults_world import PRICE_PAGES, World

_IATI = "direct_indexing.tasks"
START = f"{_IATI}.start"
RESUME = f"{_IATI}.resume_interrupted"

# How often the long form picks each, where it applies. A restart of Solr takes longer than all the others together.
FAULTS = {
    "worker process killed": 4,
    "work worker killed": 3,
    "control worker killed": 3,
    "push worker killed": 4,
    "command killed": 8,
    "Redis killed": 3,
    "database stopped": 3,
    "Solr killed": 1,
    "Solr's disk full": 0.4,
    "disk full": 4,
    "download cut short": 3,
}
_ANYWHERE = ("database stopped", "Solr killed", "Solr's disk full")
OF_A_STEP = ("worker process killed", "work worker killed")
_OF_WORK = (*OF_A_STEP, "Redis killed")
OF_DOWNLOADS = ("disk full", "download cut short")
_OF_CONTROL = ("control worker killed", "download cut short")


@dataclass(frozen=True)
class Job:
    change: Callable[[World], None]
    command: str  # the twin runs it, or else the task; without a task, the installation under test runs it too
    faults: tuple[str, ...]
    requests: int  # about how many it makes
    task: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    run: str = ""  # the kind of run that must end as done
    frequent: str = RESUME  # the periodic task that finishes what this job leaves
    is_periodic: bool = False  # whether its own next turn is what makes up for a lost one
    edit: Callable[[World], list[str]] | None = None  # an operation with its arguments, done on both beforehand
    follows: str = ""  # a job that runs undisturbed beforehand
    topics: tuple[str, ...] = ()  # what is compared after this job alone
    strikes_downloads: bool = True  # a push that is lost in its download has no run yet, and its tool must repeat it


_OF_FEED = (*_ANYWHERE, *_OF_WORK, *_OF_CONTROL, "disk full")
_OF_HDX = (*_ANYWHERE, *_OF_CONTROL)
_HDX, _REFERENCES = "hdx_adapter.tasks", "reference_pipeline.tasks"
_OF_ORDERS = (*_ANYWHERE, "push worker killed", "Redis killed")
_OF_DRAFTS = ("database stopped", "Solr killed", "push worker killed")
_OF_SNAPSHOTS = ("database stopped", "Solr killed", "control worker killed")
_PUSH = {"dataset": None, "publisher": "p0", "ds_name": "pushed", "ds_url": "{pushed}"}
_DROP = {"publisher": "p0", "ds_name": "pushed"}
JOBS = {
    "rates": Job(
        World.change_rates,
        "update_rates",
        (*_ANYWHERE, *_OF_WORK, *_OF_CONTROL),
        20,
        "legacy_currency_convert.tasks.update_exchange_rates",
        is_periodic=True,
    ),
    "update": Job(World.change_feed, "sync", _OF_FEED, 36, START, {"update": True, "drop": True}, "update"),
    "rebuild": Job(World.change_feed, "sync", _OF_FEED, 60, START, {"update": False, "drop": True}, "rebuild"),
    "index": Job(World.change_local_files, "index {local}", (*_ANYWHERE, "command killed"), 30),
    "merge": Job(
        World.change_feed,
        "sync",
        _OF_FEED,
        36,
        START,
        run="update",
        edit=lambda world: ["merge", *world.two_receivers()],
    ),
    "catch up": Job(
        World.change_nothing,
        "sync",
        (*_ANYWHERE, *_OF_WORK, "control worker killed"),
        24,
        f"{_IATI}.catch_up",
        run="catch up",
        edit=lambda world: ["exclude", *world.some_identifiers()],
    ),
    "push": Job(
        World.change_pushed_file,
        "",
        _OF_ORDERS,
        24,
        f"{_IATI}.aida_async_index",
        _PUSH,
        "push dataset",
        strikes_downloads=False,
    ),
    "drop": Job(World.change_nothing, "", _OF_ORDERS, 20, f"{_IATI}.aida_async_drop", _DROP, follows="push"),
    "draft": Job(
        World.change_pushed_file,
        "",
        _OF_DRAFTS,
        14,
        f"{_IATI}.aida_async_index",
        _PUSH | {"draft": True},
        frequent=f"{_IATI}.expire_drafts",
        strikes_downloads=False,
    ),
    "drop draft": Job(
        World.change_nothing,
        "",
        _OF_DRAFTS,
        10,
        f"{_IATI}.aida_async_drop",
        _DROP | {"draft": True},
        frequent=f"{_IATI}.expire_drafts",
        follows="draft",
    ),
    "validation": Job(
        World.change_nothing,
        "validate_datasets",
        ("database stopped", "Solr killed", *OF_A_STEP),
        2,
        f"{_IATI}.validate_datasets",
        edit=lambda world: ["forget_validation"],
        topics=("validation",),
    ),
    "snapshot": Job(
        World.change_nothing, "", _OF_SNAPSHOTS, 10, f"{_IATI}.write_snapshot", run="snapshot", topics=("snapshot",)
    ),
    "prices": Job(
        World.change_prices,
        "",
        ("database stopped", *_OF_CONTROL),
        PRICE_PAGES,
        "legacy_currency_convert.tasks.update_prices",
        is_periodic=True,
    ),
    "HDX harvest": Job(
        World.change_packages, "hdx harvest", _OF_HDX, 18, f"{_HDX}.harvest", frequent=f"{_HDX}.catch_up"
    ),
    "HDX refresh": Job(
        World.withdraw_packages,
        "hdx refresh",
        _OF_HDX,
        9,
        f"{_HDX}.refresh",
        frequent=f"{_HDX}.catch_up",
        is_periodic=True,
    ),
    "catalogue": Job(World.change_catalogue, "references load {catalogue}", (*_ANYWHERE, "command killed"), 2),
    "references": Job(
        World.change_references,
        "references RESOLVE -s {references}",
        ("database stopped", "Solr killed", *_OF_WORK),
        2,
        f"{_REFERENCES}.scan_reference_folder",
        frequent=f"{_REFERENCES}.retry_queued_references",
        is_periodic=True,
    ),
}

Plan = Iterable[tuple[str, list[str]]]  # each job with its faults


def random_plan(seed: int, faults: int, only: Collection[str] = ()) -> Iterator[tuple[str, list[str]]]:
    """With `only`, each of those jobs takes one fault in turn."""
    random = Random(seed)
    while faults:
        names = list(only) or [*JOBS, "update", "update", "references"]
        for name in random.sample(names, len(names)):
            possible = JOBS[name].faults
            count = min(faults, 1 if only or name == "catalogue" else random.randint(2, 3))
            if count:
                faults -= count
                chosen = random.choices(possible, [FAULTS[each] for each in possible], k=count)
                yield name, sorted(chosen, key=lambda fault: fault not in OF_DOWNLOADS)  # these come first in a job
