"""The EXIF allow-list: only what it takes to show the picture rightly, and only as numbers."""

import re
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

from PIL import ExifTags, Image

_Tag = ExifTags.Base
_MAIN = (_Tag.Orientation, _Tag.XResolution, _Tag.YResolution, _Tag.ResolutionUnit)
_COLOUR = (_Tag.ColorSpace, _Tag.Gamma)
_NAMES = {tag.name.lower() for tag in (*_MAIN, *_COLOUR)}
_ADOBE_RGB = {ExifTags.Interop.InteropIndex: "R03"}  # how cameras mark it, with no profile
# Numbers, or the words that exifread and exiftool print for these tags.
_PLAIN_VALUE = re.compile(
    r"\d{1,6}([./]\d{1,16})?|sRGB|Adobe RGB|Uncalibrated|Pixels/(Inch|Centimeter)|Not Absolute|inches|cm"
    r"|(Horizontal|\(normal\)|Mirror(ed)?|horizontal|vertical|then|and|[Rr]otated?|90|180|270|C?CW| )+"
)


class KeptExif(NamedTuple):
    tiff: bytes = b""  # with no "Exif" prefix; empty if nothing is kept
    orientation: int = 1


def kept_exif(info: dict[Any, Any]) -> KeptExif:
    """From the `exif` and `xmp` entries that Pillow would read. What is too damaged to read is left out."""
    holder, kept = Image.new("1", (1, 1)), Image.Exif()
    holder.info = info
    with suppress(Exception):
        exif = holder.getexif()
        kept.update({tag: exif[tag] for tag in _MAIN if _is_small_number(exif.get(tag))})
        details = exif.get_ifd(ExifTags.IFD.Exif)
        if colour := {tag: details[tag] for tag in _COLOUR if _is_small_number(details.get(tag))}:
            kept[ExifTags.IFD.Exif] = colour
            if _ADOBE_RGB.items() <= exif.get_ifd(ExifTags.IFD.Interop).items():
                colour[ExifTags.IFD.Interop] = _ADOBE_RGB  # type: ignore[index]
    orientation = kept.get(_Tag.Orientation, 1)
    if orientation not in range(1, 9):
        del kept[_Tag.Orientation]
        orientation = 1
    return KeptExif(kept.tobytes()[6:], int(orientation)) if kept else KeptExif()


def kept_named_tags(tags: dict[str, Any]) -> dict[str, Any]:
    """The same list, for tags by name, such as exifread's "Image Orientation"."""
    return {
        name: value
        for name, value in tags.items()
        if re.sub(r"^(image|exif|ifd0)[ :]", "", name.lower()) in _NAMES and _PLAIN_VALUE.fullmatch(str(value))
    }


def _is_small_number(value: Any) -> bool:
    return isinstance(value, Real) and 0 <= float(value) <= 0xFFFF
