"""Reference files: parsing, from file to stored result, and the time of each command and admin page."""

import json
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from benchmarks import Figure, peak_megabytes, seconds
from benchmarks._clients import logged_in, visit
from harness import ROOT, SHARED
from harness.servers import free_port, redis_server, wait_for
from harness.site import Site, site_on
from reference_pipeline.parsing.files import parse

DATA = SHARED / "references"
EXAMPLES = ROOT / "examples/references"
PARSING_ROUNDS = 7
COPIES = 5
_WORKERS_ARE_UP = "from reference_pipeline.pipeline import delivery; print(delivery.workers_are_up())"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    yield from _parsing()
    with _site(solr_url, scratch) as site:
        site.run("references", "load", EXAMPLES / "catalogue.jsonl")
        source = next(EXAMPLES.glob("*.raw"))
        yield Figure("example, RESOLVE -s", seconds(lambda: site.run("RESOLVE", "-s", source)), "s")
        yield from _commands_and_pages(site, "example", source)
    with _site(solr_url, scratch) as site:
        site.run("references", "load", DATA / "catalogue.jsonl")
        folder = scratch / "sources"
        count = _write_sources(folder)
        yield from _file_to_result(site, folder, count)
        yield from _commands_and_pages(site, f"{count:,} references", min(folder.rglob("*.raw")))


def _site(solr_url: str, scratch: Path) -> AbstractContextManager[Site]:
    return site_on(solr_url, Path(tempfile.mkdtemp(dir=scratch)), REDIS_URL="")


def _parsing() -> Iterator[Figure]:
    """From bytes to references, on one core."""
    families = defaultdict(list)
    for sample in map(json.loads, (DATA / "samples_expected.jsonl").read_text().splitlines()):
        path = DATA / "samples" / sample["file"]
        families[sample["family"]].append((path.name, path.read_bytes()))
    for family, files in families.items():
        rates = []
        for _ in range(PARSING_ROUNDS):
            started = time.process_time()
            count = sum(len(paper.citations) for file in files for paper in parse(*file).papers)
            rates.append(count / (time.process_time() - started))
        target = "8,000 or more" * (family == "xml")
        yield Figure(f"parsing, {family} samples", statistics.median(rates), "references/s a core", target)


def _write_sources(folder: Path) -> int:
    """Real reference lists, a file a paper. Copies lie in separate folders, so that no batch has a string twice."""
    papers = defaultdict(list)
    for line in map(json.loads, (DATA / "gold.jsonl").read_text().splitlines()):
        papers[line["source_doc"]].append(line["refstring"])
    (folder / "0").mkdir(parents=True)
    for number, references in enumerate(papers.values()):
        listed = "\n".join(f"[{item}] {text}" for item, text in enumerate(references, 1))
        (folder / "0" / f"{number}.raw").write_text(f"%R 2024Bench...1{number:.>5}A\n%Z\n{listed}")
    for copy in range(1, COPIES):
        shutil.copytree(folder / "0", folder / str(copy))
    return COPIES * sum(map(len, papers.values()))


def _file_to_result(site: Site, folder: Path, count: int) -> Iterator[Figure]:
    def rate(where: Site, path: Path, expected: int) -> float:
        summary: dict[str, int] = {}
        took = seconds(lambda: summary.update(where.json("RESOLVE", "-p", path, "-e", "raw")))
        if summary["resolved"] + summary["unresolved"] != expected or not summary["resolved"]:
            raise RuntimeError(f"{expected} references gave {summary}.")
        return expected / took

    name, target = "file to stored result", "500 or more"
    yield Figure(
        f"{name}, {count // COPIES:,} references", rate(site, folder / "0", count // COPIES), "references/s", target
    )
    yield Figure(f"{name}, {count:,} references", rate(site, folder, count), "references/s", target)
    yield Figure(f"{name}, peak memory", peak_megabytes(site, "RESOLVE", "-p", folder / "0", "-e", "raw"), "MB")
    port = free_port()
    queued = Site(site.home, **site.env | {"REDIS_URL": f"redis://127.0.0.1:{port}/0"})
    with redis_server(port), queued.worker("--queues=task_process_reference", "--concurrency=2"):
        wait_for(lambda: queued.python(_WORKERS_ARE_UP) == "True")
        yield Figure(f"{name}, through Celery", rate(queued, folder, count), "references/s", target)


def _commands_and_pages(site: Site, name: str, source: Path) -> Iterator[Figure]:
    citing = source.read_text().split()[1]
    for arguments in (
        *(["DIAGNOSTICS", *more] for more in ([], ["-b", citing], ["-s", source], ["-p", source])),
        *(["STATS", *more] for more in (["-c"], ["-p", "ADStxt"], ["-b", citing], ["-s", source])),
        *(["RESOLVE", *more] for more in (["-c", 0.5], ["-b", "MNRAS"], ["-y", 2011], ["-f"])),
        ["references", "export"],
    ):
        command = " ".join(map(str, arguments[:2]))
        yield Figure(f"{name}, {command}", seconds(partial(site.run, *arguments)), "s")
    with site.web() as url, logged_in(site) as session:
        for page in ("source/", "history/", "resolved/", "resolved/?score=0", "resolved/?q=2011", "resolved/1/change/"):
            address = f"{url}/admin/reference_pipeline/{page}"
            took = statistics.median(seconds(partial(visit, session, address)) for _ in range(5))
            yield Figure(f"{name}, admin {page}", took * 1000, "ms")
