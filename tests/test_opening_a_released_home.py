"""A home that release 0.2.0 filled, with that release's own code, opens whole."""

import io
import subprocess
import tarfile

import pytest

from harness import ROOT
from harness.site import Site, site_on
from tests.direct_indexing.support import activity, iati, transaction, write

RELEASE = "aaaa2ea"
UPLOAD = iati(activity("UPLOADED", transaction(100, currency="KPW")))
FILL = """
from django.contrib.auth.models import User
from django_celery_beat.models import PeriodicTask
from direct_indexing import operations
from direct_indexing.indexing import command_job
from direct_indexing.sources.locations import copy_of
from iaticloud import schedules

schedules.seed()
User.objects.create_superuser("keeper", password="as it was")
PeriodicTask.objects.filter(name="Refresh the codelists").update(enabled=False)
MonthlyAverage.objects.create(
    currency=Currency.objects.create(code="KPW"), month="2020-03", source="imf-month-end", value=0.5, pinned=True
)
with copy_of({"path": %r}) as copy, command_job("upload") as job:
    operations.index_uploaded(job, copy.store("uploads"), "Mine", "mine", "org")
Dataset.objects.filter(name="trust-activities").update(override_url="https://staging.example/trust.xml")
"""
STORED = """
print(sorted(Dataset.objects.values_list("uid", "name", "origin", "status", "file_hash", "override_url", "activities")))
print(sorted(Entry.objects.values_list("key", "identifier")))
print(User.objects.get(username="keeper").check_password("as it was"))
print(PeriodicTask.objects.get(name="Refresh the codelists").enabled)
print(list(MonthlyAverage.objects.values_list("currency", "value", "pinned")))
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archived = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archived.returncode:
        pytest.skip("the checkout lacks the release's commit")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("database", ["SQLite", "Postgres"])
def test_what_the_release_stored_is_whole_and_answers(database, release, solr_url, tmp_path, request, monkeypatch):
    url = request.getfixturevalue("postgres").new_database() if database == "Postgres" else ""
    [upload] = write(tmp_path, {"upload": UPLOAD})
    with site_on(solr_url, tmp_path / "home", DATABASE_URL=url) as new:
        old = Site(new.home, **new.env | {"PYTHONPATH": str(release)})
        old.source = release
        # Celery imports from the working directory first.
        with monkeypatch.context() as patched:
            patched.chdir(release)
            old.run("index", release / "examples" / "iati")
            old.python(FILL % str(upload))
            stored = old.python(STORED)
        upload.unlink()

        assert new.json("totals", "q=iati_identifier:UPLOADED")["total"] == 50
        new.run("prepare")
        assert new.python(STORED) == stored
        new.run("verify")
