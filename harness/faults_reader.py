"""Asks for totals and an export again and again while the fault test runs, and prints how each answer was."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial

import django
import orjson
from django.db import Error as DatabaseError
from django.db import connection

from harness.faults_world import STEADY_TOTAL, STEADY_WORDS, STILL_ROWS, STILL_WORD
from iaticloud.errors import IndexChanging
from solr.errors import SolrError

PAUSE_SECONDS = 0.05
PAGE_ROWS = 40
RIGHT, WRONG, UNANSWERED, NOT_LOADED = "right", "wrong", "unanswered", "not loaded"


def check_total(word: str) -> str:
    """Each update gives these activities new identifiers and the same total, so only a mix of two has another."""
    from direct_indexing.totals.parsing import parse
    from direct_indexing.totals.reply import answer

    reply = answer(parse([("q", word), ("group_by", "country")]))
    figures = (reply["total"], sum(row["value"] for row in reply["rows"]))
    if figures == (0, 0):
        return NOT_LOADED
    return RIGHT if figures == (STEADY_TOTAL, STEADY_TOTAL) else f"{WRONG}: {figures}"


def check_export() -> str:
    """No row comes twice, and those of the file that never changes all come."""
    from iaticloud.api import formats
    from iaticloud.api.results import fetching
    from iaticloud.api.select import public_core

    # The invented data would fit on one page.
    fetching.FIRST_PAGE_ROWS = fetching.MOST_PAGE_ROWS = PAGE_ROWS
    asked = {"q": "*:*", "rows": "all", "wt": "jsonl", "fl": "id,iati_identifier"}
    chosen, results = formats.run(public_core("transaction"), asked.items())
    rows = [orjson.loads(line) for line in b"".join(chosen.write(results)).splitlines()]
    repeated = [key for key, count in Counter(row["id"] for row in rows).items() if count > 1]
    still = sum(STILL_WORD in row.get("iati_identifier", "") for row in rows)
    if not rows:
        return NOT_LOADED
    return RIGHT if still == STILL_ROWS and not repeated else f"{WRONG}: {still} unchanged rows, and twice {repeated}"


def read_for_ever() -> None:
    checks: dict[str, Callable[[], str]] = {f"total of {word}": partial(check_total, word) for word in STEADY_WORDS}
    checks["export"] = check_export
    loaded = set()
    while True:
        for name, check in checks.items():
            try:
                verdict = check()
            except (SolrError, IndexChanging, DatabaseError):
                verdict = UNANSWERED
                connection.close()
            if verdict == RIGHT:
                loaded.add(name)
            elif verdict == NOT_LOADED and name in loaded:
                verdict = f"{WRONG}: nothing was found"
            print(f"{name}\t{verdict}", flush=True)
            time.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    django.setup()
    read_for_ever()
