import requests
from django.test import override_settings

from direct_indexing import tasks
from direct_indexing.models import Dataset
from direct_indexing.quality import uploads, validating
from harness.servers import wait_for
from iaticloud.models import Run
from iaticloud.stack import dispatch
from iaticloud.storage.stored_files import stored_names
from tests.direct_indexing.support import index_paths, job, one, write

GOOD = b"""<?xml version="1.0" encoding="UTF-8"?>
<iati-activities version="2.03">
<iati-activity xml:lang="en" default-currency="USD">
<iati-identifier>XM-DAC-1-A</iati-identifier>
<reporting-org ref="XM-DAC-1" type="10"><narrative>Agency</narrative></reporting-org>
<title><narrative>Wells</narrative></title>
<description><narrative>Digging wells</narrative></description>
<participating-org role="1" ref="XM-DAC-1"/>
<activity-status code="2"/>
<activity-date type="1" iso-date="2020-01-01"/>
<activity-date type="3" iso-date="2021-01-01"/>
<recipient-country code="KE"/>
<sector code="14030"/>
</iati-activity>
</iati-activities>
"""
# The percentage is on line 12.
FAULTY = GOOD.replace(b'code="KE"', b'code="KE" percentage="200"')


def post(client, content, query="", content_type="application/xml"):
    return client.post(f"/validator/validate{query}", content, content_type=content_type)


def test_an_upload_gets_the_official_reply(db, client):
    stored = set(stored_names())
    reply = post(client, FAULTY, "?group=false&meta=true")
    report = reply.json()
    assert (reply.status_code, report["valid"], report["fileType"]) == (200, True, "iati-activities")
    assert {each["identifier"] for each in report["errors"]} == {"XM-DAC-1-A"}
    assert report["summary"]["error"] > 0
    assert report["iati-activities"] == [{"identifier": "XM-DAC-1-A", "valid": True, "index": 0}]
    for content, status, rule in ((GOOD[:-9], 400, "0.1.1"), (GOOD.replace(b"2.03", b"1.05"), 422, "0.6.1")):
        reply = post(client, content)
        assert (reply.status_code, reply.json()["errors"][0]["errors"][0]["errors"][0]["id"]) == (status, rule)
    assert set(stored_names()) == stored


def test_limits_on_uploads(db, client, monkeypatch):
    assert post(client, b"").json() == {"error": "No body"}
    assert post(client, b"{}", content_type="application/json").json() == {
        "error": "Body must be an application/xml string"
    }
    monkeypatch.setattr(uploads, "LARGEST_UPLOAD_BYTES", 100)
    assert post(client, GOOD).status_code == 413
    with override_settings(VALIDATIONS_PER_MINUTE=2):
        statuses = [client.post("/check", REMOTE_ADDR="192.0.2.1").status_code for _ in range(3)]
    assert statuses == [400, 400, 429]


def test_a_browser_finds_the_line(db, here, page):
    with here.web() as address:
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(f"{address}/check")
        page.get_by_label("Activity or organisation file").set_input_files(
            {"name": "<i>wells.xml", "mimeType": "text/xml", "buffer": FAULTY}
        )
        page.get_by_role("button", name="Check").click()
        assert page.inner_text("#verdict") == "<i>wells.xml has errors"
        row = page.get_by_role("row").filter(has_text="12.1.1")
        assert row.get_by_role("cell").first.inner_text() == "12"
        assert "200" in row.inner_text()
        assert complaints == []
        # A body that is sent in chunks has no stated length.
        assert requests.post(f"{address}/validator/validate", iter([GOOD[:99], GOOD[99:]])).json()["valid"]


def validation(fields="extras.validation_status,iati_cloud_validation_error"):
    document = one("dataset", fl=fields)
    return [document[name] for name in fields.split(",") if name in document]


def test_changed_files_are_validated_once_they_are_searchable(solr, tmp_path, client, here):
    index_paths(*write(tmp_path, {"p/a": GOOD}))
    assert (validation(), client.get("/validator/report?name=a").status_code) == ([], 404)
    with job():
        assert tasks.validate_datasets() == {"validated": 0}

    with here.worker("--pool=threads"):
        dispatch.queue(tasks.catch_up.name, {})
        wait_for(lambda: Dataset.objects.get().validation, what="the workers' validation")
        assert validation() == ["Success", 0]
        wait_for(lambda: not Run.objects.filter(finished=None).exists(), what="the run to end")
    assert not validating.is_due()

    index_paths(*write(tmp_path, {"p/a": FAULTY}))
    assert (validation(), client.get("/validator/report?name=a").status_code) == ([], 404)
    assert tasks.validate_datasets() == {"validated": 1, "left": 0}
    status, errors = validation()
    dataset = Dataset.objects.get()
    for selector in ({"id": dataset.uid}, {"hash": dataset.file_hash}, {"name": "a"}):
        reply = client.get("/validator/report", selector).json()
        assert (reply["registry_name"], reply["valid"], reply["report"]["summary"]["error"]) == ("a", True, errors)
    assert (status, errors > 0) == ("Error", True)
    brief = client.get("/validator/report?name=a&showerrors=false").json()["report"]
    assert brief.keys() == {"valid", "summary", "fileType", "iatiVersion"}
    assert client.get("/validator/report").status_code == 422

    index_paths(*write(tmp_path, {"p/a": GOOD[:-9]}))
    assert validation("extras.validation_status") == ["Critical"]
    assert client.get("/validator/report?name=a").json()["valid"] is False
