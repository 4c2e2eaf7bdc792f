"""TIFF, a page at a time. A page with no change keeps its coded strips or tiles."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from PIL import TiffImagePlugin as tiff

from scrubline.formats.image.deep import decode_deep
from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import FEWER_BITS, Picture, saved
from scrubline.formats.image.tiff_pages import APPEARANCE, CODING, SAMPLES, SIZE, Page, read_pages, write_tiff

FEWER_CHANNELS = "TIFF page was covered without its extra channels"
_WRITABLE = {"raw", "tiff_lzw", "packbits", "group3", "group4", "jpeg"}
_ORIENTATION, _CMYK, _DEFLATE = 274, 5, 8


class Tiff(Picture):
    format = "TIFF"

    def strip(self, data: bytes) -> bytes:
        self._pages = read_pages(data)
        for page in self._pages:
            self.check_size(page.tags[tiff.IMAGEWIDTH], page.tags[tiff.IMAGELENGTH])
            self.check_size(page.tags.get(tiff.TILEWIDTH, 0), page.tags.get(tiff.TILELENGTH, 0))
        return b""  # pages are joined as they are written

    def frames(self) -> Iterator[Frame]:
        for page in self._pages:
            frame = self._decoded(Page(page.only(SIZE | SAMPLES | CODING), page.parts, page.order))
            frame.orientation = page.tags.get(_ORIENTATION, 1)
            yield frame

    def write(self, frames: Iterable[Frame]) -> bytes:
        pairs = zip(self._pages, frames, strict=True)
        return write_tiff([self._encoded(page, frame) if frame.changed else page for page, frame in pairs])

    def _decoded(self, page: Page) -> Frame:
        bits, kind = page.bits, "uif"[page.tags.get(tiff.SAMPLEFORMAT, (1,))[0] - 1]
        photometric = page.tags.get(tiff.PHOTOMETRIC_INTERPRETATION, 0)
        if (pixels := _deep_colour(page)) is not None:
            frame = Frame(pixels, "CMYK") if photometric == _CMYK else Frame.of_array(pixels)
        else:
            frame = Frame.of(self.open(write_tiff([page])))
        if frame.pixels.dtype == np.int32:  # Pillow's one type for the rest
            frame.pixels = frame.pixels.astype(f"{kind}{bits // 8}")
        frame.white_is_zero = bits > 8 and photometric == 0  # Pillow inverts the shallow ones itself
        return frame

    def _encoded(self, page: Page, frame: Frame) -> Page:
        if frame.pixels.shape[2] < page.tags.get(tiff.SAMPLESPERPIXEL, 1):
            self.notes.append(FEWER_CHANNELS)
        if frame.pixels.dtype != np.uint8:
            return deep_page(frame, page.only(APPEARANCE | {tiff.PHOTOMETRIC_INTERPRETATION}), page.order)
        if page.bits > 8:
            self.notes.append(FEWER_BITS)
        name = tiff.COMPRESSION_INFO[page.tags.get(tiff.COMPRESSION, 1)]
        options = {"compression": name if name in _WRITABLE else "tiff_adobe_deflate"}
        (new,) = read_pages(saved(frame.image(), "TIFF", **options, **({"quality": 95} if name == "jpeg" else {})))
        return Page(new.only(SIZE | SAMPLES | CODING) | page.only(APPEARANCE), new.parts, page.order)


def deep_page(frame: Frame, tags: dict[int, Any], order: bytes = tiff.II) -> Page:
    """Grey or RGB of any depth, deflated."""
    height, width, channels = frame.pixels.shape
    stored = frame.pixels.astype(frame.pixels.dtype.newbyteorder("<" if order == tiff.II else ">"))
    layout = {tiff.IMAGEWIDTH: width, tiff.IMAGELENGTH: height, tiff.ROWSPERSTRIP: height, tiff.COMPRESSION: _DEFLATE}
    samples = _sample_tags(channels, 8 * stored.itemsize, "uif".index(stored.dtype.kind) + 1, frame.has_alpha)
    return Page(layout | samples | tags, [zlib.compress(stored.tobytes(), 4)], order)


def _deep_colour(page: Page) -> np.ndarray | None:
    """The samples of a page that Pillow would round or could not read, by way of layouts that OpenCV reads rightly."""
    samples, photometric = (page.tags.get(tag, 1) for tag in (tiff.SAMPLESPERPIXEL, tiff.PHOTOMETRIC_INTERPRETATION))
    extras = page.tags.get(tiff.EXTRASAMPLES, ())
    is_colour = (photometric, samples) in ((2, 3), (2, 4), (_CMYK, 4)) and extras in ((), (2,))
    if not (page.bits > 8 and is_colour) and not (page.bits == 64 and samples == 1):
        return None
    planes = samples if page.tags.get(tiff.PLANAR_CONFIGURATION) == 2 else 1
    channels, count = samples // planes, len(page.parts) // planes
    tags = page.only(SIZE | CODING - {tiff.PLANAR_CONFIGURATION})
    tags |= _sample_tags(channels, page.bits, page.tags.get(tiff.SAMPLEFORMAT, (1,))[0], has_alpha=channels == 4)
    pages = [Page(tags, page.parts[plane * count : (plane + 1) * count], page.order) for plane in range(planes)]
    return np.dstack([decode_deep(write_tiff([one])) for one in pages])


def _sample_tags(channels: int, bits: int, sample_format: int, has_alpha: bool) -> dict[int, Any]:
    return {
        tiff.PHOTOMETRIC_INTERPRETATION: 2 if channels > 2 else 1,
        tiff.SAMPLESPERPIXEL: channels,
        tiff.BITSPERSAMPLE: (bits,) * channels,
        tiff.SAMPLEFORMAT: (sample_format,) * channels,
    } | ({tiff.EXTRASAMPLES: (2,)} if has_alpha else {})
