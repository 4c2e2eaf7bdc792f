"""The record that every reader yields, and where it came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True)
class Format:
    kind: str  # "jsonl", "parquet", "csv", "text", "image", "dicom", "tar", ... or "unknown"
    compression: str | None = None  # "gz", "zst", "bz2" or "xz"
    detail: str | None = field(default=None, compare=False)  # what an unknown type looks like, such as "audio"


@dataclass(frozen=True, slots=True, eq=False)
class Origin:
    """One file, archive member, attachment or sheet. Its records share this one object, and come in a row."""

    member: str  # the path inside the source, through any nested archives; "" for the source itself
    format: Format
    shape: Any = None  # what rebuilding it takes: a schema, a dialect, a suffix
    notes: tuple[str, ...] = ()  # fixed phrases for the summary, such as what was left out as not being data


@dataclass(slots=True)
class Row:
    """A row of JSONL, JSON, Parquet, Arrow, WARC or a table. Values keep their types, bytes and dates included."""

    value: Any  # nearly always a dict
    tabular: bool = False  # from CSV, TSV or XLSX


@dataclass(slots=True)
class Document:
    """A text, HTML, DOCX or PDF file, or a mail message, not yet parsed: parsing may crash or hang."""

    data: bytes
    kind: str
    fields: dict[str, Any] = field(default_factory=dict)  # what its container says of it, such as a WARC's URL
    encoding: str | None = None  # the one that its container declares


@dataclass(slots=True)
class Picture:
    data: bytes
    sidecars: dict[str, bytes] = field(default_factory=dict)  # by suffix: "txt", "json", "cls"


@dataclass(slots=True)
class DicomFile:
    source: bytes | Path  # a large one is a local file, valid until the reader moves on


@dataclass(slots=True)
class Unreadable:
    reason: str  # as Withheld's


@dataclass(slots=True)
class Record:
    origin: Origin
    position: int  # counts the origin's records from 0; blank lines do not count
    content: Row | Document | Picture | DicomFile | Unreadable
    size: int  # its share of the source's stored bytes; a source's records add up to about its size


class Span(NamedTuple):
    """A part of a large source that one task reads. What `start` and `stop` count is up to the format."""

    start: int
    stop: int
    first: int  # the position of its first record
    size: int  # about how many stored bytes
