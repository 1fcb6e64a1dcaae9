import os
from datetime import timedelta

from iaticloud.settings.environment import HOME
from iaticloud.settings.parsing import env
from iaticloud.storage.home import socket_path

_PROCESSORS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
WORKERS = env.int("WORKERS", default=_PROCESSORS)
# Named so that Flower and the debug page hide it.
REDIS_URL_WITH_PASSWORD = env.str("REDIS_URL", default="")
# Unless REDIS_URL is set, `serve` runs a Redis that listens on this socket alone.
REDIS_SOCKET = socket_path(HOME / "redis" / "redis.sock")
CELERY_BROKER_URL = REDIS_URL_WITH_PASSWORD or f"redis+socket://{REDIS_SOCKET}"
CELERY_RESULT_BACKEND = "django-db"
CELERY_RESULT_EXTENDED = True
RESULT_DAYS = env.int("RESULT_DAYS", default=30)
CELERY_RESULT_EXPIRES = timedelta(days=RESULT_DAYS)
CELERY_WORKER_SEND_TASK_EVENTS = True
CELERY_TASK_TRACK_STARTED = True
CELERY_BEAT_SCHEDULER = "iaticloud.stack.scheduler:Scheduler"
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# work: tasks that keep a processor busy. control: tasks that mostly wait, on the network or on other tasks.
# urgent: cancelling, which must not wait behind either. aida_queue: pushes from publishing tools, likewise.
CELERY_TASK_DEFAULT_QUEUE = "control"
CELERY_TASK_QUEUES: dict[str, dict[str, str]] = {
    name: {"exchange": name, "routing_key": name}
    for name in ("work", "task_process_reference", "control", "urgent", "aida_queue")
}
CELERY_TASK_ROUTES = {
    "iaticloud.tasks.perform_step": {"queue": "work"},
    "reference_pipeline.tasks.load_uploaded_catalogue": {"queue": "work"},
    "reference_pipeline.tasks.scan_reference_folder": {"queue": "work"},
    "reference_pipeline.tasks.task_process_reference": {"queue": "task_process_reference"},
    "direct_indexing.tasks.validate_datasets": {"queue": "work"},
    "direct_indexing.tasks.revoke_all_tasks": {"queue": "urgent"},
    "direct_indexing.tasks.aida_async_index": {"queue": "aida_queue"},
    "direct_indexing.tasks.aida_async_drop": {"queue": "aida_queue"},
}
