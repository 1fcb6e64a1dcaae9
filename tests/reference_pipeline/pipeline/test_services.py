"""Real workers, Postgres and Redis, and a Solr that stops."""

import shutil
import threading

from django.conf import settings

from harness.servers import Reply, free_port, redis_server, wait_for
from harness.site import Site, site_on
from solr.server import LocalSolr
from tests.reference_pipeline.pipeline.example import CATALOGUE, CITED, SOURCE

WORKERS_ARE_UP = "from reference_pipeline.pipeline import delivery; print(delivery.workers_are_up())"
REVIEW = """
from reference_pipeline.pipeline import citations, decisions, rates
queue = decisions.doubtful(Resolved.objects.filter(text__contains="Nobody")).order_by("certainty")
before = len(queue)
decisions.decide(queue[0], "", "ann")
citations.recount()
print(before, queue.all().count(), [each.answered - each.resolved for each in rates.by_parser(History.objects.all())])
"""


def cited(site, path):
    return [row["bibcode"] for row in site.json("STATS", "-s", path)]


def test_workers_on_postgres(solr_url, postgres, remote, tmp_path):
    port = free_port()
    services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": f"redis://127.0.0.1:{port}/0"}
    with site_on(solr_url, tmp_path / "home", **services) as site:
        site.run("references", "load", CATALOGUE)

        def task(name):
            return site.python(f"from reference_pipeline import tasks; print(tasks.{name}())")

        # With no worker to take them, the scan's messages are lost with Redis.
        (site.home / "references").mkdir()
        scanned = shutil.copy(SOURCE, site.home / "references")
        with redis_server(port):
            assert task("scan_reference_folder") == "{'files': 1, 'unreadable': 0, 'references': 11}"
            assert task("scan_reference_folder") == "{'files': 0, 'unreadable': 0, 'references': 0}"
            assert task("retry_queued_references") == "{'sent': 0}"

        # A worker is killed while it waits for a resolver.
        killed = threading.Event()
        remote.fallback = lambda request: killed.wait(60) and Reply(status=503)
        with redis_server(port), site.worker("--pool=solo", REFERENCES_RESOLVER_URL=remote.url):
            assert task("retry_queued_references") == "{'sent': 11}"
            wait_for(lambda: remote.requests)
        killed.set()
        assert {row["state"] for row in site.json("STATS", "-s", scanned)} == {"queued"}

        with redis_server(port), site.worker("--queues=task_process_reference", "--concurrency=2"):
            assert task("retry_queued_references") == "{'sent': 11}"
            wait_for(lambda: cited(site, scanned) == CITED)
            wait_for(lambda: site.python(WORKERS_ARE_UP) == "True")
            # This command cannot reach Solr, so only the worker can have answered.
            blind = Site(site.home, **site.env | {"SOLR_URL": f"http://127.0.0.1:{port}/solr"})
            done = blind.run("RESOLVE", "-s", SOURCE)
            assert "on the workers: 100%" in done.stderr
            assert cited(site, SOURCE) == CITED
            assert blind.json("RESOLVE", "-b", "JInvA")["resolved"] == 8
        assert site.json("STATS", "-c") == {"source": 4, "history": 8, "resolved": 30, "compare": 0}
        assert len(site.run("references", "export").stdout.splitlines()) == 1 + 10
        assert site.json("references", "cited-by", CITED[0])["count"] == 1
        assert site.python(REVIEW) == "2 0 [2]"


def test_recovery_after_solr_was_stopped(tmp_path):
    solr = LocalSolr(tmp_path / "solr", settings.CACHE, "512m")
    site = Site(tmp_path / "home", SOLR_URL=solr.url, REDIS_URL="")
    with solr.running():
        site.run("references", "load", CATALOGUE)
        solr.stop()
        done = site.run("RESOLVE", "-s", SOURCE, check=False)
        assert (done.returncode, done.stdout) == (1, "1 file read. 11 references: 11 queued.\n")
        assert "RESOLVE -f" in done.stderr
        solr.start()
        assert site.run("RESOLVE", "-f").stdout == "11 references: 10 resolved, 1 unresolved.\n"
    assert cited(site, SOURCE) == CITED
