"""What a 2-D code looks like once it is too damaged, blurred or cropped for a decoder to locate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import cv2
import numpy as np

from scrubline.detectors.image.geometry import box_around, crop, resized

_MAX_SIDE = 640
_EDGE_CONTRAST = 48


def busy_rectangles(grey: np.ndarray, min_side: int) -> Iterator[np.ndarray]:
    """The corners of areas that are full of edges a few pixels apart."""
    edges = cv2.compare(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _square(3)), _EDGE_CONTRAST, cv2.CMP_GT)
    busy = cv2.morphologyEx(cv2.morphologyEx(edges, cv2.MORPH_CLOSE, _square(5)), cv2.MORPH_OPEN, _square(9))
    outlines, nesting = cv2.findContours(busy, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index in np.flatnonzero(nesting[0, :, 3] < 0) if outlines else ():
        if (area := cv2.contourArea(outlines[index])) < 0.7 * min_side**2:
            continue
        centre, (width, height), angle = cv2.minAreaRect(outlines[index])
        short, long = sorted((width, height))
        is_whole_scene = area > 0.5 * grey.size and cv2.contourArea(cv2.convexHull(outlines[index])) > 1.15 * area
        if min_side <= short >= long / 12 and not is_whole_scene and area >= 0.7 * width * height:
            yield cv2.boxPoints((centre, (width - 1, height - 1), angle)) + 0.5


@dataclass
class Patch:
    """A part of a picture that has two tones in like amounts, straightened."""

    dark: np.ndarray  # 1 or 0
    purity: float  # how much of its variance the two tones explain
    has_quiet_zone: Callable[[], bool]  # seldom needed, and so put off

    @classmethod
    def of(cls, grey: np.ndarray, corners: np.ndarray) -> Self | None:
        around, sides = box_around(corners, grey.shape, 1), np.linalg.norm(corners[[1, 3]] - corners[0], axis=1)
        scale = min(1.0, _MAX_SIDE / max(*sides, 1))
        width, height = (sides * scale).astype(int).tolist()
        if min(width, height, around.w, around.h) < 8:
            return None
        target = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        warp = cv2.getPerspectiveTransform(((corners - around[:2]) * scale).astype(np.float32), target)
        part = resized(crop(grey, around), scale)
        part = cv2.warpPerspective(part, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
        dark = cv2.threshold(part, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        share = cv2.mean(dark)[0]
        if not 0.25 <= share <= 0.75:
            return None
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(part))
        purity = ((mean - cv2.mean(part, dark)[0]) / deviation) ** 2 * share / (1 - share)
        return cls(dark, purity, partial(_has_quiet_zone, grey, corners, mean, deviation)) if purity >= 0.6 else None

    def could_be_code(self) -> bool:
        return self._is_mottled() and (self.has_quiet_zone() or self._on_grid() >= 0.3)

    def looks_like_code(self) -> bool:
        if not self._is_mottled() or (order := self._order()) > 0.3:
            return False
        if self._on_grid() >= (0.37 if order <= 0.16 else 0.7):
            return True
        # Slant, creases and blur spoil the lattice. A code is then still finer and more random than print or a scene.
        fewest, most = sorted(self._changes)
        if self.purity >= 0.83:
            return fewest >= 7 and fewest + most >= 26 and order <= 0.12
        return fewest >= 8 and order <= 0.08 and self.purity < 0.78 and self.has_quiet_zone()

    @cached_property
    def _changes(self) -> list[float]:
        """How often the tone changes down a column, and along a row."""
        return [np.count_nonzero(dark[1:] != dark[:-1]) / dark.shape[1] for dark in (self.dark, self.dark.T)]

    def _is_mottled(self) -> bool:
        """Both tones lie all over in small grains, and no blank rows run through it as they do in text."""
        changes = self._changes
        if min(changes) < 3 or max(changes) < 5 or changes[0] >= 0.4 * len(self.dark):  # finer is mere noise
            return False
        dark = self.dark.astype(np.float32)
        cells = cv2.resize(dark, (4, 4), interpolation=cv2.INTER_AREA)
        plain = sorted((np.abs(dark.mean(axis=axis) - 0.5) > 0.36).mean() for axis in (0, 1))
        return bool((np.abs(cells - 0.5) < 0.3).mean() >= 0.6 and plain[0] < 0.12 and plain[1] < 0.5)

    def _order(self) -> float:
        """The share of the strongest waves: little in a code, and much in windows, keys, print or a scene."""
        power = np.abs(np.fft.rfft2(self.dark - np.float32(self.dark.mean()))).ravel() ** 2
        return float(np.partition(power, -4)[-4:].sum() / power.sum())

    def _on_grid(self) -> float:
        """Near 1 where the edges, both ways, fall on the lines of one lattice; those of letters and leaves do not."""
        return min(_in_step(self.dark), _in_step(self.dark.T))


def _in_step(dark: np.ndarray) -> float:
    edges = (dark[:, 1:] != dark[:, :-1]).sum(axis=0)
    waves = np.abs(np.fft.rfft(edges, 4 * len(edges))) / edges.sum()
    changes = edges.sum() / len(dark)  # in a row: about one for every two modules
    return float(waves[round(4 * 1.3 * changes) : round(4 * 4.5 * changes) + 1].max(initial=0))


def _has_quiet_zone(grey: np.ndarray, corners: np.ndarray, mean: float, deviation: float) -> bool:
    """Whether a ring just outside is nearly all in the code's light tone, or all in its dark one."""
    edges = np.roll(corners, -1, axis=0) - corners
    along = edges / np.linalg.norm(edges, axis=1, keepdims=True).clip(1)
    outer = corners + 3 * (np.roll(along, 1, axis=0) - along)
    ring = np.linspace(outer, np.roll(outer, -1, axis=0), 24).reshape(-1, 2).round().astype(int)
    if ring.min() < 0 or (ring.max(axis=0) >= grey.shape[::-1]).any():
        return False
    tones = grey[ring[:, 1], ring[:, 0]].astype(float)
    paper = np.median(tones)
    return bool(abs(paper - mean) > 0.7 * deviation and (np.abs(tones - paper) < 0.4 * deviation).mean() >= 0.9)


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)
