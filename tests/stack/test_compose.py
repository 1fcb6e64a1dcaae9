"""docker-compose.yml, without Docker: its shape, and its very commands on real Postgres, Redis and Solr."""

import re
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
import requests
import yaml

from harness import ROOT
from harness.feed import iati_feed
from harness.servers import background, free_port, wait_for
from harness.serving import loopback_only
from harness.site import site_on
from tests.stack.running import first_password, health, log_in, with_examples

FILE = ROOT / "docker-compose.yml"
COMPOSE = yaml.safe_load(FILE.read_text())
SERVICES = COMPOSE["services"]


def test_the_file_follows_the_compose_specification():
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec", FILE]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_only_the_web_and_flower_are_published_and_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published.keys() == {"web", "flower"}
    assert all(":-127.0.0.1:" in port for ports in published.values() for port in ports)


def test_no_password_has_a_default():
    assert set(re.findall(r"\$\{\w*PASSWORD(..)", FILE.read_text())) == {":?"}


def test_every_service_is_checked_restarted_and_keeps_its_data():
    for name, service in SERVICES.items():
        assert {volume.split(":")[0] for volume in service["volumes"]} <= COMPOSE["volumes"].keys()
        assert service.get("depends_on", {}).keys() <= SERVICES.keys()
        assert name == "prepare" or (service["healthcheck"]["test"] and service["restart"] == "unless-stopped")


@pytest.fixture
def on_loopback():
    """A function that turns a container's words into this machine's, changing only programs' paths and addresses."""
    changes = {"0.0.0.0": "127.0.0.1", "@redis:": "@127.0.0.1:"}
    changes |= {port: str(free_port()) for port in ("8000", "5555", "6379")}
    changes["${REDIS_PASSWORD:?set it in .env}"] = secrets.token_hex()
    programs = {"iaticloud": [sys.executable, str(ROOT / "manage.py")], "python": [sys.executable]}

    def translate(*words):
        first, *rest = (re.sub("|".join(map(re.escape, changes)), lambda m: changes[m[0]], word) for word in words)
        return [*programs.get(first, [first]), *rest]

    return translate


def test_its_commands_run_an_update_on_postgres(on_loopback, postgres, solr_url, page, tmp_path):
    (redis_url,) = on_loopback(SERVICES["web"]["environment"]["REDIS_URL"])
    web, flower = (on_loopback(f"http://127.0.0.1:{port}")[0] for port in ("8000", "5555"))
    with ExitStack() as running:
        feed = with_examples(running.enter_context(iati_feed()))
        settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis_url, **loopback_only(feed)}
        site = running.enter_context(site_on(solr_url, tmp_path / "data", **settings))
        options = {"env": site.env, "cwd": site.home}

        def passes_its_check(name):
            return not subprocess.call(on_loopback(*SERVICES[name]["healthcheck"]["test"][1:]), **options)

        redis = on_loopback(*SERVICES["redis"]["command"], "--port", "6379", "--bind", "127.0.0.1")
        running.enter_context(background(redis, **options))
        prepared = subprocess.check_output(on_loopback(*SERVICES["prepare"]["command"]), text=True, **options)
        assert not passes_its_check("beat")
        ours = [name for name, service in SERVICES.items() if service["command"][:2] == ["iaticloud", "service"]]
        for name in ours:
            running.enter_context(background(on_loopback(*SERVICES[name]["command"]), signal.SIGTERM, **options))
        wait_for(lambda: health(web)["ok"], what="every service")
        assert all(map(passes_its_check, ours))

        password = first_password(prepared)
        log_in(page, web, password)
        page.get_by_role("button", name="Update IATI data").click()
        page.locator("#recent-runs tr", has_text="update (run").locator(".done").wait_for(timeout=120_000)
        assert site.solr.count("activity") == sum(file.count(b"<iati-identifier>") for file in feed.files.values())
        for model in ("dataset", "publisher", "problem"):
            assert page.goto(f"{web}/admin/direct_indexing/{model}/?q=a").status == 200
        for model in ("dataset", "publisher"):
            assert page.goto(f"{web}/admin/direct_indexing/{model}/1/change/").status == 200
        assert requests.get(flower).status_code == 401
        assert requests.get(flower, auth=("admin", password)).status_code == 200
