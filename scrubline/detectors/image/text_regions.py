"""Where the lines of text are, by differentiable binarisation (Liao et al., 2020)."""

from typing import NamedTuple

import cv2
import numpy as np

from scrubline.detectors.image.geometry import crop, padded_to, resized, tiles
from scrubline.models.ocr import DETECTION, run_model

_TILE, _OVERLAP = 1280, 64
_INK = 0.3  # the probability from which a pixel belongs to the core of a line
_MIN_SCORE = 0.5
_GROWTH = 1.6  # the model marks a shrunken core of each line


class Region(NamedTuple):
    corners: np.ndarray  # four x, y points, clockwise, the first edge along the line
    score: float


def find_regions(pixels: np.ndarray, scale: float) -> list[Region]:
    """Looks at RGB pixels at `scale` times their size."""
    chance = text_probability(resized(pixels, scale))
    back = np.array([pixels.shape[1] / chance.shape[1], pixels.shape[0] / chance.shape[0]], np.float32)
    return [Region(region.corners * back, region.score) for region in regions_in(chance)]


def text_probability(pixels: np.ndarray) -> np.ndarray:
    """Tiles bound the memory. Their maps are joined before lines are traced, so that no line is cut in two."""
    chance = np.zeros(pixels.shape[:2], np.float32)
    for tile in tiles(pixels.shape, _TILE, _OVERLAP):
        part = crop(pixels, tile)
        if part.min() != part.max():
            seen = run_model(DETECTION, padded_to(part, 32))[0, : tile.h, : tile.w]
            np.maximum(crop(chance, tile), seen, out=crop(chance, tile))
    return chance


def regions_in(chance: np.ndarray) -> list[Region]:
    cores = cv2.dilate((chance > _INK).astype(np.uint8), np.ones((2, 2), np.uint8))
    regions = []
    for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (width, height), angle = cv2.minAreaRect(outline)
        if min(width, height) >= 2 and (score := _mean_inside(chance, outline)) >= _MIN_SCORE:
            growth = _GROWTH * width * height / (width + height)
            regions.append(
                Region(_along_line(cv2.boxPoints((centre, (width + growth, height + growth), angle))), score)
            )
    return regions


def _mean_inside(chance: np.ndarray, outline: np.ndarray) -> float:
    x, y, w, h = cv2.boundingRect(outline)
    inside = cv2.fillPoly(np.zeros((h, w), np.uint8), [outline], (1,), offset=(-x, -y))
    return cv2.mean(chance[y : y + h, x : x + w], inside)[0]


def _along_line(corners: np.ndarray) -> np.ndarray:
    """Starts the corners so that the first edge runs to the right or, in a tall region, downwards."""
    edges = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(edges, axis=1)
    first = int(np.argmax(edges[:, 0] / lengths))
    if lengths[(first + 1) % 4] >= 1.5 * lengths[first]:
        first += 1
    return np.roll(corners, -first, axis=0)
