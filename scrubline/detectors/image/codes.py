"""2-D codes. zxing-cpp finds those whose markers are whole; the rest are found by how they look."""

from collections.abc import Iterator

import cv2
import numpy as np
import zxingcpp

from scrubline.detectors.image.geometry import box_around, crop, grown, resized, share_inside, tiles, union
from scrubline.findings import Box, Finding

DETECTOR = "code@1"
_DECODED, _LOCATED, _LOOKS_LIKE_ONE = 1.0, 0.9, 0.6  # scores
_MIN_SIDE = 20
_MAX_PATCH = 640


def find_codes(pixels: np.ndarray) -> list[Finding]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else np.ascontiguousarray(pixels)
    found: list[tuple[Box, float]] = []
    for corners, score in (*_located(grey), *_look_alikes(grey)):
        box = box_around(corners, grey.shape)
        same = [old for old in found if max(share_inside(box, old[0]), share_inside(old[0], box)) > 0.5]
        found = [old for old in found if old not in same]
        found.append((union([box, *(old for old, _ in same)]), max([score, *(old for _, old in same)])))
    margins = [3 + 0.05 * min(box.w, box.h) for box, _ in found]
    return [
        Finding("BARCODE", score=score, detector=DETECTOR, box=grown(box, grey.shape, margin, margin))
        for (box, score), margin in zip(found, margins, strict=True)
    ]


def _located(grey: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    for tile in tiles(grey.shape, 16384, 2048):
        for code in zxingcpp.read_barcodes(crop(grey, tile), zxingcpp.BarcodeFormat.AllMatrix, return_errors=True):
            place = code.position
            points = place.top_left, place.top_right, place.bottom_right, place.bottom_left
            corners = np.array([(point.x + tile.x, point.y + tile.y) for point in points], np.float32)
            if code.valid:
                yield corners, _DECODED
            elif (dark := _binary_patch(grey, corners, min_contrast=0.6)) is not None:
                # Only QR's three finder patterns are proof enough: any L-shaped edge passes for a Data Matrix.
                if code.format == zxingcpp.BarcodeFormat.QRCode or _is_mottled(dark):
                    yield corners, _LOCATED


def _look_alikes(grey: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """Rectangles full of edges. Halving the picture brings any code's modules down to a few pixels at some step."""
    level, scale = grey, 1
    while min(level.shape) >= _MIN_SIDE:
        edges = cv2.compare(cv2.morphologyEx(level, cv2.MORPH_GRADIENT, _square(3)), 64, cv2.CMP_GT)
        busy = cv2.morphologyEx(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(5)), cv2.MORPH_OPEN, _square(9))
        outlines, nesting = cv2.findContours(busy, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for index, outline in enumerate(outlines):
            centre, (width, height), angle = cv2.minAreaRect(outline)
            is_whole = nesting[0, index, 3] < 0 and cv2.contourArea(outline) >= 0.7 * width * height
            if is_whole and min(width, height) >= _MIN_SIDE:
                corners = (cv2.boxPoints((centre, (width - 1, height - 1), angle)) + 0.5) * scale
                dark = _binary_patch(grey, corners, min_contrast=0.72)
                if dark is not None and _is_mottled(dark) and _is_random_grid(dark):
                    yield corners, _LOOKS_LIKE_ONE
        level, scale = resized(level, 0.5), scale * 2


def _binary_patch(grey: np.ndarray, corners: np.ndarray, min_contrast: float) -> np.ndarray | None:
    """Straightened, 1 where dark; None unless two tones, in like amounts, explain `min_contrast` of its variance."""
    around, sides = box_around(corners, grey.shape, 1), np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
    scale = min(1.0, _MAX_PATCH / max(*sides, 1))
    width, height = (sides * scale).astype(int).tolist()
    if min(width, height, around.w, around.h) < 8:
        return None
    target = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(((corners - around[:2]) * scale).astype(np.float32), target)
    patch = cv2.warpPerspective(
        resized(crop(grey, around), scale), warp, (width, height), borderMode=cv2.BORDER_REPLICATE
    )
    dark = cv2.threshold(patch, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    share = float(dark.mean())
    if not 0.25 <= share <= 0.75:
        return None
    explained = (cv2.mean(patch, dark)[0] - cv2.mean(patch, 1 - dark)[0]) ** 2 * share * (1 - share)
    return dark if explained >= min_contrast * patch.var() else None


def _is_mottled(dark: np.ndarray) -> bool:
    """Both tones lie all over, and no blank rows run through it as they do between lines of text."""
    cells = cv2.resize(dark.astype(np.float32), (4, 4), interpolation=cv2.INTER_AREA)
    plain_lines = sorted(float((np.abs(dark.mean(axis=axis) - 0.5) > 0.36).mean()) for axis in (0, 1))
    changes = sorted(float((np.diff(dark, axis=axis) != 0).sum(axis=axis).mean()) for axis in (0, 1))
    is_even = (np.abs(cells - 0.5) < 0.3).mean() >= 0.6
    return bool(is_even and plain_lines[0] < 0.12 and plain_lines[1] < 0.5 and changes[0] >= 2 and changes[1] >= 5)


def _is_random_grid(dark: np.ndarray) -> bool:
    """Edges follow the rows and columns, unlike foliage; and neither repeats, unlike windows, keys or a chessboard."""
    smooth = cv2.GaussianBlur(dark.astype(np.float32), (0, 0), 0.8)
    slopes = cv2.Sobel(smooth, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    squareness = np.abs((slopes**4).sum()) / max((np.abs(slopes) ** 4).sum(), 1e-6)
    centred = dark - dark.mean()
    by_lines = centred.mean(axis=0).var() + centred.mean(axis=1).var()
    power = np.sort(np.abs(np.fft.rfft2(centred)).ravel() ** 2)
    return bool(squareness >= 0.4 and by_lines <= 0.55 * centred.var() and power[-4:].sum() <= 0.3 * power.sum())


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)
