"""Every address and file named here belongs to the test."""

import http.client
import json
import socket
from contextlib import ExitStack, closing
from urllib.parse import urlencode, urlsplit

import pysolr
import pytest
from django.test import RequestFactory

from harness.servers import Reply, free_port, wait_for, web_service
from iaticloud import search
from iaticloud.api.protocol import limits, responses
from iaticloud.api.results import fetching
from iaticloud.api.select import public_core
from iaticloud.errors import Refused
from iaticloud.exports import cells
from solr import collections
from solr.client import Solr, quoted
from solr.errors import SolrUnavailable
from solr.fields import Core, Field, Kind
from tests.api.conftest import pairs_of
from tests.api.sample import A1, A2

XML = """{!xmlparser v='<!DOCTYPE a SYSTEM "URL/a.dtd"><a/>'}"""
JOIN = "{!join method=crossCollection fromIndex=x from=id to=id solrUrl=URL v=*:*}"
PLACES = [
    "q=X",
    "fq=X",
    "q=water OR X",
    "q=_query_:QUOTED",
    "q=\\_query\\u005f:QUOTED",
    "q={!v=$a}&a=X",
    "q={!lucene}X",
    "q={!boost b=1}X",
    "q={!func}query($a)&a=X",
    'q=_val_:"query($a)"&a=X',
    "fq={!frange l=1}query(X)",
    "sort=query($a) asc&a=X",
    "sort=X asc",
    "fl=a:query($a)&a=X",
    "defType=edismax&q=X",
    "defType=edismax&q=water _query_:QUOTED&uf=*",
    "defType=edismax&bq=X",
    "defType=edismax&q.alt=X",
    "defType=edismax&bf=query($a)&a=X",
    "defType=edismax&boost=query($a)&a=X",
    "facet.query=X",
    "group=true&group.query=X",
    "group=true&group.func=query($a)&a=X",
    "group=true&group.field=hierarchy&group.sort=query($a) asc&a=X",
    "stats.field={!func}query($a)&a=X",
    "hl=true&hl.q=X",
    "debug=all&explainOther=X",
    "json.facet={a:{type:query,q:QUOTED}}",
    "json.facet={a:{type:terms,field:id,domain:{filter:QUOTED}}}",
    "json.facet={a:{type:terms,field:id,facet:{b:{query:{q:'*:*',domain:{query:{param:a}}}}}}}&a=X",
    "json.facet={a:'sum(query($a))'}&a=X",
]
REFUSED = [
    ("shards=URL/solr/x", "shards"),
    ("shards.qt=/update", "shards.qt"),
    ("qt=/update", "qt"),
    ("collection=other", "collection"),
    ("stream.url=URL", "stream.url"),
    ("stream.file=FILE", "stream.file"),
    ("stream.body=<delete><query>*:*</query></delete>&commit=true", "stream.body"),
    ("expr=search(x)", "expr"),
    ('json={"params":{"shards":"URL"}}', "json"),
    ("json.params.shards=URL", "json.params"),
    ("json.query=water", "json.query"),
    ("q=${a}&a=water", "Macros"),
    ('json.facet={a:{type:terms,field:id,prefix:"$\\u007ba}"}}', "Macros"),
    ("expandMacros=true", "expandMacros"),
    ("fl=a:[subquery]&a.q=*:*", "subquery"),
    ("fl=[shard]", "shard"),
    ("defType=xmlparser&q=<a/>", "xmlparser"),
    ("q={!type=lucene type=xmlparser}<a/>", "xmlparser"),
    ("q={!type=$t}<a/>&t=xmlparser", "xmlparser"),
    ("q={!join from=id to=id fromIndex=other}*:*", "join"),
    ("q={!graph from=id to=id}*:*", "graph"),
    ("rq={!rerank reRankQuery=water}", "rq"),
    ("sort=joindf(id,id) asc", "joindf"),
    ("q=load_stamp:*", "load_stamp"),
    ("facet.field={!terms=a}id", "terms"),
    ("facet.field=id&facet.matches=(a+)+b", "facet.matches"),
    ("json.facet={a:{type:terms,field:id,domain:{join:{from:id,to:id}}}}", "join"),
    ("json.facet={a:{type:query,domain:{filter:{xmlparser:{v:a}}}}}", "xmlparser"),
    ("wt=xslt&tr=FILE", "tr="),
    ("wt=xslt&tr=URL/a.xsl", "tr="),
    ("wt=velocity", "velocity"),
    ("json.wrf=alert", "json.wrf"),
]


@pytest.fixture(scope="module")
def listener():
    with web_service() as service:
        yield service


@pytest.fixture
def use_solr_at(monkeypatch):
    return lambda url: monkeypatch.setattr(search.get_solr(), "nodes", Solr([url]).nodes)


@pytest.mark.parametrize(("parser", "name"), [(XML, "xmlparser"), (JOIN, "join")])
def test_a_parser_is_refused_wherever_it_is_nested(api, listener, parser, name):
    text = parser.replace("URL", listener.url)
    for place in PLACES:
        pairs = [(key, value.replace("X", text).replace("QUOTED", quoted(text))) for key, value in pairs_of(place)]
        assert name in api.refusal(pairs), place
    assert listener.requests == []


@pytest.mark.parametrize(("query", "name"), REFUSED)
def test_a_parameter_is_refused_by_name(api, listener, tmp_path, query, name):
    (tmp_path / "private.txt").write_text("for no reader")
    message = api.refusal(query.replace("URL", listener.url).replace("FILE", str(tmp_path / "private.txt")))
    assert name in message and "for no reader" not in message
    assert listener.requests == []


def test_nothing_but_a_form_to_select_is_served(api, listener):
    body = json.dumps({"delete": {"query": "*:*"}, "params": {"shards": listener.url}})
    for path, words in (("", "application/json"), ("/update", "update"), ("/admin/file", "admin/file")):
        response = api.client.post(f"/api/v2/activity{path}", body, "application/json")
        assert response.status_code == 400 and words in response.json()["error"]["msg"]
    assert api.client.delete("/api/v2/activity").status_code == 405
    assert len(api.hits("")) == 5 and listener.requests == []


def test_only_known_parameters_reach_solr(api, remote, use_solr_at):
    remote.fallback = lambda request: Reply(b'{"responseHeader":{},"response":{"numFound":0,"docs":[]}}')
    use_solr_at(remote.url)
    api.json("q=water&future.feature=1&facet.threads=99&uf=*&hl.method=original")
    sent = {name for name, _ in pairs_of(remote.requests[0].body.decode())}
    assert sent == set("q q.op fq fl sort start rows NOW timeAllowed indent expandMacros".split())


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("q=" + "(" * 5000 + "a" + ")" * 5000, "nested"),
        ("sort=" + "abs(" * 5000, "nested"),
        ("sort=" + "hierarchy asc," * 33, "32 keys"),
        ("json.facet=" + "[" * 5000, "nested"),
        ("q={!v=$a}&a={!v=$a}", "nested"),
        ("sort=$a asc&a=$a", "nested"),
        ("q=" + "{!boost}" * 30 + '"a"', "too large"),
        ("sort=$a0 asc&a12=1" + "".join(f"&a{n}=sum({f'$a{n + 1},' * 9}1)" for n in range(12)), "clauses"),
        ("q=" + "a " * 8001, "clauses"),
        ("q=" + "a" * 1_000_001, "characters"),
        ("q=" + "a*" * 300, "characters"),
        ("fq=a&" * 1001, "parameters"),
        ("fl=" + ",".join(f"a{n}*" for n in range(201)), "globs"),
        ("&".join(f"facet.query=a{n}" for n in range(501)), "facets"),
        ("fl=" + ",".join(f"a{n}:title_narrative" for n in range(13)), "names"),
        ("fl=x:[value v=" + "a" * 50_000 + "]", "fl"),
        ("facet.pivot=" + ",".join(["id"] * 11), "nested"),
        ("facet.range=hierarchy&facet.range.start=0&facet.range.end=999999999&facet.range.gap=1", "buckets"),
        ("json.facet={a:{type:range,field:last_updated_datetime,start:'2000',end:NOW,gap:'+1SECOND'}}", "buckets"),
    ],
    ids=lambda value: value[:25],
)
def test_a_limit_is_stated(api, query, words):
    assert words in api.refusal(query)


def test_a_clients_longest_query_is_within_the_limits(api):
    identifiers = " OR ".join(f'"XM-A-{number}"' for number in range(200))
    names = ("iati-identifier", "related_activity_ref", "participating-org.activity-id", "participating_org_ref")
    assert len(api.hits("q=" + " OR ".join(f"{name}:({identifiers})" for name in names))) == 2


def test_too_many_facet_values_or_grouped_documents_are_refused_not_cut(api, set_setting, monkeypatch):
    set_setting("API_FACET_VALUES", 4)
    query = "facet.pivot=iati_identifier,reporting_org_ref&facet.limit=-1"
    assert "the limit is 4" in api.refusal(query)
    assert len(api.json(query + "&q=data")["facet_counts"]["facet_pivot"]["iati_identifier,reporting_org_ref"]) == 2
    monkeypatch.setattr(limits, "UNSTREAMED_DOCUMENTS", 3)
    assert "at most 3" in api.refusal("group=true&group.field=hierarchy&group.limit=-1")
    assert "at most 3" in api.refusal("hl=true&rows=99")
    assert api.hits("hl=true&q=data") == [A1, A2]


def test_a_query_cut_short_is_an_error(api, remote, use_solr_at):
    partial = {"responseHeader": {"partialResults": True}, "response": {"numFound": 3, "docs": []}}
    remote.fallback = lambda request: Reply(json.dumps(partial).encode())
    use_solr_at(remote.url)
    assert "time limit of 30 seconds" in api.refusal("timeAllowed=99999999", status=504)
    assert b"timeAllowed=30000&" in remote.requests[0].body


def test_an_outage_is_a_503_without_addresses(api, remote, use_solr_at):
    failure = {"error": {"msg": f"IOException talking to {remote.url}/solr", "trace": "at org.apache.solr"}}
    remote.fallback = lambda request: Reply(json.dumps(failure).encode(), 500)
    for url in (remote.url, f"http://127.0.0.1:{free_port()}"):
        use_solr_at(url)
        for core, query in (("activity", "wt=csv"), ("budget", "q=activity:x"), ("activity/admin/ping", "")):
            assert api.refusal(query, core, 503) == "Search is unavailable. Try again shortly."


def test_a_solr_that_never_answers_is_given_up_on(api, use_solr_at, monkeypatch):
    monkeypatch.setattr(fetching, "GRACE_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        use_solr_at(f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "time limit" in api.refusal("timeAllowed=50", status=503)


def test_a_declared_core_answers_before_anything_is_written_to_it(api, monkeypatch):
    from iaticloud import registry

    added = {"fresh": Core("fresh", [Field("colour", Kind.CODE)]), "secret": Core("secret", [], public=False)}
    monkeypatch.setattr(registry, "cores", lambda known=registry.cores(): known | added)  # noqa: B008
    assert api.json("q=colour:red&facet.field=colour", "fresh")["facet_counts"]["facet_fields"] == {"colour": []}
    search.get_solr().admin("collections", action="DELETEALIAS", name=search.get_solr().prefix + "fresh")
    collections.drop_unused(search.get_solr(), [added["fresh"]])
    with pytest.raises(Refused):
        public_core("secret")


def test_the_rate_is_limited_for_each_client(api, set_setting):
    def statuses(**meta):
        return [api.get("rows=0", **meta).status_code for _ in range(3)]

    set_setting("API_REQUESTS_PER_MINUTE", 2)
    assert statuses(REMOTE_ADDR="192.0.2.1") == [200, 200, 429]
    assert statuses(REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR="192.0.2.2") == [429] * 3
    set_setting("API_PROXIES", 1)
    assert statuses(HTTP_X_FORWARDED_FOR="192.0.2.1, 192.0.2.2") == [200, 200, 429]


def test_downloads_leave_threads_for_other_readers(set_setting):
    set_setting("WEB_THREADS", 4)
    view = responses.public_endpoint(
        lambda request, parts: responses.download_response([b"a"] * parts, "a", "text/csv")
    )

    def get(client, parts=3):
        return view(RequestFactory().get("/", REMOTE_ADDR=f"192.0.2.{client}"), parts)

    running = [get(client) for client in (10, 10, 10, 11, 12)]
    assert [response.status_code for response in running] == [200, 200, 429, 200, 429]
    assert get(10, parts=1).status_code == 200
    for response in running:
        response.close()
    with closing(get(10)) as again:
        assert again.status_code == 200


def test_a_stream_that_breaks_is_spoilt_and_not_ended(api, monkeypatch):
    def outage(*arguments):
        yield [{"id": "a", "iati_identifier": "a"}]
        raise SolrUnavailable("gone")

    monkeypatch.setattr(fetching, "FIRST_PAGE_ROWS", 1)
    monkeypatch.setattr(fetching.Results, "_next_pages", outage)
    monkeypatch.setattr(cells, "CHUNK_BYTES", 1)
    received = []
    with pytest.raises(SolrUnavailable):
        received.extend(api.client.get("/api/v2/activity?wt=jsonl&rows=all"))
    assert received[-1] == responses.BROKEN_OFF


@pytest.fixture(scope="module")
def web(api, here):
    with here.web() as url:
        yield url


def test_pysolr_works_by_get_and_by_post(web):
    client = pysolr.Solr(f"{web}/search/activity/")
    assert json.loads(client.ping())["status"] == "OK"
    for padding in ("", " OR zz" * 500):
        assert [found["iati-identifier"] for found in client.search(f"girls{padding}", fl="iati-identifier")] == [A2]
    with pytest.raises(pysolr.SolrError, match="no field nope"):
        client.search("nope:1")


def test_every_spelling_of_the_address_answers_with_open_cors(web):
    with ExitStack() as stack:
        connection = stack.enter_context(closing(http.client.HTTPConnection(urlsplit(web).netloc)))
        paths = ("/api/v2/activity/", "//api/v2//activity//", "/search/activity", "/search//activity/select/")
        for method, path, status in [*(("GET", path, 200) for path in paths), ("OPTIONS", paths[0], 204)]:
            connection.request(method, f"{path}?{urlencode({'q': 'girls'})}")
            response = connection.getresponse()
            assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (status, "*")
            assert status == 204 or json.load(response)["response"]["numFound"] == 1
            response.read()


def test_over_http_a_broken_download_fails_and_a_stalled_reader_is_dropped(here, remote):
    page = {"responseHeader": {}, "nextCursorMark": "a"}
    page["response"] = {"numFound": 10**9, "docs": [{"id": "x" * 200}] * 20_000}
    replies = {"left": 0}

    def solr(request):
        # The web process also asks in the background as it starts, which must not use up the download's pages.
        if not request.path.endswith("dataset/select"):
            return Reply(status=503)
        replies["left"] -= 1
        return Reply(json.dumps(page).encode()) if replies["left"] >= 0 else Reply(status=503)

    remote.fallback = solr
    with here.web(SOLR_URL=remote.url, API_STALL_SECONDS="0.3", WEB_THREADS="2") as url, ExitStack() as stack:

        def download():
            connection = stack.enter_context(closing(http.client.HTTPConnection(urlsplit(url).netloc)))
            connection.request("GET", "/api/v2/dataset?wt=csv&fl=id&rows=all")
            return connection.getresponse()

        replies["left"] = 2
        with pytest.raises(http.client.IncompleteRead):
            download().read()
        replies["left"] = 10**6
        stalled = download()
        assert stalled.status == 200
        wait_for(lambda: download().status == 200, what="the only download slot to come free")
        with pytest.raises((http.client.IncompleteRead, ConnectionError)):
            stalled.read()
