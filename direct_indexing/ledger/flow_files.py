"""Keeps the tables of the totals as Parquet files in the database, which every machine shares and every backup holds.

Each batch stores its own blocks of rows. Before an update is published they are merged into the shards that they belong
to, and the new shards take the place of the old in the transaction that publishes it.
"""

import hashlib
import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, TypedDict

from django.db import transaction
from django.db.models import QuerySet, Sum

from direct_indexing.documents.flow_tables import (
    ACTIVITIES,
    LAYOUT,
    TABLES,
    Block,
    Collector,
    key_column,
    shard_of,
    tables_of,
)
from direct_indexing.ledger import index_state
from direct_indexing.ledger.problems import REJECTED
from direct_indexing.models import Entry, FlowFile, Problem
from iaticloud.runs.batching import by_size
from iaticloud.storage.database import chunks

if TYPE_CHECKING:
    import pyarrow as pa

Stage = FlowFile.Stage
# Each process that merges must first import Arrow, which takes as long as merging a third of this.
ROWS_IN_A_MERGE = 150_000
# Fewer rows of a type are quicker to read than to skip.
ROWS_SET_APART = 10_000


class Merge(TypedDict):
    """Shards for a worker to merge."""

    changed: list[list[str]]  # for each shard, the keys of its entries that this load has written or removed
    load_stamp: int
    afresh: bool  # whether to leave out the published rows of its other entries too


def published() -> QuerySet[FlowFile]:
    """Returns the files that totals are added up from."""
    return FlowFile.objects.filter(stage=Stage.PUBLISHED, layout=LAYOUT)


def are_lacking() -> bool:
    """Returns whether published activities are missing from the files, as in a home made by an earlier release."""
    held = published().filter(table=ACTIVITIES).aggregate(held=Sum("rows", default=0))["held"]
    if held and held == index_state.current().shown.get("activity"):
        # This is asked every minute, and counting the entries reads them all.
        return False
    written = Entry.objects.filter(kind="activity", pending=False, removed=False)
    return held < written.count() - Problem.objects.filter(kind=REJECTED).count()


def discard_unpublished() -> None:
    """Delete what an earlier attempt has left."""
    FlowFile.objects.filter(stage__in=(Stage.WRITTEN, Stage.MERGED)).only("pk").delete()


def write(load_stamp: int, first_key: str, collectors: Iterable[Collector]) -> None:
    """Store a batch's rows, in place of any that an earlier attempt at it has stored."""
    batch = f"{load_stamp} {first_key}"
    files = [
        _file(Stage.WRITTEN, shard, *block, batch=batch)
        for collector in collectors
        for shard, blocks in collector.blocks().items()
        for block in blocks
    ]
    with transaction.atomic():
        FlowFile.objects.filter(stage=Stage.WRITTEN, batch=batch).only("pk").delete()
        FlowFile.objects.bulk_create(files)


def import_arrow() -> None:
    """Import what merging needs, which takes longer than merging a small change."""
    for name in ("compute", "json", "parquet"):
        import_module(f"pyarrow.{name}")


def merges(changed: Iterable[str], load_stamp: int, afresh: bool) -> list[Merge]:
    """Returns the steps that make the next files of these entries' shards, once their rows have been written."""
    by_shard = defaultdict(list)
    for key in changed:
        by_shard[shard_of(key)].append(key)
    rows = dict(FlowFile.objects.values_list("shard").annotate(Sum("rows")))
    sized = ((keys, rows.get(shard, 0)) for shard, keys in by_shard.items())
    steps = by_size(sized, ROWS_IN_A_MERGE, most_items=len(by_shard))
    return [Merge(changed=shards, load_stamp=load_stamp, afresh=afresh) for shards, _ in steps]


def merge(step: Merge) -> None:
    """Make each shard's next files. It is safe to run twice."""
    for keys in step["changed"]:
        shard = shard_of(keys[0])
        tables = _next_tables(shard, keys, step["load_stamp"], step["afresh"])
        files = [_file(Stage.MERGED, shard, name, table.num_rows, as_parquet(table)) for name, table in tables.items()]
        with transaction.atomic():
            FlowFile.objects.filter(stage=Stage.MERGED, shard=shard).only("pk").delete()
            FlowFile.objects.bulk_create(files)
        del tables, files
        _release_memory()


def _release_memory() -> None:
    """Arrow keeps what it has freed, and a worker would stay as large as its largest shard."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


def _next_tables(shard: int, changed: list[str], load_stamp: int, afresh: bool) -> dict[str, "pa.Table"]:
    # Imported late, since it adds to the start of every command.
    import pyarrow as pa

    written = FlowFile.objects.filter(stage=Stage.WRITTEN, shard=shard, batch__startswith=f"{load_stamp} ")
    blocks = [Block(*each) for each in written.order_by("batch", "pk").values_list("table", "rows", "content")]
    kept = [] if afresh else list(published().filter(shard=shard))
    if not blocks and not kept:
        return {}
    tables = tables_of(blocks)
    for file in kept:
        parts = [tables[file.table], *(_without(part, changed) for part in _row_groups(file))]
        tables[file.table] = pa.concat_tables(parts, promote_options="default")
    return tables


def publish(afresh: bool) -> None:
    """Put the merged shards in place of the published ones, or of all of them if `afresh`. Call it in a transaction."""
    merged = FlowFile.objects.filter(stage=Stage.MERGED)
    replaced = FlowFile.objects.filter(stage=Stage.PUBLISHED)
    if not afresh:
        replaced = replaced.filter(shard__in=merged.values("shard"))
    replaced.only("pk").delete()
    merged.update(stage=Stage.PUBLISHED)


def read(file: FlowFile) -> "pa.Table":
    """Returns the table that a file holds."""
    from pyarrow import parquet

    return parquet.ParquetFile(io.BytesIO(file.content)).read(use_threads=False)


def _row_groups(file: FlowFile) -> Iterator["pa.Table"]:
    """A part at a time, so that a large shard is not held twice."""
    from pyarrow import parquet

    opened = parquet.ParquetFile(io.BytesIO(file.content))
    return (opened.read_row_group(number, use_threads=False) for number in range(opened.num_row_groups))


def count_differences(expected: Collector, keys: Collection[str], stamp: int) -> int:
    """Returns in how many published files these entries' rows are damaged, or not as expected."""
    differences = 0
    for shard, name, table in expected.tables():
        digest = published().filter(shard=shard, table=name).values_list("digest", flat=True).first()
        held = _recent_table(digest, stamp)
        if held is None or not _in_order(held.filter(_is_of(held, keys))).equals(_in_order(table)):
            differences += 1
    return differences


def count_strays() -> int:
    """Returns how many activities the published files hold that the ledger does not."""
    strays = 0
    for digest in published().filter(table=ACTIVITIES).values_list("digest", flat=True):
        if held := _intact_table(digest):
            for keys in chunks(held["activity_id"].to_pylist()):
                strays += len(keys) - Entry.objects.filter(key__in=keys).count()
    return strays


@lru_cache(maxsize=len(TABLES))
def _recent_table(digest: str | None, stamp: int) -> "pa.Table | None":
    """In a large index, many batches in a row are of one shard. `stamp` tells one comparison from the next."""
    return _intact_table(digest)


def _intact_table(digest: str | None) -> "pa.Table | None":
    file = published().filter(digest=digest).first()
    if file is None or digest_of(file.content) != digest:
        return None
    return read(file)


def _in_order(table: "pa.Table") -> "pa.Table":
    return table.sort_by([(name, "ascending") for name in ("activity_id", "position") if name in table.column_names])


def _is_of(table: "pa.Table", keys: Collection[str]) -> "pa.ChunkedArray":
    import pyarrow.compute as pc

    return pc.is_in(table["activity_id"], key_column(keys))


def _without(table: "pa.Table", keys: Collection[str]) -> "pa.Table":
    import pyarrow.compute as pc

    return table.filter(pc.invert(_is_of(table, keys)))


def digest_of(content: bytes | memoryview) -> str:
    """Returns the digest under which a file with this content is recorded."""
    return hashlib.sha1(content).hexdigest()


def as_parquet(table: "pa.Table") -> bytes:
    """Returns the table as the content of a file."""
    from pyarrow import parquet

    written = io.BytesIO()
    with parquet.ParquetWriter(written, table.schema, compression="snappy") as writer:
        for part in _set_apart(table):
            # Row groups of this size let a large shard be read by several threads.
            writer.write_table(part, row_group_size=250_000)
    return written.getvalue()


def _set_apart(table: "pa.Table") -> Iterator["pa.Table"]:
    """The table in parts for row groups of their own, so that a query leaves unread those that it does not want.

    Most totals want one or two types of flow. Each then lists the few rows that are doubtful, excluded or unconverted.
    """
    if "type" not in table.column_names or table.num_rows < 2 * ROWS_SET_APART:
        yield table
        return
    import pyarrow as pa
    import pyarrow.compute as pc

    types = table["type"]
    is_listed = pc.or_(pc.or_(table["doubtful"].is_valid(), table["excluded"].is_valid()), table["value_usd"].is_null())
    counts = pc.value_counts(types.drop_null()).to_pylist()
    common = sorted(each["values"] for each in counts if each["counts"] >= ROWS_SET_APART)
    is_of_rare_type = pc.invert(pc.is_in(types, pa.array(common, pa.string())))
    for is_of_type in (*(pc.equal(types, code) for code in common), is_of_rare_type):
        yield table.filter(pc.and_not(is_of_type, is_listed))
    yield table.filter(is_listed)


def _file(stage: str, shard: int, name: str, rows: int, content: bytes | memoryview, batch: str = "") -> FlowFile:
    described = {"stage": stage, "shard": shard, "table": name, "layout": LAYOUT, "batch": batch}
    return FlowFile(**described, rows=rows, digest=digest_of(content), content=content)
