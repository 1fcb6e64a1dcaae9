"""The very first `index` on the default database, SQLite, cut short in each of its phases."""

import os
import resource
import signal
import subprocess

import psutil
import pytest

from tests.direct_indexing.support import activity, budget, iati, index_paths, related, snapshot, transaction, write


@pytest.fixture
def files(tmp_path):
    def member(file, number):
        rows = budget(number) + "".join(transaction(file * number + each) for each in range(10))
        return activity(f"A-{file}-{number}", rows + related(f"A-{file - 1}-{number}", 1))

    write(tmp_path / "in", {f"p/{file}": iati(*(member(file, number) for number in range(60))) for file in range(8)})
    return tmp_path / "in"


def start(site, files):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return subprocess.Popen(site.command("index", files), env=site.env, **options)


def kill_in(phase, site, files):
    with start(site, files) as command:
        next(line for line in command.stderr if line.startswith(phase))
        os.killpg(command.pid, signal.SIGKILL)
    assert command.returncode == -signal.SIGKILL


def fill_disk_in(phase, site, files):
    with start(site, files) as command:
        next(line for line in command.stderr if line.startswith(phase))
        for process in (*psutil.Process(command.pid).children(), psutil.Process(command.pid)):
            process.rlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        said = command.stderr.read()
    assert command.returncode == 1
    assert "CommandError" in said
    assert "Traceback" not in said


def test_it_is_finished_by_running_it_again(solr, site, files):
    for phase in ("Reading files", "Indexing"):
        fill_disk_in(phase, site, files)
        kill_in(phase, site, files)
    site.run("index", files)
    index_paths(files)
    assert snapshot(site.solr) == snapshot(solr)
    assert site.solr.count("transaction") == 4800
