"""The tests run in a temporary home, on a real Solr. Set TEST_SOLR_URL to use one that is already running."""

import atexit
import os
import secrets
import shutil
import tempfile
from pathlib import Path

import django
import pytest
from hypothesis import settings as hypothesis_settings

from harness import SHARED
from harness.servers import free_port, postgres_server, redis_server, web_service
from harness.site import Site, browser, drop_cores, site_on

HOME = Path(tempfile.mkdtemp(prefix="iaticloud-test-"))
atexit.register(shutil.rmtree, HOME, ignore_errors=True)
REDIS_PORT = free_port()

# An operator's own settings must never aim the tests at real data.
for name in ("DATABASE_URL", "STORAGE_BACKEND", "STORAGE_OPTIONS", "SOLR_SHARDS", "SOLR_REPLICAS"):
    os.environ.pop(name, None)
for name in [name for name in os.environ if name.startswith(("IATI_", "HDX_", "CT_", "REFERENCE", "ADS_", "FRESH"))]:
    del os.environ[name]
os.environ.update(
    DJANGO_SETTINGS_MODULE="iaticloud.settings",
    # Playwright keeps an event loop running in the main thread.
    DJANGO_ALLOW_ASYNC_UNSAFE="true",
    IATICLOUD_HOME=str(HOME),
    ALLOWED_HOSTS="testserver",
    REDIS_URL=f"redis://127.0.0.1:{REDIS_PORT}/0",
    SOLR_URL=os.environ.get("TEST_SOLR_URL", ""),
    SOLR_PREFIX=f"t{secrets.token_hex(3)}_",
    SOLR_LINGER_SECONDS="0",
    WORKERS="2",
    IATI_ORG_ID_URL="",
    IMF_SDMX_URL="",
    IMF_TSV_URL="",
    WORLD_BANK_DEFLATOR_URL="",
)
django.setup()

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared data is not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def solr_url():
    from iaticloud.search import get_solr, solr_running

    with solr_running():
        yield get_solr().nodes[0]
        if os.environ["SOLR_URL"]:
            drop_cores(get_solr())


@pytest.fixture(scope="session")
def reset(solr_url):
    """A function that empties the database and every core. Module-wide fixtures call it before they load data."""
    from iaticloud.search import get_solr
    from solr import collections

    def empty_everything():
        _empty_database()
        solr = get_solr()
        for core in collections.aliases(solr):
            solr.commit(core)
            if solr.count(core):
                solr.delete_matching(core, "*:*")
                solr.commit(core)

    return empty_everything


def _empty_database():
    from django.core.management import call_command

    from iaticloud.storage.database import migrate_if_needed

    migrate_if_needed()
    call_command("flush", interactive=False, verbosity=0)


@pytest.fixture
def db():
    """An empty database. It is a real file, and nothing is rolled back, so workers see what a test writes."""
    _empty_database()


@pytest.fixture
def solr(reset):
    """The client, with the database and every core empty."""
    from iaticloud.search import get_solr

    reset()
    return get_solr()


@pytest.fixture(scope="session")
def redis_url():
    with redis_server(REDIS_PORT):
        yield os.environ["REDIS_URL"]


@pytest.fixture(scope="session")
def here(solr_url, redis_url):
    """The installation of the test process itself: its commands, workers and gunicorn share our database and cores."""
    return Site(HOME, SOLR_URL=solr_url)


@pytest.fixture
def site(solr_url, tmp_path):
    """Another installation, with its own database and cores. Creating cores takes seconds, so prefer `here`."""
    with site_on(solr_url, tmp_path / "home") as made:
        yield made


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def remote():
    """A stand-in for a remote web service, on loopback."""
    with web_service() as service:
        yield service


@pytest.fixture(scope="session")
def chromium():
    with browser() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    context = chromium.new_context(viewport={"width": 1280, "height": 900})
    yield context.new_page()
    context.close()


@pytest.fixture
def client():
    from django.test import Client

    return Client()
