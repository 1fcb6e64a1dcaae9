"""Registration through a gateway that keeps state and forwards no credentials."""

import pytest
from django.test import override_settings

from harness.gateway import FakeGateway
from harness.hdx import invented_package
from harness.servers import Reply
from hdx_adapter.jobs import bulk, storing
from hdx_adapter.models import Dataset
from tests.hdx_adapter.states import searchable, statuses

ROUTE = "/api/v1/hdx/rest-datasets/hdx"


@pytest.fixture
def tower(gateway, solr, hdx):
    hdx.add(invented_package(1), invented_package(2))
    with override_settings(CT_TOKEN="ours"):
        yield FakeGateway(gateway, "ours")


@pytest.fixture
def forward(client, tower):
    headers = tower.forwarded({"Authorization": "Bearer a-user", "Cache-Control": "no-cache"})
    return lambda body, route=ROUTE: client.post(route, body, "application/json", headers=headers).status_code


def test_announcing_registering_and_changing_tags(client, tower, forward, hdx, command):
    assert command("announce", "http://127.0.0.1:8000/") == ({"token": "ours"}, "")
    [service] = tower.microservices
    assert client.get(service["pathLive"]).status_code == 200
    [endpoint] = client.get(service["pathInfo"]).json()["endpoints"]
    assert forward(tower.create("d-1", "survey-1", application=["rw"]), endpoint["redirect"]["path"]) == 200
    assert (tower.datasets["d-1"]["status"], searchable("id")) == ("saved", ["d-1"])

    hdx.packages["survey-1"]["tags"] = [{"name": "cholera"}]
    bulk.refresh()
    assert tower.parts["d-1", "vocabulary"] == {"legacy": {"tags": ["cholera", "HDX API", "rw"]}}
    # As after a lost reply, we no longer know that the gateway has tags.
    Dataset.objects.update(sent={})
    command("tag", "d-1", "wash")
    assert tower.parts["d-1", "vocabulary"]["legacy"]["tags"][-1] == "wash"

    hdx.packages["survey-1"]["private"] = True
    bulk.refresh()
    assert tower.datasets["d-1"]["status"] == "failed"


def test_only_the_gateways_own_record_is_believed(client, tower, forward, gateway, hdx):
    assert forward({"connector": {"id": "unknown", "tableName": "survey-1"}}) == 401
    assert forward(tower.create("other", "survey-1", provider="csv")) == 401
    body = tower.create("d-1", "survey-1", userId="u-1")
    assert client.post(ROUTE, body, "application/json", headers={"Authorization": "Bearer "}).status_code == 401
    for reply in (Reply(status=503), Reply(b"<html>")):
        gateway.routes["/v1/dataset/d-1"] = reply
        assert forward(body) == 502
    assert not statuses() and not hdx.requests

    gateway.routes.clear()
    assert forward({"connector": {"id": "d-1", "tableName": "survey-2"}, "userId": "u-2"}) == 200
    assert list(Dataset.objects.values_list("package_name", "user_id")) == [("survey-1", "u-1")]
    storing.remove(Dataset.objects.all())
    bulk.catch_up()
    assert (forward(body), statuses()) == (401, [])
