"""However a question reaches the totals, none of its filters is lost or widened."""

import io
import json

import pytest
from django.core.management import call_command

from direct_indexing.totals.engine import sums
from tests.direct_indexing.support import activity, iati, index_paths, transaction, write


def paid(value, receiver):
    return transaction(value, body=f"<receiver-org><narrative>{receiver}</narrative></receiver-org>")


@pytest.fixture(scope="module", autouse=True)
def payments(reset, tmp_path_factory):
    reset()
    file = iati(
        activity("XM-1", paid(1, "Wells Trust") + paid(20, "Wells Trust, Kenya"), title="Clean water"),
        activity("XM-2", paid(300, "Kenya"), title="Clean air"),
    )
    index_paths(*write(tmp_path_factory.mktemp("totals"), {"p/a": file}))


@pytest.mark.parametrize(
    ("receivers", "total"),
    [("Wells Trust, Kenya", 20), ("Kenya, Wells Trust", 301), (["Wells Trust, Kenya", "Kenya"], 320)],
)
def test_a_name_with_a_comma_is_one_organisation(client, receivers, total):
    assert client.get("/api/v2/totals", {"receiver_org": receivers}).json()["total"] == total


def test_a_form_is_read_and_another_body_is_refused(client):
    assert client.post("/api/v2/totals", {"q": "water"}).json()["total"] == 21
    refusal = client.post("/api/v2/totals", {"q": "water"}, content_type="application/json")
    assert refusal.status_code == 400 and "as a form" in refusal.json()["error"]["msg"]


@pytest.mark.parametrize(
    "line",
    [
        "q=+clean +water",
        'q="R&D" OR water',
        "water",
        "http://127.0.0.1:8000/api/v2/totals?type=3%2C4&q=%22clean%22+AND+%22water%22&wt=xlsx",
    ],
)
def test_the_command_reads_a_line_as_it_was_typed(line):
    call_command("totals", line, "--json", stdout=(printed := io.StringIO()))
    assert json.loads(printed.getvalue())["total"] == 21


def test_the_rows_add_up_when_an_update_lands_in_between(client, tmp_path, monkeypatch):
    def after_an_update(*arguments):
        monkeypatch.undo()
        index_paths(*write(tmp_path, {"p/b": iati(activity("XM-3", paid(4000, "Late"), title="Roads"))}))
        return sums.summarise(*arguments)

    monkeypatch.setattr(sums, "summarise", after_an_update)
    reply = client.get("/api/v2/totals", {"group_by": "year"}).json()
    assert [row["value"] for row in reply["rows"]] == [reply["total"]] == [4321]


@pytest.mark.parametrize("name", ["Congo", "the congo", "Kenya,Congo"])
def test_congo_is_refused_with_both_its_meanings(client, name):
    refusal = client.get("/api/v2/totals", {"country": name})
    assert refusal.status_code == 400
    assert "CD (Democratic Republic of the Congo) or CG (Republic of the Congo)" in refusal.json()["error"]["msg"]


@pytest.mark.parametrize(("name", "code"), [("Republic of the Congo", "CG"), ("Congo (the)", "CG"), ("DR Congo", "CD")])
def test_either_congo_is_found_by_its_own_name(client, name, code):
    assert client.get("/api/v2/totals", {"country": name}).json()["filters"]["country"] == [code]
