"""The form of a periodic task, which checks its arguments and keeps it from running more often than was meant."""

from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from iaticloud.errors import Refused
from iaticloud.stack import dispatch

SCHEDULE_FIELDS = ("interval", "crontab", "clocked")
# A manual task has this interval, so that it runs as soon as it is enabled.
AT_ONCE = timedelta(seconds=1)
OFTEN = timedelta(minutes=1)


def refuse_every_second(interval: IntervalSchedule | None, one_off: bool) -> None:
    """Raise `Refused` if a manual task's interval is left on a task that repeats."""
    if interval and not one_off and interval.schedule.run_every <= AT_ONCE:
        raise Refused(
            "Without One-off, this task would start every second. "
            "Choose a crontab or a longer interval, or tick One-off again."
        )


class PeriodicTaskForm(forms.ModelForm):
    task = forms.ChoiceField(
        choices=lambda: [("", "---------"), *((name, name) for name in dispatch.tasks())],
        error_messages={"invalid_choice": "There is no task named “%(value)s”."},
    )
    # How often the task had run when the page showed it as enabled. Empty if it was shown as disabled.
    runs_when_shown = forms.IntegerField(required=False, widget=forms.HiddenInput)

    class Meta:
        widgets = {
            name: forms.Textarea({"rows": 3, "cols": 80}) for name in ("description", "kwargs", "args", "headers")
        }
        help_texts = {
            "enabled": "A one-off task runs once, within seconds of being enabled, and then switches itself off.",
            "description": "",
            "kwargs": 'A JSON object, such as {"update": true}.',
            "one_off": "To repeat the task, untick this and choose a crontab or a longer interval.",
            "interval": "Runs the task each time this long has passed.",
            "crontab": "Runs the task at set times. Choosing one replaces the interval.",
            "clocked": "Runs a one-off task at a set time. Choosing one replaces the interval.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.notices: list[str] = []
        if self.instance.pk and self.instance.enabled:
            self.initial["runs_when_shown"] = self.instance.total_run_count

    def clean_headers(self) -> str:
        # The model would save an empty text as NULL, which its column refuses.
        return self.cleaned_data["headers"] or "{}"

    def clean(self) -> dict[str, Any]:
        super().clean()
        self._keep_finished_one_off_disabled()
        self._check_expiry()
        try:
            self._keep_one_schedule()
            self._check_frequency()
            self._check_arguments()
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data

    def validate_unique(self) -> None:
        # The model checks the schedule here too, in words about a solar field that this form lacks.
        if not self.errors:
            super().validate_unique()

    def _keep_finished_one_off_disabled(self) -> None:
        """A tick that is left over from before the task ran is no wish to run it again."""
        data, shown = self.cleaned_data, self.cleaned_data.get("runs_when_shown")
        has_run_since = shown is not None and shown < self.instance.total_run_count
        if has_run_since and data["enabled"] and data["one_off"] and not self.instance.enabled:
            data["enabled"] = False
            self.notices.append("The task ran while its page was open, and was not started again. Enable it to do so.")

    def _check_expiry(self) -> None:
        data = self.cleaned_data
        if data.get("expire_seconds") is not None and data.get("expires"):
            self.add_error("expires", "Set either an expiry time or a number of seconds, not both.")
        elif data.get("enabled") and data.get("expires") and data["expires"] <= timezone.now():
            self.add_error("expires", "That time has passed, so the task would never run.")

    def _keep_one_schedule(self) -> None:
        """A newly chosen schedule replaces the one that the task had."""
        data = self.cleaned_data
        chosen = [name for name in SCHEDULE_FIELDS if data.get(name)]
        if len(chosen) > 1:
            chosen = [name for name in chosen if name in self.changed_data]
        if len(chosen) != 1:
            raise Refused("Choose one schedule: an interval, a crontab or a clocked time.")
        data.update({name: None for name in SCHEDULE_FIELDS if name not in chosen})
        self.instance.solar = None

    def _check_frequency(self) -> None:
        data = self.cleaned_data
        interval, one_off = data["interval"], data["one_off"]
        refuse_every_second(interval, one_off)
        if data["clocked"] and not one_off:
            raise Refused("A clocked time comes only once. Tick One-off, or choose a crontab.")
        if interval and not one_off and interval.schedule.run_every < OFTEN:
            self.notices.append(f"While it is enabled, this task starts {interval}.")
        if data["crontab"] and one_off:
            self.notices.append("One-off is ticked, so the task runs only once, at the crontab’s next time.")

    def _check_arguments(self) -> None:
        data = self.cleaned_data
        if "task" in data:
            draft = PeriodicTask(**{name: data.get(name) for name in ("task", "args", "kwargs", "queue", "headers")})
            dispatch.checked(draft, complete=data["enabled"])
