"""The published flow files, copied to this machine, and queries on them within limits of time and memory."""

import os
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings

from direct_indexing.documents import flow_tables
from direct_indexing.ledger import flow_files, index_state
from iaticloud.api.interface import TooSlow
from iaticloud.errors import IndexChanging, Refused

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

Given = Mapping[str, "pa.Table"]  # small tables that a query joins to, by name

# For each process. A query that needs more memory uses the disk, and further queries wait their turn.
MEMORY = "1GB"
QUERIES_AT_ONCE = 2
# Another process may still be reading a copy that has been replaced.
KEPT_SECONDS = 600
_TOO_MUCH = "This total takes too much memory. Filter by reporting_org, country or year, or group by less."
_turns = threading.BoundedSemaphore(QUERIES_AT_ONCE)


@dataclass(frozen=True)
class Tables:
    """The files of one published state. Equal tables hold the same rows, so they can be the key of a cache."""

    files: tuple[tuple[int, str, str], ...]  # shard, table and path

    def of_activities(self, keys: Iterable[str]) -> "Tables":
        """Only the shards that hold these activities, which are quicker to read."""
        shards = set(map(flow_tables.shard_of, keys))
        return Tables(tuple(file for file in self.files if file[0] in shards) or self.files)

    def rows(self, sql: str, given: Given | None = None) -> list[tuple[Any, ...]]:
        """The rows that a query finds. It can read `flows`, `activities`, `sector_sets` and the given tables."""
        with _cursor(given or {}) as cursor:
            return cursor.execute(self._with_tables(sql)).fetchall()

    def table(self, sql: str, given: Given | None = None) -> "pa.Table":
        """Like `rows`, as columns."""
        with _cursor(given or {}) as cursor:
            return cursor.sql(self._with_tables(sql)).to_arrow_table()

    def _with_tables(self, sql: str) -> str:
        declared = []
        for name in flow_tables.TABLES:
            paths = literals(path for _, table, path in self.files if table == name)
            declared.append(f"{name} AS NOT MATERIALIZED (FROM read_parquet([{paths}], hive_partitioning = false))")
        return f"WITH {', '.join(declared)} FROM ({sql})"


def literals(values: Iterable[str]) -> str:
    """Texts as SQL, with commas between."""
    return ", ".join("'" + value.replace("'", "''").replace("\0", "\ufffd") + "'" for value in values)


def given_table(rows: Iterable[tuple[Any, ...]], **columns: str) -> "pa.Table":
    """The rows as a table for a query to join to. `columns` has the name and Arrow type of each column."""
    # Imported late, since it adds to the start of every command.
    import pyarrow as pa

    values = list(zip(*rows, strict=True)) or [()] * len(columns)
    return pa.table(dict(zip(columns, values, strict=True)), schema=pa.schema(columns))


def current() -> Tables:
    """The published tables. A file that this machine lacks is fetched from the database."""
    if index_state.current().shown.get("flow") == 0:
        # The flow core may have been cleared, and totals agree with it.
        return _empty()
    listed = list(flow_files.published().order_by("shard", "table").values_list("pk", "shard", "table", "digest"))
    if not listed:
        if flow_files.are_lacking():
            raise IndexChanging("Totals are being prepared from the indexed data. Ask again shortly.")
        return _empty()
    held = set(os.listdir(_folder()))
    if missing := {digest: pk for pk, _, _, digest in listed if digest not in held}:
        for digest, pk in missing.items():
            _keep(digest, flow_files.published().get(pk=pk).content)
        _delete_old(held - {digest for *_, digest in listed})
    folder = _folder()
    return Tables(tuple((shard, table, f"{folder}/{digest}") for _, shard, table, digest in listed))


def _empty() -> Tables:
    files = []
    for name, table in flow_tables.empty_tables().items():
        content = flow_files.as_parquet(table)
        path = _folder() / flow_files.digest_of(content)
        if not path.exists():
            _keep(path.name, content)
        files.append((0, name, str(path)))
    return Tables(tuple(files))


def _folder() -> Path:
    folder = settings.HOME / "cache" / "flows"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _keep(digest: str, content: bytes | memoryview) -> None:
    """No reader, and no crash, can see half of a copy."""
    with tempfile.NamedTemporaryFile(dir=_folder(), delete=False) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    os.replace(file.name, _folder() / digest)


def _delete_old(names: Iterable[str]) -> None:
    for name in names:
        path = _folder() / name
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                path.unlink()


@cache
def _database(process: int) -> "duckdb.DuckDBPyConnection":
    """One for each process, since its threads do not survive a fork."""
    import duckdb

    spilled = str(settings.HOME / "cache" / f"totals-{process}")
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    # By default each of DuckDB's threads keeps up to 128 MB that it no longer needs.
    thrifty = {"allocator_flush_threshold": "16MB", "allocator_bulk_deallocation_flush_threshold": "64MB"}
    database = duckdb.connect(config={"memory_limit": MEMORY, "temp_directory": spilled, **offline, **thrifty})
    database.execute("SET GLOBAL parquet_metadata_cache = true")
    return database


@contextmanager
def _cursor(given: Given) -> Iterator["duckdb.DuckDBPyConnection"]:
    import duckdb

    if not _turns.acquire(timeout=settings.API_QUERY_SECONDS):
        raise IndexChanging("Too many totals are being added up at once. Ask again shortly.")
    try:
        with _database(os.getpid()).cursor() as cursor:
            for name, table in given.items():
                cursor.register(name, table)
            alarm = threading.Timer(settings.API_QUERY_SECONDS, cursor.interrupt)
            alarm.start()
            try:
                yield cursor
            finally:
                alarm.cancel()
    except duckdb.InterruptException as error:
        raise TooSlow(settings.API_QUERY_SECONDS) from error
    except duckdb.OutOfMemoryException as error:
        raise Refused(_TOO_MUCH) from error
    finally:
        _turns.release()
