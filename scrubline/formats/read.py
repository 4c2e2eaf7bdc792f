"""Turns a source of any format into records. Bad data never raises, and a failure of the storage always does."""

import importlib
import io
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from scrubline.formats.records import Format, Record, Span, Unreadable
from scrubline.formats.source import IN_MEMORY, Source, Tree, allowance
from scrubline.formats.streams import CHUNK, Watched, reason_for
from scrubline.policy.limits import Limits

# By name, so that a run imports only the libraries of the formats that it meets.
_READERS = {
    "text": "files.read_document",
    "html": "files.read_document",
    "docx": "files.read_document",
    "pdf": "files.read_document",
    "image": "files.read_picture",
    "dicom": "files.read_dicom",
    "unknown": "files.read_unknown",
    "jsonl": "jsons.read_jsonl",
    "json": "jsons.read_json",
    "csv": "separated.read_csv",
    "xlsx": "workbook.read_xlsx",
    "parquet": "columnar.read_parquet",
    "arrow": "columnar.read_arrow",
    "warc": "crawl.read_warc",
    "eml": "mail.read_eml",
    "mbox": "mail.read_mbox",
    "tar": "archives.read_tar",
    "zip": "archives.read_zip",
}


def read(
    stream: BinaryIO, name: str, format: Format, size: int, limits: Limits, span: Span | None = None
) -> Iterator[Record]:
    """The records of a seekable stream of `size` bytes, or of one span of it. The stream is left open."""
    watched = Watched(stream)
    source = open_source(io.BufferedReader(watched, CHUNK), name, format, size, limits)
    source.span = span
    source.path = _local_path(stream) if size > IN_MEMORY and format.kind == "dicom" else None
    for record in _read(source):
        watched.check()
        yield record
    watched.check()


def open_source(stream: BinaryIO, name: str, format: Format, size: int, limits: Limits) -> Source:
    return Source(stream, name, format, size, limits, Tree(_read, allowance(size, limits)))


def _read(source: Source) -> Iterator[Record]:
    """Ends with one Unreadable for all that is left, if the reader gives up."""
    origin, position, left = source.origin(), 0, source.size
    if source.span:
        position, left = source.span.first, source.span.size
    try:
        for record in _reader(source.format.kind)(source):
            if record.origin.member == source.member:
                origin, position = record.origin, record.position + 1
            left -= record.size
            yield record
    except Exception as error:
        reason = reason_for(error, f"damaged or cut-off {source.format.kind} file")
        yield Record(origin, position, Unreadable(reason), max(left, 1))


@cache
def _reader(kind: str) -> Callable[[Source], Iterator[Record]]:
    module, function = _READERS[kind].split(".")
    return getattr(importlib.import_module(f"scrubline.formats.readers.{module}"), function)


def _local_path(stream: Any) -> Path | None:
    try:
        return Path(stream.name) if os.path.samestat(os.fstat(stream.fileno()), os.stat(stream.name)) else None
    except (AttributeError, OSError, TypeError, ValueError):
        return None
