"""Two Solr nodes behind a login, two shards, two replicas and two workers answer as one node does.

The tests are the stages of one story, and each takes the installation as the last one left it.
"""

import base64
import csv
import io
import json
import random
import re
from contextlib import ExitStack
from itertools import islice

import openpyxl
import pyarrow.parquet
import pytest
import redis
from celery import Celery
from django.test import Client, override_settings

from direct_indexing.jobs import syncing
from direct_indexing.sources.locations import is_shared, scratch_folder
from harness import ROOT
from harness.feed import iati_feed
from harness.servers import Reply, wait_for
from harness.site import Site
from solr import collections
from tests.cluster.machines import PASSWORD, USER, Installation, two_nodes
from tests.direct_indexing.support import CORES, activity, budget, iati, job, related, transaction

ACTIVITIES = 240
OF_THE_MOMENT = re.compile("responseHeader|maxScore|^dataset.*_(created|modified|updated)")
SUM = 'facet:{v:"sum(transaction_value)"}'
QUESTIONS = [
    *(f"{core}?q=*:*&fl=*&rows=all&duplicates=all" for core in CORES[:-1]),
    "dataset?fl=id,name",
    "publisher?fl=id,name",
    "activity?q=title_narrative:wells&sort=iati_identifier desc&start=7&rows=9&fl=iati_identifier",
    "transaction?sort=transaction_value desc&cursorMark=*&rows=30&fl=id,transaction_value",
    "activity?rows=0&facet=true&facet.field=sector_code&facet.field=reporting_org_ref&facet.limit=3",
    "activity?rows=0&facet=true&facet.pivot=recipient_country_code,sector_code&facet.limit=3",
    "transaction?rows=0&facet=true&facet.field=transaction_receiver_org_ref&facet.limit=2",
    "transaction?rows=0&facet=true&facet.range=transaction_value&facet.range.start=0&facet.range.end=999&facet.range.gap=250",
    "transaction?rows=0&stats=true&stats.field=transaction_value",
    f"transaction?rows=0&json.facet={{a:{{type:terms,field:transaction_receiver_org_ref,limit:3,{SUM}}}}}",
    f'transaction?rows=0&json.facet={{a:{{type:terms,field:transaction_receiver_org_ref,limit:3,sort:"v desc",{SUM}}}}}',
    "transaction?rows=0&json.facet={a:{type:terms,field:iati_identifier,limit:1,numBuckets:true}}",
    'transaction?rows=0&json.facet={a:"unique(iati_identifier)"}',
    'transaction?rows=0&json.facet={a:{type:terms,field:reporting_org_ref,facet:{n:"unique(iati_identifier)"}}}',
    'transaction?rows=0&json.facet={a:{type:query,q:"hierarchy:9",facet:{n:"unique(iati_identifier)"}}}',
    "transaction?group=true&group.field=transaction_transaction_type_code&group.limit=2&fl=id",
    "transaction?group=true&group.field=iati_identifier&sort=transaction_value desc&rows=5&fl=id",
    "transaction?q=activity:(title_narrative:clinics)&rows=all&fl=id",
    "budget?q=budget_value:[500 TO *] AND NOT activity:(title_narrative:clinics)&rows=all&fl=id",
    "transaction?fq=activity:(clinics)^2&rows=0&facet.query=activity:(sector_code:14030)",
    *(f"transaction?fl=id,transaction_value&rows=all&wt={form}" for form in ("csv", "xlsx", "parquet", "jsonl")),
    "totals?",
    "totals?group_by=year,country,sector&type=budget",
    "totals?group_by=reporting_org,receiver_org&net=true",
    "totals?group_by=country&q=clinics",
    "totals?group_by=sector&sector_vocabulary=2",
    "totals?group_by=funder,implementer",
    "totals?group_by=fiscal_year&year_start=7&prices=2020&q=clinics",
    "chain?id=XM-1",
    "chain?id=XM-19&direction=up&depth=2&currency=GBP",
]
ISSUE_TOKENS = """
from direct_indexing.push import tokens
print(*(tokens.issue(PushToken(label="tool", publisher=name)) for name in ("p0", "p1")))
"""


def payment(identifier, value):
    return transaction(value, body=f'<receiver-org receiver-activity-id="{identifier}"/>')


def corpus(seed, count, most_transactions):
    chance = random.Random(seed)

    def made(number):
        receivers = (f'<receiver-org ref="XM-R-{chance.randrange(150)}"/>' for _ in range(most_transactions))
        body = [
            *(f'<recipient-country code="{code}" percentage="50"/>' for code in chance.sample(("KE", "UG", "TZ"), 2)),
            f'<sector code="{chance.choice((14030, 12220, 11220, 31120, 72010))}"/>',
            f'<sector vocabulary="2" code="{chance.choice((140, 122))}"/>',
            related(f"XM-{number - 1}", 1) * (number % 7 == 1),
            budget(chance.randrange(1000), end="2021-06-30"),
            *(transaction(chance.randrange(1000), chance.choice((1, 3, 4)), body=each) for each in receivers),
            # Each activity pays two others, which are in other files and reported by both organisations.
            *(payment(f"XM-{paid}", 40) for paid in (2 * number + 1, 2 * number + 2)),
            '<result type="1"><title><narrative>Served</narrative></title></result>' * (number % 5 == 0),
        ]
        return activity(
            f"XM-{number}", "".join(body), chance.choice(("Wells", "Clinics")), f'ref="XM-{number % 2}" type="10"'
        )

    # The files overlap, so some activities are duplicates.
    return {f"p{part % 2}/f{part}": iati(*map(made, range(part, count, 6)), made(0)) for part in range(6)} | {
        "p0/organisation": (ROOT / "examples/iati/example-aid-agency/agency-organisation.xml").read_bytes()
    }


@pytest.fixture(scope="module")
def feed(reset):
    reset()
    with iati_feed() as served, override_settings(**served.settings):
        served.files = corpus(1, ACTIVITIES, 4)
        yield served


@pytest.fixture(scope="module")
def cluster(feed, postgres, redis_url, tmp_path_factory):
    homes, server = tmp_path_factory.mktemp("machines"), redis_url.removesuffix("/0")
    with two_nodes(tmp_path_factory.mktemp("solr")) as nodes, ExitStack() as running:
        shared = feed.settings | {
            "DJANGO_SETTINGS_MODULE": "tests.cluster.settings",
            "DATABASE_URL": postgres.new_database(),
            "REDIS_URL": f"{server}/8",
            "SOLR_URL": ",".join(node.url for node in reversed(nodes)),
            "SOLR_PREFIX": "",
            "SOLR_SHARDS": "2",
            "SOLR_REPLICAS": "2",
            "STORAGE_BACKEND": "tests.cluster.storage.ObjectStore",
            "STORAGE_OPTIONS": json.dumps({"url": f"{server}/9"}),
            "SECRET_KEY": "one key for every machine",
            "HDX_URL": feed.service.url,
            "LOG_LEVEL": "DEBUG",
        }
        machines = {name: Site(homes / name, **shared) for name in ("web", "one", "two")}
        machines["web"].run("migrate")
        running.enter_context(machines["one"].worker("--pool=threads", "--concurrency=2", "--queues=control,work"))
        running.enter_context(machines["two"].worker("--concurrency=1", "--queues=work"))
        yield Installation(nodes, machines, running.enter_context(machines["web"].web()))


def comparable(question, content):
    """Without what differs from run to run, and without the last digits of sums, which depend on their order."""
    if question.endswith("xlsx"):
        return list(openpyxl.load_workbook(io.BytesIO(content), read_only=True).active.values)
    if question.endswith("parquet"):
        return pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist()
    if question.endswith(("csv", "jsonl")):
        return list(csv.reader(content.decode().splitlines()))

    def steady(members):
        return {name: value for name, value in members if not OF_THE_MOMENT.search(name)}

    return json.loads(content, parse_float=lambda text: float(f"{float(text):.10g}"), object_pairs_hook=steady)


def differences(one, other, path=""):
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict):
        for name in one.keys() | other.keys():
            yield from differences(one.get(name), other.get(name), f"{path}/{name}")
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for position, pair in enumerate(zip(one, other, strict=True)):
            yield from differences(*pair, f"{path}/{position}")
    else:
        yield f"{path}: {one!r:.200} on one node, but {other!r:.200}"


def assert_same_answers(cluster, questions=QUESTIONS):
    found = []
    for question in questions:
        path = "/api/v2/" + question.replace("?", "/?", 1)
        of_one, of_cluster = Client().get(path), cluster.get(path)
        assert of_one.status_code == of_cluster.status_code == 200, (question, of_cluster.text[:500])
        answers = comparable(question, of_one.getvalue()), comparable(question, of_cluster.content)
        found += islice(differences(*answers, question), 5)
    assert not found, "\n".join(found)


def load(cluster, update=True):
    """The counts of the cores, after the same job on one node and on the cluster."""
    with job() as running:
        expected = syncing.sync(running, update)
    summary = cluster.task("direct_indexing.tasks.start", update=update)
    assert summary == expected
    return summary["cores"]


def test_a_first_load(cluster):
    counts = load(cluster)
    assert (counts["activity"], counts["transaction"]) == (ACTIVITIES + 6, 6 * (ACTIVITIES + 6))
    assert_same_answers(cluster)
    chain = cluster.get("/api/v2/chain?id=XM-19&direction=up").json()
    assert len(chain["links"]) == 4
    assert cluster.get("/api/v2/totals").json()["total"] < cluster.get("/api/v2/totals?net=false").json()["total"]

    solr = cluster.machines["web"].solr
    for collection in solr.admin("collections", action="CLUSTERSTATUS")["cluster"]["collections"].values():
        nodes = [{each["node_name"] for each in shard["replicas"].values()} for shard in collection["shards"].values()]
        assert list(map(len, nodes)) == [2, 2]
    for name in ("one", "two"):
        assert re.search(r"perform_step\S+ succeeded", (cluster.machines[name].home / "worker.log").read_text())


def test_an_update_that_removes_rows(cluster, feed):
    feed.files = corpus(2, ACTIVITIES - 12, 3)
    del feed.files["p1/f5"]
    assert load(cluster)["transaction"] == 5 * ((ACTIVITIES - 12) * 5 // 6 + 5)
    assert_same_answers(cluster)


def test_a_rebuild(cluster):
    solr = cluster.machines["web"].solr
    before = collections.aliases(solr)
    load(cluster, update=False)
    after = collections.aliases(solr)
    assert all(after[core] != before[core] for core in CORES)
    assert sorted(solr.admin("collections", action="LIST")["collections"]) == sorted(after.values())
    assert_same_answers(cluster)


def test_files_are_in_the_storage_alone(cluster):
    objects = redis.from_url(json.loads(cluster.env["STORAGE_OPTIONS"])["url"])
    stored = {name for (name,) in cluster.rows("SELECT stored_file FROM direct_indexing_dataset")}
    assert stored and {key.decode() for key in objects.keys()} == stored  # noqa: SIM118
    assert not [path for site in cluster.machines.values() for path in site.home.glob("files/**/*") if path.is_file()]


def test_a_draft_that_a_worker_wrote_shows_to_its_publisher_alone_until_it_is_dropped(cluster, feed):
    own, other = cluster.machines["web"].python(ISSUE_TOKENS).split()
    drafted = iati(*(activity(f"DRAFT-{number}", transaction(number), "Bridges") for number in range(1, 9)))
    feed.service.routes["/draft.xml"] = Reply(drafted)
    order = {"publisher": "p0", "ds_name": "bridges", "draft": True}
    cluster.task(
        "direct_indexing.tasks.aida_async_index", dataset=None, ds_url=f"{feed.service.url}/draft.xml", **order
    )

    def values(token):
        path = "/api/v2/draft_transaction?q=activity:(title_narrative:bridges)&fl=transaction_value&rows=all"
        documents = cluster.get(path, auth=("tool", token)).json()["response"]["docs"]
        return sorted(document["transaction_value"] for document in documents)

    assert (values(own), values(other)) == (list(range(1, 9)), [])
    assert_same_answers(cluster, ["totals?", "activity?q=bridges"])
    cluster.task("direct_indexing.tasks.aida_async_drop", **order)
    assert values(own) == []


def test_a_home_is_not_taken_for_a_shared_folder(tmp_path):
    storage = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": tmp_path}}
    with scratch_folder() as folder:
        assert is_shared({"path": str(folder / "dump.zip")})
        with override_settings(STORAGES={"default": storage}):
            assert not is_shared({"path": str(folder / "dump.zip")})


def test_references_resolve_as_on_one_node(cluster, here, tmp_path):
    # Without its page, a reference is found by counting terms, which goes across shards in its own way.
    (cited := tmp_path / "cited.txt").write_text("Abara, N., & Lindqvist, P. 2011, JInvA, 12\nNobody, A. 2005, 3, 77\n")
    answers = []
    for site in (here, cluster.machines["web"]):
        site.run("references", "load", ROOT / "examples" / "references" / "catalogue.jsonl")
        answers.append(site.run("references", "match", "--json", cited).stdout)
    assert answers[0] == answers[1]
    assert "2011JInvA..12..101A" in answers[1]


def test_queries_and_updates_go_on_while_a_node_is_down(cluster, feed):
    second = cluster.nodes[1]
    second.stop()
    assert_same_answers(cluster)
    feed.files["p0/f0"] = iati(activity("XM-0", transaction(77), "Clinics"))
    load(cluster)
    assert_same_answers(cluster)


def test_a_node_catches_up_and_answers_alone_without_zookeeper(cluster):
    first, second = cluster.nodes
    second.start()
    first.process().kill()
    first.stop()
    # Solr asks ZooKeeper where the other core of a join is.
    assert_same_answers(cluster, [question for question in QUESTIONS if "clinics" not in question])


def test_the_password_is_never_shown(cluster):
    web = cluster.machines["web"]
    cluster.nodes[1].process().kill()
    session = web.python(
        "from django.test import Client; client = Client(); client.force_login(User.objects.create_superuser('a'));"
        "print(*[f'{each.key}={each.value}' for each in client.cookies.values()])"
    )
    with pytest.raises(AssertionError, match="Solr did not answer") as failure:
        cluster.task("direct_indexing.tasks.catch_up")
    # Flower shows these settings of each worker.
    with Celery(broker=cluster.env["REDIS_URL"], set_as_current=False) as app, app.connection_for_write() as broker:
        configuration = str(app.control.inspect(timeout=60, limit=1, connection=broker).conf())
    assert "CELERY_RESULT_BACKEND" in configuration
    shown = [str(failure.value), configuration]
    for path in ("/admin/", "/admin/iaticloud/run/", "/admin/django_celery_results/taskresult/"):
        page = cluster.get(path, headers={"Cookie": session}, allow_redirects=False)
        assert page.status_code == 200
        shown.append(page.text)
    for path in ("/health", "/api/v2/activity/", "/api/v2/totals"):
        wait_for(lambda path=path: cluster.get(path).status_code == 503)
        shown.append(cluster.get(path).text)
    for command in (("health",), ("query", "activity", "q=*:*")):
        done = web.run(*command, check=False)
        shown += [done.stdout, done.stderr]
    shown += [
        str(cluster.rows(f"SELECT * FROM {table}")) for table in ("iaticloud_run", "django_celery_results_taskresult")
    ]
    shown += [log.read_text() for site in cluster.machines.values() for log in site.home.glob("*.log")]
    shown += [log.read_text() for node in cluster.nodes for log in node.folder.glob("*.log")]
    header = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    assert not [text[:200] for text in shown if PASSWORD[:9] in text or header[:20] in text]
