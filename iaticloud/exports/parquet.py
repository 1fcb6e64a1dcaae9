"""Streams rows as Parquet. Apart from the other formats, because pyarrow is slow to import."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from iaticloud.exports.cells import Column, Pipe, as_text
from solr.fields import Kind

BATCH_ROWS = 400
ROW_GROUP_BYTES = 16_000_000
_TYPES = {
    Kind.NUMBER: pa.float64(),
    Kind.INTEGER: pa.int64(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.DATE: pa.timestamp("ms", "UTC"),
}


def parquet_chunks(columns: Sequence[Column], rows: Iterator[list[Any]]) -> Iterator[bytes]:
    """Yields a Parquet file, a row group at a time. A column of no kind takes that of its first values."""
    pages = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    first = next(pages, [])
    kinds = [column.kind or _kind_of([row[position] for row in first]) for position, column in enumerate(columns)]
    schema = pa.schema(
        (column.heading, _type(_TYPES.get(kind, pa.string()), column))
        for column, kind in zip(columns, kinds, strict=True)
    )
    pipe = Pipe()
    waiting: list[Any] = []
    with pq.ParquetWriter(pipe, schema, compression="zstd") as writer:
        for page in filter(None, chain([first], pages)):
            arrays = list(map(_array, zip(*page, strict=True), columns, kinds, schema.types))
            waiting.append(pa.record_batch(arrays, schema=schema))
            if sum(batch.nbytes for batch in waiting) >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting.clear()
                yield pipe.drain()
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))
    yield pipe.drain()


def _kind_of(values: list[Any]) -> Kind:
    """Of a function's results."""
    return Kind.NUMBER if all(type(value) in (int, float) for value in values if value is not None) else Kind.STORED


def _type(item: Any, column: Column) -> Any:
    return pa.list_(item) if column.many else item


def _array(values: Sequence[Any], column: Column, kind: Kind, wanted: Any) -> Any:
    if kind is Kind.DATE:
        return pa.array(values, _type(pa.string(), column)).cast(wanted)
    if column.kind is None and kind is Kind.STORED:
        values = [None if value is None else as_text(value) for value in values]
    return pa.array(values, wanted)
