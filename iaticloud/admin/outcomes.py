"""Puts what Celery stores of a task, its arguments and its result, into words."""

import ast
import json
import sys
from contextlib import suppress
from typing import Any

from celery import states
from django_celery_results.models import TaskResult

from iaticloud import registry
from iaticloud.admin.base import in_words
from iaticloud.errors import Refused
from iaticloud.stack import arguments, dispatch
from solr.errors import SolrError

_REVOKED = {"expired": "It was not started before its expiry time.", "terminated": "Terminated while it was running."}


def stored_value(text: str | None) -> Any:
    """Returns the value in a JSON column, or its text if that is not JSON."""
    try:
        return json.loads(text or "null")
    except (ValueError, RecursionError):
        return text


def arguments_in(text: str | None) -> Any:
    """Returns a task's arguments. Celery stores Python's spelling of them inside JSON, and cuts long ones short."""
    value = stored_value(text)
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return ast.literal_eval(value)
    return value


def button_label(task: str | None, given: Any) -> str:
    """Returns the label of the overview's button that does the same as this call, or an empty text."""
    for action in registry.declared("actions", "ACTIONS"):
        if action.task == task and action.arguments:
            with suppress(Refused):
                call = arguments.checked(dispatch.task_named(action.task).run, [], given or {}, complete=False)
                call.apply_defaults()
                if action.arguments.items() <= call.arguments.items():
                    return action.label
    return ""


def title(result: TaskResult) -> str:
    """Returns what the task was, in the words of its button or its periodic task, or else from its name."""
    label = button_label(result.task_name, arguments_in(result.task_kwargs))
    from_name = (result.task_name or "").rpartition(".")[2].replace("_", " ").capitalize()
    return label or result.periodic_task_name or from_name or result.task_id


def in_a_line(value: Any) -> str:
    """Returns a JSON value on one line, without the counts that are zero."""
    if isinstance(value, list | tuple):
        return ", ".join(map(in_a_line, value))
    if not isinstance(value, dict):
        return in_words(value)
    groups, singles = [], []
    for key, item in value.items():
        name = str(key).replace("_", " ")
        if isinstance(item, dict | list):
            if inner := in_a_line(item):
                groups.append(f"{name}: {inner}")
        elif item or item is False:
            singles.append(f"{name} {in_words(item)}")
    return "; ".join(filter(None, [", ".join(singles), *groups]))


def described(result: TaskResult) -> str:
    """Returns how the task ended, or why it has not, in a line."""
    value = stored_value(result.result)
    if result.status == states.STARTED:
        return "Running."
    if result.status == states.REVOKED:
        return _REVOKED.get(_message(value), "Cancelled while it was waiting.")
    if result.status not in states.EXCEPTION_STATES or not isinstance(value, dict):
        return in_a_line(value or {}) or "Done, with nothing to report."
    reason = _message(value)
    if not is_expected(result):
        reason = f"{value.get('exc_type')}: {reason}"
    if result.status == states.RETRY:
        return f"It will try again. {reason}"
    return reason


def is_expected(result: TaskResult) -> bool:
    """Returns whether the task ended in a refusal or an outage, whose message says all, rather than in a bug."""
    failure = stored_value(result.result)
    if not isinstance(failure, dict):
        return False
    # Loads every task's module, and so the errors that tasks raise.
    dispatch.tasks()
    kind = getattr(sys.modules.get(failure.get("exc_module", "")), failure.get("exc_type", ""), None)
    return isinstance(kind, type) and issubclass(kind, Refused | SolrError)


def _message(failure: Any) -> str:
    if not isinstance(failure, dict):
        return ""
    message = failure.get("exc_message", "")
    if isinstance(message, list):
        return " ".join(map(str, message))
    return str(message)
