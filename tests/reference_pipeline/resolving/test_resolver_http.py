import json
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User
from django.test import override_settings

from harness.servers import Reply
from reference_pipeline.reference import Reference, ResolverUnavailable
from reference_pipeline.resolving.service import resolve

pytestmark = pytest.mark.usefixtures("catalogue")

TEXT, BIBCODE, DOTS = "Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101", "2011JInvA..12..101A", "." * 19
JSON = {"Accept": "application/json"}


def post(client, path, body, headers=JSON):
    return client.post(f"/v1/reference/{path}", body, content_type="application/json", headers=headers)


def test_one_reference_in_the_address(client):
    address = f"/v1/reference/text/{quote('doi:10.5555/jinva.2011.101')}"
    assert client.get(address, headers=JSON).json()["resolved"]["bibcode"] == BIBCODE
    assert client.get(address).json()["resolved"].endswith(f"{BIBCODE} scixid:{DOTS} -- doi:10.5555/jinva.2011.101")


def test_text(client):
    body = {"reference": [TEXT, "Nobody\n1999"], "id": ["H1I1", "H1I2"]}
    found, missed = post(client, "text", body).json()["resolved"]
    assert found == {"refstring": TEXT, "score": "1.0", "bibcode": BIBCODE, "scix_id": DOTS, "id": "H1I1"}
    assert (missed["score"], missed["bibcode"], missed["comment"]) == ("0.0", DOTS, "no record is like it")
    assert post(client, "text", body, {}).text.splitlines() == [
        f"1.0 bibcode:{BIBCODE} scixid:{DOTS} -- {TEXT} ;; H1I1",
        f"0.0 bibcode:{DOTS} scixid:{DOTS} -- Nobody 1999 ;; no record is like it ;; H1I2",
    ]


def test_xml(client):
    items = [{"authors": "Abara, N.", "year": 2011, "volume": "12", "page": "101", "id": "a"}, {"refplaintext": TEXT}]
    results = post(client, "xml", {"parsed_reference": items}).json()["resolved"]
    assert [(each["bibcode"], each.get("id")) for each in results] == [(BIBCODE, "a"), (BIBCODE, None)]


def test_parse(client):
    parts = {"authors": "Abara, N., & Lindqvist, P.", "year": "2011", "journal": "JInvA", "volume": "12", "page": "101"}
    reply = post(client, "parse", {"reference": [TEXT, "see above"]}).json()
    assert reply == {"parsed": [parts | {"refstr": TEXT}], "rejected": ["see above"]}


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("text", "", "JSON object"),
        ("text", {"references": [TEXT]}, "`reference`"),
        ("text", {"reference": [7]}, "strings"),
        ("text", {"reference": [TEXT], "id": ["a", "b"]}, "one id for each"),
        ("text", {"reference": [TEXT] * 17}, "at most 16"),
        ("parse", {"reference": [TEXT] * 17}, "at most 16"),
        ("xml", {"parsed_reference": [{}] * 17}, "at most 16"),
    ],
)
def test_refusals(client, path, body, cause):
    reply = post(client, path, body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


@override_settings(REFERENCES_API_TOKEN="open-sesame")
def test_a_token_is_required_once_set(client):
    sent = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer open-sesame"}]
    assert [post(client, "text", {"reference": [TEXT]}, each).status_code for each in sent] == [401, 401, 200]


def test_an_outage_is_not_unresolved(client, remote):
    with override_settings(REFERENCES_RESOLVER_URL=remote.url):
        assert post(client, "text", {"reference": [TEXT]}).status_code == 503


def test_the_admin_shows_the_catalogue(client):
    client.force_login(User.objects.create_superuser("catalogue"), "django.contrib.auth.backends.ModelBackend")
    assert BIBCODE in client.get("/admin/reference_pipeline/record/?q=Lindqvist").text
    assert "Dust lanes" in client.get(f"/admin/reference_pipeline/record/{BIBCODE}/change/").text
    assert "Example Physics Reviews" in client.get("/admin/reference_pipeline/journalname/").text


def like_ads(request):
    """Answers 16 at most, and resolves a text to itself unless it is "unknown"."""
    body = json.loads(request.body)
    items = body.get("parsed_reference") or [
        {"refstr": text, "id": given} for text, given in zip(body["reference"], body["id"], strict=True)
    ]
    unresolved = {"score": "0.0", "bibcode": DOTS, "comment": "Hypotheses exhausted"}
    results = [
        {
            "id": item["id"],
            **(unresolved if item["refstr"] == "unknown" else {"score": "0.8", "bibcode": item["refstr"]}),
        }
        for item in items[:16]
    ]
    return Reply(json.dumps({"resolved": results}).encode())


def test_ads_is_asked_sixteen_at_a_time(remote):
    remote.fallback = like_ads
    references = [Reference(f"r{number}", year="2001" * (number % 2)) for number in range(40)]
    with override_settings(REFERENCES_RESOLVER_URL=f"{remote.url}/v1/reference/", REFERENCES_RESOLVER_TOKEN="key"):
        *found, unknown = resolve([*references, Reference("unknown")])
    assert [(each.bibcode, each.score) for each in found] == [(each.text, 0.8) for each in references]
    assert (unknown.bibcode, unknown.evidence["reason"]) == (None, "Hypotheses exhausted")
    assert [each.path.removeprefix("/v1/reference/") for each in remote.requests] == ["text", "text", "xml", "xml"]
    assert {each.headers["Authorization"] for each in remote.requests} == {"Bearer key"}


def answer(**result):
    return Reply(json.dumps({"resolved": [{"score": "0.0", "bibcode": DOTS, "scix_id": DOTS} | result]}).encode())


@pytest.mark.parametrize(
    ("reply", "noted"),
    [
        (answer(score="1.0", bibcode="None", scix_id="scix:1234-5678-9ABC"), "scix_id"),
        (answer(score="0.8", bibcode=None), "reason"),
        (answer(comment="Exception: Hypotheses exhausted"), "reason"),
        (answer(comment="Exception: status_code 400"), "error"),
    ],
)
def test_an_answer_of_ads_without_a_bibcode_is_no_link(remote, reply, noted):
    remote.routes["/text"] = reply
    with override_settings(REFERENCES_RESOLVER_URL=remote.url):
        [found] = resolve([Reference(TEXT)])
    assert (found.bibcode, found.score) == (None, 0) and noted in found.evidence


@pytest.mark.parametrize(
    "reply",
    [
        Reply(status=429),
        Reply(status=401),
        Reply(b"<html>"),
        Reply(b'{"resolved": []}'),
        answer(comment="Solr status 502"),
        answer(comment="Exception: status_code 503"),
        answer(comment="Exception: status_code 429"),
    ],
)
def test_a_failure_of_ads_is_an_outage(remote, reply):
    remote.routes["/text"] = reply
    with override_settings(REFERENCES_RESOLVER_URL=remote.url), pytest.raises(ResolverUnavailable):
        resolve([Reference(TEXT)])
