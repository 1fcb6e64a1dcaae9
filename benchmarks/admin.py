"""The admin's pages with 14,000 datasets and a million problems, and the start-up of a command."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure, seconds
from benchmarks._clients import logged_in, visit
from benchmarks._sites import empty_site

PUBLISHERS = 1_800
DATASETS = 14_000
PROBLEMS = 1_000_000
ROUNDS = 5

# The first dataset has a fifth of all problems, and one kind makes up half of them.
_FILL = """
from django.db import transaction
from django.utils import timezone
from iaticloud.storage.database import insert_rows
described = {{f"field_{{n}}": "words " * 8 for n in range(30)}}
publishers = Publisher.objects.bulk_create(
    Publisher(name=f"publisher-{{n}}", uid=n, metadata=described) for n in range({publishers})
)
Dataset.objects.bulk_create(
    Dataset(
        uid=n, name=f"dataset-{{n}}", publisher=publishers[n % {publishers}], origin="feed", metadata=described,
        status="indexed" if n % 20 else "failed", loaded=timezone.now(), activities=n, problems=n % 140,
    )
    for n in range({datasets})
)
rows = (
    (1 + n * {datasets} // {problems} if n % 5 else 1, None, f"XM-{{n}}", "record", f"kind {{n % 2 * n % 31}}", n,
     "transaction.value", "1,5", "left out")
    for n in range({problems})
)
with transaction.atomic():
    insert_rows(Problem, Problem.COLUMNS, rows)
"""


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    pages = {
        "overview": "",
        "datasets": "direct_indexing/dataset/",
        "datasets, searched": "direct_indexing/dataset/?q=set-77",
        "datasets, by problems": "direct_indexing/dataset/?o=-6",
        "the dataset with most problems": "direct_indexing/dataset/1/change/",
        "publishers": "direct_indexing/publisher/",
        "publishers, by problems": "direct_indexing/publisher/?o=-8",
        "the publisher with most problems": "direct_indexing/publisher/1/change/",
        "problems": "direct_indexing/problem/",
        "problems, last page": f"direct_indexing/problem/?p={PROBLEMS // 100}",
        "problems of the commonest kind": "direct_indexing/problem/?kind=kind+0",
        "problems of one dataset and kind": "direct_indexing/problem/?dataset=1&kind=kind+0",
        "problems of one publisher and kind": "direct_indexing/problem/?publisher=1&kind=kind+0",
        "problems, searched": "direct_indexing/problem/?q=dataset",
        "problems of the commonest kind, searched": "direct_indexing/problem/?q=dataset&kind=kind+0",
    }
    with empty_site(solr_url, scratch) as site:
        start_up = statistics.median(seconds(partial(site.run, "problems")) for _ in range(ROUNDS))
        yield Figure("a command with nothing to do", start_up, "s")
        site.python(_FILL.format(publishers=PUBLISHERS, datasets=DATASETS, problems=PROBLEMS))
        with site.web() as url, logged_in(site) as session:
            for name, page in pages.items():
                taken = statistics.median(
                    seconds(partial(visit, session, f"{url}/admin/{page}")) for _ in range(ROUNDS)
                )
                yield Figure(f"admin: {name}", taken, "s", "under 0.5")
