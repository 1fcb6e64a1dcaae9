"""The fault test: runs jobs while things break, and compares the outcome with an undisturbed installation's.

Recovery gets only what an unattended installation has: restarts and the periodic tasks. A failed command is run again.
All the while, a reader checks totals and an export.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from harness.faults_jobs import JOBS, RESUME, START, Job, Plan
from harness.faults_reader import WRONG
from harness.faults_stack import Contents, Stack, breakable_stack, contents
from harness.faults_traps import UNFINISHED_RUN, Trapper
from harness.faults_world import PUSHED_PATH, World, invented_world
from solr.errors import SolrError

RECOVERY_SECONDS = 180
DONE = "state = 'done'"
GIVEN_UP = "error LIKE '%stopped its worker%'"


@dataclass
class Outcome:
    landed: Counter[tuple[str, str]] = field(default_factory=Counter)  # by job and fault
    recovery_seconds: list[float] = field(default_factory=list)  # from a job's last restart until all was equal
    compared: int = 0  # documents and rows, at the end
    orphaned_files: int = 0
    readings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by what was read, and how it was


def run_plan(plan: Plan, seed: int, folder: Path, say: Callable[[str], None]) -> Outcome:
    """Raises `AssertionError`, with the differences, if a job's outcome is not that of the undisturbed run."""
    with invented_world(Random(seed), folder) as world, breakable_stack(folder, world.settings) as stack:
        trial = Trial(world, stack, Random(seed), say)
        trial.load()
        for name, faults in plan:
            left, reach = list(faults), JOBS[name].requests
            # A fault whose moment did not come is tried again, earlier, in a new job of the same kind.
            while left := trial.disturb(name, left, reach):
                if not reach:
                    raise AssertionError(f"{left[0]} cannot be made to land in {name}.")
                reach = reach // 2 if len(left) == len(faults) else reach
                faults = left
            trial.check_readings()
        trial.verify()
        return trial.outcome


class Trial:
    def __init__(self, world: World, stack: Stack, random: Random, say: Callable[[str], None]) -> None:
        self.world, self.stack, self.say = world, stack, say
        self.outcome = Outcome()
        self._name = ""
        self._trapper = Trapper(stack, random)
        self._services = world.services | {"solr": stack.proxy}
        for channel, service in self._services.items():
            service.fallback = partial(self._trapper.let_through, channel, service.fallback)

    def load(self) -> None:
        for name in ("rates", "update", "HDX harvest", "catalogue"):
            self.disturb(name, [], 0)
        self.stack.start_reader()

    def check_readings(self) -> None:
        log = (self.stack.site.home / "reader.log").read_text()
        if self.stack.exit_code("reader") is not None:
            raise AssertionError(f"The reader stopped:\n{log[-3000:]}")
        self.outcome.readings = Counter(re.findall(r"^(.+)\t(.+)\n", log, re.MULTILINE))
        if wrong := [reading for reading in self.outcome.readings if reading[1].startswith(WRONG)]:
            raise AssertionError(f"The reader got wrong answers during {self._name}: {wrong}")

    def disturb(self, name: str, faults: list[str], reach: int) -> list[str]:
        """Run one job to its end, with one fault after another. Returns those that did not land."""
        job, stack, trapper, left = JOBS[name], self.stack, self._trapper, list(faults)
        if job.follows:
            self.disturb(job.follows, [], 0)
        self._name = name
        expected = self._prepare(job)
        since = stack.site.rows("SELECT coalesce(max(id), 0) FROM iaticloud_run")[0][0]
        trapper.arm(name, left, reach)
        self._start(job)
        restored, found = time.monotonic(), Contents()
        needs_next_turn, idle_rounds = job.is_periodic, 0
        while time.monotonic() - restored < RECOVERY_SECONDS:
            trap = trapper.armed
            if trap is None:
                time.sleep(0.5)
            elif trap.sprung.wait(0.5):
                trapper.recover(trap)
                if trap.landed:
                    self.outcome.landed[name, trap.fault] += 1
                    self.say(f"  {trap.fault}, {trap.moment}")
                    needs_next_turn |= left.pop(0) == "download cut short" and job.task == START
                trapper.arm(name, left, reach // 2)
                restored = time.monotonic()
            # Holding the lock keeps a fault from striking what we are asking.
            with trapper.lock:
                if trapper.armed and trapper.armed.sprung.is_set():
                    continue
                idle_rounds = idle_rounds + 1 if self._is_idle(job) else 0
                if idle_rounds and self._is_done(job, since):
                    found = self._contents_of_site(job, expected)
                    if found == expected:
                        trapper.armed = None
                        break
                self._tick(job, needs_next_turn, since, idle_rounds)
        else:
            raise AssertionError(f"After {name} with {faults}:\n{_differences(expected, found)}\n{self._last_runs()}")
        if left != faults:
            self.outcome.recovery_seconds.append(time.monotonic() - restored)
        self.outcome.compared = sum(map(len, expected.values()))
        self.say(f"{name}: equal after {time.monotonic() - restored:.1f} s; {self.outcome.landed.total()} faults")
        return left

    def verify(self) -> None:
        done = self.stack.site.run("verify", "--json", check=False)
        found = json.loads(done.stdout)["found"]
        self.outcome.orphaned_files = found.pop("iati orphaned stored files")
        if any(found.values()):
            raise AssertionError(f"verify found {found}")

    def _command(self, job: Job) -> list[str]:
        world = self.world
        paths = {"{local}": [world.local], "{catalogue}": [world.catalogue], "{references}": world.changed_references}
        return [str(each) for word in job.command.split() for each in paths.get(word, [word])]

    def _arguments(self, job: Job) -> dict[str, Any]:
        pushed = self.world.feed.service.url + PUSHED_PATH
        return {name: pushed if value == "{pushed}" else value for name, value in job.arguments.items()}

    def _prepare(self, job: Job) -> Contents:
        """Make the change that the job follows, and return what the twin holds after the job."""
        stack = self.stack
        job.change(self.world)
        edit = job.edit(self.world) if job.edit else []
        if edit:
            stack.run_on_twin(*edit)
        stack.run_on_twin(*self._command(job) or ("task", job.task, json.dumps(self._arguments(job))))
        expected = contents(stack.twin, stack.twin.solr) | stack.run_on_twin("answers", *job.topics)
        for service in self._services.values():
            service.requests.clear()
        if edit:
            stack.run_beside_site(*edit)
        return expected

    def _contents_of_site(self, job: Job, expected: Contents) -> Contents:
        """Answers are slow to get, so they are asked for only once all else is equal."""
        try:
            found = contents(self.stack.site, self.stack.direct)
            if all(items == expected.get(name) for name, items in found.items()):
                found |= self.stack.run_beside_site("answers", *job.topics)
        except (SolrError, AssertionError) as error:
            return {"errors": [str(error)]}
        return found

    def _start(self, job: Job) -> None:
        if job.task:
            self.stack.send(job.task, **self._arguments(job))
        else:
            self.stack.start("command", *self._command(job))

    def _is_idle(self, job: Job) -> bool:
        return (bool(job.task) or self.stack.exit_code("command") == 0) and not self.stack.has(UNFINISHED_RUN)

    def _is_done(self, job: Job, since: int) -> bool:
        if not job.run or self._has_run(job.run, since, DONE):
            return True
        return self._has_run(job.run, since, GIVEN_UP) and self._has_run("update", since, DONE)

    def _has_run(self, kind: str, since: int, condition: str) -> bool:
        return self.stack.has(f"iaticloud_run WHERE id > {since} AND kind = '{kind}' AND {condition}")

    def _tick(self, job: Job, needs_next_turn: bool, since: int, idle_rounds: int) -> None:
        """What a service manager and beat would do, only sooner."""
        stack = self.stack
        # Celery's worker exits if Redis goes while it holds a message that it has not acknowledged.
        stack.restore()
        for task in {RESUME, job.frequent}:
            stack.send(task)
        if not job.task:
            if stack.exit_code("command") not in (None, 0):
                self._start(job)
        elif idle_rounds % 8 == 4:
            # A file or a batch that has stopped its worker three times waits for the next update, like a cut download.
            given_up = job.run and stack.has(f"direct_indexing_dataset WHERE {GIVEN_UP}")
            if job.run and self._has_run(job.run, since, GIVEN_UP):
                stack.send(START)
            elif job.run and (needs_next_turn or given_up):
                if self._has_run(job.run, since, DONE):
                    stack.send(START)
            elif needs_next_turn:
                self._start(job)

    def _last_runs(self) -> str:
        runs = self.stack.site.rows("SELECT id, kind, state, phase, error FROM iaticloud_run ORDER BY id DESC LIMIT 6")
        return "\n".join(map(str, runs))


def _differences(expected: Contents, found: Contents) -> str:
    if not found:
        return "The job never ended."
    lines = []
    for name in expected | found:
        wanted, held = Counter(expected.get(name, ())), Counter(found.get(name, ()))
        for word, items in (("lacks", wanted - held), ("should not have", held - wanted)):
            if items:
                lines.append(f"{name} {word} {items.total()}, such as {min(items)[:3000]}")
    return "\n".join(lines)
