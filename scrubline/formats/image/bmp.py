"""BMP."""

import struct

from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import Picture, saved, take
from scrubline.formats.image.png import appearance_chunks, write_png

AS_PNG = "BMP with transparency or a colour profile was covered and written as PNG"
_FILE_HEADER, _OLDEST, _COMMON, _NEWEST = 14, 12, 40, 124  # lengths of headers
_RUN_LENGTHS, _BIT_FIELDS = (1, 2), 3
_EMBEDDED, _LINKED, _SRGB = b"DEBM", b"KNIL", b"BGRs"


class Bmp(Picture):
    format = "BMP"

    def strip(self, data: bytes) -> bytes:
        """Leaves out the gap before the pixels, whatever follows them, and the path of a linked profile."""
        start, length = struct.unpack("<II", take(data, 10, 8))
        header = bytearray(take(data, _FILE_HEADER, length))
        if length == _OLDEST:
            width, height, bits, coding, coded, colours = *struct.unpack_from("<HH2xH", header, 4), 0, 0, 0
        else:
            width, height, bits, coding, coded, colours = struct.unpack_from("<ii2xHII8xI", header, 4)
        self.check_size(width, abs(height))
        table = (colours or 1 << bits) * (3 if length == _OLDEST else 4) if bits <= 8 else 0
        table += 12 * (coding == _BIT_FIELDS and length == _COMMON)
        before = take(data, _FILE_HEADER + length, table)
        pixels = take(data, start, coded if coding in _RUN_LENGTHS else (width * bits + 31) // 32 * 4 * abs(height))
        self._profile = b""
        if length >= _NEWEST:
            at, size = struct.unpack_from("<II", header, 112)
            self._profile = take(data, _FILE_HEADER + at, size) if header[56:60] == _EMBEDDED else b""
            header[56:60] = header[56:60].replace(_LINKED, _SRGB)
            place = (length + table + len(pixels), size) if self._profile else (0, 0)
            struct.pack_into("<II", header, 112, *place)
        start = _FILE_HEADER + length + table
        size = start + len(pixels) + len(self._profile)
        return b"".join([struct.pack("<2sI4xI", b"BM", size, start), header, before, pixels, self._profile])

    def encode(self, frames: list[Frame]) -> bytes:
        if frames[0].mode == "RGBA" or self._profile:  # Pillow writes neither to a BMP
            self.notes.append(AS_PNG)
            return write_png(frames, appearance_chunks(self._profile))
        return saved(frames[0].image(), "BMP", dpi=self.open(self.stripped).info.get("dpi", (96, 96)))
