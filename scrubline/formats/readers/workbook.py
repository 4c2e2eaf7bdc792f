"""XLSX. Each sheet is a table of its own, and a formula gives the value that was saved with it."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

import openpyxl

from scrubline.formats.header import SAMPLE_ROWS, Header, find_header, is_blank
from scrubline.formats.office import open_package
from scrubline.formats.records import Origin, Record, Row, Unreadable
from scrubline.formats.source import Source
from scrubline.formats.streams import reason_for

_ZERO_PADDED = re.compile(r"0{2,}(\\?-0+)*")
_EXTRAS = ("xl/comments", "xl/threadedComments", "xl/media", "xl/drawings", "xl/embeddings")
_EXTRAS_LEFT_OUT = "a workbook's comments, pictures and charts were left out"


@dataclass(frozen=True, slots=True)
class SheetShape:
    header: Header


def read_xlsx(source: Source) -> Iterator[Record]:
    with source.random_access() as stream:
        parts = {entry.filename: entry.file_size for entry in open_package(stream, source.limits).infolist()}
        notes = (_EXTRAS_LEFT_OUT,) * any(part.startswith(_EXTRAS) for part in parts)
        with warnings.catch_warnings(action="ignore"):  # they quote values
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        sizes = [parts.get(sheet._worksheet_path, 0) for sheet in book.worksheets]
        for sheet, size in zip(book.worksheets, sizes, strict=True):
            yield from _read_sheet(source, sheet, notes, source.size * size // max(sum(sizes), 1))


def _read_sheet(source: Source, sheet: Any, notes: tuple[str, ...], size: int) -> Iterator[Record]:
    """A sheet need not say how many rows it has, so its last row is given the bytes that are left."""
    each = size // sheet.max_row if sheet.max_row else 0
    origin = Origin(source.claim(sheet.title), source.format)
    last: Record | None = None
    try:
        rows = _rows(sheet)
        sample = list(islice(rows, SAMPLE_ROWS))
        header = find_header(sample)
        origin = Origin(origin.member, origin.format, SheetShape(header), header.notes + notes)
        for position, cells in enumerate(chain(sample[header.rows :], rows)):
            if last:
                yield last
            last = Record(origin, position, Row(header.name_cells(cells, None), tabular=True), min(each, size))
            size -= last.size
    except Exception as error:
        lost = Unreadable(reason_for(error, "damaged sheet"))
        if last:
            yield last
        last = Record(origin, last.position + 1 if last else 0, lost, 0)
    if last:
        last.size += size
        yield last


def _rows(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs state too small a range, and openpyxl would keep to it
    rows = sheet.iter_rows()
    while True:
        with warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        if not is_blank(cells := [_value(cell) for cell in row]):
            yield cells


def _value(cell: Any) -> Any:
    """As the sheet shows it: an ID that is formatted with leading zeros keeps them, and a day has no time."""
    value = cell.value
    if type(value) is int and value >= 0 and _ZERO_PADDED.fullmatch(pattern := cell.number_format):
        digits = iter(str(value).zfill(pattern.count("0")))
        return "".join(next(digits) if mark == "0" else mark for mark in pattern.replace("\\", "")) + "".join(digits)
    if isinstance(value, datetime) and value.time() == time() and "h" not in cell.number_format.lower():
        return value.date()
    return value
