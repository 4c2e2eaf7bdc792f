"""Parquet and Arrow."""

from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from scrubline.formats.arrow_values import to_arrow
from scrubline.formats.readers.columnar import ArrowShape
from scrubline.formats.rebuild.changes import Changes
from scrubline.formats.rebuild.schema import scrubbed_schema

_GROUP_BYTES = 2**25
_CODECS = {"UNCOMPRESSED": "NONE", "LZO": "SNAPPY", "LZ4_RAW": "LZ4", "LZ4_HADOOP": "LZ4", "UNKNOWN": "SNAPPY"}


class ColumnarWriter:
    def __init__(self, sink: BinaryIO, kind: str, shape: ArrowShape | None, changes: Changes) -> None:
        self._sink, self._kind, self._shape = sink, kind, shape or ArrowShape(pa.schema([]))
        # Arrow's file format allows a column one dictionary only, which would have to be known beforehand.
        self._schema = scrubbed_schema(self._shape.schema, changes, kind == "parquet" or self._shape.streamed)
        self._writer: Any = None
        self._rows: list[dict[str, Any]] = []
        self._weight = 0

    def write(self, value: dict[str, Any]) -> None:
        self._rows.append(value)
        self._weight += _weight(value)
        if self._weight >= _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        rows, self._rows, self._weight = self._rows, [], 0
        self._writer = self._writer or self._open()
        self._write(rows)

    def _open(self) -> Any:
        if self._kind == "parquet":
            codec = _CODECS.get(self._shape.codec, self._shape.codec)
            return pq.ParquetWriter(self._sink, self._schema, compression=codec)
        return (pa.ipc.new_stream if self._shape.streamed else pa.ipc.new_file)(self._sink, self._schema)

    def _write(self, rows: list[dict[str, Any]]) -> None:
        if not rows:
            return
        try:
            columns = [to_arrow([row.get(f.name) for row in rows], f.type) for f in self._schema]
        except pa.ArrowInvalid:  # more distinct values than a dictionary's index type can count
            if len(rows) == 1:
                raise
            self._write(rows[: len(rows) // 2])
            self._write(rows[len(rows) // 2 :])
        else:
            self._writer.write_table(pa.Table.from_arrays(columns, schema=self._schema))


def _weight(value: Any) -> int:
    """About the memory that a value takes."""
    if isinstance(value, dict):
        return 64 + sum(map(_weight, value.values()))
    if isinstance(value, list):
        return 64 + (32 * len(value) if value and isinstance(value[0], int | float) else sum(map(_weight, value)))
    return 48 + len(value) if isinstance(value, str | bytes) else 32
