import pytest
from django.core.management import call_command
from django_celery_beat.models import PeriodicTask

from harness.hdx import invented_package
from hdx_adapter import tasks as hdx_tasks
from hdx_adapter.cores import HDX
from hdx_adapter.jobs import indexing, storing
from hdx_adapter.mapping.descriptions import Wish
from hdx_adapter.mapping.packages import parse_package
from iaticloud import rebuilding, schedules
from iaticloud.errors import Refused
from iaticloud.storage.home import SOURCE
from reference_pipeline import tasks as reference_tasks
from reference_pipeline.catalogue import loading
from reference_pipeline.cores import BIBLIOGRAPHY
from solr import collections
from solr.fields import Core


def load_hdx():
    storing.store([parse_package(invented_package(number)) for number in (1, 2)], Wish())
    indexing.update_core()


def load_catalogue():
    loading.load([SOURCE / "examples" / "references" / "catalogue.jsonl"])


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run")


@pytest.mark.parametrize(
    ("core", "load", "task", "documents"),
    [(HDX, load_hdx, hdx_tasks.catch_up, 2), (BIBLIOGRAPHY, load_catalogue, reference_tasks.catch_up, 10)],
    ids=["hdx", "bibliography"],
)
def test_a_core_of_an_older_schema_is_rebuilt_by_a_periodic_task(solr, core, load, task, documents):
    load()
    rebuilding.rebuild_from(Core(core.name, []), [])
    assert rebuilding.is_outdated(core)
    schedules.seed()
    assert PeriodicTask.objects.filter(task=task.name, enabled=True, one_off=False).exists()

    assert task()["written"] == documents
    assert rebuilding.is_current(core)
    assert solr.count(core.name) == documents
    assert task() == {}


def test_on_cores_of_an_older_schema_a_request_says_why_it_fails_and_a_command_rebuilds_them(solr, client):
    call_command("index", str(SOURCE / "examples" / "iati"))
    rebuilding.rebuild_from(Core("flow", []), [])
    assert "built by an earlier release" in client.get("/api/v2/flow").json()["error"]["msg"]
    call_command("totals", "group_by=country")
    assert client.get("/api/v2/flow").json()["response"]["numFound"]


def test_a_rebuild_that_comes_out_short_leaves_the_live_core(solr):
    load_hdx()
    live = collections.aliases(solr)["hdx"]
    with pytest.raises(Refused, match="holds 0 documents, not 2"):
        rebuilding.rebuild([HDX], lambda targets: {"hdx": 2})
    assert (collections.aliases(solr)["hdx"], solr.count("hdx")) == (live, 2)
