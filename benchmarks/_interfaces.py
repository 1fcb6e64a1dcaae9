"""Runs inside a site: does each task, request and admin page, and prints its processor time."""

import base64
import cProfile
import json
import os
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.test import Client
from django.utils.text import slugify

from direct_indexing import tasks
from direct_indexing.models import Dataset, Entry, FundingLink, PushToken, ValidationReport
from direct_indexing.push import tokens
from reference_pipeline.catalogue.loading import UPLOADS_FOLDER
from reference_pipeline.models.pipeline import Resolved, Source
from reference_pipeline.tasks import load_uploaded_catalogue

Works = Iterator[tuple[str, Callable[[], object]]]

_ADMIN_PAGES = """
    direct_indexing/organisationdecision direct_indexing/republisher direct_indexing/doubtfulactivity
    direct_indexing/exclusion direct_indexing/pushtoken direct_indexing/draft legacy_currency_convert/deflatorseries
    legacy_currency_convert/countryedit reference_pipeline/doubtfulreference reference_pipeline/decision
""".split()
_client = Client(headers={"host": "127.0.0.1"})


def measure(arguments: dict[str, str]) -> None:
    """Print a line of JSON for each: its name and its seconds."""
    largest = Path(arguments["largest"])
    # So that the first request does not pay for loading the site.
    _get("/api/v2/totals")
    groups = {
        "task": _tasks(Path(arguments["catalogue"])),
        "request": _requests(largest),
        "push": _pushes(),
        "admin": _admin_pages(Path(arguments["paper"])),
    }
    for kind, works in groups.items():
        for name, work in works:
            label = f"{kind} {name}"
            print(json.dumps([label, _processor_seconds(work, arguments.get("profiles"), label)]), flush=True)


def _processor_seconds(work: Callable[[], object], profiles: str | None, label: str) -> float:
    """Of this process and of those that it waited for."""
    before = sum(os.times()[:4])
    with cProfile.Profile() if profiles else nullcontext() as profile:
        work()
    taken = sum(os.times()[:4]) - before
    if profiles and profile:
        Path(profiles).mkdir(parents=True, exist_ok=True)
        profile.dump_stats(Path(profiles, slugify(label)))
    return taken


def _read(reply: Any) -> None:
    body = reply.getvalue()
    # The Validator's address answers 422 for a file with a critical finding.
    if reply.status_code >= 400 and reply.status_code != 422:
        raise RuntimeError(f"{reply.request['PATH_INFO']} answered {reply.status_code}: {body[:300]!r}")


def _get(path: str, **headers: str) -> None:
    _read(_client.get(path, headers=headers, follow=True))


def _post(path: str, body: Any, content_type: str) -> None:
    _read(_client.post(path, body, content_type))


def _upload(path: str, file: Path) -> None:
    with file.open("rb") as opened:
        _read(_client.post(path, {"file": opened}))


def _tasks(catalogue: Path) -> Works:
    ValidationReport.objects.all().delete()
    yield "validate_datasets", tasks.validate_datasets
    yield "validate_datasets, with nothing to do", tasks.validate_datasets
    yield "write_snapshot", tasks.write_snapshot
    with catalogue.open("rb") as file:
        stored = default_storage.save(f"{UPLOADS_FOLDER}/catalogue", File(file))
    yield "load_uploaded_catalogue", partial(load_uploaded_catalogue, stored, catalogue.name)


def _requests(largest: Path) -> Works:
    activities = Entry.objects.filter(kind="activity", duplicate=False)
    linked = activities.filter(identity__in=FundingLink.objects.values("payer")).order_by("-transactions")[0]
    publisher = Dataset.objects.get(name=largest.stem).publisher.name
    cited = Resolved.objects.exclude(bibcode="")[0].bibcode
    paths = {
        "search for a word's forms": "/api/v2/activity?q=programmes",
        "map search, as GeoJSON": "/api/v2/activity?q=location_point_latlon:[-90,-180 TO 90,180]&wt=geojson&rows=all",
        "suggest": "/api/v2/suggest?q=kenia",
        "totals by funder and implementer": "/api/v2/totals?group_by=funder,implementer",
        "totals in constant prices": "/api/v2/totals?group_by=fiscal_year&year_start=7&prices=2020&currency=KES",
        "chain": f"/api/v2/chain?id={quote(linked.identifier)}",
        "changes": "/api/v2/changes?rows=10000",
        "list of tables": "/api/v2/tables",
        "table of locations": "/api/v2/tables/locations?wt=csv",
        "table of transactions": "/api/v2/tables/transactions?wt=csv",
        "table of flows": "/api/v2/tables/flows?wt=parquet",
        "snapshot's flows": "/api/v2/snapshot/flows.parquet",
        "Datastore, 1,000 activities": "/datastore/activity/select?q=*:*&rows=1000",
        "Datastore, 1,000 transactions": "/datastore/transaction/select?q=*:*&rows=1000",
        "Datastore, 1,000 budgets as CSV": "/datastore/budget/select?q=*:*&rows=1000&wt=csv",
        "Datastore, 1,000 activities as XML": "/datastore/activity/iati?q=*:*&rows=1000",
        "Datastore, 1,000 activities as nested JSON": "/datastore/activity/iati_json?q=*:*&rows=1000",
        "stored validation report": f"/validator/report?name={quote(largest.stem)}",
        "publisher's report": f"/publisher/{publisher}",
        "organisation's page": f"/organisation/{quote(linked.reporter)}",
        "activity's page with its chain": f"/activity/{quote(linked.identifier)}",
        "feed": "/feed",
        "cited-by": f"/v1/reference/cited-by/{quote(cited)}",
        "most cited works": "/api/v2/bibliography/?sort=citation_count desc",
    }
    yield from ((name, partial(_get, path)) for name, path in paths.items())
    asked = {"iati_identifiers": list(activities.values_list("identifier", flat=True))}
    yield "Datastore, identifiers", partial(_post, "/datastore/iati-identifiers/exist", asked, "application/json")
    yield "validation of a file", partial(_post, "/validator/validate", largest.read_bytes(), "application/xml")
    yield "page that checks a file", partial(_upload, "/check", largest)


def _pushes() -> Works:
    token = tokens.issue(PushToken(label="benchmark", all_publishers=True))
    url = f"{settings.IATI_FEED_URL}/pushed.xml"
    order = {"token": token, "publisher": "tool", "name": "pushed", "url": url, "direct": "yes"}

    def send(path: str, **further: object) -> Callable[[], None]:
        return partial(_post, f"/aida/{path}", order | further, "application/json")

    yield "of a file", send("index")
    yield "of the same file", send("index")
    yield "that drops it", send("drop")
    yield "of a draft", send("index", draft=True)
    login = base64.b64encode(f":{token}".encode()).decode()
    yield "and a search of it", partial(_get, "/api/v2/draft_activity?q=*:*", Authorization=f"Basic {login}")
    yield "and the task expire_drafts", tasks.expire_drafts
    yield "that drops the draft", send("drop", draft=True)


def _admin_pages(paper: Path) -> Works:
    _client.force_login(User.objects.create_superuser("operator"))
    yield "overview", partial(_get, "/admin/")
    yield from ((page.partition("/")[2], partial(_get, f"/admin/{page}/")) for page in _ADMIN_PAGES)
    yield (
        "a source's references",
        partial(_get, f"/admin/reference_pipeline/source/{Source.objects.all()[0].pk}/change/"),
    )
    yield "upload of a PDF", partial(_upload, "/admin/reference_pipeline/source/add/", paper)
