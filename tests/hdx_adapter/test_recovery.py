"""After a worker, Solr or the database has gone in mid-run, the next periodic run loses and doubles nothing."""

import os
import signal

import pytest

from harness.hdx import invented_package
from harness.servers import wait_for
from harness.site import site_on
from hdx_adapter import tasks
from hdx_adapter.jobs import bulk
from hdx_adapter.verifying import verify
from iaticloud.models import Run
from solr.client import Solr
from solr.errors import SolrUnavailable
from tests.hdx_adapter.states import IN_LINE, searchable, statuses

NAMES = [f"survey-{number}" for number in range(7)]


@pytest.fixture(autouse=True)
def packages(hdx):
    hdx.add(*map(invented_package, range(len(NAMES))))
    hdx.most_rows = 3


def test_killed_worker(here, solr, hdx, hdx_env):
    with here.worker("--pool=threads", "--queues=hdx-doomed", **hdx_env) as worker:
        hdx.trouble = lambda request: os.killpg(worker.pid, signal.SIGKILL) if len(hdx.requests) == 2 else None
        tasks.harvest.apply_async(queue="hdx-doomed")
        wait_for(lambda: worker.poll() is not None, what="the worker's death")
    assert searchable() == NAMES[:3]
    tasks.catch_up()
    assert (searchable(), statuses()) == (NAMES, [(name, "published") for name in NAMES])
    assert list(Run.objects.values_list("state", flat=True)) == ["done", "interrupted"]


def test_write_that_solr_never_confirmed(solr, hdx, monkeypatch):
    bulk.harvest(bulk.plan_harvest("", "", False))
    title = hdx.packages["survey-1"]["title"]
    hdx.packages["survey-1"]["title"] = "Retitled"
    del hdx.packages["survey-2"]

    def lose(self, core):
        raise SolrUnavailable("Solr did not answer")

    with monkeypatch.context() as patch, pytest.raises(SolrUnavailable):
        patch.setattr(Solr, "commit", lose)
        bulk.refresh()
    # The database returns to what the core last confirmed, while Solr still holds the newer write.
    hdx.packages["survey-1"]["title"] = title
    bulk.refresh()
    assert title in searchable("title") and len(searchable()) == 6 and verify(fix=False) == IN_LINE


def test_stopped_postgres(solr_url, postgres, hdx, hdx_env, tmp_path):
    with site_on(solr_url, tmp_path, DATABASE_URL=postgres.new_database(), **hdx_env) as site:
        hdx.trouble = lambda request: postgres.stop() if len(hdx.requests) == 2 else None
        try:
            stopped = site.run("hdx", "harvest", check=False)
        finally:
            postgres.start()
        assert stopped.returncode == 1 and "Traceback" not in stopped.stderr
        assert site.solr.count("hdx") == 3
        counts = site.json("hdx", "refresh")
        assert (counts["new"], counts["written"], site.solr.count("hdx")) == (4, 4, 7)
