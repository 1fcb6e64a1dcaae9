from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, models
from filelock import FileLock

T = TypeVar("T")


def migrate_if_needed() -> None:
    """Applies new migrations. It compares names only, since loading the migrations would slow every command."""
    shipped = {
        (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
    }
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            applied = set(cursor.fetchall())
    except DatabaseError:
        applied = set()
    if shipped - applied:
        with FileLock(settings.HOME / "migrate.lock"):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def chunks(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Yields the items in lists of `size`. The default fits a query's `IN (...)` on every database."""
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]], replace_on: str = ""
) -> None:
    """Insert plain values, several times faster than `bulk_create`. `replace_on` names a unique column."""
    quote = connection.ops.quote_name
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    conflict = ""
    if replace_on:
        updates = ", ".join(f"{quote(name)} = excluded.{quote(name)}" for name in columns if name != replace_on)
        conflict = f" ON CONFLICT ({quote(replace_on)}) DO UPDATE SET {updates}"
    placeholders = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for chunk in chunks(rows, 900 // len(columns)):
            values = [value for row in chunk for value in row]
            cursor.execute(statement + ", ".join([placeholders] * len(chunk)) + conflict, values)
