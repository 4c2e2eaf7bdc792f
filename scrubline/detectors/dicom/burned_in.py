"""Text that is burned into pixels."""

from collections.abc import Iterable, Iterator

import numpy as np

from scrubline.detectors.dicom.display import Display, windows
from scrubline.detectors.dicom.identity import KnownValues
from scrubline.detectors.dicom.labels import BURNED_IN, label_of_line
from scrubline.detectors.dicom.strokes import in_lines, stroke_edges
from scrubline.findings import Box, Finding

DETECTOR = "burned-in@1"
_MIN_SIDE = 24  # no legible word fits
_CROP_MARGIN = 48
_GUESS_SCORE = 0.6


class BurnedInFinder:
    """For one file. Its findings hold on every frame."""

    def __init__(self, display: Display, known: KnownValues, lossy: bool) -> None:
        self._display = display
        self._known = known
        self._lossy = lossy
        self._findings: list[Finding] = []
        self._seen: np.ndarray | None = None  # what is masked, and the strokes that have been read
        self.has_read = False

    def find(self, frames: Iterable[np.ndarray], always_read: set[int]) -> list[Finding]:
        """Frames not in `always_read` are read only where they show strokes that are new."""
        last_read = None
        for index, frame in enumerate(frames):
            if min(frame.shape[:2]) < _MIN_SIDE:
                break
            shown = self._display.shown(frame)
            edges = stroke_edges(shown, self._lossy)
            if index in always_read and not (last_read is not None and np.array_equal(frame, last_read)):
                last_read = frame
                self._read(shown, edges, Box(0, 0, frame.shape[1], frame.shape[0]))
                continue
            fresh = edges if self._seen is None else edges[~self._seen[edges[:, 0], edges[:, 1]]]
            if len(fresh := in_lines(fresh, frame.shape[1])):
                whole = Box(0, 0, frame.shape[1], frame.shape[0])
                self._read(shown, edges, _band(fresh, whole) if self.has_read else whole)
        return self._findings

    def _read(self, shown: np.ndarray, edges: np.ndarray, region: Box) -> None:
        self.has_read = True
        if self._seen is None:
            self._seen = np.zeros(shown.shape[:2], bool)
        top, part = region.y, shown[region.y : region.y + region.h]
        edges = edges[(edges[:, 0] >= top) & (edges[:, 0] < top + region.h)]
        for window in windows(part):
            for label, score, box in self._lines(self._display.picture(part, window), edges - (top, 0)):
                x, y, w, h = box = _grown(box._replace(y=box.y + top), shown.shape)
                if not self._seen[y : y + h, x : x + w].all():
                    self._seen[y : y + h, x : x + w] = True
                    self._findings.append(Finding(label, score=score, detector=DETECTOR, box=box))
        self._seen[edges[:, 0], edges[:, 1]] = True

    def _lines(self, picture: np.ndarray, edges: np.ndarray) -> Iterator[tuple[str, float, Box]]:
        from scrubline.detectors.ocr import read_lines

        if picture.min() == picture.max():
            return
        for line in read_lines(picture):
            label = label_of_line(line.text, line.score, self._known) or (BURNED_IN if line.unread else None)
            legible = line.score >= _GUESS_SCORE and sum(map(str.isalnum, line.text)) > 2
            if label and (legible or _holds_strokes(line.box, edges)):  # else it is anatomy that looks like writing
                yield label, line.score, line.box


def _holds_strokes(box: Box, edges: np.ndarray) -> bool:
    y, x = edges.T
    inside = (y >= box.y) & (y < box.y + box.h) & (x >= box.x) & (x < box.x + box.w)
    return int(inside.sum()) >= max(4, max(box.w, box.h) // 10)


def _band(edges: np.ndarray, whole: Box) -> Box:
    top = max(0, int(edges[:, 0].min()) - _CROP_MARGIN)
    return whole._replace(y=top, h=min(whole.h, int(edges[:, 0].max()) + _CROP_MARGIN) - top)


def _grown(box: Box, shape: tuple[int, ...]) -> Box:
    """With room for the letters' outlines and for the ringing of lossy compression."""
    thickness = min(box.w, box.h)
    along, across = max(3, thickness // 3), max(2, thickness // 10)
    dx, dy = (along, across) if box.w >= box.h else (across, along)
    x, y = max(0, box.x - dx), max(0, box.y - dy)
    return Box(x, y, min(shape[1], box.x + box.w + dx) - x, min(shape[0], box.y + box.h + dy) - y)
