"""A backup, restored as docs/recovery.md says into a new home with no cores, gives the same installation."""

import shutil
import subprocess
from random import Random

import pytest

from harness.faults_stack import command_runner, contents
from harness.faults_world import invented_world
from harness.site import Site, site_on


@pytest.mark.parametrize("database", ["SQLite", "Postgres"])
def test_all_four_apps_are_restored(database, solr, solr_url, tmp_path, request):
    def new_database():
        return request.getfixturevalue("postgres").new_database() if database == "Postgres" else ""

    backup, new_home = tmp_path / "backup", tmp_path / "new"
    with invented_world(Random(1), tmp_path) as world:
        settings = world.settings | {"REDIS_URL": "", "SECRET_KEY": ""}
        world.change_catalogue()
        world.change_references()
        # On the tests' own cores, since creating ten takes longer than all the rest.
        old = Site(tmp_path / "old", SOLR_URL=solr_url, DATABASE_URL=new_database(), **settings)
        with command_runner(old) as run:
            run("update_rates")
            run("sync")
            run("hdx", "harvest")
            run("references", "load", world.catalogue)
            run("references", "RESOLVE", "-s", *world.changed_references)
            run("backup", backup)
            before, key = contents(old, old.solr), (old.home / "secret_key").read_text()
            assert "exists" in old.run("backup", backup, check=False).stderr
    assert all(before[name] for name in ("transaction", "flow", "hdx", "bibliography", "rates", "references"))
    assert backup.stat().st_mode & 0o077 == 0
    shutil.rmtree(old.home)

    # The remote services have gone too, so nothing can be fetched again.
    shutil.copytree(backup, new_home)
    if url := new_database():
        subprocess.run(["pg_restore", "--no-owner", "--dbname", url, new_home / "database.dump"], check=True)
    with site_on(solr_url, new_home, DATABASE_URL=url, **settings) as new:
        repaired = new.json("verify", "--fix")
        assert any(repaired["found"].values())
        assert not any(repaired["remaining"].values())
        assert contents(new, new.solr) == before
    assert (new_home / "secret_key").read_text() == key
