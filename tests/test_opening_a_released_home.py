"""A home that release 0.2.0 filled, with that release's own code, opens whole."""

import pytest

from harness.releases import LAST_RELEASE, Checkout, unpacked
from harness.site import site_on
from iaticloud.errors import Refused
from tests.direct_indexing.support import activity, iati, transaction, write

UPLOAD = iati(activity("UPLOADED", transaction(100, currency="KPW")))
CITING, CITED = "2024JInvA..25....1E", "2011JInvA..12..101A"
FILL = """
import io
from django.contrib.auth.models import User
from django.core.management import call_command
from django_celery_beat.models import CrontabSchedule, PeriodicTask
from direct_indexing import operations
from direct_indexing.indexing import command_job
from direct_indexing.models import Dataset
from direct_indexing.sources.locations import copy_of
from iaticloud import schedules

for command in (
    "index examples/iati",
    "hdx register examples/hdx/example-water-points.json",
    "references load examples/references/catalogue.jsonl",
    "references RESOLVE -p examples/references -e raw",
):
    call_command(*command.split(), stdout=io.StringIO())
schedules.seed()
User.objects.create_superuser("keeper", password="as it was")
PeriodicTask.objects.filter(name="Refresh the codelists").update(enabled=False)
PeriodicTask.objects.filter(name="Update IATI data every three hours").update(
    enabled=True, crontab=CrontabSchedule.objects.create(minute="5", hour="1"), kwargs='{"drop": false}'
)
MonthlyAverage.objects.create(
    currency=Currency.objects.create(code="KPW"), month="2020-03", source="imf-month-end", value=0.5, pinned=True
)
with copy_of({"path": %r}) as copy, command_job("upload") as job:
    operations.index_uploaded(job, copy.store("uploads"), "Mine", "mine", "org")
Dataset.objects.filter(name="trust-activities").update(override_url="https://staging.example/trust.xml")
"""
# Both releases run it.
STORED = """
from django.apps import apps

def show(model, fields, **conditions):
    rows = sorted(apps.get_model(model).objects.filter(**conditions).values_list(*fields.split()), key=repr)
    assert rows, model
    print(rows)

show("direct_indexing.Dataset", "uid name origin status file_hash override_url activities")
show("direct_indexing.Entry", "key identifier")
show("legacy_currency_convert.MonthlyAverage", "currency month value pinned")
show("hdx_adapter.Dataset", "id status title organisation resource_name metadata facts")
show("reference_pipeline.Source", "filename bibcode total")
show("reference_pipeline.Resolved", "item text state bibcode score latest")
edited = ("Refresh the codelists", "Update IATI data every three hours")
show("django_celery_beat.PeriodicTask", "name enabled crontab__minute crontab__hour kwargs", name__in=edited)
assert User.objects.get(username="keeper").check_password("as it was")
"""
# After the step that the changelog asks of those who run no workers.
ANSWERS = """
import io
from django.core.management import call_command
from iaticloud.api.select import public_core, select

def found(core, **parameters):
    return select(public_core(core), parameters.items())["response"]["numFound"]

call_command("verify", "--fix", stdout=io.StringIO())
call_command("verify", stdout=io.StringIO())
assert found("hdx", fq="country_code:KE") == 1
assert found("activity") == 9
call_command("references", "export")
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    try:
        return unpacked(LAST_RELEASE, tmp_path_factory.mktemp("release"))
    except Refused as refusal:
        pytest.skip(str(refusal))


@pytest.mark.parametrize("database", ["SQLite", "Postgres"])
def test_what_the_release_stored_is_whole_and_answers(database, release, solr_url, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if database == "Postgres" else ""
    [upload] = write(tmp_path, {"upload": UPLOAD})
    with site_on(solr_url, tmp_path / "home", DATABASE_URL=url) as new:
        stored = Checkout(release, new).python(FILL % str(upload) + STORED)
        upload.unlink()

        assert new.json("totals", "q=iati_identifier:UPLOADED")["total"] == 50
        new.run("prepare")
        opened = new.python(STORED + ANSWERS)
        assert opened.startswith(stored)
        assert f"{CITING},{CITED}" in opened
