"""Streams rows as Parquet. Apart from the other formats, because pyarrow is slow to import."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from iaticloud.exports.cells import Column, Pipe, as_text
from solr.fields import Kind

BATCH_ROWS = 400
ROW_GROUP_BYTES = 16_000_000
SIDE_BY_SIDE_GROUP_BYTES = 6_000_000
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
    waiting_bytes = 0
    with pq.ParquetWriter(pipe, schema, compression="zstd") as writer:
        for page in filter(None, chain([first], pages)):
            arrays = list(map(_array, zip(*page, strict=True), columns, kinds, schema.types))
            waiting.append(pa.record_batch(arrays, schema=schema))
            waiting_bytes += waiting[-1].get_total_buffer_size()
            if waiting_bytes >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting, waiting_bytes = [], 0
                yield pipe.drain()
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))
    yield pipe.drain()


class TableFile(AbstractContextManager["TableFile"]):
    """A Parquet file that takes a few rows at a time, as dicts, so that many such files can be written side by side."""

    def __init__(self, path: Path, kinds: Mapping[str, Kind]) -> None:
        self.rows = 0
        # Without a zone, so that a reader in another zone sees the same day.
        types = _TYPES | {Kind.DATE: pa.timestamp("ms")}
        self._schema = pa.schema((name, types.get(kind, pa.string())) for name, kind in kinds.items())
        self._dates = [name for name, kind in kinds.items() if kind is Kind.DATE]
        self._as_given = pa.struct(
            each.with_type(pa.string()) if each.name in self._dates else each for each in self._schema
        )
        self._writer = pq.ParquetWriter(path, self._schema, compression="zstd")
        self._waiting: list[Mapping[str, Any]] = []
        self._batches: list[Any] = []
        self._batch_bytes = 0

    def add(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Add rows. Keys that are no column are passed over."""
        for row in rows:
            self._waiting.append(row)
            if len(self._waiting) == BATCH_ROWS:
                self._convert()
        if self._batch_bytes >= SIDE_BY_SIDE_GROUP_BYTES:
            self._write()

    def __exit__(self, *failure: object) -> None:
        self._convert()
        self._write()
        self._writer.close()

    def _convert(self) -> None:
        arrays = dict(zip(self._schema.names, pa.array(self._waiting, self._as_given).flatten(), strict=True))
        for name in self._dates:
            arrays[name] = arrays[name].cast(_TYPES[Kind.DATE]).cast(self._schema.field(name).type)
        self._batches.append(pa.record_batch(arrays, schema=self._schema))
        self._batch_bytes += self._batches[-1].get_total_buffer_size()
        self.rows += len(self._waiting)
        self._waiting.clear()

    def _write(self) -> None:
        self._writer.write_table(pa.Table.from_batches(self._batches, self._schema))
        self._batches.clear()
        self._batch_bytes = 0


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
