import html
import re

import pytest
from django.contrib.auth.models import Permission, User
from redis import Redis

from reference_pipeline.models.pipeline import History, Resolved, Source
from reference_pipeline.pipeline import answering

PAGES = "/admin/reference_pipeline"


@pytest.fixture
def operator(references, source, client):
    source.write_text(source.read_text().replace("Nobody, A.", "Nobody&lt;script&gt;alert(1)&lt;/script&gt;, A."))
    references("RESOLVE", "-s", source)
    User.objects.all().delete()
    client.force_login(User.objects.create_superuser("operator"))
    return client


def test_an_operator_finds_an_unresolved_reference_and_reprocesses_it(operator, here, page):
    with here.web() as url:
        page.context.add_cookies(
            [{"name": name, "value": each.value, "url": url} for name, each in operator.cookies.items()]
        )
        page.goto(f"{url}{PAGES}/history/")
        assert "91% of 11" in page.inner_text("#rate-by-parser")
        assert page.locator("#rate-by-day .bar").bounding_box()["height"] > 100
        page.goto(f"{url}{PAGES}/resolved/")
        page.click("#changelist-filter >> text='Unresolved'")
        page.click("text=Nobody<script>")
        assert "reason" in page.inner_text(".field-shown_evidence")
        page.go_back()
        page.check("#action-toggle")
        page.select_option("select[name=action]", "reprocess")
        page.click("button[name=index]")
        assert page.inner_text(".messagelist") == "References queued: 1."
    assert Redis.from_url(here.env["REDIS_URL"]).delete("task_process_reference") == 1
    assert answering.answer(list(Resolved.objects.values_list("pk", flat=True))) == 1
    assert History.objects.last().status == "retry"


@pytest.mark.parametrize(
    ("page", "rows"),
    [
        ("source/?file=read&parser=ADStxt", 2),
        ("source/?file=unreadable", 0),
        ("history/?status__exact=retry&q=JInvA", 1),
        ("resolved/", 11),
        ("resolved/?results=all", 12),
        ("resolved/?score=0", 1),
        ("resolved/?state__exact=resolved&q=Okonkwo", 2),
    ],
)
def test_filters(operator, references, page, rows):
    references("RESOLVE", "-c", 0.5)
    assert operator.get(f"{PAGES}/{page}").content.count(b'name="_selected_action"') == rows


def test_every_link_of_a_source_leads_somewhere(operator):
    run = History.objects.first()
    for page in (f"source/{run.source_id}", f"history/{run.pk}", f"resolved/{run.references.first().pk}"):
        content = operator.get(f"{PAGES}/{page}/change/").content.decode()
        links = re.findall(rf'href="({PAGES}/\w+/\?[^"]+)"', content)
        assert links
        assert {operator.get(html.unescape(link)).status_code for link in links} == {200}


def test_export_and_permissions(operator):
    chosen = {"_selected_action": [Source.objects.first().pk]}
    download = operator.post(f"{PAGES}/source/", chosen | {"action": "export"})
    assert len(b"".join(download.streaming_content).splitlines()) == 1 + 7

    reader = User.objects.create_user("reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_source"))
    operator.force_login(reader)
    assert operator.post(f"{PAGES}/source/", chosen | {"action": "reprocess"}, follow=True).status_code == 200
    assert not Resolved.objects.filter(state="queued").exists()
