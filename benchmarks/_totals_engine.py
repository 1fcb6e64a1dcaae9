"""Runs inside a site: multiplies its flow files, then times totals against plain DuckDB on the same rows."""

import json
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import duckdb
import pyarrow as pa
from django.test import Client

from benchmarks import seconds
from direct_indexing.documents.flow_tables import FLOWS, SECTOR_SETS
from direct_indexing.ledger import flow_files
from direct_indexing.search.solr_query import activity_query
from direct_indexing.totals.engine import selection, sums, tables
from iaticloud.search import solr_running

ROUNDS = 3
_NUMBERS = ("activity_number", "payment", "sector_set")
_IDENTIFIERS = ("identifier", "iati_identifier", "provider_activity", "receiver_activity")
_SPENT = "type IN ('3', '4')"
_IN_99 = f"flows LEFT JOIN (FROM {SECTOR_SETS} WHERE vocabulary = '99') USING (sector_set)"


def _plain(groups: str, condition: str = _SPENT, source: str = FLOWS, value: str = "value_usd") -> str:
    counted = "duplicate IS NULL AND secondary IS NULL AND excluded IS NULL"
    return f"SELECT {groups}, sum({value}) FROM {source} WHERE {condition} AND {counted} GROUP BY ALL ORDER BY ALL"


# Each question, with the bare sum that DuckDB is asked for: no netting, names or caveats.
QUESTIONS = {
    "": _plain("1 AS everything"),
    "group_by=year": _plain("year"),
    "group_by=country": _plain("country"),
    "group_by=reporting_org": _plain("reporting_org"),
    "group_by=receiver_org": _plain("receiver_org"),
    "group_by=funder": _plain("funder"),
    "group_by=sector,year&country=KE": _plain("sector, year", f"{_SPENT} AND country = 'KE'"),
    "group_by=year&type=budget&currency=GBP": _plain("year", "type = 'budget'"),
    "group_by=country,sector,year": _plain("country, sector, year"),
    "group_by=country,sector,year,reporting_org,aid_type": _plain("country, sector, year, reporting_org, aid_type"),
    "group_by=sector&sector_vocabulary=99": _plain("code", source=_IN_99, value="value_usd * coalesce(share, 1)"),
    "group_by=country&q=water": _plain("country", f"{_SPENT} AND activity_number IN (FROM matches)"),
}


def multiply(copies: int) -> None:
    """Repeat every published row. Each copy has its own links, but its original's key, so that a search finds it."""
    for file in flow_files.published():
        table = flow_files.read(file)
        larger = pa.concat_tables(_copy(table, copy) for copy in range(copies))
        file.content = flow_files.as_parquet(larger)
        file.rows, file.digest = larger.num_rows, flow_files.digest_of(file.content)
        file.save()


def _copy(table: pa.Table, copy: int) -> pa.Table:
    changed = [f"xor({name}, {copy}) AS {name}" for name in _NUMBERS if name in table.column_names]
    changed += [f"{name} || '/{copy}' AS {name}" for name in _IDENTIFIERS if name in table.column_names]
    return duckdb.from_arrow(table).select(f"* REPLACE ({', '.join(changed)})").to_arrow_table()


def compare() -> None:
    """Print, as JSON, the seconds that each question takes when it is repeated, when it is new, and in DuckDB."""
    with solr_running(), tempfile.TemporaryDirectory() as folder, duckdb.connect() as plain:
        published = tables.current()
        for name in (FLOWS, SECTOR_SETS):
            paths = tables.literals(path for _, table, path in published.files if table == name)
            export = Path(folder) / f"{name}.parquet"
            plain.execute(f"COPY (FROM read_parquet([{paths}])) TO '{export}'; CREATE VIEW {name} AS FROM '{export}'")
        plain.register("matches", selection.matches(activity_query("water"), "", published))
        timed = {}
        for question, sql in QUESTIONS.items():
            ways = partial(_ask, question), partial(_ask_anew, question), partial(_fetch, plain, sql)
            timed[question] = list(map(_median, ways))
    print(json.dumps(timed))


def _ask(question: str) -> None:
    reply = Client(headers={"host": "127.0.0.1"}).get(f"/api/v2/totals?{question}")
    # A long reply is made only as it is read.
    body = reply.getvalue()
    if reply.status_code != 200:
        raise RuntimeError(f"{question} answered {reply.status_code}: {body[:300]!r}")


def _ask_anew(question: str) -> None:
    with patch.object(sums, "data_version", object):
        selection.matches.cache_clear()  # type: ignore[attr-defined]
        _ask(question)


def _fetch(database: duckdb.DuckDBPyConnection, sql: str) -> None:
    database.execute(sql).fetchall()


def _median(work: Callable[[], object]) -> float:
    work()
    return statistics.median(seconds(work) for _ in range(ROUNDS))
