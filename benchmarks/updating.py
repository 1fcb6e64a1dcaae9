"""Updates, rebuilds and the other IATI commands and tasks, and what Celery adds to them."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure, _corpus, seconds
from benchmarks._sites import empty_site
from harness.feed import Feed, iati_feed
from harness.servers import Request, free_port, redis_server

DATASETS = 14_000
ROUNDS = 3
_TIME_TASK = """
import time
from direct_indexing import tasks
started = time.perf_counter()
tasks.{call}.get(900, interval=0.02)
print(time.perf_counter() - started)
"""


def run(solr_url: str, scratch: Path) -> Iterator[Figure]:
    yield from _through_celery(solr_url, scratch)
    yield from _many_datasets(solr_url, scratch)
    yield from _one_changed_activity(solr_url, scratch)


def _freeze(feed: Feed) -> None:
    """Make the large replies beforehand, so that the stand-in's work is not timed."""
    for path in ("/datasets-minimal", "/reporting-orgs", "/iati-data.zip"):
        feed.service.routes[path] = feed.answer(Request("GET", path, {}, {}, b""))


def _through_celery(solr_url: str, scratch: Path) -> Iterator[Figure]:
    folder, port = _corpus.bench_set(scratch / "bench"), free_port()
    with iati_feed() as feed, redis_server(port):
        feed.files = {f"{path.parent.name}/{path.stem}": path.read_bytes() for path in folder.rglob("*.xml")}
        _freeze(feed)
        settings = feed.settings | {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
        with (
            empty_site(solr_url, scratch, references=True, **settings) as site,
            site.worker("--queues=work", "--concurrency=2"),
            site.worker("--queues=control,urgent", "--pool=threads"),
        ):

            def task(call: str) -> float:
                return float(site.python(_TIME_TASK.format(call=call)))

            def forget() -> None:
                task("remove_datasets.delay([*Dataset.objects.values_list('pk', flat=True)])")

            rounds = []
            for _ in range(ROUNDS + 1):
                forget()
                by_command = seconds(lambda: site.run("sync"))
                forget()
                rounds.append((by_command, task("start.delay()")))
            command, celery = map(statistics.median, zip(*rounds[1:], strict=True))
            yield Figure("bench set, first load by sync", command, "s")
            yield Figure("bench set, first load through Celery", celery / command, "x the command", "1.2 or less")
            entry = feed.entry(next(iter(feed.files)))
            url = entry["last_known_good_dataset"]["cached_dataset_xml_url"]
            for name, arguments in (
                ("start", "update=True"),
                ("start", "update=False"),
                ("subtask_publisher_metadata", ""),
                ("subtask_process_dataset", f"{entry!r}, False"),
                ("fcdo_replace_partial_url", f"{entry['source_url']!r}, {url!r}"),
                ("index_custom_dataset", f"{url!r}, 'Custom', 'custom', 'me'"),
                ("remove_custom_dataset", "'custom', 'me'"),
                ("retry_unindexed_valid_datasets", ""),
                ("revoke_all_tasks", ""),
                ("clear_cores_with_name", "'budget'"),
                ("clear_all_cores", ""),
            ):
                label = f"{name}({arguments})" if name == "start" else name
                yield Figure(f"bench set, task {label}", task(f"{name}.delay({arguments})"), "s")


def _many_datasets(solr_url: str, scratch: Path) -> Iterator[Figure]:
    with iati_feed() as feed, empty_site(solr_url, scratch, references=True, **feed.settings) as site:
        feed.files = {
            f"publisher-{number % 1800}/set-{number}": _corpus.invented_file(
                [(f"XM-B-{number}", _corpus.invented_transaction(number))]
            )
            for number in range(DATASETS)
        }
        _freeze(feed)
        yield Figure(
            "14,000 tiny files, first load",
            1000 * seconds(lambda: site.run("sync")) / DATASETS,
            "ms a file",
            "under 20",
        )
        summaries = []
        took = seconds(lambda: summaries.append(site.json("sync")))
        yield Figure("14,000 unchanged datasets, update", took, "s", "under 10")
        yield Figure("14,000 unchanged datasets, activities written", summaries[0]["written"]["activity"], "", "0")


def _one_changed_activity(solr_url: str, scratch: Path) -> Iterator[Figure]:
    path = _corpus.largest_file(scratch / "largest")
    with empty_site(solr_url, scratch, references=True) as site:

        def index() -> tuple[float, float]:
            """Seconds for the whole command, and for its work alone, which is what a task costs."""
            summaries = []
            return seconds(lambda: summaries.append(site.json("index", path))), summaries[0]["seconds"]

        whole, changes = index(), []
        for _ in range(ROUNDS):
            path.write_bytes(path.read_bytes().replace(b"</narrative>", b" changed</narrative>", 1))
            changes.append(index())
        yield Figure("46 MB file, index", whole[0], "s")
        for position, what in enumerate(("the command", "without start-up")):
            ratio = statistics.median(change[position] for change in changes) / whole[position]
            yield Figure(f"46 MB file, one changed activity, {what}", ratio, "x indexing it", "0.15 or less")
