"""The quick form of the fault test. benchmarks/faults.py has the long one."""

from harness.faults import run_plan

PLAN = [
    ("update", ["disk full", "download cut short", "worker process killed", "Redis killed"]),
    ("rebuild", ["control worker killed"]),
    ("index", ["command killed", "Solr killed"]),
    ("push", ["push worker killed"]),
    ("validation", ["worker process killed"]),
    ("rates", ["download cut short"]),
    ("HDX harvest", ["database stopped"]),
    ("references", ["worker process killed"]),
]


def test_nothing_is_lost_or_doubled_through_each_kind_of_fault(tmp_path):
    outcome = run_plan(PLAN, 1, tmp_path, print)
    assert sorted(outcome.landed.elements()) == sorted((job, fault) for job, faults in PLAN for fault in faults)
    assert outcome.compared > 500
    assert all(outcome.readings[read, "right"] for read in ("total of anchor", "total of mooring", "export"))
