"""Fuzzes our readers. For a long run: `python -m benchmarks.fuzz [TARGET ...] --seconds 600`."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import platformdirs

from benchmarks import Figure
from harness import ROOT
from harness.site import Site, site_on
from solr.server import LocalSolr

SEARCHING = ("queries", "datastore", "totals")  # the targets that need Solr
TARGETS = (
    "iati",
    "validation",
    "rates",
    "prices",
    "hdx",
    "reference_files",
    "reference_pdf",
    "reference_word",
    "reference_strings",
    "catalogue",
    "push",
    *SEARCHING,
)
FINDINGS = Path(tempfile.gettempdir(), "iaticloud-fuzz")


def run(
    solr_url: str, scratch: Path, targets: Sequence[str] = TARGETS, seconds: float = 15, seed: int = 0
) -> Iterator[Figure]:
    home, needs_solr = scratch / "home", _needs_solr(targets)
    own = {"DATABASE_URL": "", "LOG_LEVEL": "ERROR", "API_QUERY_SECONDS": "5", "API_REQUESTS_PER_MINUTE": "1000000"}
    with site_on(solr_url, home, **own) if needs_solr else nullcontext(Site(home, **own)) as site:
        if needs_solr:
            site.run("index", ROOT / "examples" / "iati")
        for target in targets:
            command = [sys.executable, "-m", "benchmarks._fuzz_targets", target, seconds, seed, FINDINGS / target]
            printed = subprocess.run([*map(str, command)], env=site.env, stdout=subprocess.PIPE, check=True).stdout
            outcome = json.loads(printed)
            for name, unit in (("seconds", "s"), ("inputs", ""), ("refused", ""), ("branches", "")):
                yield Figure(f"{target}: {name}", outcome[name], unit)
            yield Figure(f"{target}: findings", len(outcome["findings"]), "", "0")


def _needs_solr(targets: Sequence[str]) -> bool:
    return any(target in SEARCHING for target in targets)


def main() -> int:
    parser = argparse.ArgumentParser(description=f"Inputs that show a fault are saved in {FINDINGS}.")
    parser.add_argument("targets", nargs="*", default=TARGETS, metavar="TARGET", help=f"of: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=600, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solr", help="a running Solr to use, instead of a new one")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}")
    found = False
    with tempfile.TemporaryDirectory(prefix="iaticloud-fuzz-") as scratch:
        solr = LocalSolr(Path(scratch, "solr"), platformdirs.user_cache_path("iaticloud"), "1g")
        with solr.running() if _needs_solr(options.targets) and not options.solr else nullcontext():
            for figure in run(options.solr or solr.url, Path(scratch), options.targets, options.seconds, options.seed):
                print(f"{figure.name}: {figure.value:.0f}", flush=True)
                found |= bool(figure.target and figure.value)
    return found


if __name__ == "__main__":
    sys.exit(main())
