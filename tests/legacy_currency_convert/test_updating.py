import json
import socket
import threading
from pathlib import Path

import pytest
import redis
from django.conf import settings
from django_celery_beat.models import PeriodicTask
from django_celery_results.models import TaskResult

from harness.servers import Reply, free_port, redis_server, wait_for, web_service
from harness.site import Site
from iaticloud import schedules
from iaticloud.celery import app
from iaticloud.errors import Refused
from iaticloud.http import downloads
from iaticloud.models import Run
from legacy_currency_convert import months
from legacy_currency_convert.converting.rates import load_table, rates_version
from legacy_currency_convert.jobs.updating import update_rates
from legacy_currency_convert.models import MonthlyAverage
from tests.legacy_currency_convert.replies import RUNNING, page, sdmx_json

LAST = months.shifted(RUNNING, -1)
HISTORY = sdmx_json({"USA": {"2020-03": "1.25"}, "KEN": {"2020-03": "125"}})
PAGE = page(LAST, {"U.S. dollar": (0.7, 0.8), "Euro": (0.9, 0.9)})


def rate(source, month, target="XDR"):
    return load_table().quote(source, target, month).rate


def asked(service, path):
    return [request for request in service.requests if request.path == path]


@pytest.fixture(scope="module")
def worker(solr_url):
    """The IMF's stand-in, and a function that runs a task in a real worker and gives its state and result."""
    port = free_port()
    broker = f"redis://127.0.0.1:{port}/0"
    with redis_server(port), web_service() as service:
        sources = {"IMF_SDMX_URL": f"{service.url}/sdmx", "IMF_TSV_URL": f"{service.url}/tsv"}
        site = Site(settings.HOME, SOLR_URL=solr_url, REDIS_URL=broker, IMF_PAUSE_SECONDS="0", **sources)
        site.run("migrate")

        def run(task="update_exchange_rates"):
            with app.connection_for_write(broker) as connection:
                sent = app.send_task(f"legacy_currency_convert.tasks.{task}", connection=connection)
            ended = TaskResult.objects.filter(task_id=sent.id, status__in=("SUCCESS", "FAILURE"))
            result = wait_for(ended.first, what=task)
            # Whatever the task queued must end before the next test empties the database.
            wait_for(lambda: is_idle(broker), what="the worker")
            return result.status, json.loads(result.result)

        with site.worker("--concurrency=1"):
            yield service, run


def is_idle(broker):
    with redis.Redis.from_url(broker) as client:
        queued = client.exists(*settings.CELERY_TASK_QUEUES, "unacked")
    return not queued and not TaskResult.objects.filter(status="STARTED").exists()


@pytest.fixture
def service(worker, db):
    service = worker[0]
    service.routes = {"/sdmx": Reply(HISTORY), "/tsv": Reply(PAGE)}
    service.requests.clear()
    return service


@pytest.fixture
def run(worker):
    return worker[1]


def test_a_first_update_a_quiet_one_and_a_revised_month(service, run):
    assert run() == ("SUCCESS", {"added": 4, "revised": 0, "unchanged": 0, "kept": 0, "failures": 0})
    assert (rate("KES", "2020-03", "USD"), rate("EUR", LAST, "USD")) == pytest.approx((0.01, 1.2))
    assert asked(service, "/sdmx")[0].query == {"attributes": "SCALE"}
    assert len(asked(service, "/tsv")) == 13
    assert asked(service, "/tsv")[1].query == {
        "SelectDate": str(months.last_day(LAST)),
        "reportType": "SDRCV",
        "tsvflag": "Y",
    }
    version = rates_version()
    assert run()[1]["unchanged"] == 4 and rates_version() == version
    assert asked(service, "/sdmx")[1].query["c[TIME_PERIOD]"] == f"ge:{months.shifted(RUNNING, -36)}"

    service.routes = {"/sdmx": Reply(HISTORY.replace(b"125", b"100")), "/tsv": Reply(PAGE.replace(b"0.9", b"1.5"))}
    assert run()[1]["revised"] == 2 and rates_version() != version
    assert (rate("KES", "2020-03", "USD"), rate("EUR", LAST, "USD")) == pytest.approx((0.0125, 2))

    state, written = run("dump_exchange_rates")
    assert state == "SUCCESS" and len(json.loads(Path(written["file"]).read_text())) == 4


def test_the_sample_replies_and_the_test_vector(shared, service, run):
    samples = shared / "imf/samples"
    service.routes["/tsv"] = Reply((samples / "rms_mth_SDRCV_2026-03.tsv").read_bytes())
    for sample, added, failures in (
        ("sdmx3_json_real_no-matches.json", 36, 1),
        ("sdmx3_json_real_WHDREO.json", 0, 1),
        ("sdmx3_json_CONSTRUCTED_ER.json", 11, 0),
        ("sdmx21_csv_real_ER_2026-09-20.csv", 4, 0),
    ):
        service.routes["/sdmx"] = Reply((samples / sample).read_bytes())
        counts = run()[1]
        assert (counts["added"], counts["failures"]) == (added, failures)
    assert (round(rate("USD", "2026-03"), 8), round(rate("EUR", "2026-03"), 8)) == (0.73411832, 0.84850723)


def test_a_refusing_source_is_asked_once_and_the_other_still_counts(service, run):
    service.routes["/tsv"] = Reply(b"<html>Access denied</html>", 403)
    counts = run()[1]
    assert (counts["added"], counts["failures"], len(asked(service, "/tsv"))) == (2, 1, 1)
    assert "HTTP 403" in Run.objects.get(kind="update exchange rates").summary["causes"][0]


def test_a_busy_source_is_asked_again(service, run):
    replies = [Reply(HISTORY), Reply(status=429, headers={"Retry-After": "1"})]
    service.routes["/sdmx"] = lambda request: replies.pop()
    assert run()[1]["failures"] == 0 and not replies
    assert rate("KES", "2020-03") == 0.008


def test_stored_rates_outlast_bad_answers(service, run):
    run()
    version = rates_version()
    history, newer = HISTORY.replace(b"125", b"100"), PAGE.replace(b"0.9", b"0.95")
    for sdmx, tsv, cause in (
        (Reply(status=403), Reply(status=403), "HTTP 403"),
        (Reply(sdmx_json({})), Reply(), "no rates"),
        (Reply(history, cut_after=len(history) - 9), Reply(newer, cut_after=len(newer) - 25), "could not be"),
        (Reply(history[:-9]), Reply(newer[: newer.rindex(b"\t")]), "cut off"),
        (Reply(b"<html>Maintenance</html>"), Reply(b"\x00\x81 nonsense"), "web page"),
        (Reply(history.replace(b"1.25", b"0.8")), Reply(newer.replace(b"0.7\t0.8", b"1.3\t1.4")), "cannot be right"),
    ):
        service.routes = {"/sdmx": sdmx, "/tsv": tsv}
        state, error = run()
        assert state == "FAILURE" and cause in error["exc_message"][0]
        assert rates_version() == version
    assert rate("KES", "2020-03") == 0.008


def test_an_open_month_is_fetched_until_it_is_final(service, run, load):
    load(page("2019-05", {"U.S. dollar": (0.7, 0.7)}, days=(1, 15)))
    whole = Reply(page("2019-05", {"U.S. dollar": (0.7, 0.8)}))
    service.routes["/tsv"] = lambda request: whole if request.query["SelectDate"] == "2019-05-31" else Reply(status=404)
    run()
    assert MonthlyAverage.objects.values_list("value", "final").get(month="2019-05") == (0.75, True)
    service.requests.clear()
    run()
    assert "2019-05-31" not in [request.query["SelectDate"] for request in asked(service, "/tsv")]


def test_a_recent_month_is_fetched_until_a_page_has_given_all_of_it(service, run, load):
    from_page, from_file = months.shifted(RUNNING, -3), months.shifted(RUNNING, -4)
    load(page(from_page, {"U.S. dollar": (0.7, 0.7)}), f"month,currency,sdr_per_unit\n{from_file},USD,0.7")
    run()
    fetched = {request.query["SelectDate"][:7] for request in asked(service, "/tsv")}
    assert from_file in fetched and from_page not in fetched


def test_a_wrong_unit_or_a_pinned_rate_is_no_revision(remote, announced, monkeypatch):
    monkeypatch.setattr(settings, "IMF_SDMX_URL", f"{remote.url}/sdmx")
    monkeypatch.setattr(settings, "IMF_SDMX_KEY", "invented")
    remote.routes["/sdmx"] = Reply(HISTORY)
    update_rates(notify=False)
    MonthlyAverage.objects.filter(currency="USD").update(pinned=True)
    remote.routes["/sdmx"] = Reply(HISTORY.replace(b"125", b"125000").replace(b"1.25", b"1.3"))
    assert update_rates()["kept"] == 2 and announced == []
    remote.routes["/sdmx"] = Reply(HISTORY.replace(b"125", b"130"))
    assert update_rates(in_background=False)["revised"] == 1 and announced == [False]
    assert remote.requests[-1].headers["Ocp-Apim-Subscription-Key"] == "invented"
    assert not [thread for thread in threading.enumerate() if "ThreadPoolExecutor" in thread.name]


def test_silent_hosts_are_given_up_on_without_retries(announced, monkeypatch):
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for name in ("IMF_SDMX_URL", "IMF_TSV_URL"):
            monkeypatch.setattr(settings, name, f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(Refused, match=r"SDMX API: .* could not be downloaded.*TSV page .* could not be downloaded"):
            update_rates()
        silent.setblocking(False)
        for _ in ("SDMX API", "TSV page"):
            silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_the_update_is_scheduled_daily(db):
    schedules.seed()
    task = PeriodicTask.objects.get(name="Update the exchange rates")
    assert (task.task, task.enabled) == ("legacy_currency_convert.tasks.update_exchange_rates", True)
    assert (task.crontab.hour, task.crontab.day_of_week, task.crontab.day_of_month) == ("2", "*", "*")
