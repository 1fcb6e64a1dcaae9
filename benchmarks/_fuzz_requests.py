"""The fuzzing targets that are requests to the site. Django must be set up before this is imported."""

from collections.abc import Iterator
from functools import cache
from math import fsum, isclose
from typing import Any
from urllib.parse import quote

import orjson
from django.test import Client, RequestFactory

from benchmarks._fuzz_checks import check_document, check_storable
from direct_indexing.listing_cores import DATASET_CORE, dataset_document
from direct_indexing.models import Dataset, Publisher, PushToken
from direct_indexing.push import messages, tokens
from direct_indexing.push.carrying_out import TASKS
from direct_indexing.push.orders import Push
from harness import SHARED
from iaticloud.errors import Refused
from iaticloud.stack import arguments, dispatch

_DATASTORE_COLLECTIONS = (b"activity", b"transaction", b"budget")


def _answer(path: str, parameters: bytes) -> Any:
    """The reply, if it is JSON. No request may end in an error of the server."""
    reply: Any = Client(SERVER_NAME="localhost").get(path, QUERY_STRING=quote(parameters, safe="&=%"))
    body = reply.getvalue()
    assert reply.status_code < 500, f"status {reply.status_code} {body[:60]!r}: {body[60:300]!r}"
    if reply.status_code >= 400:
        raise Refused(body.decode())
    if reply.get("Content-Type", "").startswith("application/json"):
        return orjson.loads(body)
    return None


def query(data: bytes) -> None:
    """A core, a question mark and a query string."""
    core, _, parameters = data.partition(b"?")
    _answer(f"/api/v2/{core.decode() if core.isalpha() else 'activity'}/", parameters)


def query_seeds() -> Iterator[bytes]:
    yield from rb"""activity?q=water AND (sector_code:140* OR hierarchy:[1 TO 2])&sort=hierarchy desc&fl=a:id,score
activity?q=title_narrative:"clean water"~2^3&hl=true&hl.fl=title_narrative&debug=all&cursorMark=*&rows=2
activity?defType=edismax&q=water -health&qf=title_narrative^2&mm=50%25&tie=0.1&wt=csv&csv.separator=;
activity?fq={!tag=a}sector_code:14030&facet=true&facet.field={!ex=a}sector_code&facet.pivot=hierarchy,sector_code
transaction?facet=true&facet.range=transaction_value&facet.range.start=0&facet.range.end=100&facet.range.gap=10
transaction?json.facet={a:{type:terms,field:iati_identifier,limit:5,facet:{b:"sum(transaction_value)"}}}&rows=0
transaction?q=activity:(title_narrative:water)&group=true&group.field=iati_identifier&group.limit=2&start=1
budget?q=budget_period_start_iso_date:[NOW-9YEARS/DAY TO *]&stats=true&stats.field=budget_value&wt=xlsx&TZ=UTC
result?fq={!terms f=iati_identifier}a,b&fl=x:sum(1,2),iati_identifier&wt=parquet
activity?fq=location_point_latlon:[-5,33 TO 5,42]&wt=geojson
chain?id=XM-EXAMPLE-2-KE&direction=both&depth=2&currency=GBP
suggest?q=keny&kind=country,sector&rows=3
changes?since=2020-01-01T00:00:00Z&rows=2""".split(b"\n")
    for path in SHARED.glob("clients/client_queries.tsv"):
        yield from (b"?".join(line.split(b"\t")[:2]) for line in path.read_bytes().splitlines()[1:])


def datastore(data: bytes) -> None:
    """A collection and a handler, a question mark and a query string."""
    path, _, parameters = data.partition(b"?")
    if not path.startswith(_DATASTORE_COLLECTIONS):
        path = b"activity/select"
    _answer(f"/datastore/{quote(path[:100])}", parameters)


def datastore_seeds() -> Iterator[bytes]:
    yield b"activity/iati_json?q=title_narrative:water&rows=2&subscription-key=a"
    yield b"transaction/select?q=transaction_value:[1 TO *]&wt=xml&facet=true&facet.field=sector_code"
    yield b"budget/search?q=water&wt=csv&fl=iati_identifier,budget_value&sort=iati_identifier asc"
    for path in SHARED.glob("datastore/client_queries.tsv"):
        addresses = (line.split(b"\t")[3] for line in path.read_bytes().splitlines()[1:])
        yield from (address.partition(b"/datastore/")[2] for address in addresses if b"/datastore/" in address)


def totals(data: bytes) -> None:
    """A query string. The rows add up to the total."""
    reply = _answer("/api/v2/totals", data)
    if reply and reply["rows"]:
        values = [row["value"] for row in reply["rows"]]
        assert isclose(fsum(values), reply["total"], abs_tol=0.01 * len(values)), "the rows do not add up"


def totals_seeds() -> Iterator[bytes]:
    yield from b"""group_by=year,country&type=3,4&year=2020&currency=GBP&net=true&q=water
group_by=sector,quarter&type=budget&sector_vocabulary=2&country=KE
group_by=funder,implementer&net=false&secondary=true&excluded=true&duplicates=all&sort=value&limit=2
group_by=fiscal_year&year_start=7&prices=2020&currency=local&country=Kenya
group_by=finance_group,reporting_org_type&marker=1&humanitarian=false&status=2&wt=csv
group_by=receiver_org,activity&provider_org=Example Aid Agency&funder=XM-EXAMPLE-1&year=2019-2024&wt=xlsx
group_by=sector_group,aid_type&sector=140&quarter=2021-Q2&q="clean water" OR =girls -Nepal""".split(b"\n")


@cache
def _token() -> bytes:
    return tokens.issue(PushToken(label="fuzzing", all_publishers=True)).encode()


def push(data: bytes) -> None:
    """A verb, a space and a body. The order is read and never carried out, so nothing is downloaded."""
    verb, _, content = data.replace(b"TOKEN", _token()).partition(b" ")
    body = messages.body_of(RequestFactory().post("/", content, "application/json"))
    messages.is_direct(body)
    order = messages.read_drop(body) if verb == b"drop" else messages.read_push(body)
    check_storable(order.task_arguments())
    arguments.checked(dispatch.task_named(TASKS[type(order)]).run, [], order.task_arguments())
    if isinstance(order, Push):
        dataset = Dataset(publisher=Publisher(name=order.publisher), uid=order.uid, metadata=order.metadata())
        check_document(DATASET_CORE, orjson.loads(orjson.dumps(dataset_document(dataset))))


def push_seeds() -> Iterator[bytes]:
    named = {"token": "TOKEN", "publisher": "wells", "name": "wells-ke"}
    pushed = named | {"url": "https://wells.example/ke.xml", "draft": "true", "direct": "yes"}
    package = {
        "id": "1f",
        "title": "Wells in Kenya",
        "license_id": "cc-by",
        "metadata_modified": "2024-01-02T03:04:05.678",
        "isopen": True,
        "num_resources": 1,
        "tags": [{"name": "water"}],
        "organization": {"id": "2e", "name": "wells", "title": "Wells", "created": "2020-01-01T00:00:00"},
        "resources": [{"url": pushed["url"], "hash": "3d", "size": 1200}],
        "extras": [{"key": "activity_count", "value": "3"}, {"key": "data_updated", "value": "2024-01-02"}],
    }
    for verb, body in (("index", pushed | {"id": "1f"}), ("index", pushed | {"dataset": package}), ("drop", named)):
        yield verb.encode() + b" " + orjson.dumps(body, option=orjson.OPT_INDENT_2)
