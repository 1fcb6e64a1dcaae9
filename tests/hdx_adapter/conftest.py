import json

import pytest
from django.test import override_settings

from harness.hdx import fake_hdx
from harness.servers import Reply, web_service


@pytest.fixture(scope="package")
def servers():
    with fake_hdx() as hdx, web_service() as gateway:
        yield hdx, gateway


@pytest.fixture(scope="package")
def hdx_env(servers):
    """For commands, workers and gunicorn."""
    return {
        "HDX_URL": servers[0].url,
        "HDX_SECONDS_BETWEEN_REQUESTS": "0",
        "CT_URL": "",
        "HDX_APPLICATION": "data4sdgs",
    }


@pytest.fixture(autouse=True)
def hdx(servers):
    """An empty HDX. Every test gets it, so that none can reach the real one."""
    fake = servers[0]
    fake.packages.clear()
    fake.requests.clear()
    fake.trouble, fake.most_rows = lambda request: None, 1000
    defaults = {"CT_URL": "", "CT_TOKEN": "", "HDX_API_TOKEN": "", "HDX_APPLICATION": "data4sdgs"}
    with override_settings(HDX_URL=fake.url, HDX_SECONDS_BETWEEN_REQUESTS=0, **defaults):
        yield fake


@pytest.fixture
def gateway(servers, hdx):
    service = servers[1]
    service.requests.clear()
    service.routes.clear()
    service.fallback = lambda request: Reply(b"{}")
    with override_settings(CT_URL=service.url):
        yield service


@pytest.fixture
def command(capsys):
    """Runs `hdx` in this process, and returns what it printed as JSON and its error."""
    from django.core.management import CommandError, call_command

    def run(*arguments):
        error = ""
        try:
            call_command("hdx", *map(str, arguments), "--json")
        except CommandError as failure:
            error = str(failure)
        return json.loads(capsys.readouterr().out or "null"), error

    return run
