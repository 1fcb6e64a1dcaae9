"""`validate`, and how its lists are imported and refreshed."""

import json
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.test import override_settings

from direct_indexing.jobs.operations import refresh_codelists
from direct_indexing.ledger import codelists
from harness import ROOT
from harness.feed import iati_feed
from harness.servers import Reply
from harness.site import Site
from tests.direct_indexing.support import index_paths, job, write
from tests.validation.samples import activities, activity, transaction

CLEAN = activities(activity()).encode()
FAULTY = activities(activity(sector="")).encode()


@pytest.fixture
def validate(db, capsys):
    """Runs the command, and returns its exit code and what it printed."""

    def run(*arguments):
        capsys.readouterr()
        try:
            call_command("validate", *arguments)
        except SystemExit as ending:
            return ending.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run


def test_the_example_shows_a_finding_without_java_or_solr(tmp_path):
    done = Site(tmp_path, PATH="", SOLR_URL="").run("validate", ROOT / "examples" / "iati", check=False)
    assert done.returncode == 1
    assert 'trust-activities.xml:100: error 6.14.1 The OECD DAC policy marker "1" has no' in done.stdout
    assert "Checked 4 files: 0 critical, 1 error, 0 warning, 17 advisory." in done.stdout
    assert "Skipped the checks that need these lists: " in done.stdout


def test_files_folders_archives_and_urls(validate, remote, tmp_path):
    clean, _ = write(tmp_path, {"p/clean": CLEAN, "q/faulty": FAULTY})
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("inner.xml", FAULTY)
    remote.routes["/f.xml"] = Reply(FAULTY)
    assert validate(clean)[0] == 0
    code, printed = validate("--json", clean, tmp_path / "q", tmp_path / "all.zip", f"{remote.url}/f.xml")
    reports = [json.loads(line) for line in printed.splitlines()]
    assert code == 1
    assert [(report["file"], report["summary"]["error"], len(report["errors"])) for report in reports] == [
        (str(clean), 0, 0),
        (f"{tmp_path}/q/faulty.xml", 1, 1),
        (f"{tmp_path}/all.zip/inner.xml", 1, 1),
        (f"{remote.url}/f.xml", 1, 1),
    ]


def test_what_cannot_be_read_fails_the_run(validate, tmp_path):
    assert validate(tmp_path / "absent.xml")[0] == 1
    with pytest.raises(CommandError, match="no XML file"):
        validate(tmp_path)


def test_extras_fail_only_a_strict_run(validate, tmp_path):
    [path] = write(tmp_path, {"p/a": activities(activity(transaction() + transaction(day="2999-01-01"))).encode()})
    code, printed = validate(path)
    assert (code, validate("--strict", path)[0]) == (0, 1)
    assert "(extra)" in printed


def test_a_link_to_an_indexed_activity_is_found(validate, solr, tmp_path):
    link = activity('<related-activity type="1" ref="XM-DAC-1-A"/>', identifier="XM-DAC-1-B")
    target, linking = write(tmp_path, {"p/target": CLEAN, "p/linking": activities(link).encode()})
    assert "1000.0.6" in validate(linking)[1]
    index_paths(target)
    assert "1000.0.6" not in validate(linking)[1]


def test_lists_are_imported_exactly_and_refreshed(solr, tmp_path):
    (tmp_path / "org_id_prefixes.tsv").write_text("code\tconfirmed\r\nXM-DAC\tyes\r\nXM-NEW\tno\r\n", encoding="utf-16")
    (tmp_path / "publisher_ids.txt").write_text("44000\n\n41120\n", encoding="utf-8-sig")
    (tmp_path / "Country.json").write_text('{"data": [{"code": "KE", "name": "Kenya"}, {"code": "QQ"}]}')
    call_command("import_codelists", tmp_path)
    before = codelists.for_validation()
    assert (before["org_id_prefixes"], before["publisher_ids"]) == ({"XM-DAC"}, {"44000", "41120"})
    assert before["Country"] == {"KE", "QQ"}
    assert "QQ" not in codelists.current()["Country"]

    with iati_feed() as feed, override_settings(IATI_SOURCE="bulk", **feed.settings):
        feed.files["p/a"], feed.publisher_ids["p"] = CLEAN, "XM-P"
        feed.service.routes["/codelists/Currency.json"] = Reply(b'{"data": [{"code": "USD", "name": "Dollar"}]}')
        feed.service.routes["/org-id.json"] = Reply(b'{"lists": [{"code": "XM-NEW", "confirmed": true}]}')
        with job() as running:
            refresh_codelists(running)
        feed.service.routes["/org-id.json"] = Reply(b"<html>Down for repairs</html>")
        with job() as running:
            refresh_codelists(running)
    after = codelists.for_validation()
    assert (after["org_id_prefixes"], after["publisher_ids"], after["Currency"]) == ({"XM-NEW"}, {"XM-P"}, {"USD"})
    assert after["Country"] == before["Country"]
    assert after.fingerprint != before.fingerprint
