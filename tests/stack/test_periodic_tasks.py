import json
import re
from datetime import timedelta
from typing import Literal

import pytest
from django.utils import timezone
from django_celery_beat.models import ClockedSchedule, CrontabSchedule, IntervalSchedule, PeriodicTask
from django_celery_results.models import TaskResult
from hypothesis import given
from hypothesis import strategies as st

from iaticloud import schedules
from iaticloud.celery import app
from iaticloud.errors import Refused
from iaticloud.stack import arguments, dispatch, scheduler
from iaticloud.text.flags import flag

LIST = "/admin/django_celery_beat/periodictask/"
START = "Start IATI.cloud indexing"
REPLACE = "FCDO Replace partial url matches"


@pytest.fixture
def seeded(db):
    schedules.seed()


def save(client, name, **changes):
    """The form's errors."""
    row = PeriodicTask.objects.get(name=name)
    fields = {"name": name, "task": row.task, "interval": row.interval_id, "one_off": "on", "kwargs": row.kwargs}
    reply = client.post(f"{LIST}{row.pk}/change/", fields | changes)
    if reply.status_code == 302:
        return ""
    return " ".join(error for errors in reply.context_data["adminform"].form.errors.values() for error in errors)


def act(client, action, name):
    chosen = PeriodicTask.objects.get(name=name).pk
    return client.post(LIST, {"action": action, "_selected_action": chosen}, follow=True).text


def enable_a_moment_ago(name, **changes):
    earlier = timezone.now() - timedelta(seconds=2)
    PeriodicTask.objects.exclude(name=name).update(enabled=False)
    PeriodicTask.objects.filter(name=name).update(enabled=True, date_changed=earlier, **changes)


def tick():
    scheduler.Scheduler(app).tick()


@pytest.mark.parametrize("value", [True, 1, "True", "true", " TRUE ", "1"])
def test_flags_that_are_true(value):
    assert flag(value) is True


@pytest.mark.parametrize("value", [False, 0, "False", "false", "0"])
def test_flags_that_are_false(value):
    assert flag(value) is False


def sample(ids: list[int], size: Literal["s", "l"] = "s", deep: bool = False, days: int | None = None):
    pass


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["s", "True"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(["size", "deep", "days", "other"]), JSON, max_size=2), st.just([1]) | JSON)
def test_arguments_are_refused_or_fit_the_annotations(kwargs, ids):
    try:
        taken = arguments.checked(sample, [ids], kwargs).arguments
    except Refused as refusal:
        assert str(refusal)
        return
    assert taken["ids"] and {type(each) for each in taken["ids"]} == {int}
    assert taken.get("size", "s") in ("s", "l")
    assert type(taken.get("deep", True)) is bool
    assert type(taken.get("days")) in (int, type(None))
    assert "other" not in taken


def test_every_seeded_task_exists_and_its_arguments_fit(seeded, operator):
    for periodic in PeriodicTask.objects.all():
        dispatch.checked(periodic, complete=periodic.enabled)
        assert operator.get(f"{LIST}{periodic.pk}/change/").status_code == 200
    assert operator.get(f"{LIST}add/").status_code == 200


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        (START, {"task": "direct_indexing.tasks.strat"}, "no task named “direct_indexing.tasks.strat”"),
        (START, {"kwargs": '{"Update": true}'}, "'Update'. This task takes update, drop."),
        (START, {"kwargs": '{"update": "maybe"}'}, '“update” must be true or false, not "maybe"'),
        (START, {"kwargs": '{"update": True}'}, "not JSON"),
        (START, {"kwargs": "[true]"}, "must be a JSON object"),
        (START, {"kwargs": "{}", "args": "[1, 1, 1]"}, "too many positional arguments"),
        (START, {"args": "[1]"}, "multiple values"),
        (START, {"enabled": "on", "expires_0": "2020-01-01", "expires_1": "00:00"}, "has passed"),
        (START, {"one_off": "", "enabled": "on"}, "would start every second"),
        (START, {"interval": ""}, "Choose one schedule: an interval, a crontab or a clocked time."),
        (START, {"queue": "celery"}, "No worker reads the queue"),
        ("Clear one core", {"kwargs": '{"core": "activities"}'}, 'one of "activity", "transaction"'),
        (REPLACE, {"enabled": "on"}, "Fill in “find_url”"),
        (REPLACE, {"kwargs": '{"find_url": 1, "replace_url": "b"}'}, "“find_url” must be text, not 1"),
    ],
)
def test_the_form_says_what_is_wrong(seeded, operator, name, changes, reason):
    before = PeriodicTask.objects.values().get(name=name)
    assert reason in save(operator, name, **changes)
    assert PeriodicTask.objects.values().get(name=name) == before


def test_emptied_boxes_mean_no_arguments(seeded, operator, queued):
    assert save(operator, START, kwargs="", args="", headers="") == ""
    assert f'“<a href="{LIST}{PeriodicTask.objects.get(name=START).pk}/change/">{START}</a>”' in operator.get(LIST).text
    act(operator, "run_tasks", START)
    assert queued() == [("control", "direct_indexing.tasks.start", {})]


def test_a_scheduled_task_that_runs_once_is_listed_as_such(seeded, operator):
    PeriodicTask.objects.filter(name="celery.backend_cleanup").update(one_off=True)
    assert "Once only: At 04:00" in operator.get(LIST).text


def test_a_task_that_cannot_be_sent_fails_and_beat_goes_on(seeded, operator, queued):
    enable_a_moment_ago(START, expire_seconds=10**15)
    tick()
    assert (queued(), PeriodicTask.objects.get(name=START).enabled) == ([], False)
    assert "OverflowError: " in operator.get("/admin/django_celery_results/taskresult/").text


def test_blank_arguments_may_be_saved_but_not_run(seeded, operator, queued):
    assert save(operator, REPLACE) == ""
    for action in ("run_tasks", "enable_tasks"):
        assert "Fill in “replace_url”" in act(operator, action, REPLACE)
    assert not PeriodicTask.objects.get(name=REPLACE).enabled
    assert queued() == []


def test_flags_reach_the_task_as_booleans(seeded, operator, queued):
    assert save(operator, START, kwargs='{"drop": "False"}', args="[1]") == ""
    act(operator, "run_tasks", START)
    assert queued() == [("control", "direct_indexing.tasks.start", {"update": True, "drop": False})]


def test_a_one_off_runs_once_each_time_it_is_enabled(seeded, queued):
    for _ in range(3):
        enable_a_moment_ago("Revoke all tasks")
        tick()
        tick()
        assert queued() == [("urgent", "direct_indexing.tasks.revoke_all_tasks", {})]
        assert not PeriodicTask.objects.get(name="Revoke all tasks").enabled


@pytest.mark.parametrize("name", [START, "celery.backend_cleanup"])
def test_two_beats_fire_a_task_once(seeded, queued, name):
    enable_a_moment_ago(name, last_run_at=timezone.now() - timedelta(days=3))
    for periodic in [*scheduler.due(), *scheduler.due()]:
        scheduler.fire(periodic)
    assert len(queued()) == 1
    assert scheduler.due() == []


def test_a_task_stays_due_while_redis_is_down(seeded, monkeypatch, tmp_path):
    monkeypatch.setitem(app.conf, "broker_write_url", f"redis+socket://{tmp_path}/none")
    enable_a_moment_ago(START)
    with pytest.raises(dispatch.QueueDown):
        scheduler.fire(*scheduler.due())
    assert [periodic.name for periodic in scheduler.due()] == [START]


def test_wrong_arguments_that_passed_no_form_leave_a_failure(seeded, operator, queued):
    enable_a_moment_ago(START, kwargs='{"updat": true}')
    tick()
    assert queued() == []
    result = TaskResult.objects.get(periodic_task_name=START, status="FAILURE")
    assert "updat" in json.loads(result.result)["exc_message"][0]
    assert save(operator, START, kwargs="{}") == ""
    assert "FAILURE" in operator.get(LIST, {"q": START}).text


def test_a_task_that_would_repeat_every_second_cannot_be_enabled_from_the_list(seeded, operator):
    PeriodicTask.objects.filter(name=START).update(one_off=False)
    assert "would start every second" in act(operator, "enable_tasks", START)
    assert not PeriodicTask.objects.get(name=START).enabled


def test_a_short_interval_is_saved_with_a_warning(seeded, operator):
    short = IntervalSchedule.objects.create(every=5, period="seconds")
    assert save(operator, START, one_off="", interval=short.pk) == ""
    assert "starts every 5 seconds" in operator.get(LIST).text


def test_a_chosen_schedule_replaces_the_one_the_task_had(seeded, operator):
    def schedule():
        return PeriodicTask.objects.values_list("interval", "crontab", "clocked").get(name=START)

    at_once, crontab = schedule()[0], CrontabSchedule.objects.get(hour="*/3").pk
    clocked = ClockedSchedule.objects.create(clocked_time=timezone.now()).pk
    assert "Choose one schedule" in save(operator, START, crontab=crontab, clocked=clocked)
    assert save(operator, START, one_off="", clocked=clocked).startswith("A clocked time comes only once.")
    assert save(operator, START, one_off="", crontab=crontab) == ""
    assert schedule() == (None, crontab, None)
    assert save(operator, START, crontab=crontab, interval=at_once) == ""
    assert schedule() == (at_once, None, None)


def test_saving_a_page_that_was_open_while_its_task_ran_does_not_run_it_again(seeded, operator, queued):
    def open_page():
        page = operator.get(f"{LIST}{PeriodicTask.objects.get(name=START).pk}/change/").text
        return dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', page))

    enable_a_moment_ago(START)
    hidden = open_page()
    tick()
    assert len(queued()) == 1
    assert save(operator, START, enabled="on", description="Edited", **hidden) == ""
    assert PeriodicTask.objects.values_list("enabled", "description").get(name=START) == (False, "Edited")
    assert "was not started again" in operator.get(LIST).text

    assert save(operator, START, enabled="on", **open_page()) == ""
    assert PeriodicTask.objects.get(name=START).enabled


def test_the_list_tells_an_update_from_a_rebuild(seeded, operator):
    assert "Update IATI data." in operator.get(LIST, {"q": START}).text
    save(operator, START, kwargs='{"update": "False"}')
    assert "Rebuild IATI cores." in operator.get(LIST, {"q": START}).text
