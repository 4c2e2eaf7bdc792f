"""Text that is burned into pixels."""

import re
from collections.abc import Iterable

import numpy as np

from scrubline.detectors import ocr
from scrubline.detectors.dicom.display import Display, narrower_windows
from scrubline.detectors.dicom.identity import KnownValues
from scrubline.detectors.dicom.labels import BURNED_IN, before_measurement, label_of_line
from scrubline.detectors.dicom.strokes import Strokes, find_strokes
from scrubline.findings import Box, Finding

DETECTOR = "burned-in@1"
_MIN_SIDE = 8  # no letter fits
_BAND_MARGIN = 48
_LEGIBLE_SCORE = 0.6
_CALIPERS = re.compile(r"[+十×][ .…·-]+[+十×]")


class BurnedInFinder:
    """For one file. Its findings hold on every frame."""

    def __init__(self, display: Display, known: KnownValues) -> None:
        self._display = display
        self._known = known
        self._findings: list[Finding] = []
        self._masked = np.zeros((0, 0), bool)
        self._read_strokes = np.zeros((0, 0), bool)

    @property
    def has_read(self) -> bool:
        return self._masked.size > 0

    def find(self, frames: Iterable[np.ndarray], always_read: set[int]) -> list[Finding]:
        """Frames not in `always_read` are read only where they show strokes that are new."""
        last_read = np.zeros(0)
        for index, frame in enumerate(frames):
            if min(frame.shape[:2]) < _MIN_SIDE:
                break
            shown = self._display.shown(frame)
            strokes, whole = find_strokes(shown), Box(0, 0, frame.shape[1], frame.shape[0])
            if index in always_read and not np.array_equal(frame, last_read):
                last_read = frame
                self._read(shown, strokes, whole)
            elif len((fresh := self._unread(strokes).in_words()).y):
                self._read(shown, strokes, _band(fresh, whole) if self.has_read else whole)
        return self._findings

    def _unread(self, strokes: Strokes) -> Strokes:
        if not self.has_read:
            return strokes
        return strokes.where(~(self._masked[strokes.y, strokes.x] | self._read_strokes[strokes.y, strokes.x]))

    def _read(self, shown: np.ndarray, strokes: Strokes, band: Box) -> None:
        if not self.has_read:
            self._masked, self._read_strokes = np.zeros((2, *shown.shape[:2]), bool)
        part, strokes = shown[band.y : band.y + band.h], strokes.within(band)
        self._read_strokes[strokes.y, strokes.x] = True
        strokes = strokes._replace(y=strokes.y - band.y)
        lines = self._lines(part, None)
        unexplained = strokes.outside([line.box for line in lines]).in_words()
        for window in narrower_windows(part, unexplained.y, unexplained.x):
            lines += [line for line in self._lines(part, window) if not _read_already(line, lines)]
        for line in lines:
            label = label_of_line(line.text, line.score, self._known) or (BURNED_IN if line.unread else None)
            if label and _is_writing(line, strokes, shown.shape):
                box = _less_measurement(line, self._known)
                self._mask(label, line.score, _grown(box._replace(y=box.y + band.y), shown.shape))

    def _lines(self, shown: np.ndarray, window: tuple[float, float] | None) -> list[ocr.Line]:
        picture = self._display.picture(shown, window)
        lines = ocr.read_lines(picture) if picture.min() < picture.max() else []
        return [line for line in lines if not _CALIPERS.fullmatch(line.text)]

    def _mask(self, label: str, score: float, box: Box) -> None:
        region = self._masked[box.y : box.y + box.h, box.x : box.x + box.w]
        if not region.all():
            region[...] = True
            self._findings.append(Finding(label, score=score, detector=DETECTOR, box=box))


def _read_already(line: ocr.Line, earlier: list[ocr.Line]) -> bool:
    """A narrow window thickens letters, so that a label which was read well before may now be misread."""
    x, y, w, h = line.box
    return any(
        other.score >= max(line.score, _LEGIBLE_SCORE) and np.allclose(other.box, (x, y, w, h), atol=min(w, h) / 2)
        for other in earlier
    )


def _is_writing(line: ocr.Line, strokes: Strokes, shape: tuple[int, ...]) -> bool:
    """OCR also sees letters in anatomy: one or two, large, doubtful and without drawn strokes."""
    letters = sum(map(str.isalnum, line.text))
    thickness, length = sorted(line.box[2:])
    if line.score >= _LEGIBLE_SCORE and letters > 2:
        return True
    if thickness > max(48, max(shape[:2]) // 8) or (length < 32 and line.score < _LEGIBLE_SCORE):
        return False
    drawn = len(strokes.within(line.box).in_words().y) >= length // 4 > 0
    if line.score >= _LEGIBLE_SCORE and letters == 2:
        return drawn or line.score > 0.95
    return length >= 1.8 * thickness if drawn else length >= 3 * thickness and letters > 3


def _less_measurement(line: ocr.Line, known: KnownValues) -> Box:
    """The line's box, short of a measurement at its right-hand end."""
    end = len(line.text) if line.unread else before_measurement(line.text, known)
    after = [word.box for word in line.words if word.start >= end]
    x, y, w, h = line.box
    if not after or w < h or line.words[0].box.x >= after[0].x:
        return line.box
    return Box(x, y, max(1, after[0].x - x - h // 4), h)


def _band(strokes: Strokes, whole: Box) -> Box:
    top = max(0, int(strokes.y.min()) - _BAND_MARGIN)
    return whole._replace(y=top, h=min(whole.h, int(strokes.y.max()) + _BAND_MARGIN) - top)


def _grown(box: Box, shape: tuple[int, ...]) -> Box:
    """With room for the letters' outlines and for the ringing of lossy compression."""
    thickness = min(box.w, box.h)
    along, across = max(3, thickness // 4), max(1, thickness // 16)
    dx, dy = (along, across) if box.w >= box.h else (across, along)
    x, y = max(0, box.x - dx), max(0, box.y - dy)
    return Box(x, y, min(shape[1], box.x + box.w + dx) - x, min(shape[0], box.y + box.h + dy) - y)
