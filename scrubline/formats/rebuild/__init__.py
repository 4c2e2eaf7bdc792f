"""Writes scrubbed rows in the format, compression and shape that they were read in."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Set
from typing import Any, BinaryIO, Protocol

from scrubline.formats import names
from scrubline.formats.rebuild.changes import Changes
from scrubline.formats.rebuild.plain import CsvWriter, JsonWriter
from scrubline.formats.records import Origin

_TEXTUAL = ("jsonl", "json", "csv")
ROW_KINDS = (*_TEXTUAL, "parquet", "arrow", "xlsx")


class RowWriter(Protocol):
    def write(self, value: Any) -> None: ...

    def close(self) -> None:
        """Finishes the file, and leaves the sink open."""


def suffix_for(origin: Origin) -> str:
    """From a fixed set. A document's is that of the text that is written in its place."""
    kind, compression = origin.format.kind, origin.format.compression
    if kind == "text" and (origin.shape in names.PROSE or origin.shape in names.CODE):
        return f".{origin.shape}"
    if kind not in ROW_KINDS:
        return ".txt"
    if kind == "csv" and origin.shape and origin.shape.dialect.separator == "\t":
        return ".tsv" + (f".{compression}" if compression else "")
    return f".{kind}" + (f".{compression}" if compression and kind in _TEXTUAL else "")


def writer_for(
    origin: Origin,
    sink: BinaryIO,
    dropped: Set[str] = frozenset(),
    as_text: Set[str] = frozenset(),
    rename: Callable[[str], str] = str,
) -> RowWriter:
    """`dropped` and `as_text` hold field paths, such as `messages[].id`. Rows come with their keys already renamed."""
    kind, changes = origin.format.kind, Changes(dropped, as_text, rename)
    if kind in ("parquet", "arrow"):
        from scrubline.formats.rebuild.columnar import ColumnarWriter

        return ColumnarWriter(sink, kind, origin.shape, changes)
    if kind == "xlsx":
        from scrubline.formats.rebuild.workbook import WorkbookWriter

        return WorkbookWriter(sink, origin.shape, changes)
    if kind not in _TEXTUAL:
        raise ValueError(f"{kind} holds no rows")
    stream = compressing(sink, origin.format.compression)
    finish = sink.flush if stream is sink else stream.close
    if kind == "csv":
        return CsvWriter(stream, finish, origin.shape, changes)
    return JsonWriter(stream, finish, array=bool(origin.shape and origin.shape.array))


def compressing(sink: BinaryIO, compression: str | None) -> Any:
    if compression == "gz":
        return gzip.GzipFile(filename="", mode="wb", compresslevel=6, fileobj=sink, mtime=0)
    if compression == "zst":
        import zstandard

        return zstandard.ZstdCompressor(write_checksum=True).stream_writer(sink, closefd=False)
    if compression == "bz2":
        return bz2.BZ2File(sink, "wb")
    return lzma.LZMAFile(sink, "wb", preset=3) if compression == "xz" else sink  # noqa: SIM115
