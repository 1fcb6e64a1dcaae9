"""Each IATI and general command, on the examples and on the whole corpus."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure, _corpus, seconds
from benchmarks._sites import empty_site
from harness import ROOT, SHARED
from harness.site import Site

EXAMPLES = ROOT / "examples" / "iati"


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    for held, folder in (("examples", EXAMPLES), ("corpus", _corpus.unpack(scratch / "corpus", _corpus.listing()))):
        largest = max(folder.glob("*/*.xml"), key=lambda path: path.stat().st_size)
        commands: dict[str, tuple[object, ...]] = {
            "index": ("index", folder),
            "index, unchanged": ("index", folder),
            "import_codelists, unchanged": ("import_codelists", SHARED / "iati" / "standard" / "codelists"),
            "prepare": ("prepare",),
            "health": ("health", "database", "solr", "cores"),
            "query": ("query", "activity", "q=water&fl=iati_identifier,title_narrative"),
            "totals": ("totals", "group_by=country,sector,year"),
            "export of every transaction": ("export", "transaction", "q=*:*", scratch / "transactions.csv"),
            "problems": ("problems",),
            "verify": ("verify",),
            "backup": ("backup", scratch / "backup"),
            "remove of the largest dataset": ("remove", f"{largest.parent.name}/{largest.stem}"),
        }
        with empty_site(solr_url, scratch, references=True) as site:
            for name, arguments in commands.items():
                yield Figure(f"{held}, {name}", seconds(partial(site.run, *arguments)), "s")
        shutil.rmtree(scratch / "backup")
    alone = Site(scratch / "alone", SOLR_URL="", SOLR_LINGER_SECONDS="0")
    yield Figure("examples, first index in a new home", seconds(partial(alone.run, "index", EXAMPLES)), "s")
    yield Figure("examples, query that starts and stops Solr", seconds(partial(alone.run, *commands["query"])), "s")
