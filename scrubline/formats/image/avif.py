"""AVIF, still and animated. Metadata is blanked where it lies, so that no offset in the file has to move."""

from collections.abc import Iterator

from scrubline.formats.image import isobmff
from scrubline.formats.image.exif import kept_exif
from scrubline.formats.image.frame import Frame
from scrubline.formats.image.picture import FEWER_BITS, Picture, saved
from scrubline.formats.image.png import appearance_chunks, write_png

AS_PNG = "AVIF with hidden pixels was written as PNG, which keeps the others exactly"
_QUALITY = 90  # the file does not record its own
_HIGH_BIT_DEPTH = 0x40


class Avif(Picture):
    format = "AVIF"

    def strip(self, data: bytes) -> bytes:
        self._file = isobmff.Blanked(data)
        return self._file.content

    def frames(self) -> Iterator[Frame]:
        image = self.open(self.stripped)  # Pillow gives the container's rotation as EXIF
        self._profile = image.info.get("icc_profile")
        self._exif, self.orientation = kept_exif(image.info)
        is_animated = getattr(image, "n_frames", 1) > 1
        self.must_encode = self._file.has_other_pictures or self._file.has_tracks != is_animated
        return super().frames()

    def encode(self, frames: list[Frame]) -> bytes:
        if not any(frame.covered for frame in frames):
            self.notes.append(AS_PNG)
            return write_png(frames, appearance_chunks(self._profile, self._exif))
        if any(body[2] & _HIGH_BIT_DEPTH for body in self._file.bodies(b"av1C")):
            self.notes.append(FEWER_BITS)
        first, *others = (frame.image() for frame in frames)
        encoded = saved(
            first,
            "AVIF",
            save_all=True,
            append_images=others,
            duration=[round(frame.milliseconds) for frame in frames],
            icc_profile=self._profile,
            exif=self._exif,
            quality=_QUALITY,
            speed=8,
            max_threads=1,
            autotiling=False,
        )
        return isobmff.Blanked(encoded).content  # the encoder stamps animations with the time
