"""The cheap look: drawn text has upright strokes, whose edges are sharper and more even than anatomy's."""

import cv2
import numpy as np

_STEP_SHARE = 10  # an edge climbs this part of the frame's range in one pixel
_MIN_EDGES = 6  # of strokes in a row, about three letters
_CELL = (16, 128)


def stroke_edges(frame: np.ndarray, lossy: bool) -> np.ndarray:
    """The y, x of each sharp edge that runs straight down for three rows, and has its opposite edge near."""
    rows = _plane(frame[::2])
    if min(rows.shape) < 3:
        return np.empty((0, 2), np.intp)
    low, high, _, _ = cv2.minMaxLoc(rows)
    step = max((high - low) / _STEP_SHARE, 2)
    sharp = cv2.absdiff(rows[:, 1:], rows[:, :-1]) > rows.dtype.type(step)
    y, x = np.divmod(np.flatnonzero(sharp[1:] & sharp[:-1]), sharp.shape[1])
    if len(y) < _MIN_EDGES:
        return np.empty((0, 2), np.intp)
    left, right, left_below, right_below = (
        rows[y + down, x + across].astype(np.float32) for down in (0, 1) for across in (0, 1)
    )
    rising = right > left
    drift = np.minimum(abs(left - left_below), abs(right - right_below))
    even = (drift <= (abs(right - left) / 8 if lossy else 0)) & (rising == (right_below > left_below))
    y, x, rising = y[even], x[even], rising[even]
    paired = (y[1:] == y[:-1]) & (np.diff(x) <= max(12, rows.shape[1] // 50)) & (rising[1:] != rising[:-1])
    kept = np.zeros(len(y), bool)
    kept[1:] = paired
    kept[:-1] |= paired
    return np.column_stack([2 * y[kept], x[kept]])


def _plane(rows: np.ndarray) -> np.ndarray:
    if rows.ndim == 3:
        rows = np.maximum(np.maximum(rows[..., 0], rows[..., 1]), rows[..., -1]) if rows.shape[2] > 1 else rows[..., 0]
    fast = rows.dtype.isnative and rows.dtype.itemsize <= 2 and rows.dtype.kind in "ui"
    return np.ascontiguousarray(rows) if fast else np.nan_to_num(rows.astype(np.float32))


def in_lines(edges: np.ndarray, columns: int) -> np.ndarray:
    """The edges that crowd together as those of a word do."""
    if len(edges) < 2 * _MIN_EDGES:
        return edges[:0]
    height, width = (side * max(1, columns // 1024) for side in _CELL)
    crowded = np.zeros(len(edges), bool)
    for offset in (0, 0.5):  # a word may straddle two cells
        cell = (edges[:, 0] + int(offset * height)) // height * (columns + 1) + (
            edges[:, 1] + int(offset * width)
        ) // width
        _, which, counts = np.unique(cell, return_inverse=True, return_counts=True)
        crowded |= counts[which] >= 2 * _MIN_EDGES
    return edges[crowded]
