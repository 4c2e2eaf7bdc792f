"""What a person or a data loader can see in a frame, as upright 8-bit RGB."""

import numpy as np
from PIL import Image

from scrubline.formats.image.frame import Frame


def views_of(frame: Frame) -> list[np.ndarray]:
    """One view; two where dropping the alpha channel, as most loaders do, would bring out a faint picture."""
    colours = frame.colours()
    if frame.mode in ("CMYK", "LAB"):
        size = colours.shape[1], colours.shape[0]
        return [np.asarray(Image.frombytes(frame.mode, size, colours.tobytes()).convert("RGB"))]
    rgb = _eight_bits(colours[..., :-1] if frame.has_alpha else colours)
    rgb = np.repeat(rgb, 3, axis=2) if rgb.shape[2] == 1 else np.ascontiguousarray(rgb)
    if not frame.has_alpha or colours[..., -1].min() >= frame.opaque:
        return [rgb]
    alpha = colours[..., -1]
    if alpha.dtype != np.uint8:
        alpha = np.ceil(alpha.clip(0, frame.opaque) * np.float32(255 / frame.opaque)).clip(0, 255).astype(np.uint8)
    picture, mask = Image.fromarray(rgb), Image.fromarray(alpha)
    backdrop = Image.new("RGB", picture.size, (_backdrop(picture, mask),) * 3)
    shown = np.asarray(Image.composite(picture, backdrop, mask))
    faint = rgb[(alpha > 0) & (alpha < 128)]
    return [shown, rgb] if len(faint) >= 100 and np.ptp(faint, axis=0).max() > 16 else [shown]


def _eight_bits(pixels: np.ndarray) -> np.ndarray:
    """Deep pictures often use a small part of their range, so that part is stretched."""
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = np.percentile(values[::3, ::3], (0.05, 99.95))
    if high <= low:
        low, high = values.min(), values.max()
    values -= low
    values *= 255 / (float(high - low) or 1)
    return values.clip(0, 255, out=values).astype(np.uint8)


def _backdrop(picture: Image.Image, mask: Image.Image) -> int:
    """White, black or grey: the one that hides the least, since lettering may lie in the alpha channel alone."""
    counts = picture.convert("L").histogram(mask)
    return min((255, 0, 128), key=lambda grey: sum(counts[max(grey - 48, 0) : grey + 49]))
