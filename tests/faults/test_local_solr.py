"""Starting and reaching a home's own Solr."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import platformdirs
import psutil
import pytest

from harness import ROOT
from harness.servers import wait_for
from solr import collections, connections, distribution
from solr import server as local
from solr.client import Solr
from solr.fields import Core
from solr.server import ZOOKEEPER_PORT_OFFSET, LocalClient, LocalSolr


def test_a_solr_that_is_slow_to_read_a_large_body_is_waited_for(monkeypatch):
    class Busy(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            time.sleep(0.6)
            size = str(len(self.rfile.read(int(self.headers["Content-Length"])))).encode()
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(size), size))

    monkeypatch.setattr(connections, "CONNECT_SECONDS", 0.2)
    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        solr = Solr([f"http://127.0.0.1:{server.server_port}"])
        # On a new connection, and on one that is used again.
        assert [solr.send("/update", bytes(30_000_000)) for _ in range(2)] == [b"30000000"] * 2


@pytest.mark.parametrize("offset", [0, ZOOKEEPER_PORT_OFFSET])
def test_a_home_takes_a_new_port_when_its_own_is_taken(tmp_path, monkeypatch, offset):
    monkeypatch.setattr(local, "PORT_RELEASE_SECONDS", 0)
    server = LocalSolr(tmp_path, tmp_path)
    first = server.port
    assert server.port == first
    with socket.create_server(("127.0.0.1", first + offset)):
        second = server.port
    assert first != second == server.port


def test_a_copy_leaves_the_port_to_its_stopped_original(tmp_path):
    original = LocalSolr(tmp_path / "original", tmp_path)
    port = original.port
    shutil.copytree(original.folder, tmp_path / "copy")
    assert LocalSolr(tmp_path / "copy", tmp_path).port != port == original.port


def test_a_copy_of_a_running_home_has_its_own_solr_even_on_a_java_that_shares_no_classes(tmp_path):
    shared_cache, bare_cache = platformdirs.user_cache_path("iaticloud"), tmp_path / "cache"
    install = distribution.installed(shared_cache)
    bare_cache.mkdir()
    (bare_cache / install.name).symlink_to(install)
    quick = "-XX:TieredStopAtLevel=1"
    with ExitStack() as running:
        original = LocalSolr(tmp_path / "original", bare_cache, "512m", java_options=[quick, "-Xshare:off"])
        running.enter_context(original.running())
        first = LocalClient(original)
        collections.ensure(first, [Core("notes", [], needs_update_log=False)])
        first.update("notes", b'[{"id": "a"}]')
        first.commit("notes")

        shutil.copytree(original.folder, tmp_path / "copy")
        copy = LocalSolr(tmp_path / "copy", shared_cache, "512m", java_options=[quick])
        second = LocalClient(copy)
        running.enter_context(copy.running())
        assert second.count("notes") == 1
        second.delete_matching("notes", "*:*")
        second.commit("notes")
        collections.ensure(second, [Core("more", [])])
        assert (first.count("notes"), second.count("notes")) == (1, 0)
        assert list(collections.aliases(first)) == ["notes"]
        assert len(first.admin("cores", action="STATUS")["status"]) == 1


def test_solr_lingers_for_the_next_user_and_never_for_long(tmp_path):
    folder, cache = tmp_path / "home", platformdirs.user_cache_path("iaticloud")
    server = LocalSolr(folder, cache, "512m", java_options=["-XX:TieredStopAtLevel=1"])

    def use(linger, then="pass"):
        """In another process, whose pipes are read to their end."""
        code = f"""
import os, pathlib, solr.server
server = solr.server.LocalSolr(*map(pathlib.Path, {[str(folder), str(cache)]}), "512m", "", {server.java_options})
with server.running({linger}): {then}"""
        return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, timeout=120).returncode

    def processes():
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if str(folder) in " ".join(each.info["cmdline"] or ())]

    try:
        assert use(600) == 0
        first = server.process()
        assert use(600) == 0
        assert first == server.process() is not None
        assert len(processes()) == 2  # Solr, and one watcher

        assert use(1, then="os.kill(os.getpid(), 9)") == -9
        wait_for(lambda: not processes(), what="the end of Solr and its watcher")

        assert use(600) == 0
        server.heap = "600m"
        with server.running(600):
            assert "-Xmx600m" in server.process().cmdline()
        folder.rename(tmp_path / "moved")
        wait_for(lambda: not processes(), what="the end of a moved home's Solr")
        assert not folder.exists()
    finally:
        for process in processes():
            process.kill()
