"""Cuts a large source into spans that different workers can read."""

import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from scrubline.formats.lines import END, Lines
from scrubline.formats.read import open_source
from scrubline.formats.readers.jsons import is_record
from scrubline.formats.readers.separated import CsvTable
from scrubline.formats.records import Format, Span
from scrubline.formats.source import Source
from scrubline.formats.streams import CHUNK, Watched, reason_for
from scrubline.policy.limits import Limits

_MOST_SKIPPING = 32  # spans that can only be reached by reading all that lies before them

# Where a span could stop, with the records and stored bytes since the last such place.
Step = tuple[int, int, float]


def split(stream: BinaryIO, format: Format, size: int, target_bytes: int, limits: Limits | None = None) -> list[Span]:
    """Spans that, read in turn with the same limits, give the records of the whole; [] to read it whole."""
    textual = format.kind in ("jsonl", "csv")
    if size <= target_bytes or format.kind not in _STEPS or (format.compression and not textual):
        return []
    watched = Watched(stream)
    source = open_source(io.BufferedReader(watched, CHUNK), "", format, size, limits or Limits())
    spans = _gather(_STEPS[format.kind](source, target_bytes), size)
    watched.check()
    return spans if len(spans) > 1 else []


def _gather(steps: Iterable[Step], size: int) -> list[Span]:
    """The last span runs to the end, so its reader meets and reports any damage that ended the steps."""
    spans: list[Span] = []
    start = first = 0
    try:
        for stop, records, stored in steps:
            spans.append(Span(start, stop, first, round(stored)))
            start, first = stop, first + records
    except Exception as error:
        reason_for(error, "")
    if spans:
        last = spans.pop()
        spans.append(last._replace(stop=END, size=max(size - sum(span.size for span in spans), 1)))
    return spans


def _merge(steps: Iterable[Step], target: float) -> Iterator[Step]:
    records, stored = 0, 0.0
    for stop, count, size in steps:
        records, stored = records + count, stored + size
        if stored >= target and records:
            yield stop, records, stored
            records, stored = 0, 0.0
    if records:
        yield stop, records, stored


def _by_offsets(lines: Lines, ends: Iterable[int], size: int, target: int) -> Iterator[Step]:
    def steps() -> Iterator[Step]:
        start = 0
        for end in ends:
            yield end, 1, lines.share(end - start)
            start = end

    return _merge(steps(), target if lines.stream.seekable() else max(target, size / _MOST_SKIPPING))


def _jsonl_steps(source: Source, target: int) -> Iterator[Step]:
    lines = Lines(source)
    yield from _by_offsets(lines, (lines.offset for line in lines if is_record(line)), source.size, target)


def _csv_steps(source: Source, target: int) -> Iterator[Step]:
    table = CsvTable(source)
    yield from _by_offsets(table.rows.lines, (end for _, end in table.below()), source.size, target)


def _parquet_steps(source: Source, target: int) -> Iterator[Step]:
    from scrubline.formats.readers.columnar import open_parquet

    metadata = open_parquet(source.open()).metadata
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    unpacked = sum(group.total_byte_size for group in groups)

    def steps() -> Iterator[Step]:
        first = 0
        for group in groups:
            stored = source.size * group.total_byte_size // unpacked
            pieces = max(min(stored // target, _MOST_SKIPPING, group.num_rows), 1)
            for piece in range(pieces):
                rows = group.num_rows * (piece + 1) // pieces - group.num_rows * piece // pieces
                first += rows
                yield first, rows, stored / pieces

    yield from _merge(steps(), target)


def _arrow_steps(source: Source, target: int) -> Iterator[Step]:
    from scrubline.formats.readers.columnar import arrow_batches, has_arrow_footer

    steps = ((index, batch.num_rows, size) for index, (batch, size) in enumerate(arrow_batches(source), 1))
    yield from _merge(steps, target if has_arrow_footer(source) else max(target, source.size / _MOST_SKIPPING))


_STEPS = {"jsonl": _jsonl_steps, "csv": _csv_steps, "parquet": _parquet_steps, "arrow": _arrow_steps}
