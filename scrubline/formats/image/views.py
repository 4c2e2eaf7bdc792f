"""What a person or a data loader can see in a frame, as upright 8-bit RGB."""

import cv2
import numpy as np
from PIL import Image

from scrubline.formats.image.frame import Frame


def views_of(frame: Frame) -> list[np.ndarray]:
    """One view, and more where squinting, or dropping the alpha channel as most loaders do, would show more."""
    views = _plain_views(frame)
    return [*views, *_undithered(views[0])]


def _plain_views(frame: Frame) -> list[np.ndarray]:
    colours = frame.colours()
    if frame.mode in ("CMYK", "LAB"):
        size = colours.shape[1], colours.shape[0]
        return [np.asarray(Image.frombytes(frame.mode, size, _eight_bits(colours).tobytes()).convert("RGB"))]
    rgb = _eight_bits(colours[..., :-1] if frame.has_alpha else colours)
    rgb = 255 - rgb if frame.white_is_zero else rgb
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


def _undithered(rgb: np.ndarray) -> list[np.ndarray]:
    """A fax or 1-bit scan draws a photo in lone dots, in which the models see no face until they are smoothed."""
    if np.count_nonzero(np.bincount(rgb[::5, ::7, 1].ravel())) > 4:
        return []
    grey = np.ascontiguousarray(rgb[..., 1])
    neighbours = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.uint8)
    lone = (grey < cv2.erode(grey, neighbours)) | (grey > cv2.dilate(grey, neighbours))
    density = cv2.blur(lone * np.uint8(255), (25, 25))
    if np.count_nonzero(density > 20) < 400:
        return []
    return [np.where(density[..., None] > 5, cv2.GaussianBlur(rgb, (0, 0), 1.3), rgb)]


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
