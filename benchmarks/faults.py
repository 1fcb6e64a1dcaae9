"""The long form of the fault test, on servers of its own.

FAULT_SEED and FAULT_COUNT vary it. FAULT_JOBS confines it to some jobs, such as `push,draft`.
"""

import os
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure
from harness.faults import run_plan
from harness.faults_jobs import random_plan


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    seed, count = int(os.environ.get("FAULT_SEED", 1)), int(os.environ.get("FAULT_COUNT", 100))
    only = [name for name in os.environ.get("FAULT_JOBS", "").split(",") if name]
    outcome = run_plan(random_plan(seed, count, only), seed, scratch, partial(print, file=sys.stderr, flush=True))
    yield Figure("faults with nothing lost or doubled", outcome.landed.total(), "faults", "100")
    by_job: Counter[str] = Counter(job for job, _ in outcome.landed.elements())
    by_fault: Counter[str] = Counter(fault for _, fault in outcome.landed.elements())
    yield from (Figure(f"during {job}", number, "faults") for job, number in by_job.most_common())
    yield from (Figure(fault, number, "faults") for fault, number in by_fault.most_common())
    yield Figure("disturbed jobs compared", len(outcome.recovery_seconds), "jobs")
    yield Figure("size of the last comparison", outcome.compared, "documents and rows")
    for (read, verdict), number in sorted(outcome.readings.items()):
        yield Figure(f"reader, {read}: {verdict}", number, "times")
    yield Figure("orphaned stored files", outcome.orphaned_files, "files")
    yield Figure("recovery, median", statistics.median(outcome.recovery_seconds), "s")
    yield Figure("recovery, longest", max(outcome.recovery_seconds), "s")
