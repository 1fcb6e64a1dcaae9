"""Accuracy on real citations that played no part in tuning, and speed; then both again among a million records."""

import hashlib
import json
import statistics
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import Figure
from benchmarks._padding import Padding
from harness import SHARED
from harness.site import Site, site_on
from iaticloud.errors import Refused
from iaticloud.runs.pool import process_pool
from iaticloud.search import get_solr
from iaticloud.storage.database import chunks
from reference_pipeline.catalogue import loading
from reference_pipeline.cores import BIBLIOGRAPHY
from reference_pipeline.reference import Reference
from reference_pipeline.resolving.service import resolve

CATALOGUE = SHARED / "references" / "catalogue.jsonl"
GOLD = SHARED / "references" / "gold.jsonl"
PADDED = 1_000_000
RECORDS_PER_STEP = 10_000
WARM_UP_ROUNDS = 2
ROUNDS = 3


def run(solr_url: str, scratch: Path, padded: int = PADDED) -> Iterator[Figure]:
    if not GOLD.exists():
        raise Refused(f"This benchmark reads real citations from {GOLD}, which is not there.")
    with site_on(solr_url, scratch / "home") as site:
        site.run("references", "load", CATALOGUE)
        yield from _accuracy(site, scratch, "catalogue", ("99.7 or more", "98.5 or more", "70 or more", "0.5 or less"))
        speed = float(site.python("from benchmarks.resolver import speed; print(speed())"))
        yield Figure("catalogue, resolving in one process", speed, "references/s")
        site.python(f"from benchmarks.resolver import pad; pad({padded})")
        name = f"{site.solr.count(BIBLIOGRAPHY.name):,} records"
        yield from _accuracy(site, scratch, name, ("above 99.5", "", "", ""))
        crowded = float(site.python("from benchmarks.resolver import speed; print(speed())"))
        yield Figure(f"{name}, resolving in one process", crowded, "references/s")
        yield Figure(f"{name}, resolving in one process", crowded / speed, "x catalogue", "0.5 or more")


def gold() -> list[dict[str, Any]]:
    return [json.loads(line) for line in GOLD.read_bytes().splitlines()]


def is_held_out(citation: dict[str, Any]) -> bool:
    return hashlib.sha256(citation["source_doc"].encode()).digest()[0] % 2 == 1


def speed() -> float:
    """Runs in the site's own process, so that start-up is not counted."""
    references, rates = [Reference(citation["refstring"]) for citation in gold()], []
    for _ in range(WARM_UP_ROUNDS + ROUNDS):
        started = time.perf_counter()
        resolve(references)
        rates.append(len(references) / (time.perf_counter() - started))
    return statistics.median(rates[WARM_UP_ROUNDS:])


def pad(total: int) -> None:
    """Straight into the core: resolving never reads the table of records."""
    steps = chunks(range(total - len(_padding().real)), RECORDS_PER_STEP)
    with process_pool() as pool, loading.writing("Pad bibliography") as tracker:
        list(pool.run(tracker, _index_padding, ((step[0], step[-1] + 1) for step in steps)))
    get_solr().commit(BIBLIOGRAPHY.name)


@cache
def _padding() -> Padding:
    return Padding([entry for entries in loading.stored() for entry in entries])


def _index_padding(serials: tuple[int, int]) -> None:
    loading.index(_padding().entries(range(*serials)))


def _accuracy(site: Site, scratch: Path, name: str, targets: tuple[str, str, str, str]) -> Iterator[Figure]:
    held_out, strings = list(filter(is_held_out, gold())), scratch / "strings.txt"
    strings.write_text("".join(" ".join(each["refstring"].split()) + "\n" for each in held_out), encoding="utf-8")
    answers = map(json.loads, site.run("references", "match", strings, "--json").stdout.splitlines())
    rows = [each | {"answer": answer} for each, answer in zip(held_out, answers, strict=True)]
    linked = [row for row in rows if row["answer"]["bibcode"]]
    inside = [row for row in rows if row["expected"]]

    def right(some: list[dict[str, Any]]) -> float:
        return 100 * statistics.fmean(row["answer"]["bibcode"] == row["expected"] for row in some)

    yield Figure(f"{name}, precision", right(linked), "%", targets[0])
    yield Figure(f"{name}, recall", right(inside), "%", targets[1])
    yield Figure(f"{name}, recall of hard strings", right([row for row in inside if row["hard"]]), "%", targets[2])
    yield Figure(f"{name}, false links", 100 - right([row for row in rows if not row["expected"]]), "%", targets[3])
    for band, low, high in (("below 0.99", 0, 0.99), ("0.99 or more", 0.99, 2)):
        if some := [row for row in linked if low <= row["answer"]["score"] < high]:
            scored = f"{name}, {len(some):,} links scored {band}"
            yield Figure(f"{scored}, mean score", 100 * statistics.fmean(row["answer"]["score"] for row in some), "%")
            yield Figure(f"{scored}, right", right(some), "%")
