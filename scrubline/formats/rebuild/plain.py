"""JSONL, JSON and CSV, always in UTF-8."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any, BinaryIO

from scrubline.formats.header import Header
from scrubline.formats.readers.separated import CsvShape
from scrubline.formats.rebuild.changes import Changes

_FORMULA = re.compile(r"\s*+(?:=.|[-+@] *\S{0,200}?(?:[A-Za-z][\w.]{0,40}\(|\|.{0,200}!))", re.DOTALL)


class JsonWriter:
    def __init__(self, stream: BinaryIO, finish: Callable[[], None], array: bool) -> None:
        self._stream, self._finish, self._array = stream, finish, array
        self._empty = True

    def write(self, value: Any) -> None:
        # A lone surrogate comes out as \udXXX, which is also how JSON spells it.
        data = json.dumps(value, ensure_ascii=False, default=str).encode("utf-8", "backslashreplace")
        self._stream.write((b"[\n" if self._empty else b",\n") + data if self._array else data + b"\n")
        self._empty = False

    def close(self) -> None:
        if self._array:
            self._stream.write(b"[]\n" if self._empty else b"\n]\n")
        self._finish()


class Columns:
    """Puts a row's cells under their header. Fields that the first row adds become columns too."""

    def __init__(self, header: Header | None, changes: Changes) -> None:
        self._names = dict.fromkeys(changes.columns(header.names if header else ()))
        self._header_due = bool(header and header.present)

    def rows(self, value: dict[str, Any]) -> list[list[Any]]:
        """The cells of the row, after the header if that is still due."""
        added = [name for name in value if name not in self._names]
        self._names |= dict.fromkeys(added if self._header_due else ())
        extra = [value[name] for name in added if name not in self._names]
        return [*self.header(), [*map(value.get, self._names), *extra]]

    def header(self) -> list[list[Any]]:
        due, self._header_due = self._header_due, False
        return [list(self._names)] if due else []


class CsvWriter:
    def __init__(self, stream: BinaryIO, finish: Callable[[], None], shape: CsvShape | None, changes: Changes) -> None:
        self._stream, self._finish = stream, finish
        self._columns = Columns(shape.header if shape else None, changes)
        self._line_end = shape.line_end if shape else "\n"
        self._line = io.StringIO()
        self._writer = csv.writer(self._line, delimiter=shape.dialect.separator if shape else ",")

    def write(self, value: dict[str, Any]) -> None:
        self._write(self._columns.rows(value))

    def _write(self, rows: list[list[Any]]) -> None:
        for cells in rows:
            self._line.seek(self._line.truncate(0))
            self._writer.writerow(map(_inert, cells))
            line = self._line.getvalue().removesuffix("\r\n") + self._line_end
            self._stream.write(line.encode("utf-8", "replace"))

    def close(self) -> None:
        self._write(self._columns.header())
        self._finish()


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the cell. Negative numbers and phone numbers need none."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
