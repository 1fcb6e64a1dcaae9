"""Sets a fault off at one of a job's own requests, to Solr or to a remote service, so that it lands in mid-work."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

import psutil

from harness.faults_jobs import JOBS, OF_A_STEP, OF_DOWNLOADS
from harness.faults_stack import Stack
from harness.servers import Reply, Request, wait_for

# These are over too soon after a request for a fault to come a little later.
_BRIEF_JOBS = ("references", "catalogue", "validation")
_RUNNING_STEP = "iaticloud_step WHERE state = 'running'"
UNFINISHED_RUN = "iaticloud_run WHERE finished IS NULL"


@dataclass
class Trap:
    fault: str
    skip: int  # how many suitable requests pass first
    moment: str  # before or after the request is answered, or a little later
    fraction: float
    sprung: threading.Event = field(default_factory=threading.Event)
    landed: bool = False


class Trapper:
    """Keeps one trap armed at a time. No fault strikes while somebody else holds the `lock`."""

    def __init__(self, stack: Stack, random: Random) -> None:
        self.armed: Trap | None = None
        self.lock = threading.Lock()
        self._stack, self._random = stack, random
        self._job = ""

    def arm(self, job: str, faults: list[str], reach: int) -> None:
        """Set a trap for the first of the faults, within about `reach` requests of the job of this name."""
        self._job = job
        if not faults:
            self.armed = None
            return
        fault, moment = faults[0], self._random.choice(("before", "after", "later"))
        if fault in (*OF_DOWNLOADS, "Solr's disk full"):
            reach //= 10  # few requests suit these
        elif fault in OF_A_STEP:
            reach = min(reach // 3, 12)
        reach = reach * 2 // (len(faults) + 1)  # leave room for the others
        if "disk" in fault or "cut" in fault or (moment == "later" and self._job in _BRIEF_JOBS):
            moment = "before"
        self.armed = Trap(fault, self._random.randrange(reach or 1), moment, self._random.random())

    def _suits(self, trap: Trap, channel: str, request: Request) -> bool:
        # The periodic tasks ask this while there is nothing to do.
        if request.query.get("action") == "LISTALIASES" or request.method == "HEAD":
            return False
        if channel != "solr" and not JOBS[self._job].strikes_downloads:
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
                return self._job in ("references", "validation") or self._stack.has(_RUNNING_STEP)
            case "command killed":
                return self._stack.exit_code("command") is None
        return True

    def let_through(self, channel: str, answer: Callable[[Request], Reply], request: Request) -> Reply:
        """Answer a request to a service, and set the fault off if its moment has come."""
        # Otherwise the job would often end before its next fault is armed. An outage of Solr must be felt, though.
        if (last := self.armed) and last.landed and "Solr" not in last.fault:
            wait_for(lambda: self.armed is not last, what="the next fault")
        with self.lock:
            trap = self.armed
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
        with self.lock:
            at_work = _RUNNING_STEP if trap.fault in OF_A_STEP else UNFINISHED_RUN
            if trap is self.armed and self._stack.has(at_work):
                self._strike(trap)
            trap.sprung.set()

    def _strike(self, trap: Trap) -> None:
        stack = self._stack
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

    def recover(self, trap: Trap) -> None:
        """Start again whatever a sprung trap has stopped."""
        if trap.fault == "disk full":
            with suppress(TimeoutError):
                errors = ("iaticloud_step", "iaticloud_run", "direct_indexing_dataset")
                trap.landed = wait_for(
                    lambda: any(self._stack.has(f"{table} WHERE error LIKE '%too large%'") for table in errors), 5
                )
        time.sleep(trap.fraction)
        if trap.fault == "Solr's disk full":
            # Lucene closes an index that it could not write to, until Solr is restarted.
            self._stack.kill_solr()
        self._stack.restore()
