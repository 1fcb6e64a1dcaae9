"""Republishers, doubtful activities and exclusions, from the operator's pages to the public's totals."""

import pytest
from django.contrib.auth.models import User

from direct_indexing.jobs import operations, recovery
from direct_indexing.models import Exclusion, Publisher, Republisher
from harness.site import Site
from tests.direct_indexing.support import (
    activity,
    budget,
    iati,
    index_paths,
    job,
    problems,
    related,
    totals,
    transaction,
    values,
    write,
)
from tests.explorer.pages import figure, link, listed, section, text, visit

ADMIN = "/admin/direct_indexing/"
COPIER = 'ref="XM-Copier"'
FILES = {
    "donor/main": iati(
        activity("XM-T-1", transaction(100) + budget(366)),
        activity("XM-T-SHARED", transaction(20), updated="2015-01-01", reporter='ref="XM-OTHER"'),
    ),
    "copier/main": iati(
        activity("XM-COPIER-1", transaction(4000) + budget(50) + related("XM-T-1", 1), "Copied", COPIER),
        activity("XM-T-SHARED", transaction(300), reporter=COPIER),
    ),
}
OUTLIERS = iati(
    activity("XM-T-OUT", budget(769_238) + transaction(1_064_489_519, kind=4), title="Islands"),
    activity("XM-T-NEXT", transaction(1, kind=2) + transaction(11_000_000, day="2020-04-01")),
    activity("XM-T-SMALL", transaction(5)),
)


@pytest.fixture
def admin(solr, client, queued):
    client.force_login(User.objects.create_superuser("operator"))
    return client


def run_queued(queued):
    assert [task for _, task, _ in queued()] == [recovery.CATCH_UP]
    with job() as running:
        operations.catch_up(running)


def test_a_new_installation_lists_the_known_republishers(tmp_path):
    code = "from iaticloud.storage.database import migrate_if_needed as migrate; migrate(); print(*Republisher.objects.all())"
    assert Site(tmp_path).python(code).split()[-4:] == [
        "US-501c3-522318905",
        "US-EIN-13-3287064NAM",
        "US-EIN-131837418",
        "XM-OCHA-FTS",
    ]


def test_a_listed_republisher_is_a_secondary_reporter_until_it_is_taken_off(admin, queued, tmp_path):
    index_paths(*write(tmp_path, FILES))
    assert (totals()["total"], totals(type="budget")["total"]) == (4400, 50)

    assert admin.post(f"{ADMIN}republisher/add/", {"reference": "xm-copier"}).status_code == 302
    assert recovery.unfinished_work() == (recovery.CATCH_UP, {})
    run_queued(queued)
    assert recovery.unfinished_work() is None
    # Its copy of an identifier loses, and its budget no longer stands in for a parent's.
    reply = totals()
    assert (reply["total"], reply["left_out"]["secondary_reporters"], reply["left_out"]["duplicates"]) == (
        120,
        4000,
        300,
    )
    assert (totals(type="budget")["total"], totals(secondary="true")["total"]) == (366, 4120)
    assert sorted(values("flow", "value", "type:3")) == [20, 100]
    assert sorted(values("flow", "value", "type:3", secondary="true")) == [20, 100, 4000]
    assert values("activity", "reporting_org_secondary_reporter", "secondary:true") == [None]
    assert "on the list already" in admin.post(f"{ADMIN}republisher/add/", {"reference": "XM-COPIER"}).text

    page = visit(q="copied")
    assert (figure(page), listed(page)) == (0, [("Copied", None)])
    assert "Secondary reporter" in section(page, "activities")
    counted = visit(link(page, "Count secondary reporters too"))
    assert (figure(counted), listed(counted)) == (4000, [("Copied", 4000)])
    assert dict(counted.forms[0].form_values())["secondary"] == "true"

    admin.post(f"{ADMIN}republisher/{Republisher.objects.get().pk}/delete/", {"post": "yes"})
    run_queued(queued)
    assert (totals()["total"], totals(type="budget")["total"]) == (4400, 50)


def test_a_republishers_files_are_secondary_whomever_they_name_as_reporter(solr, tmp_path):
    Republisher.objects.create(reference="Copier")
    index_paths(*write(tmp_path, {"copier/a": iati(activity("XM-T-9", transaction(7)))}))
    assert (totals()["total"], totals()["left_out"]["secondary_reporters"]) == (0, 7)


def test_the_registrys_mark_is_only_a_suggestion(admin):
    marks = {"new": "secondary-source", "old": "secondary_source", "own": "primary-source", "done": "secondary-source"}
    for name, mark in marks.items():
        Publisher.objects.create(name=name, iati_id=f"XM-{name}", metadata={"publisher_source_type": mark})
    Republisher.objects.create(reference="XM-DONE")
    reply = admin.get(f"{ADMIN}republisher/")
    assert [publisher.name for publisher, _ in reply.context_data["suggestions"]] == ["new", "old"]
    assert "republisher/add/?reference=XM-new" in reply.text


def test_doubtful_spending_is_counted_and_named_until_it_is_excluded(admin, queued, tmp_path):
    index_paths(*write(tmp_path, {"p/a": OUTLIERS}))
    reply = totals()
    assert (reply["total"], reply["doubtful"]) == (1_075_489_524, 1_075_489_519)
    assert reply["doubtful_activities"][0] == {
        "iati_identifier": "XM-T-OUT",
        "title": "Islands",
        "value": 1_064_489_519,
    }
    assert totals(quarter="Q2")["doubtful"] == 11_000_000
    assert len(problems(kind="doubtful spending")) == 2
    assert "US$1.08 billion of this is doubtful" in section(visit(), "doubtful")
    assert "against budgets of 769,238 USD" in text(visit("/activity/XM-T-OUT"))

    review = admin.get(f"{ADMIN}doubtfulactivity/")
    assert [entry.identifier for entry in review.context_data["cl"].result_list] == ["XM-T-OUT", "XM-T-NEXT"]
    assert "exclusion/add/?identifier=XM-T-OUT" in review.text

    def exclude(identifier, reason):
        return admin.post(f"{ADMIN}exclusion/add/", {"identifier": identifier, "reason": reason}).text

    assert "required" in exclude("XM-T-OUT", "")
    assert "No activity here" in exclude("XM-T-NONE", "A slip")
    exclude("xm-t-out", "In <b>shillings")
    assert "excluded already" in exclude("XM-T-OUT", "Again")
    run_queued(queued)

    # The decision outlives a move to another file.
    index_paths(*write(tmp_path, {"p/a": iati(activity("XM-T-EMPTY")), "p/b": OUTLIERS}))
    reply = totals()
    assert (reply["total"], reply["doubtful"], reply["left_out"]["excluded"]) == (11_000_005, 11e6, 1_064_489_519)
    assert [each["reason"] for each in reply["left_out"]["excluded_activities"]] == ["In <b>shillings"]
    assert totals(excluded="true")["total"] == 1_075_489_524
    assert max(values("flow", "value")) == 11_000_000
    assert "In <b>shillings" in text(visit()) and "In <b>shillings" in text(visit("/activity/XM-T-OUT"))
    assert "No: excluded" in admin.get(f"{ADMIN}doubtfulactivity/").text

    selected = {"action": "delete_selected", "_selected_action": Exclusion.objects.get().pk, "post": "yes"}
    admin.post(f"{ADMIN}exclusion/", selected)
    run_queued(queued)
    assert totals()["total"] == 1_075_489_524
