"""Two Solr nodes with a login, and the machines of one installation, all on loopback."""

import base64
import hashlib
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import quote

import psycopg2
import requests
from celery import Celery
from django.conf import settings

from harness.servers import wait_for
from harness.site import Site
from solr import distribution
from solr.server import ZOOKEEPER_PORT_OFFSET, LocalSolr

USER = "indexer"
PASSWORD = "Tr0ub4dor@/,x"


class Node(LocalSolr):
    @property
    def url(self):
        return super().url.replace("//", f"//{USER}:{quote(PASSWORD, safe='')}@")


def _require_login(node):
    digest = hashlib.sha256(hashlib.sha256(b"salt" + PASSWORD.encode()).digest()).digest()
    credentials = {USER: b" ".join(map(base64.b64encode, (digest, b"salt"))).decode()}
    security = {
        "authentication": {"class": "solr.BasicAuthPlugin", "blockUnknown": True, "credentials": credentials},
        "authorization": {
            "class": "solr.RuleBasedAuthorizationPlugin",
            "permissions": [{"name": "all", "role": "admin"}],
            "user-role": {USER: "admin"},
        },
    }
    server = distribution.installed(settings.CACHE) / "server"
    client = ["java", "-cp", f"{server}/solr-webapp/webapp/WEB-INF/lib/*:{server}/lib/ext/*"]
    client += ["org.apache.zookeeper.ZooKeeperMain", "-server", node.zookeeper]
    subprocess.run([*client, "set", "/security.json", json.dumps(security)], check=True, capture_output=True)


@contextmanager
def two_nodes(folder):
    """The first embeds ZooKeeper."""
    quick = ["-XX:TieredStopAtLevel=1"]
    first = Node(folder / "first", settings.CACHE, "768m", java_options=quick)
    second = Node(folder / "second", settings.CACHE, "768m", f"127.0.0.1:{first.port + ZOOKEEPER_PORT_OFFSET}", quick)
    try:
        with ThreadPoolExecutor() as threads:
            list(threads.map(Node.start, (first, second)))
        _require_login(second)
        for node in (first, second):
            address = f"http://127.0.0.1:{node.port}/solr/admin/collections?action=LIST"
            wait_for(lambda address=address: requests.get(address).status_code == 401, what="the login")
        yield first, second
    finally:
        for node in (second, first):
            if process := node.process():
                process.kill()
            node.stop()


@dataclass
class Installation:
    nodes: tuple[Node, Node]
    machines: dict[str, Site]
    url: str

    @property
    def env(self):
        return self.machines["web"].env

    def rows(self, query, *values):
        with closing(psycopg2.connect(self.env["DATABASE_URL"])) as connection, connection.cursor() as cursor:
            cursor.execute(query, values)
            return cursor.fetchall()

    def task(self, name, **arguments):
        with Celery(broker=self.env["REDIS_URL"], set_as_current=False) as app:
            sent = app.send_task(name, kwargs=arguments, queue="control")
        ended = "SELECT status, result FROM django_celery_results_taskresult WHERE task_id = %s AND status <> 'STARTED'"
        [(status, result)] = wait_for(lambda: self.rows(ended, sent.id), 300, name)
        assert status == "SUCCESS", result
        return json.loads(result)

    def get(self, path, **options):
        return requests.get(self.url + path, **options)
