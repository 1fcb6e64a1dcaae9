"""`serve`, with its own Solr and Redis, as an operator meets it."""

import re
import socket
import stat
import threading

import psutil
import pytest
import requests
from playwright.sync_api import expect

from harness.feed import iati_feed
from harness.servers import wait_for
from harness.serving import loopback_only
from harness.site import Site
from tests.stack.running import (
    EXAMPLES,
    first_password,
    health,
    is_running,
    log_in,
    serving,
    with_examples,
)

PATIENCE_MILLISECONDS = 120_000
START = "direct_indexing.tasks.start"


@pytest.fixture(scope="module")
def feed():
    with iati_feed() as feed:
        yield with_examples(feed)


@pytest.fixture(scope="module")
def own(feed, tmp_path_factory):
    home = tmp_path_factory.mktemp("serve") / ("a long name, with spaces " * 5).strip()
    return Site(home, SOLR_URL="", SOLR_PREFIX="", REDIS_URL="", SOLR_HEAP="512m", **loopback_only(feed))


@pytest.fixture(scope="module")
def stack(own):
    with serving(own) as stack:
        yield stack
        stack.wait_until_healthy()
        processes = stack.processes()
    assert stack.process.returncode == 0
    assert not [each for each in processes if is_running(each)]


@pytest.fixture
def login(stack):
    return "admin", first_password(stack.output)


def activities(stack):
    return requests.get(f"{stack.url}/api/v2/activity?q=*:*&rows=0").json()["response"]["numFound"]


def flower_tasks(stack, login, name):
    listed = requests.get(f"{stack.flower}/api/tasks", {"taskname": name}, auth=login).json()
    return [task["state"] for task in listed.values()]


def enable(page, stack, name):
    page.goto(f"{stack.url}/admin/django_celery_beat/periodictask/")
    page.locator("#result_list").get_by_role("link", name=name, exact=True).click()
    page.check("#id_enabled")
    page.locator("[name=_save]").first.click()
    expect(page.locator(".messagelist .success")).to_be_visible()


def test_an_operator_goes_from_nothing_to_a_full_index(stack, login, page, feed):
    log_in(page, stack.url, login[1])
    expect(page.locator("#services .badge:not(.up)")).to_have_count(0)
    updates = page.locator("#recent-runs tr", has_text=re.compile(r"update \(run")).locator(".badge")

    for times in (1, 2):
        enable(page, stack, "Start IATI.cloud indexing")
        page.goto(f"{stack.url}/admin/")
        # The page is not loaded again: it refreshes itself.
        expect(updates).to_have_text(["done"] * times, timeout=PATIENCE_MILLISECONDS)

    published = sum(content.count(b"<iati-identifier>") for content in feed.files.values())
    assert activities(stack) == published > 0
    row = page.locator("#cores tr", has=page.get_by_role("rowheader", name="activity", exact=True))
    expect(row.locator(".number").first).to_have_text(str(published), timeout=PATIENCE_MILLISECONDS)

    wait_for(lambda: flower_tasks(stack, login, START) == ["SUCCESS"] * 2, what="Flower")
    page.goto(f"{stack.url}/admin/django_celery_beat/periodictask/")
    row = page.locator("#result_list tr", has_text="Start IATI.cloud indexing")
    expect(row.locator(".field-enabled img")).to_have_attribute("alt", "False")
    expect(row.locator(".field-last_run")).to_contain_text("SUCCESS")
    row.locator(".field-last_run a").click()
    expect(page.locator(".field-result")).to_contain_text(re.compile(rf"unchanged\W+{len(feed.files)}"))

    page.goto(f"{stack.url}/admin/direct_indexing/dataset/add/")
    upload = (EXAMPLES / "example-water-trust" / "trust-activities.xml").read_bytes()
    renamed = upload.replace(b"<iati-identifier>", b"<iati-identifier>UP-")
    page.set_input_files("#id_file", {"name": "mine.xml", "mimeType": "text/xml", "buffer": renamed})
    page.fill("#id_org", "me")
    page.fill("#id_name", "mine")
    page.click("[value='Index it']")
    wait_for(lambda: activities(stack) == published + upload.count(b"<iati-identifier>"), what="the upload")


def test_flowers_terminate_button_stops_a_run(stack, login, page, chromium, feed):
    def started():
        return requests.get(f"{stack.flower}/api/tasks", {"taskname": START, "state": "STARTED"}, auth=login).json()

    release = threading.Event()
    feed.service.routes["/datasets-minimal"] = lambda request: release.wait(60) and feed.answer(request)
    log_in(page, stack.url, login[1])
    page.get_by_role("button", name="Update IATI data").click()
    (task_id,) = wait_for(started, what="Flower")
    with chromium.new_context(http_credentials={"username": login[0], "password": login[1]}) as context:
        flower = context.new_page()
        flower.goto(f"{stack.flower}/task/{task_id}")
        flower.click("#task-terminate")
        expect(page.locator("#current-runs")).to_contain_text("cancelled", timeout=30_000)
    release.set()
    feed.service.routes.clear()
    wait_for(lambda: "REVOKED" in flower_tasks(stack, login, START), what="Flower")


def test_flower_takes_the_admins_login_and_no_other(stack, own, login):
    for path in ("/", "/tasks", "/broker", "/api/tasks", "/metrics"):
        assert requests.get(stack.flower + path).status_code == 401
        assert requests.get(stack.flower + path, auth=login).status_code == 200
    for _ in range(5):
        assert requests.get(stack.flower, auth=("admin", "wrong")).status_code == 401
    assert requests.get(stack.flower, auth=login).status_code == 401
    own.run("axes_reset")
    assert requests.get(stack.flower, auth=login).status_code == 200


def test_nothing_listens_beyond_loopback_and_redis_is_private(stack, own):
    listening = [each for process in stack.processes() for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip.removeprefix("::ffff:") for each in listening} == {"127.0.0.1"}
    redis = stack.named("redis-server")
    assert not redis.net_connections("inet")
    path = own.home / next(each.laddr for each in redis.net_connections("unix") if each.laddr)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_a_second_serve_of_the_same_home_is_refused(stack, own):
    second = own.run("serve", check=False)
    assert second.returncode == 1
    assert "already running" in second.stderr


def test_parts_that_die_are_named_and_restarted(stack, login, page):
    before = activities(stack)
    victims = {
        "worker-urgent": stack.writer_of("worker-urgent.log"),
        "redis": stack.named("redis-server"),
        "solr": stack.named("start.jar"),
    }
    for part, process in victims.items():
        process.kill()
        wait_for(lambda part=part: part in health(stack.url)["down"], what=f"/health to name {part}")
    assert requests.get(f"{stack.url}/health").status_code == 503
    stack.wait_until_healthy()
    assert activities(stack) == before

    log_in(page, stack.url, login[1])
    enable(page, stack, "Revoke all tasks")
    results = f"{stack.url}/admin/django_celery_results/taskresult/?status=SUCCESS&q=revoke_all_tasks"
    wait_for(lambda: "Revoke all tasks</a></th>" in page.request.get(results).text(), what="the task")


def test_health_answers_while_solr_hangs(stack):
    solr = stack.named("start.jar")
    solr.suspend()
    try:
        assert "solr" in health(stack.url)["down"]
    finally:
        solr.resume()
    stack.wait_until_healthy()


def test_a_second_home_runs_alongside_and_dies_whole(stack, own, login, feed, page, tmp_path):
    solr = f"http://127.0.0.1:{(own.home / 'solr' / 'port').read_text()}/solr"
    other = Site(tmp_path / "home", SOLR_URL=solr, SOLR_PREFIX="", REDIS_URL="", **loopback_only(feed))
    with serving(other) as second:
        password = first_password(second.output)
        assert password != login[1]
        log_in(page, stack.url, login[1])
        log_in(page, second.url, password)
        page.goto(f"{stack.url}/admin/")
        expect(page.locator("#services")).to_be_visible()
        other.python(
            "CrontabSchedule.objects.filter(periodictask__name='celery.backend_cleanup').update(hour='9');"
            "PeriodicTask.objects.filter(name='Clear all cores').delete()"
        )
        processes = second.processes()
        psutil.Process(second.process.pid).kill()
        wait_for(lambda: not any(map(is_running, processes)), what="the orphans to end")

    with serving(other) as again:
        assert "Password" not in again.output
        page.goto(f"{again.url}/admin/django_celery_beat/periodictask/")
        expect(page.locator("#result_list tr", has_text="celery.backend_cleanup")).to_contain_text("09:00")
        expect(page.locator("#result_list")).not_to_contain_text("Clear all cores")


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = Site(tmp_path).run("serve", "--port", taken.getsockname()[1], check=False)
    assert refused.returncode == 1
    assert "is not free" in refused.stderr
