"""Which parts of a line were not really read.

The model has no Cyrillic, Arabic, Hebrew, Hangul or Indic letters. It skips them, or guesses at Latin ones, and can
still give the line a high score for the digits and commas between them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

STEP = 8  # pixels of a line's strip for each column of the model's output
_SURE = 0.7
_WHOLE_LINE = 0.25  # past this share, the rest of the reading cannot be trusted either
_GAP = 7  # columns from one letter to the next that leave room for unread ones
_CYRILLIC_CAPITALS = re.compile(r"(?=(?: ?\w){10})[ABCEHKMOPTXY3]{4,}( [ABCEHKMOPTXY3]{4,})+")  # as their Latin twins

Span = tuple[float, float]


def unread_spans(strip: np.ndarray, text: str, columns: np.ndarray, scores: np.ndarray) -> list[Span]:
    """From 0 to 1 along the line. `columns` and `scores` are those of each character of `text`."""
    count = strip.shape[1] // STEP
    if not text.strip() or _CYRILLIC_CAPITALS.fullmatch(text.strip()):
        return [(0, 1)]
    unread = np.zeros(count + 2, bool)
    for first, last in (*_skipped(strip, text, columns), *_guessed(text, columns, scores, count)):
        unread[1 + max(first, 0) : 1 + min(last, count)] = True
    if unread.sum() > _WHOLE_LINE * count:
        return [(0, 1)]
    return [(start / count, end / count) for start, end in np.flatnonzero(np.diff(unread)).reshape(-1, 2).tolist()]


def _skipped(strip: np.ndarray, text: str, columns: np.ndarray) -> Iterator[tuple[int, int]]:
    """Stretches with ink at the height of letters, but no letter."""
    band = strip[17:31, :, 1].reshape(14, -1, STEP)
    contrast = np.ptp(band, axis=(0, 2))
    letters = [(int(column), char) for column, char in zip(columns, text, strict=True) if not char.isspace()]
    inked = contrast > 0.5 * np.percentile(contrast, 80)
    for (left, before), (right, after) in pairwise([(-1, ""), *letters, (len(inked), "")]):
        reach = 3 if max(before, after) >= "\u3000" else 2  # of a letter, to each side of its column
        between = inked[left + reach + 1 : max(right - reach, 0)]
        if right - left >= _GAP and between.sum() >= 3 and between.mean() >= 0.5:
            yield left + 1, right


def _guessed(text: str, columns: np.ndarray, scores: np.ndarray, count: int) -> Iterator[tuple[int, int]]:
    """Words with several doubtful letters. One is common in a good reading, as between O and 0."""
    for word in re.finditer(r"\w+", text):
        start, end = word.span()
        doubtful = int((scores[start:end] < _SURE).sum())
        if doubtful >= max(2, 0.25 * (end - start)) or scores[start:end].mean() < 0.6:
            before, after = text[:start].rstrip(), text[end:].lstrip()
            yield columns[len(before) - 1] + 1 if before else 0, columns[-len(after)] if after else count
