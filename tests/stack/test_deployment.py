import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from harness import ROOT
from harness.site import Site


def test_the_documented_production_settings_pass_the_deployment_check(tmp_path):
    documented = re.search(r"```sh\n(HTTPS=.*?)```", (ROOT / "docs" / "deployment.md").read_text(), re.S)[1]
    site = Site(tmp_path, DJANGO_ALLOW_ASYNC_UNSAFE="", **dict(line.split("=") for line in documented.split()))
    assert "no issues" in site.run("check", "--deploy", "--fail-level=WARNING").stdout


def test_settings_that_cannot_work_are_all_named(tmp_path):
    wrong = {
        "WORKERS": "0",
        "SOLR_URL": "user:secret@localhost:8983",
        "REDIS_URL": "localhost",
        "SOLR_HEAP": "2",
        "ALLOWED_HOSTS": "https://iati.example",
        "STORAGE_BACKEND": "no.such.Storage",
    }
    refused = Site(tmp_path, **wrong).run("serve", check=False)
    assert refused.returncode == 1
    assert set(re.findall(r"E001\) (\w+)", refused.stderr)) == wrong.keys()
    assert "secret" not in refused.stderr


@pytest.mark.parametrize(("name", "expected"), [("WEB_THREADS", "a whole number"), ("HTTPS", "true or false")])
def test_a_setting_that_cannot_be_read_is_named(tmp_path, name, expected):
    assert (
        Site(tmp_path, **{name: "ture"}).run("check", check=False).stderr == f"The setting {name} must be {expected}.\n"
    )


def test_commands_start_without_the_admin_pages_or_heavy_libraries(tmp_path):
    code = "import sys, django, iaticloud; django.setup(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=Site(tmp_path).env, text=True).split()
    assert "iaticloud.models" in loaded
    assert not {"iaticloud.admin", "direct_indexing.admin", "requests", "lxml", "pyarrow", "redis"} & set(loaded)


def test_the_wheel_holds_every_file_of_the_product_and_nothing_else(tmp_path):
    """It is built from what .dockerignore lets through, as the image is."""
    source = tmp_path / "source"
    source.mkdir()
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, source)
    expected = {str(path.relative_to(source)) for path in source.glob("*/**/*") if path.is_file()}
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        entry_points = next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert b"iaticloud = iaticloud.cli:main" in wheel.read(entry_points)
    assert {"iaticloud/static/admin/iaticloud/admin.css", "solr/config/solrconfig.xml"} <= expected


def test_a_worker_that_queues_a_task_goes_on_logging(tmp_path):
    code = (
        "import logging; from iaticloud.celery import app; from iaticloud.stack import dispatch;"
        "app.loader.init_worker(); logging.root.setLevel('INFO');"
        "print('direct_indexing.tasks.start' in dispatch.tasks(), logging.root.isEnabledFor(logging.INFO))"
    )
    assert Site(tmp_path).python(code) == "True True"
