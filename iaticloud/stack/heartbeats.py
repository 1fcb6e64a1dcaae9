"""The workers, beat and Flower each keep a short-lived key in Redis, which shows on any machine that they work."""

from contextlib import suppress
from functools import cache

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

WORKERS = {
    "worker-work": ("work", "task_process_reference"),
    "worker-control": ("control",),
    "worker-urgent": ("urgent", "aida_queue"),
}
PARTS = (*WORKERS, "beat", "flower")
LIFE_SECONDS = 12


@cache
def _redis() -> Redis:
    url = settings.REDIS_URL_WITH_PASSWORD or f"unix://{settings.REDIS_SOCKET}"
    # One retry at once replaces a connection to a Redis that has since restarted.
    return Redis.from_url(url, socket_timeout=1, decode_responses=True, retry=Retry(NoBackoff(), 1))


def _key(part: str) -> str:
    return f"iaticloud:heartbeat:{part}"


def send(part: str, note: str = "up") -> bool:
    """Notes that a part is up, and returns whether Redis took the note."""
    try:
        return bool(_redis().set(_key(part), note, ex=LIFE_SECONDS))
    except RedisError:
        return False


def send_for_queues(queues: set[str]) -> None:
    """Notes that each worker which reads one of these queues is up."""
    for part, needed in WORKERS.items():
        if queues.intersection(needed):
            send(part)


def forget(*parts: str) -> None:
    """Drops the parts' notes, so that they count as down at once."""
    with suppress(RedisError):
        _redis().delete(*map(_key, parts))


def notes() -> dict[str, str | None] | None:
    """Returns each part's last note, or None where it has fallen silent. Returns None if Redis is down."""
    try:
        return dict(zip(PARTS, _redis().mget(map(_key, PARTS)), strict=True))  # type: ignore[arg-type]
    except RedisError:
        return None
