"""Queues tasks by name, after checking their arguments. Beat and every admin button go through here."""

import json
from functools import cache
from inspect import BoundArguments
from typing import Any

from celery import Task
from django_celery_beat.models import PeriodicTask
from kombu.exceptions import OperationalError

from iaticloud.celery import app
from iaticloud.errors import Refused
from iaticloud.stack import arguments

# Whoever may edit a periodic task can run any task, so the same permission guards the buttons and Flower.
PERMISSION = "django_celery_beat.change_periodictask"


class QueueDown(Refused):
    """Redis did not take the task."""


@cache
def tasks() -> dict[str, Task]:
    """Returns the tasks that an operator may run, by name."""
    # It sets Django up again, which in a worker or in beat would replace their logging with the commands' quiet one.
    if not app.loader.worker_initialized:
        app.loader.import_default_modules()
    return {
        name: task
        for name, task in sorted(app.tasks.items())
        if not name.startswith("celery.") or name == "celery.backend_cleanup"
    }


def task_named(name: str) -> Task:
    """Returns the task of that name, or raises `Refused`."""
    if name not in tasks():
        raise Refused(f"There is no task named “{name}”.")
    return tasks()[name]


def queue(name: str, kwargs: dict[str, Any]) -> str:
    """Queues a task after checking its arguments, and returns its id."""
    return _send(name, arguments.checked(task_named(name).run, [], kwargs))


def checked(periodic: PeriodicTask, complete: bool = True) -> BoundArguments:
    """Returns a periodic task's arguments, or raises `Refused` if it could not be sent as it stands."""
    args, kwargs = _json(periodic.args or "[]"), _json(periodic.kwargs or "{}")
    if periodic.queue and periodic.queue not in app.conf.task_queues:
        raise Refused(f"No worker reads the queue “{periodic.queue}”. Leave it empty to use the task's own.")
    if not isinstance(_json(periodic.headers or "{}"), dict):
        raise Refused("The message headers must be a JSON object, such as {}.")
    return arguments.checked(task_named(periodic.task).run, args, kwargs, complete)


def queue_periodic(periodic: PeriodicTask) -> str:
    """Queues a periodic task with its own arguments and options, and returns the id."""
    bound = checked(periodic)
    options = {name: getattr(periodic, name) for name in ("queue", "exchange", "routing_key", "priority")}
    options["expires"] = periodic.expires_
    options["headers"] = _json(periodic.headers or "{}") | {"periodic_task_name": periodic.name}
    return _send(periodic.task, bound, **{name: value for name, value in options.items() if value not in (None, "")})


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(f"This is not JSON ({error}): {text[:100]}") from None


def _send(name: str, bound: BoundArguments, **options: Any) -> str:
    # By keyword where possible, so that results and Flower say what each value is.
    by_keyword = all(each.kind is each.POSITIONAL_OR_KEYWORD for each in bound.signature.parameters.values())
    args, kwargs = ((), bound.arguments) if by_keyword else (bound.args, bound.kwargs)
    try:
        with app.connection_for_write(connect_timeout=2, transport_options={"max_retries": 0}) as connection:
            return str(tasks()[name].apply_async(args, kwargs, connection=connection, retry=False, **options).id)
    except OperationalError:
        raise QueueDown("Nothing was queued, because Redis is down.") from None
