import pytest
from django.conf import settings
from django.contrib.auth.models import Permission, User
from playwright.sync_api import expect

from harness.hdx import invented_package
from harness.servers import Reply
from hdx_adapter.jobs import bulk
from hdx_adapter.models import Dataset
from hdx_adapter.remote.client import SearchRefused
from iaticloud.models import Run
from iaticloud.stack import dispatch
from tests.hdx_adapter.states import searchable, statuses
from tests.stack import conftest as stack

LIST = "/admin/hdx_adapter/dataset/"
queued = stack.queued


@pytest.fixture
def operator(client, solr):
    client.force_login(User.objects.create_superuser("operator"))
    return client


def run_queued(queued):
    [(_, task, arguments)] = queued()
    return dispatch.task_named(task)(**arguments)


def act(client, action, **more):
    selected = list(Dataset.objects.values_list("pk", flat=True))
    return client.post(LIST, {"action": action, "_selected_action": selected, **more}, follow=True).text


def test_register_choose_refresh_and_remove_in_a_browser(here, operator, hdx, hdx_env, page):
    hdx.add(package := invented_package(1, ("CSV", "CSV"), title="<b>Wells</b>"))
    with here.web(**hdx_env) as url:
        page.context.add_cookies(
            [{"name": settings.SESSION_COOKIE_NAME, "value": operator.session.session_key, "url": url}]
        )
        page.goto(url + LIST)
        page.get_by_role("link", name="Register a package").click()
        page.get_by_label("Package:").fill("no-such")
        page.get_by_role("button", name="Register").click()
        expect(page.locator(".errorlist")).to_contain_text("HDX has no package no-such")
        page.get_by_label("Package:").fill("https://data.humdata.org/dataset/survey-1")
        page.get_by_role("button", name="Register").click()
        page.get_by_label("table-1.csv (CSV)").check()
        page.get_by_role("button", name="Register").click()
        expect(page.locator(".messagelist")).to_have_text("Published 1 dataset.")
        expect(page.locator("#content h2").first).to_have_text("<b>Wells</b> (table-1.csv)")
        assert searchable("resource_name") == ["table-1.csv"]

        package["tags"] = [{"display_name": "cholera"}]
        page.get_by_role("button", name="Refresh from HDX").click()
        expect(page.locator(".field-tag_list")).to_contain_text("cholera, HDX API")
        page.get_by_role("link", name="Edit own tags").click()
        page.get_by_label("Own tags:").fill("SDG 6, <i>wash</i>; Cholera")
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".field-tag_list")).to_contain_text("cholera, HDX API, data4sdgs, SDG 6, <i>wash</i>")

        page.goto(url + LIST)
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option("remove")
        page.locator("button[name=index]").click()
        page.locator("#content [type=submit]").click()
        expect(page.locator(".messagelist")).to_have_text("Removed 1 dataset.")

        page.get_by_role("link", name="Removed datasets").click()
        expect(page.locator(".field-kept_out")).to_have_text("table-1.csv")
        page.locator("#action-toggle").check()
        page.locator("select[name=action]").select_option("allow_again")
        page.locator("button[name=index]").click()
        expect(page.locator(".paginator")).to_contain_text("0 removed datasets")
    assert (statuses(), searchable()) == ([], [])


def test_harvest_and_large_refresh_go_to_a_worker(operator, hdx, queued):
    hdx.add(*map(invented_package, range(21)))
    assert "Give a search" in operator.post(f"{LIST}harvest/", {"search": ""}).text
    assert "not a known country" in operator.post(f"{LIST}harvest/", {"country": "Atlantis"}).text
    operator.post(f"{LIST}harvest/", {"country": "Yemen"})
    assert run_queued(queued)["new"] == 7
    hdx.packages["survey-0"]["title"] = "Retitled"
    assert "Queued: the refresh of 7 datasets" in act(operator, "refresh")
    assert run_queued(queued)["changed"] == 1


def test_refused_harvest_fails_under_its_own_name(operator, hdx, queued):
    operator.post(f"{LIST}harvest/", {"search": "water (", "country": "Turkey, Ivory Coast"})
    [(_, task, arguments)] = queued()
    assert (task, arguments["country"]) == ("hdx_adapter.tasks.harvest", "Turkey, Ivory Coast")
    with pytest.raises(SearchRefused):
        dispatch.task_named(task)(**arguments)
    terms = {"search": "water (", "filters": "groups:(civ OR tur)"}
    assert list(Run.objects.values_list("kind", "state", "arguments")) == [("HDX harvest", "failed", terms)]


def test_list_shows_reasons_and_faults(operator, hdx):
    hdx.add(invented_package(1), invented_package(2, ("CSV", "CSV")))
    bulk.harvest(bulk.plan_harvest("", "", False))
    listed = operator.get(LIST, {"status__exact": "failed"}).text
    assert "no single JSON or CSV" in listed and "Survey 1" not in listed
    hdx.trouble = lambda request: Reply(status=503)
    assert "last good metadata stays" in act(operator, "refresh")
    assert operator.get(LIST, {"trouble": "fault"}).context_data["cl"].result_count == 2


def test_choice_for_a_gateway_dataset_keeps_its_id(operator, hdx):
    hdx.add(package := invented_package(1, ("CSV", "CSV")))
    Dataset.objects.create(id="d_1", package_name="survey-1", from_gateway=True)
    bulk.refresh()
    operator.post(f"{LIST}d_5F1/choose/", {"resource": package["resources"][1]["id"]})
    assert (searchable("id"), searchable("resource_name")) == (["d_1"], ["table-1.csv"])


def test_viewer_can_change_nothing(client, solr, hdx):
    hdx.add(package := invented_package(1, ("CSV", "CSV")))
    bulk.harvest(bulk.plan_harvest("", "", False))
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(content_type__app_label="hdx_adapter", codename="view_dataset"))
    client.force_login(viewer)
    assert client.get(f"{LIST}{package['id']}/change/").status_code == 200
    pages = ["add", "harvest", *(f"{package['id']}/{name}" for name in ("choose", "refresh", "tags", "delete"))]
    assert {client.post(f"{LIST}{page}/", {"package": "survey-1"}).status_code for page in pages} == {403}
    act(client, "remove", confirmed=1)
    assert statuses() == [("survey-1", "failed")]
