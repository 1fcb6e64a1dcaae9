"""Each feature of 0.3.0 through each of its interfaces, on the examples and on the bench set.

The figures are processor time, which a busy machine disturbs little. Solr's own is not in them. With
INTERFACES_PROFILES=FOLDER, a profile of each task, request and admin page is saved there, for `python -m pstats`.
"""

import json
import os
import resource
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import Figure, _corpus
from benchmarks._sites import empty_site
from harness import ROOT, SHARED, typesetting
from harness.feed import iati_feed
from harness.servers import Reply
from harness.site import Site

PRICES = "year,percent\n" + "".join(f"{year},2.5\n" for year in range(2010, 2025))
_INSIDE = "from benchmarks._interfaces import measure; measure({arguments!r})"


class Input(NamedTuple):
    name: str
    files: Path
    catalogue: Path
    citations: list[str]


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    for given in (_examples(), _larger(scratch / "bench")):
        folder = scratch / given.name
        folder.mkdir()
        largest = max(given.files.glob("*/*.xml"), key=lambda path: path.stat().st_size)
        with iati_feed() as feed, empty_site(solr_url, scratch, references=True, **feed.settings) as site:
            feed.service.routes["/pushed.xml"] = Reply(_corpus.renamed(largest.read_bytes(), "P-"))
            site.run("index", given.files)
            figures = [*_commands(site, given, largest, folder), *_inside(site, given, largest, folder)]
        yield from (figure._replace(name=f"{given.name}, {figure.name}") for figure in figures)


def _examples() -> Input:
    references = ROOT / "examples" / "references"
    lines = next(references.glob("*.raw")).read_text().partition("%Z")[2].splitlines()
    return Input("examples", ROOT / "examples" / "iati", references / "catalogue.jsonl", list(filter(None, lines)))


def _larger(folder: Path) -> Input:
    references = SHARED / "references" / "other-fields"
    with (references / "gold.jsonl").open() as file:
        citations = [json.loads(line)["text"] for line in file][:300]
    return Input("bench set", _corpus.bench_set(folder), references / "catalogue.jsonl", citations)


def _commands(site: Site, given: Input, largest: Path, folder: Path) -> Iterator[Figure]:
    (folder / "prices.csv").write_text(PRICES)
    (folder / "paper.pdf").write_bytes(typesetting.manuscript(given.citations, "numbered", 2))
    commands: dict[str, tuple[object, ...]] = {
        "with nothing to do": ("problems", "--kind", "none"),
        "validate": ("validate", given.files),
        "validate_datasets": ("validate_datasets",),
        "problems PUBLISHER": ("problems", "--publisher", largest.parent.name),
        "snapshot": ("snapshot", folder / "snapshot"),
        "export of a flat table": ("export", "transactions", "q=*:*", folder / "transactions.csv"),
        "totals by funder, in constant prices": ("totals", "group_by=funder,fiscal_year&year_start=7&prices=2020"),
        "import_prices": ("import_prices", folder / "prices.csv"),
        "references load": ("references", "load", given.catalogue),
        "RESOLVE of a PDF": ("RESOLVE", "-s", folder / "paper.pdf"),
    }
    for name, arguments in commands.items():
        before = _seconds_of_children()
        # `validate` exits with 1 when it finds an error.
        site.run(*arguments, check=name != "validate")
        yield Figure(f"command {name}", _seconds_of_children() - before, "s")


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _inside(site: Site, given: Input, largest: Path, folder: Path) -> Iterator[Figure]:
    arguments = {"largest": str(largest), "catalogue": str(given.catalogue), "paper": str(folder / "paper.pdf")}
    if profiles := os.environ.get("INTERFACES_PROFILES"):
        arguments["profiles"] = str(Path(profiles, given.name).resolve())
    for line in site.python(_INSIDE.format(arguments=arguments)).splitlines():
        name, taken = json.loads(line)
        yield Figure(name, taken, "s")
