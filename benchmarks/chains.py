"""Chains of 1,000 activities in three shapes, and working out the identities of organisations at 25 corpora."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import urllib3

from benchmarks import Figure, seconds
from benchmarks._sites import empty_site

ACTIVITIES = 1000
PAYMENTS = 4  # along each link, reported by both sides
ROUNDS = 7
# For each shape, the number of the activity that pays an activity.
SHAPES: dict[str, Callable[[int], int]] = {
    "line": lambda number: number - 1,
    "tree": lambda number: (number - 1) // 4,
    "star": lambda number: 0,
}

# The corpus has about 11,000 organisations. Here each has a name with its reference, and the name without.
_IDENTITIES = """
import time
from direct_indexing.ledger import organisation_claims
from direct_indexing.models import Dataset
from direct_indexing.organisations import directory
from direct_indexing.organisations.claims import Claim
claims = {Claim("named", "XM-1", ref, f"Trust {n}") for n in range(25 * 11_000 // 2) for ref in (f"XM-T{n}", "")}
organisation_claims.save(Dataset.objects.first(), claims)
directory.publish_claims()
started = time.perf_counter()
directory.current()
print(time.perf_counter() - started)
"""


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    folder = scratch / "chains"
    folder.mkdir()
    for shape in SHAPES:
        (folder / f"{shape}.xml").write_text(_file(shape))
    with empty_site(solr_url, scratch) as site:
        site.run("index", folder)
        with site.web() as address, urllib3.PoolManager() as http:
            for shape in SHAPES:
                ask = partial(http.request, "GET", f"{address}/api/v2/chain?id={shape}-0")
                if (found := len(ask().json()["nodes"])) != ACTIVITIES:
                    raise RuntimeError(f"The {shape} has {found} nodes.")
                yield Figure(f"chain of {ACTIVITIES:,} activities, {shape}", _median(ask), "s", "under 0.3")
            page = partial(http.request, "GET", f"{address}/activity/star-0")
            yield Figure("page of the star's payer", _median(page), "s")
        yield Figure("identities at 25 corpora, loading them in a process", float(site.python(_IDENTITIES)), "s")


def _median(ask: Callable[[], object]) -> float:
    return statistics.median(seconds(ask) for _ in range(ROUNDS))


def _file(shape: str) -> str:
    transactions = [""] * ACTIVITIES
    for number in range(1, ACTIVITIES):
        payer = SHAPES[shape](number)
        transactions[payer] += _payments(3, "receiver", shape, number)
        transactions[number] += _payments(1, "provider", shape, payer)
    activities = "".join(
        f'<iati-activity default-currency="USD"><iati-identifier>{shape}-{number}</iati-identifier>'
        f'<reporting-org ref="XM-{number}X"><narrative>Trust {number}</narrative></reporting-org>'
        f"<title><narrative>Wells {number}</narrative></title>{own}</iati-activity>"
        for number, own in enumerate(transactions)
    )
    return f'<iati-activities version="2.03">{activities}</iati-activities>'


def _payments(kind: int, role: str, shape: str, other: int) -> str:
    return "".join(
        f'<transaction><transaction-type code="{kind}"/><transaction-date iso-date="{year}-06-30"/>'
        f'<value value-date="{year}-06-30">1000</value>'
        f'<{role}-org ref="XM-{other}X" {role}-activity-id="{shape}-{other}"/></transaction>'
        for year in range(2020, 2020 + PAYMENTS)
    )
