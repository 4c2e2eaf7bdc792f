"""GIF, still and animated."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image

from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import Picture, take

_IMAGE, _EXTENSION, _TRAILER = b",", b"!", b";"
_CONTROL = b"!\xf9\x04"
_LOOP = (b"!\xff\x0bNETSCAPE2.0\x03\x01", b"!\xff\x0bANIMEXTS1.0\x03\x01")
_PROFILE = b"!\xff\x0bICCRGBG1012"
_KEEP, _CLEAR = 1, 2  # what becomes of a frame before the next one


class Gif(Picture):
    format = "GIF"

    def strip(self, data: bytes) -> bytes:
        header = take(data, 0, 13 + _table_length(take(data, 10, 1)[0]))
        blocks, self._settings = [], b""
        for block in _blocks(data, len(header)):
            if block.startswith(_IMAGE):
                blocks.append(block)
            elif block.startswith(_CONTROL):
                blocks.append(block[:7] + b"\0")
            elif block.startswith((*_LOOP, _PROFILE)):
                self._settings += block if block.startswith(_PROFILE) else block[:18] + b"\0"
        return b"".join([header, self._settings, *blocks, _TRAILER])

    def frames(self) -> Iterator[Frame]:
        return map(_with_palette, super().frames())

    def encode(self, frames: list[Frame]) -> bytes:
        """Each frame whole, with its own colours. They are joined here because Pillow merges those that look alike."""
        height, width = frames[-1].pixels.shape[:2]
        frames = [frame if frame.palette is not None else _with_palette(_reduced(frame)) for frame in frames]
        see_through = any(frame.colours()[..., 3].min() == 0 for frame in frames)
        parts = [struct.pack("<6sHHB8x", b"GIF89a", width, height, 0x80), self._settings]
        for frame in frames:
            image = frame.image()
            options: dict[str, Any] = {"duration": frame.milliseconds, "disposal": _CLEAR if see_through else _KEEP}
            if (clear := image.info.pop("transparency", b"").find(0)) >= 0:
                options["transparency"] = clear
            parts += GifImagePlugin.getdata(image, include_color_table=True, **options)
        return b"".join([*parts, _TRAILER])


def _with_palette(frame: Frame) -> Frame:
    """Pillow gives later frames as RGB. With its palette back, a cover takes a colour that the frame has room for."""
    if frame.palette is not None:
        return frame
    rgba = np.array(frame.image().convert("RGBA"))
    rgba[rgba[..., 3] == 0] = 0  # left by earlier frames, and not in the file
    colours, indices = np.unique(rgba.view("<u4"), return_inverse=True)
    if len(colours) > 256:
        return replace(frame, pixels=rgba, mode="RGBA")
    palette = colours.view(np.uint8).reshape(-1, 4)
    return replace(frame, pixels=indices.astype(np.uint8).reshape(*rgba.shape[:2], 1), mode="P", palette=palette)


def _reduced(frame: Frame) -> Frame:
    """Frames that are laid over one another can show more colours than one frame can hold."""
    fewer = frame.image().convert("RGB").quantize(255, dither=Image.Dither.NONE).convert("RGB")
    return replace(
        frame, pixels=np.dstack([np.asarray(fewer), np.where(frame.pixels[..., 3] < 128, 0, 255)]).astype("u1")
    )


def _blocks(data: bytes, at: int) -> Iterator[bytes]:
    while (kind := take(data, at, 1)) != _TRAILER:
        start = at
        if kind not in (_IMAGE, _EXTENSION):
            at += 1  # some encoders leave a stray byte
            continue
        at += 11 + _table_length(take(data, at + 9, 1)[0]) if kind == _IMAGE else 2
        while length := take(data, at, 1)[0]:
            at += 1 + length
        at += 1
        yield data[start:at]


def _table_length(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0
