"""XLSX: a workbook of one sheet, with values alone."""

import io
import shutil
import tempfile
import zipfile
from datetime import date, datetime, time, timedelta
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from scrubline.formats.readers.workbook import SheetShape
from scrubline.formats.rebuild.changes import Changes
from scrubline.formats.rebuild.plain import Columns

_NO_PROPERTIES = b'<coreProperties xmlns="http://schemas.openxmlformats.org/package/2006/metadata/core-properties"/>'


class WorkbookWriter:
    def __init__(self, sink: BinaryIO, shape: SheetShape | None, changes: Changes) -> None:
        self._sink = sink
        self._columns = Columns(shape.header if shape else None, changes)
        self._book = openpyxl.Workbook(write_only=True)
        self._sheet = self._book.create_sheet("Sheet1")  # its own name may be a person's

    def write(self, value: dict[str, Any]) -> None:
        self._write(self._columns.rows(value))

    def _write(self, rows: list[list[Any]]) -> None:
        for cells in rows:
            self._sheet.append([self._cell(value) for value in cells])

    def _cell(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float | date | time | timedelta):
            return value.replace(tzinfo=None) if isinstance(value, datetime | time) else value
        text = ILLEGAL_CHARACTERS_RE.sub(" ", str(value)).encode("utf-8", "replace").decode()
        cell = WriteOnlyCell(self._sheet)
        cell._value, cell.data_type = text, "s"  # the setter would make a formula of "=...", and cut a long text
        return cell

    def close(self) -> None:
        """Packs the file again, without the times that openpyxl stamps on it."""
        self._write(self._columns.header())
        with tempfile.TemporaryFile() as stamped, tempfile.TemporaryFile() as plain:
            self._book.save(stamped)
            with zipfile.ZipFile(stamped) as old, zipfile.ZipFile(plain, "w") as new:
                for entry in old.infolist():
                    copy = zipfile.ZipInfo(entry.filename)
                    copy.compress_type, copy.create_system, copy.file_size = zipfile.ZIP_DEFLATED, 0, entry.file_size
                    content = io.BytesIO(_NO_PROPERTIES) if entry.filename == "docProps/core.xml" else old.open(entry)
                    with content, new.open(copy, "w") as target:
                        shutil.copyfileobj(content, target)
            plain.seek(0)
            shutil.copyfileobj(plain, self._sink)
