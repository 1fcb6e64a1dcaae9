import json
from base64 import b64decode

import pytest
from django.contrib.auth.models import User
from redis import Redis


@pytest.fixture
def operator(db, client):
    """A client that is logged in as a superuser."""
    client.force_login(User.objects.create_superuser("operator"))
    return client


@pytest.fixture
def queued(redis_url):
    """A function that takes every message off the broker, as (queue, task, keyword arguments)."""
    redis = Redis.from_url(redis_url)

    def take():
        taken = []
        for queue in ("control", "urgent", "work", "task_process_reference"):
            while raw := redis.rpop(queue):
                message = json.loads(raw)
                taken.append((queue, message["headers"]["task"], json.loads(b64decode(message["body"]))[1]))
        return taken

    take()
    yield take
    take()
