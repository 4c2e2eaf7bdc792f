"""TIFF and BigTIFF, a page at a time. A page with no change keeps its coded strips or tiles."""

import io
import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from PIL import TiffImagePlugin as tiff
from PIL import TiffTags

from scrubline.errors import Withheld
from scrubline.formats.image.deep import decode_deep
from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import CUT_OFF, DAMAGED, FEWER_BITS, Picture, saved, take

FEWER_CHANNELS = "TIFF page was covered without its extra channels"
_SUBFILE_TYPE, _ORIENTATION, _DNG_VERSION = 254, 274, 50706
_SIZE = {tiff.IMAGEWIDTH, tiff.IMAGELENGTH}
_SAMPLES = {258, 262, 277, 338, 339}  # bits, photometric interpretation, count, extra samples and format
# Compression and its options, fill order, strips, planes, predictor, palette, tiles, inks, JPEG tables and YCbCr.
_CODING = {259, 266, 278, 284, 292, 293, 317, 320, 322, 323, 332, 347, 529, 530, 531, 532}
# Orientation, resolution, page number, transfer function, white point, primaries and colour profile.
_APPEARANCE = {274, 282, 283, 296, 297, 301, 318, 319, 34675}
_BINARY = {tiff.JPEGTABLES, tiff.ICCPROFILE}
_WRITABLE = {"raw", "tiff_lzw", "packbits", "group3", "group4", "jpeg"}
_OLD_JPEG, _DEFLATE = 6, 8


@dataclass
class Page:
    tags: dict[int, Any]
    parts: list[bytes]  # strips or tiles
    order: bytes  # II or MM

    def only(self, tags: set[int]) -> dict[int, Any]:
        return {tag: value for tag, value in self.tags.items() if tag in tags}


class Tiff(Picture):
    format = "TIFF"

    def strip(self, data: bytes) -> bytes:
        self._pages = _pages(data)
        for page in self._pages:
            self.check_size(page.tags[tiff.IMAGEWIDTH], page.tags[tiff.IMAGELENGTH])
            self.check_size(page.tags.get(tiff.TILEWIDTH, 0), page.tags.get(tiff.TILELENGTH, 0))
        return b""  # pages are joined as they are written

    def frames(self) -> Iterator[Frame]:
        for page in self._pages:
            alone = write_tiff([Page(page.only(_SIZE | _SAMPLES | _CODING), page.parts, page.order)])
            orientation = page.tags.get(_ORIENTATION, 1)
            if _is_deep(page):
                yield Frame.of_array(decode_deep(alone), orientation)
            else:
                yield Frame.of(self.open(alone), orientation)

    def write(self, frames: Iterable[Frame]) -> bytes:
        pairs = zip(self._pages, frames, strict=True)
        return write_tiff([self._encoded(page, frame) if frame.changed else page for page, frame in pairs])

    def _encoded(self, page: Page, frame: Frame) -> Page:
        if frame.pixels.shape[2] < page.tags.get(tiff.SAMPLESPERPIXEL, 1):
            self.notes.append(FEWER_CHANNELS)
        if frame.pixels.dtype != np.uint8:
            return deep_page(frame, page.only(_APPEARANCE | {tiff.PHOTOMETRIC_INTERPRETATION}), page.order)
        if max(page.tags.get(tiff.BITSPERSAMPLE, (1,))) > 8:
            self.notes.append(FEWER_BITS)
        name = tiff.COMPRESSION_INFO[page.tags.get(tiff.COMPRESSION, 1)]
        options = {"compression": name if name in _WRITABLE else "tiff_adobe_deflate"}
        (new,) = _pages(saved(frame.image(), "TIFF", **options, **({"quality": 95} if name == "jpeg" else {})))
        return Page(new.only(_SIZE | _SAMPLES | _CODING) | page.only(_APPEARANCE), new.parts, page.order)


def deep_page(frame: Frame, tags: dict[int, Any], order: bytes = tiff.II) -> Page:
    """Grey or RGB of any depth, deflated."""
    height, width, channels = frame.pixels.shape
    stored = frame.pixels.astype(frame.pixels.dtype.newbyteorder("<" if order == tiff.II else ">"))
    layout = {
        tiff.IMAGEWIDTH: width,
        tiff.IMAGELENGTH: height,
        tiff.ROWSPERSTRIP: height,
        tiff.COMPRESSION: _DEFLATE,
        tiff.PHOTOMETRIC_INTERPRETATION: 2 if channels > 2 else 1,
        tiff.SAMPLESPERPIXEL: channels,
        tiff.BITSPERSAMPLE: (8 * stored.itemsize,) * channels,
        tiff.SAMPLEFORMAT: ("uif".index(stored.dtype.kind) + 1,) * channels,
    }
    alpha = {tiff.EXTRASAMPLES: (2,)} if frame.has_alpha else {}
    return Page(layout | alpha | tags, [zlib.compress(stored.tobytes(), 4)], order)


def write_tiff(pages: list[Page]) -> bytes:
    order = pages[0].order
    long = struct.Struct("<I" if order == tiff.II else ">I")
    file = bytearray(order + (b"*\0" if order == tiff.II else b"\0*") + bytes(4))
    link = 4
    for page in pages:
        file += bytes(len(file) % 2)
        long.pack_into(file, link, len(file))
        directory = _directory(page, len(file))
        link = len(file) + 2 + 12 * (len(page.tags) + 2)
        file += directory + b"".join(page.parts)
    return bytes(file)


def _directory(page: Page, at: int) -> bytes:
    directory = tiff.ImageFileDirectory_v2(prefix=page.order)
    directory.update(page.tags)
    offsets, counts = _part_tags(page.tags)
    directory.tagtype.update({offsets: TiffTags.LONG, counts: TiffTags.LONG})
    lengths = [len(part) for part in page.parts]
    directory[counts] = tuple(lengths)
    directory[offsets] = tuple(accumulate(lengths[:-1], initial=0))  # Pillow adds the directory's end, to strips only
    if offsets == tiff.TILEOFFSETS:
        directory[offsets] = tuple(accumulate(lengths[:-1], initial=at + len(directory.tobytes(at))))
    return directory.tobytes(at)


def _part_tags(tags: dict[int, Any]) -> tuple[int, int]:
    return (
        (tiff.TILEOFFSETS, tiff.TILEBYTECOUNTS) if tiff.TILEWIDTH in tags else (tiff.STRIPOFFSETS, tiff.STRIPBYTECOUNTS)
    )


def _pages(data: bytes) -> list[Page]:
    """Thumbnails and the smaller levels of a pyramid are left out."""
    directories = list(_directories(data))
    full = [tags for tags in directories if not tags.get(_SUBFILE_TYPE, 0) & 1]
    if _DNG_VERSION in directories[0] or data[8:10] == b"CR" or (not full and tiff.SUBIFD in directories[0]):
        raise Withheld("camera raw files are not supported")
    pages, budget = [], 16 * len(data)  # parts may share their bytes, but not without end
    for tags in full or directories:
        if tags.get(tiff.COMPRESSION) == _OLD_JPEG:
            raise Withheld("TIFF with old-style JPEG compression is not supported")
        kept = {tag: tags[tag] for tag in sorted(_SIZE | _SAMPLES | _CODING | _APPEARANCE) if _is_plain(tags, tag)}
        offsets, counts = (tags[tag] for tag in _part_tags(kept))
        if (budget := budget - sum(counts)) < 0:
            raise Withheld(CUT_OFF)
        pages.append(Page(kept, [take(data, *part) for part in zip(offsets, counts, strict=True)], data[:2]))
    return pages


def _directories(data: bytes) -> Iterator[tiff.ImageFileDirectory_v2]:
    big = 43 in data[2:4]
    header, order = take(data, 0, 16 if big else 8), "little" if data[:2] == tiff.II else "big"
    count_size, entry_size, link_size = (8, 20, 8) if big else (2, 12, 4)
    file, at, seen = io.BytesIO(data), int.from_bytes(header[-link_size:], order), set()  # type: ignore[arg-type]
    while at:
        if at in seen:
            raise Withheld(DAMAGED)
        seen.add(at)
        count = int.from_bytes(take(data, at, count_size), order)  # type: ignore[arg-type]
        link = take(data, at + count_size + count * entry_size, link_size)
        directory = tiff.ImageFileDirectory_v2(b"II+\0" + header[4:] if big else header, prefix=data[:2])
        file.seek(at)
        directory.load(file)
        if file.tell() != at + count_size + count * entry_size + link_size:  # Pillow stops, and only warns
            raise Withheld(CUT_OFF)
        yield directory
        at = int.from_bytes(link, order)  # type: ignore[arg-type]


def _is_plain(tags: tiff.ImageFileDirectory_v2, tag: int) -> bool:
    return tag in tags and (tag in _BINARY or not isinstance(tags[tag], str | bytes))


def _is_deep(page: Page) -> bool:
    """Whether Pillow would round the page's samples, or could not read them."""
    bits, samples = max(page.tags.get(tiff.BITSPERSAMPLE, (1,))), page.tags.get(tiff.SAMPLESPERPIXEL, 1)
    is_rgb = page.tags.get(tiff.PHOTOMETRIC_INTERPRETATION) == 2
    is_plain = samples == 3 or (samples == 4 and page.tags.get(tiff.EXTRASAMPLES, (2,)) == (2,))
    return (bits > 8 and is_rgb and is_plain) or (bits == 64 and samples == 1)
