"""Faces: passes at several scales and angles propose them, and a closer look settles the doubtful ones."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from scrubline.detectors.image.geometry import as_rgb, box_around, crop, resized, tiles
from scrubline.findings import Finding
from scrubline.models.faces import FaceModel

DETECTOR = "face@1"
_PADDING = 0.15  # on each side
_TILE, _OVERLAP = 1024, 96  # a face that is larger than the overlap is whole at the next scale down
_CERTAIN = 0.85
_TINY = 14  # pixels: enlarging such a face shows no more of it


class _Pass(NamedTuple):
    scale: float
    floor: float  # the lowest score that earns a closer look
    angle: int = 0
    smallest: float = 0  # face, in pixels at this scale
    largest: float = math.inf


def find_faces(pixels: np.ndarray, model: FaceModel, thorough: bool, min_score: float | None = None) -> list[Finding]:
    pixels = as_rgb(pixels)
    passes = list(_passes(pixels.shape, thorough))
    findings = []
    proposals = [_propose(pixels, model, one) for one in passes]
    faces = [np.empty((0, 5))]
    for angle in dict.fromkeys(one.angle for one in passes):
        rows = np.concatenate([rows for rows, one in zip(proposals, passes, strict=True) if one.angle == angle])
        for face in _distinct(rows, overlap=0.3):
            threshold = _threshold(pixels.shape, face, angle, thorough) if min_score is None else min_score
            is_settled = face[4] >= min(_CERTAIN, 2 * threshold) or _sides(face) < _TINY
            score = face[4] if is_settled else (face[4] + _closer_look(pixels, model, face, angle)) / 2
            if score >= threshold:
                faces.append(np.array([[*_extent(face, rows), score]]))
    for face in _distinct(accepted := np.concatenate(faces), overlap=0.4):
        corners = _extent(face, accepted).reshape(2, 2)
        box = box_around(corners, pixels.shape, _PADDING * (corners[1] - corners[0]))
        if box.w and box.h:
            findings.append(Finding("FACE", score=round(float(face[4]), 3), detector=DETECTOR, box=box))
    return findings


def _passes(shape: tuple[int, ...], thorough: bool) -> Iterator[_Pass]:
    """The network sees faces of about 10 to 300 pixels, within about 30 degrees of upright."""
    side, area = max(shape[:2]), shape[0] * shape[1]
    first = min(float(np.clip(400 / side, 1, 4)), math.sqrt((100e6 if thorough else 25e6) / area))
    smaller = [first / 3**step for step in range(1, 12) if side * first / 3**step >= 80]
    yield _Pass(first, 0.2)
    yield from (_Pass(scale, 0.3, smallest=16) for scale in smaller)
    if thorough:
        if area <= 4e6:
            yield _Pass(first * 2, 0.3, largest=120)
        yield _Pass(first * 1.3, 0.3)
        yield from (_Pass(scale * 1.8, 0.3, smallest=16) for scale in smaller)
        for angle in (90, 180, 270):
            yield _Pass(first, 0.25, angle)
            yield from (_Pass(scale, 0.3, angle, smallest=16) for scale in smaller)
        for angle in (45, 135, 225, 315):
            yield from (_Pass(scale * 1.6, 0.5, angle, smallest=16) for scale in smaller)


def _propose(pixels: np.ndarray, model: FaceModel, one: _Pass) -> np.ndarray:
    """Rows of left, top, right, bottom and score, in the picture's own pixels."""
    scaled, found = resized(pixels, one.scale), []
    for tile in tiles(scaled.shape, _TILE, _OVERLAP):
        turned, back = _turned(crop(scaled, tile), one.angle)
        rows = model(turned, one.floor)
        rows = rows[(_sides(rows) >= one.smallest) & (_sides(rows) <= one.largest)]
        centres = (rows[:, :2] + rows[:, 2:4]) / 2 @ back[:, :2].T + back[:, 2] + tile[:2]
        halves = np.sqrt(((rows[:, 2:4] - rows[:, :2]) / 2) ** 2 @ back[:, :2].T ** 2)  # of the ellipse in each box
        found.append(np.column_stack([(centres - halves) / one.scale, (centres + halves) / one.scale, rows[:, 4]]))
    return np.concatenate(found)


def _turned(pixels: np.ndarray, angle: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixels turned anticlockwise, and the affine map back."""
    size = np.array(pixels.shape[1::-1])
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    new_size = np.round(np.abs(turn[:, :2]) @ size).astype(int)
    turn[:, 2] = (new_size - 1) / 2 - turn[:, :2] @ (size - 1) / 2
    turned = cv2.warpAffine(pixels, turn, new_size.tolist()) if angle else pixels
    return turned, cv2.invertAffineTransform(turn)


def _closer_look(pixels: np.ndarray, model: FaceModel, face: np.ndarray, angle: int) -> float:
    """A real face is still one when it is centred, resized and mirrored. Fur, food and foliage seldom are."""
    side = 128 if _sides(face) > 32 else 96  # of the view, which the face half fills
    centre, scale = (face[:2] + face[2:4]) / 2, side / 2 / max(face[2:4] - face[:2])
    around = box_around(centre[None], pixels.shape, 0.75 * side / scale)
    if not around.w or not around.h:
        return 0.0
    shrink = min(scale, 1.0)
    centre = (centre - around[:2]) * shrink
    turn = cv2.getRotationMatrix2D(centre.tolist(), angle, scale / shrink)
    turn[:, 2] += side / 2 - centre
    rows = model(cv2.warpAffine(resized(crop(pixels, around), shrink), turn, (side, side))[:, ::-1], 0.05)
    centred = np.abs((rows[:, :2] + rows[:, 2:4] - side) / 2).max(axis=1) < 0.18 * side
    same = centred & (np.abs(_sides(rows) / (side / 2) - 1) < 0.5)
    return float(rows[same, 4].max(initial=0))


def _threshold(shape: tuple[int, ...], face: np.ndarray, angle: int, thorough: bool) -> float:
    """A large face scores well, and a large mistake ruins the picture, so the threshold rises with the size."""
    if _sides(face) < _TINY:
        return 0.7 if angle else 0.45
    if angle:  # each angle is one more chance of a mistake
        small, large = (0.6, 0.75) if angle % 90 else (0.3, 0.6)
    else:
        small, large = 0.22 if thorough else 0.28 if _sides(face) >= 30 else 0.33, 0.48
    return float(np.interp(_sides(face) / math.sqrt(shape[0] * shape[1]), (0.15, 0.45), (small, large)))


def _distinct(rows: np.ndarray, overlap: float) -> np.ndarray:
    boxes = np.column_stack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
    return rows[list(cv2.dnn.NMSBoxes(boxes.tolist(), rows[:, 4].tolist(), 0, overlap))]


def _extent(face: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Around every fair guess at the same face: for a half-hidden one, the best guess often takes in only a part."""
    shared = (np.minimum(rows[:, 2:4], face[2:4]) - np.maximum(rows[:, :2], face[:2])).clip(0).prod(axis=1)
    same = (shared >= 0.4 * (_sides(rows) ** 2 + _sides(face) ** 2 - shared)) & (rows[:, 4] >= 0.3 * face[4])
    return np.concatenate([rows[same, :2].min(axis=0), rows[same, 2:4].max(axis=0)])


def _sides(rows: np.ndarray) -> np.ndarray:
    return np.sqrt((rows[..., 2:4] - rows[..., :2]).prod(axis=-1))
