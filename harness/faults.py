"""The fault test: runs jobs while things break, and compares the outcome with an undisturbed installation's.

A fault is set off by one of the job's own requests, to Solr or to a remote service, so it lands in mid-work. Recovery
gets only what an unattended installation has: restarts and the periodic tasks. A failed command is run again.
All the while, a reader checks totals and an export.
"""

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import psutil

from harness.faults_jobs import JOBS, OF_A_STEP, OF_DOWNLOADS, RESUME, START, Job, Plan
from harness.faults_reader import WRONG
from harness.faults_stack import Contents, Stack, breakable_stack, contents
from harness.faults_world import PUSHED_PATH, World, invented_world
from harness.servers import Reply, Request, wait_for
from solr.errors import SolrError

RECOVERY_SECONDS = 180
# These are over too soon after a request for a fault to come a little later.
_BRIEF_JOBS = ("references", "catalogue", "validation")
_RUNNING_STEP = "iaticloud_step WHERE state = 'running'"
_UNFINISHED_RUN = "iaticloud_run WHERE finished IS NULL"


@dataclass
class Outcome:
    landed: Counter[tuple[str, str]] = field(default_factory=Counter)  # by job and fault
    recovery_seconds: list[float] = field(default_factory=list)  # from a job's last restart until all was equal
    compared: int = 0  # documents and rows, at the end
    orphaned_files: int = 0
    readings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by what was read, and how it was


@dataclass
class Trap:
    fault: str
    skip: int  # how many suitable requests pass first
    moment: str  # before or after the request is answered, or a little later
    fraction: float
    sprung: threading.Event = field(default_factory=threading.Event)
    landed: bool = False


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
        self.world, self.stack, self.random, self.say = world, stack, random, say
        self.outcome = Outcome()
        self._name = ""
        self._trap: Trap | None = None
        self._lock = threading.Lock()
        self._services = world.services | {"solr": stack.proxy}
        for channel, service in self._services.items():
            service.fallback = partial(self._pass, channel, service.fallback)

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
        job, stack, left = JOBS[name], self.stack, list(faults)
        if job.follows:
            self.disturb(job.follows, [], 0)
        self._name = name
        expected = self._prepare(job)
        since = stack.site.rows("SELECT coalesce(max(id), 0) FROM iaticloud_run")[0][0]
        self._arm(left, reach)
        self._start(job)
        restored, found = time.monotonic(), Contents()
        needs_next_turn, idle_rounds = job.is_periodic, 0
        while time.monotonic() - restored < RECOVERY_SECONDS:
            trap = self._trap
            if trap is None:
                time.sleep(0.5)
            elif trap.sprung.wait(0.5):
                self._recover(trap, name)
                if trap.landed:
                    needs_next_turn |= left.pop(0) == "download cut short" and job.task == START
                self._arm(left, reach // 2)
                restored = time.monotonic()
            # Holding the lock keeps a fault from striking what we are asking.
            with self._lock:
                if self._trap and self._trap.sprung.is_set():
                    continue
                idle_rounds = idle_rounds + 1 if self._is_idle(job) else 0
                if idle_rounds and not (job.run and not self._has_run(job, since, "state = 'done'")):
                    found = self._contents_of_site(job, expected)
                    if found == expected:
                        self._trap = None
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
        return (bool(job.task) or self.stack.exit_code("command") == 0) and not self.stack.has(_UNFINISHED_RUN)

    def _has_run(self, job: Job, since: int, condition: str = "true") -> bool:
        return self.stack.has(f"iaticloud_run WHERE id > {since} AND kind = '{job.run}' AND {condition}")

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
            # A file that has stopped its worker three times waits for the next update, as a cut download does.
            given_up = job.run and stack.has("direct_indexing_dataset WHERE error LIKE '%stopped its worker%'")
            if job.run and (needs_next_turn or given_up):
                if self._has_run(job, since, "state = 'done'"):
                    stack.send(START)
            elif needs_next_turn:
                self._start(job)

    def _last_runs(self) -> str:
        runs = self.stack.site.rows("SELECT id, kind, state, phase, error FROM iaticloud_run ORDER BY id DESC LIMIT 6")
        return "\n".join(map(str, runs))

    def _arm(self, faults: list[str], reach: int) -> None:
        if not faults:
            self._trap = None
            return
        fault, moment = faults[0], self.random.choice(("before", "after", "later"))
        if fault in (*OF_DOWNLOADS, "Solr's disk full"):
            reach //= 10  # few requests suit these
        elif fault in OF_A_STEP:
            reach = min(reach // 3, 12)
        reach = reach * 2 // (len(faults) + 1)  # leave room for the others
        if "disk" in fault or "cut" in fault or (moment == "later" and self._name in _BRIEF_JOBS):
            moment = "before"
        self._trap = Trap(fault, self.random.randrange(reach or 1), moment, self.random.random())

    def _suits(self, trap: Trap, channel: str, request: Request) -> bool:
        # The periodic tasks ask this while there is nothing to do.
        if request.query.get("action") == "LISTALIASES" or request.method == "HEAD":
            return False
        if channel != "solr" and not JOBS[self._name].strikes_downloads:
            return False
        match trap.fault:
            case "disk full":
                return request.path.endswith(".xml")
            case "download cut short":
                return channel != "solr" and "codelists" not in request.path
            case "Solr's disk full":
                # Without an update log, nothing reaches the disk before the commit.
                is_logged = request.body.startswith(b"[{") and b'"load_stamp"' not in request.body
                return is_logged or ("_activity" in request.path and request.body.startswith(b'{"commit"'))
            case "worker process killed" | "work worker killed":
                return self._name in ("references", "validation") or self.stack.has(_RUNNING_STEP)
            case "command killed":
                return self.stack.exit_code("command") is None
        return True

    def _pass(self, channel: str, answer: Callable[[Request], Reply], request: Request) -> Reply:
        # Otherwise the job would often end before its next fault is armed. An outage of Solr must be felt, though.
        if (last := self._trap) and last.landed and "Solr" not in last.fault:
            wait_for(lambda: self._trap is not last, what="the next fault")
        with self._lock:
            trap = self._trap
            if trap and not trap.sprung.is_set() and self._suits(trap, channel, request):
                trap.skip -= 1
                if trap.skip < 0:
                    return self._spring(trap, partial(answer, request))
        return answer(request)

    def _spring(self, trap: Trap, answer: Callable[[], Reply]) -> Reply:
        if trap.fault == "download cut short":
            reply = answer()
            trap.landed = True
            trap.sprung.set()
            return replace(reply, cut_after=int(trap.fraction * len(reply.body)))
        if trap.moment == "later":
            trap.skip = 1 << 30
            threading.Timer(trap.fraction / 20, self._strike_if_working, (trap,)).start()
            return answer()
        early = answer() if trap.moment == "after" else None
        self._strike(trap)
        reply = early or answer()
        if trap.fault == "Solr's disk full":
            trap.landed = reply.status != 200 or reply.cut_after is not None
        trap.sprung.set()
        return reply

    def _strike_if_working(self, trap: Trap) -> None:
        with self._lock:
            at_work = _RUNNING_STEP if trap.fault in OF_A_STEP else _UNFINISHED_RUN
            if trap is self._trap and self.stack.has(at_work):
                self._strike(trap)
            trap.sprung.set()

    def _strike(self, trap: Trap) -> None:
        stack = self.stack
        match trap.fault:
            case "worker process killed":
                for child in stack.children("worker-work"):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            case "work worker killed":
                stack.kill("worker-work")
            case "control worker killed":
                stack.kill("worker-control")
            case "push worker killed":
                stack.kill("worker-urgent")
            case "command killed":
                stack.kill_alone("command")
            case "Redis killed":
                stack.kill("redis")
            case "database stopped":
                stack.stop_database()
            case "Solr killed":
                stack.kill_solr()
            case "Solr's disk full":
                stack.fill_disk([process for process in [stack.solr.process()] if process])
            case "disk full":
                stack.fill_disk(stack.children("worker-work"))
        trap.landed = "disk" not in trap.fault

    def _recover(self, trap: Trap, name: str) -> None:
        if trap.fault == "disk full":
            with suppress(TimeoutError):
                errors = ("iaticloud_step", "iaticloud_run", "direct_indexing_dataset")
                trap.landed = wait_for(
                    lambda: any(self.stack.has(f"{table} WHERE error LIKE '%too large%'") for table in errors), 5
                )
        time.sleep(trap.fraction)
        if trap.fault == "Solr's disk full":
            # Lucene closes an index that it could not write to, until Solr is restarted.
            self.stack.kill_solr()
        self.stack.restore()
        if trap.landed:
            self.outcome.landed[name, trap.fault] += 1
            self.say(f"  {trap.fault}, {trap.moment}")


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
