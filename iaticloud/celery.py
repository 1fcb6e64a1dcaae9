import os
from typing import Any

from celery import Celery
from celery.signals import heartbeat_sent

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "iaticloud.settings")
# Otherwise whatever looks for tasks first loads every view and admin class, to check them.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("iaticloud")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@heartbeat_sent.connect
def show_worker_is_up(**kwargs: Any) -> None:
    from iaticloud.stack import heartbeats

    heartbeats.send_for_queues(set(app.amqp.queues.consume_from))
