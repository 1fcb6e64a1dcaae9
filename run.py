#!/usr/bin/env python3
"""Set up whatever a command needs, then hand the command to manage.py.

Standard library only, and as few imports as possible: this runs before every command.
"""

import fcntl
import glob
import os
import shutil
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
SOURCES = ("solr", "iaticloud", "direct_indexing", "legacy_currency_convert", "hdx_adapter", "reference_pipeline")
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "bin", "python")

DEVELOPER_COMMANDS = {"test", "lint", "benchmark"}
COMMANDS_WITHOUT_SOLR = {
    "",
    "help",
    "--help",
    "-h",
    "lint",
    "check",
    "migrate",
    "makemigrations",
    "createsuperuser",
    "changepassword",
    "convert",
    "import_prices",
    "problems",
    "validate",
    "health",
    "axes_reset",
    "STATS",
    "DIAGNOSTICS",
}
INSTALL_COMMANDS = {
    "apt-get": "apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends",
    "dnf": "dnf install -y --setopt=install_weak_deps=False",
    "pacman": "pacman -S --noconfirm --needed",
    "apk": "apk add",
    "brew": "brew install",
}
# Each program's package, in the order of INSTALL_COMMANDS.
PACKAGES = {
    "java": (
        "default-jre-headless",
        "java-latest-openjdk-headless",
        "jre-openjdk-headless",
        "openjdk21-jre-headless",
        "temurin",
    ),
    "redis-server": ("redis-server", "redis", "valkey", "redis", "redis"),
    "initdb": ("postgresql", "postgresql-server", "postgresql", "postgresql", "postgresql"),
    "chromium": ("chromium", "chromium", "chromium", "chromium", "chromium"),
    "venv": ("python3-venv", "python3", "python", "python3", "python"),
}


def programs_needed(command: str) -> list[str]:
    """Returns the system programs that the command cannot do without."""
    if command in ("test", "benchmark"):
        return ["java", "redis-server", "initdb", "chromium"]
    needed = []
    if command not in COMMANDS_WITHOUT_SOLR and not os.environ.get("SOLR_URL"):
        needed.append("java")
    if command == "serve" and not os.environ.get("REDIS_URL"):
        needed.append("redis-server")
    return needed


def is_installed(program: str) -> bool:
    """Returns whether the program is on this machine."""
    if program == "initdb" and glob.glob("/usr/lib/postgresql/*/bin/initdb"):
        return True
    return bool(shutil.which(program) or (program == "chromium" and shutil.which("chromium-browser")))


def run(*command: str) -> bool:
    """Runs a program, and returns whether it succeeded."""
    import subprocess

    # Standard output belongs to the user's command, which may be printing JSON.
    return subprocess.call(command, stdout=sys.stderr) == 0


def install_programs(programs: list[str]) -> None:
    """Installs programs with the system's package manager, or exits with the command that would."""
    missing = ", ".join(programs)
    managers = [(column, name) for column, name in enumerate(INSTALL_COMMANDS) if shutil.which(name)]
    if not managers:
        sys.exit(f"Missing: {missing}. Install with your package manager, then run this again.")
    column, manager = managers[0]
    command = " ".join([INSTALL_COMMANDS[manager], *(PACKAGES[name][column] for name in programs)])
    privileged = os.geteuid() == 0 or manager == "brew"
    if not privileged:
        command = f"sudo sh -c '{command}'"
    if sys.stdin.isatty():
        print(f"Missing: {missing}. Run `{command}` now? [Y/n] ", end="", file=sys.stderr, flush=True)
        agreed = input().strip().lower() in ("", "y", "yes")
    else:
        agreed = privileged
    if not (agreed and run("sh", "-c", command)):
        sys.exit(f"Missing: {missing}. Run this, then try again:\n  {command}")


def read(path: str) -> str:
    """Returns the file's text, which is empty if there is no file."""
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8") as file:
        return file.read()


def install_requirements(names: list[str]) -> None:
    """Makes the virtual environment, and installs each requirements file that has changed since last time."""

    def stale() -> list[str]:
        return [name for name in names if read(os.path.join(ROOT, name)) != read(os.path.join(VENV, name))]

    if os.path.exists(PYTHON) and not stale():
        return
    import importlib.util

    with open(__file__, "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (os.path.exists(PYTHON) and os.path.exists(os.path.join(VENV, "bin", "pip"))):
            if importlib.util.find_spec("ensurepip") is None:
                install_programs(["venv"])
            if not run(sys.executable, "-m", "venv", "--clear", VENV):
                sys.exit(f"Could not make a virtual environment in {VENV}.")
        for name in stale():
            print(f"Installing {name} into {VENV} ...", file=sys.stderr)
            path = os.path.join(ROOT, name)
            if not run(PYTHON, "-m", "pip", "install", "-qq", "--disable-pip-version-check", "-r", path):
                sys.exit(f"pip could not install {name}; its message is above.")
            shutil.copy(path, VENV)
        # As pip does with packages. Where Python may not keep bytecode, each command would compile the project anew.
        run(PYTHON, "-m", "compileall", "-qq", *(os.path.join(ROOT, folder) for folder in SOURCES))


def main() -> None:
    """Installs what the command needs, and then becomes that command."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("iaticloud needs Python 3.11 or newer.")
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    missing = [program for program in programs_needed(command) if not is_installed(program)]
    if missing:
        install_programs(missing)
    extra = ["requirements-dev.txt"] if command in DEVELOPER_COMMANDS else []
    install_requirements(["requirements.txt", *extra])
    os.execv(PYTHON, [PYTHON, os.path.join(ROOT, "manage.py"), *sys.argv[1:]])


if __name__ == "__main__":
    main()
