import os
import shutil
import sqlite3
import subprocess
from argparse import ArgumentParser
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from iaticloud.console.commands import ProductCommand
from iaticloud.errors import Refused
from iaticloud.storage.stored_files import stored_names


class Command(ProductCommand):
    help = "Copy the database, the stored files and the secret key into a new folder, while everything runs."
    needs_solr = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        folder: Path = options["folder"].resolve()
        if folder.exists():
            raise Refused(f"{folder} exists. Name a new folder, so that no backup is overwritten.")
        if folder.is_relative_to(settings.MEDIA_ROOT):
            raise Refused(f"{folder} is among the stored files. Name a folder outside {settings.MEDIA_ROOT}.")
        # Renamed at the end, so that a backup that was cut short is never taken for a whole one.
        draft = folder.with_name(f"{folder.name}.partial-{os.getpid()}")
        draft.mkdir(mode=0o700, parents=True)
        try:
            (draft / "secret_key").touch(0o600)
            (draft / "secret_key").write_text(settings.SECRET_KEY)
            # Before and after the snapshot: a running update both deletes files that it names and adds new ones.
            _copy_files(draft / "files")
            if connection.vendor == "sqlite":
                _copy_sqlite(draft)
            else:
                _dump_postgres(draft)
            _copy_files(draft / "files")
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self.stdout.write(f"Backed up to {folder}.")


def _copy_files(folder: Path) -> None:
    for name in stored_names():
        if name.startswith(("scratch/", "snapshots/")):
            continue
        target = folder / name
        # The file may be deleted at any moment, or have been half written at the first pass.
        with suppress(FileNotFoundError):
            if not target.exists() or target.stat().st_size != default_storage.size(name):
                target.parent.mkdir(parents=True, exist_ok=True)
                with default_storage.open(name) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)


def _copy_sqlite(folder: Path) -> None:
    connection.ensure_connection()
    with connection.wrap_database_errors, closing(sqlite3.connect(folder / "database.sqlite3")) as copy:
        connection.connection.backup(copy)


def _dump_postgres(folder: Path) -> None:
    if not shutil.which("pg_dump"):
        raise Refused("There is no `pg_dump` on the PATH. Install the Postgres client programs.")
    # The login goes to pg_dump as it goes to psql: the password in the environment, where `ps` does not show it.
    (_, *login), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = ["pg_dump", "--format=custom", "--no-password", f"--file={folder / 'database.dump'}", *login]
    done = subprocess.run(command, env={**os.environ, **(secrets or {})}, capture_output=True, text=True)
    if done.returncode:
        raise Refused(f"pg_dump failed: {done.stderr.strip()}")
