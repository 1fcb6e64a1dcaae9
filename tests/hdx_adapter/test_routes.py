import pytest
from django.test import override_settings

from harness.hdx import invented_package
from harness.servers import Reply
from hdx_adapter.jobs import bulk
from hdx_adapter.models import Dataset
from tests.hdx_adapter.states import calls, searchable, statuses

ROUTE = "/api/v1/hdx/rest-datasets/hdx"


@pytest.fixture
def post(client, solr, hdx):
    def send(package="survey-1", token="secret", body=None):
        connector = {"id": "d-1", "name": "Asked for", "tableName": package, "application": ["rw"]}
        body = {"connector": connector, "userId": "u-1"} if body is None else body
        return client.post(ROUTE, body, "application/json", headers={"Authorization": f"Bearer {token}"})

    with override_settings(HDX_API_TOKEN="secret"):
        yield send


def test_route_needs_the_token(post, hdx):
    assert [post(token=token).status_code for token in ("", "wrong", "é")] == [401] * 3
    with override_settings(HDX_API_TOKEN=""):
        assert post(token="").status_code == 403
    assert not hdx.requests and not statuses()


def test_bad_bodies(post):
    connectors = [7, {}, {"id": "../x", "tableName": "survey-1"}, {"id": "a"}, {"id": "a", "tableName": "a b"}]
    bodies = ["{", "[]", "[" * 10**5, *({"connector": each} for each in connectors)]
    assert {post(body=body).json()["errors"][0]["status"] for body in bodies} == {400}
    assert post(body="x" * 3_000_000).status_code == 413
    assert not statuses()


@pytest.mark.parametrize("service", ["query", "download", "fields"])
def test_data_routes_point_to_the_provider(client, service):
    reply = client.post(f"/api/v1/hdx/{service}/d-1")
    [error] = reply.json()["errors"]
    assert reply.status_code == error["status"] == 400 and "provider" in error["detail"]


def test_registration_makes_the_three_calls(post, hdx, gateway):
    hdx.add(package := invented_package(1, title="", license_id="cc-by-igo", license_title="CC BY-IGO"))
    with override_settings(CT_TOKEN="ours"):
        reply = post()
    assert (reply.status_code, reply.json(), searchable("id")) == (200, {}, ["d-1"])
    assert {request.headers["Authorization"] for request in gateway.requests} == {"Bearer ours"}
    download = hdx.url + package["resources"][0]["hdx_rel_url"]
    metadata = {
        "userId": "u-1",
        "language": "en",
        "name": "Asked for",
        "description": "Table 0 of survey 1.",
        "sourceOrganization": "Agency 1",
        "dataDownloadUrl": download,
        "dataSourceUrl": f"{hdx.url}/dataset/survey-1",
        "dataSourceEndpoint": download,
        "license": "Other",
        "info": {"license": "CC BY-IGO"},
        "status": "published",
    }
    saved = ("PATCH", "/v1/dataset/d-1", {"dataset": {"status": 1}})
    assert calls(gateway) == [
        ("POST", "/v1/dataset/d-1/metadata", metadata),
        ("POST", "/v1/dataset/d-1/vocabulary", {"legacy": {"tags": ["needs assessment", "hxl", "HDX API", "rw"]}}),
        saved,
    ]
    assert (post().status_code, calls(gateway)) == (200, [saved])
    bulk.harvest(bulk.plan_harvest("", "", False))
    assert searchable("id") == ["d-1"]


@pytest.mark.parametrize(
    ("package", "status", "reason"), [("survey-2", 422, "Candidates"), ("no-such", 404, "Not Found")]
)
def test_failure_is_reported_as_failure(post, hdx, gateway, package, status, reason):
    hdx.add(invented_package(1), invented_package(2, ("CSV", "CSV")))
    post()
    gateway.requests.clear()
    reply = post(package)
    assert reply.status_code == status and reason in reply.json()["errors"][0]["detail"]
    [(method, path, body)] = calls(gateway)
    assert (method, path, body["dataset"]["status"]) == ("PATCH", "/v1/dataset/d-1", 2)
    assert body["dataset"]["errorMessage"].startswith("Error - Error obtaining metadata: ")
    assert (statuses(), searchable()) == ([(package, "failed")], [])


def test_outages_are_reported_and_made_up_for(post, hdx, gateway):
    hdx.add(invented_package(1))
    hdx.trouble = lambda request: Reply(status=500)
    assert (post().status_code, calls(gateway)) == (503, [])
    hdx.trouble = lambda request: None
    gateway.routes["/v1/dataset/d-1"] = Reply(status=404)
    assert (post().status_code, searchable("id")) == (502, ["d-1"])
    gateway.routes.clear()
    gateway.requests.clear()
    bulk.catch_up()
    assert calls(gateway) == [("PATCH", "/v1/dataset/d-1", {"dataset": {"status": 1}})]
    assert Dataset.objects.get().gateway_error == ""


def test_metadata_that_the_gateway_already_has_is_patched(post, hdx, gateway):
    hdx.add(invented_package(1))
    gateway.routes["/v1/dataset/d-1/metadata"] = lambda request: Reply(status=400 if request.method == "POST" else 200)
    assert post().status_code == 200
    assert [method for method, _, _ in calls(gateway)] == ["POST", "PATCH", "POST", "PATCH"]


def test_gateway_is_not_pestered(solr, hdx, gateway, command):
    hdx.add(*map(invented_package, range(20)))
    gateway.fallback = lambda request: Reply(status=503)
    assert (command("harvest")[0]["unsent"], len(calls(gateway))) == (20, 5)
    gateway.fallback = lambda request: Reply(status=401)
    assert (bulk.catch_up()["unsent"], len(calls(gateway))) == (20, 5)
    gateway.fallback = lambda request: Reply(status=404)
    assert bulk.catch_up()["unknown to the gateway"] == 20
    assert bulk.catch_up() == {}
