"""Every command line of ADSReferencePipeline, as an operator types it."""

import csv
import io
import os
import time

import pytest

from harness.site import Site
from tests.reference_pipeline.pipeline.example import CITED, CITING


@pytest.fixture
def run(references, solr_url):
    """The command's output. This installation has no Redis, so the work is done in the command."""
    from django.conf import settings

    site = Site(settings.HOME, SOLR_URL=solr_url, REDIS_URL="")
    return site.run


def test_resolve_files_then_report(run, source):
    done = run("RESOLVE", "-s", source)
    assert done.stdout == "1 file read. 11 references: 10 resolved, 1 unresolved.\n"
    assert "Resolving references: 100%" in done.stderr

    assert run("STATS", "-b", CITING).stdout.endswith("Num References: 8\nNum References Resolved: 7\n")
    rows = [line.split() for line in run("STATS", "-s", source).stdout.splitlines()[2:-2]]
    assert [row[3] if row[2] == "resolved" else None for row in rows] == CITED
    assert run("STATS", "-p", "ADStxt").stdout == f"{source}\n"
    counts = run("STATS", "-c").stdout
    assert [line.split()[:2] for line in counts.splitlines()[2:]] == [
        ["source", "2"],
        ["history", "2"],
        ["resolved", "11"],
        ["compare", "0"],
    ]

    assert run("DIAGNOSTICS").stdout == counts
    assert "by the ADStxt parser" in run("DIAGNOSTICS", "-p", source).stdout
    by_bibcode = run("DIAGNOSTICS", "-b", CITING, "1999JInvA...1....1X").stdout
    assert by_bibcode.split()[-4:] == ["last_run_num_references", "8", "last_run_num_resolved_references", "7"]
    assert run("DIAGNOSTICS", "-s", source).stdout.count("parser_name") == 2
    assert run("DIAGNOSTICS", "-b", CITING, "-s", source).stdout == by_bibcode

    links = list(csv.DictReader(io.StringIO(run("references", "export").stdout)))
    assert sorted(link["cited"] for link in links) == sorted(filter(None, CITED))


def test_resolve_a_folder_then_reprocess(run, source, tmp_path):
    old = source.with_name("old.raw")
    old.write_text("Abara, N., & Lindqvist, P. 2011, JInvA, 12, 101")
    os.utime(old, (time.time() - 5 * 86400,) * 2)
    assert run("RESOLVE", "-p", tmp_path, "-e", "*.raw", "-d", 3).stdout.startswith("1 file read. 11 references")
    assert run("RESOLVE", "-p", tmp_path, "-e", "raw").stdout.startswith("2 files read. 12 references")
    assert run("RESOLVE", "-c", 0.5).stdout == "1 reference: 1 unresolved.\n"
    assert run("RESOLVE", "-b", "ExPhR", "-d", 1).stdout == "2 references: 2 resolved.\n"
    assert run("RESOLVE", "-y", 2011).stdout == "2 references: 2 resolved.\n"
    assert run("RESOLVE", "-f").stdout == "0 references.\n"


def test_an_unreadable_file_is_an_error_that_stops_no_other(run, source, tmp_path):
    (tmp_path / "scan.raw").write_bytes(b"%PDF-1.4")
    done = run("RESOLVE", "-s", tmp_path / "scan.raw", tmp_path / "missing.raw", source, check=False)
    assert (done.returncode, done.stdout) == (1, "1 file read. 11 references: 10 resolved, 1 unresolved.\n")
    assert "scan.raw was not read. It is a PDF" in done.stderr
    assert "missing.raw was not read. No such file" in done.stderr
    assert "It is a PDF" in run("DIAGNOSTICS", "-s", "scan.raw").stdout
