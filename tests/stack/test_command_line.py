"""The command line as a newcomer meets it."""

import json
import re
import runpy

import pytest

from harness import ROOT
from harness.site import Site


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """An installation that has never been started."""
    return Site(tmp_path_factory.mktemp("bare"))


def described(output):
    return dict(re.findall(r"^  (\w+) *(.*)$", output, re.MULTILINE))


def test_help_lists_our_commands_and_djangos_on_request(bare):
    ours = described(bare.run("help").stdout)
    assert set(ours) == {path.stem for path in ROOT.glob("*/management/commands/[!_]*.py")}
    assert all(len(line) > 10 for line in ours.values())
    everything = list(described(bare.run("help", "--all").stdout))
    assert everything[: len(ours)] == list(ours)
    assert {"migrate", "changepassword"} <= set(everything)


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["check", "FILE.xml"], "validate FILE"),
        (["check", "--database", "nowhere"], "nowhere"),
        (["findstatic", "../x"], "help findstatic"),
        (["problems", "\udcff"], "help problems"),
    ],
)
def test_a_wrong_argument_gives_no_traceback(bare, arguments, hint):
    done = bare.run(*arguments, check=False)
    assert done.returncode != 0
    assert hint in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    "locale", [{"PYTHONIOENCODING": "ascii"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}]
)
def test_text_beyond_ascii_passes_in_an_ascii_locale(bare, locale):
    code = "import json; print(json.dumps([len('Côte'), 'Côte…'], ensure_ascii=False))"
    assert json.loads(Site(bare.home, **locale).python(code)) == [4, "Côte…"]


def test_system_packages_are_installed_without_recommended_extras():
    commands = runpy.run_path(str(ROOT / "run.py"))["INSTALL_COMMANDS"]
    assert "--no-install-recommends" in commands["apt-get"].split()
    assert "--setopt=install_weak_deps=False" in commands["dnf"].split()
