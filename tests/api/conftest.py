import csv
import io
from urllib.parse import urlencode

import orjson
import pytest
from django.core.management import call_command
from django.test import Client

from tests.api import sample


def pairs_of(query):
    """Parameters written as clients' documentation shows them, with no escapes."""
    return [tuple(part.split("=", 1)) for part in query.split("&") if part] if isinstance(query, str) else query


class Api:
    def __init__(self):
        self.client = Client()

    def get(self, query="", core="activity", **headers):
        response = self.client.get(f"/api/v2/{core}?{urlencode(pairs_of(query))}", **headers)
        response.body = response.getvalue()
        return response

    def body(self, query="", core="activity"):
        response = self.get(query, core)
        assert response.status_code == 200, response.body
        return response.body

    def json(self, query="", core="activity"):
        return orjson.loads(self.body(query, core))

    def docs(self, query="", core="activity"):
        return self.json(query, core)["response"]["docs"]

    def ranked(self, query, core="activity"):
        asked = [*pairs_of(query), ("fl", "iati_identifier"), ("rows", "100000")]
        return [document["iati_identifier"] for document in self.docs(asked, core)]

    def hits(self, query, core="activity"):
        return sorted(self.ranked(query, core))

    def csv(self, query, core="activity", **dialect):
        return list(csv.reader(io.StringIO(self.body(query, core).decode("utf-8-sig"), newline=""), **dialect))

    def refusal(self, query, core="activity", status=400):
        response = self.get(query, core)
        assert response.status_code == status, response.body
        return orjson.loads(response.body)["error"]["msg"]


@pytest.fixture(scope="module")
def indexed(reset):
    """A function that empties every core and indexes these paths."""

    def index(*paths):
        reset()
        call_command("index", *map(str, paths), stdout=io.StringIO())
        return Api()

    return index


@pytest.fixture(scope="module")
def api(indexed, tmp_path_factory):
    return indexed(sample.write(tmp_path_factory.mktemp("sample")))


@pytest.fixture
def set_setting(monkeypatch):
    from django.conf import settings

    return lambda name, value: monkeypatch.setattr(settings, name, value, raising=False)
