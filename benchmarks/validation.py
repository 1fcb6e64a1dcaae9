"""Validating the bench set against a bare parse, in processor time, and memory on the largest file."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import orjson

from benchmarks import Figure, _corpus, peak_megabytes
from benchmarks._sites import empty_site
from direct_indexing.ledger import codelists
from direct_indexing.validation.engine import validate
from direct_indexing.validation.lists import Lists
from harness import SHARED

REPEATS = 5
LIST_FOLDERS = (SHARED / "iati" / "standard" / "codelists", SHARED / "validator" / "lists")


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    yield from speed(_corpus.bench_set(scratch / "bench"))
    largest = _corpus.largest_file(scratch / "largest")
    ten_times = _corpus.write_repeated(largest.read_bytes(), 10, scratch / "ten-times.xml")
    with empty_site(solr_url, scratch) as site:
        for folder in LIST_FOLDERS:
            site.run("import_codelists", folder)
        small, large = (peak_megabytes(site, "validate", path, statuses=(0, 1)) for path in (largest, ten_times))
    yield Figure("46 MB file, peak memory of validate", small, "MB")
    yield Figure("460 MB file, peak memory of validate", large, "MB")
    yield Figure("the larger against the smaller", large / small, "times", "at most 1.5")


def speed(folder: Path) -> Iterator[Figure]:
    """Times every check and the report as JSON. The two take turns, so that a busy machine slows both alike."""
    lists = Lists({name: codes for each in LIST_FOLDERS for name, codes in codelists.fetch(str(each))[0].items()})

    def validate_all() -> None:
        for path in folder.rglob("*.xml"):
            with path.open("rb") as file:
                orjson.dumps(validate(file, lists, published=lambda identifiers: set()).official())

    parse_all = partial(_corpus.bare_parse_seconds, folder, repeats=1)
    turns = [(_processor_seconds(parse_all), _processor_seconds(validate_all)) for _ in range(REPEATS)]
    parsing, validating = map(min, zip(*turns, strict=True))
    yield Figure("bare parse of the bench set", parsing, "processor s")
    yield Figure("validating the bench set", validating, "processor s")
    yield Figure("validating against a bare parse", validating / parsing, "times", "at most 10 (aim: 6)")


def _processor_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
