"""HEIC. There is no freely licensed encoder, and few loaders read it, so it always becomes another format."""

import io
from collections.abc import Iterable, Iterator

import numpy as np
from PIL.TiffImagePlugin import ICCPROFILE

from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import Picture, saved
from scrubline.formats.image.png import appearance_chunks, write_png
from scrubline.formats.image.tiff import deep_page
from scrubline.formats.image.tiff_pages import write_tiff

CONVERTED = "HEIC was written as PNG, JPEG or TIFF"
_SRGB_PRIMARIES, _SRGB_TRANSFERS = (1, 2), (1, 2, 6, 13)  # ITU-T H.273, where 2 is unspecified


class Heic(Picture):
    def strip(self, data: bytes) -> bytes:
        """Only pixels and colour profiles are taken from the file, so there is nothing to strip."""
        import pi_heif

        pi_heif.options.DECODE_THREADS = 1
        file = pi_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False)
        self._images = sorted(file, key=lambda image: not image.info["primary"])
        for image in self._images:
            self.check_size(*image.size)
        return b""

    def frames(self) -> Iterator[Frame]:
        """The decoder turns them upright."""
        return (Frame.of_array(np.asarray(image)[:, : image.size[0]]) for image in self._images)

    def write(self, frames: Iterable[Frame]) -> bytes:
        self.notes.append(CONVERTED)
        profiles = [image.info.get("icc_profile") for image in self._images]
        if len(profiles) > 1:
            pairs = zip(frames, profiles, strict=True)
            return write_tiff([deep_page(frame, {ICCPROFILE: profile} if profile else {}) for frame, profile in pairs])
        (frame,) = frames
        colour_codes = self._colour_codes()
        if frame.covered and frame.pixels.dtype == np.uint8 and not frame.has_alpha and not colour_codes:
            return saved(frame.image(), "JPEG", quality=95, icc_profile=profiles[0])
        return write_png([frame], appearance_chunks(profiles[0]) + [(b"cICP", colour_codes)] * bool(colour_codes))

    def _colour_codes(self) -> bytes:
        """For a wide gamut or high dynamic range that is given by number, not by a profile."""
        codes = self._images[0].info.get("nclx_profile") or {}
        primaries, transfer = codes.get("color_primaries", 2), codes.get("transfer_characteristics", 2)
        if primaries in _SRGB_PRIMARIES and transfer in _SRGB_TRANSFERS:
            return b""
        return bytes([primaries, transfer, 0, 1])
