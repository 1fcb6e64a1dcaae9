import os
from importlib import import_module
from typing import Any

from celery import Celery, Task
from celery.exceptions import Ignore
from celery.signals import worker_init

from iaticloud.errors import Refused

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "iaticloud.settings")
# Otherwise whatever looks for tasks first loads every view and admin class, to check them.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")


class TerminableTask(Task):
    """A task whose thread, once terminated, ends as revoked, as a terminated process does."""

    # Celery logs these without a traceback.
    throws = (Refused,)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.request.called_directly:
            return super().__call__(*args, **kwargs)
        from celery.worker.state import revoked

        try:
            return self.run(*args, **kwargs)
        except Refused:
            if self.request.id not in revoked:
                raise
        self.backend.mark_as_revoked(self.request.id, "terminated", request=self.request)
        self.send_event("task-revoked", terminated=True, signum=None, expired=False)
        raise Ignore


app = Celery("iaticloud", task_cls=TerminableTask)
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@worker_init.connect
def prepare_worker(**kwargs: Any) -> None:
    """Installs the hooks that keep runs true to what happens on a worker."""
    # Only workers need it, and it cannot be loaded before Django is.
    import_module("iaticloud.stack.worker_hooks")
