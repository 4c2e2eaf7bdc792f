"""The built-in tagger as a name model: which words' scores count."""

from collections.abc import Mapping

import numpy as np

from scrubline.findings import Finding
from scrubline.models.languages import Coverage
from scrubline.models.tagger.network import LABELS, Network
from scrubline.models.tagger.spans import Tagged, join_words
from scrubline.models.tagger.words import MARGIN, read_words
from scrubline.models.text_model import windows_of

COVERAGE = Coverage(frozenset({"en", "hi"}), frozenset({"Latn", "Deva"}))
THRESHOLDS = {"PERSON": 0.35, "LOCATION": 0.35, "ORG": 0.35}
WINDOW = 30_000
_LABELS = np.array(LABELS, object)


class Tagger:
    coverage = COVERAGE

    def __init__(self, network: Network) -> None:
        self._network = network

    def threshold(self, label: str) -> float:
        return THRESHOLDS.get(label, 1.0)

    def find(self, text: str, thresholds: Mapping[str, float]) -> list[Finding]:
        floors = np.array([thresholds.get(label, np.inf) for label in LABELS])
        findings = []
        for window in windows_of(text, WINDOW):
            for finding in self._find_in(MARGIN + text[window.start : window.end] + MARGIN, floors):
                finding.start += window.start - len(MARGIN)
                finding.end += window.start - len(MARGIN)
                if window.owns(finding.start, finding.end):
                    findings.append(finding)
        return findings

    def _find_in(self, text: str, floors: np.ndarray) -> list[Finding]:
        words = read_words(text)
        candidates, scores, continues = self._network.scores(words, people_only=min(floors[1:]) > 1)
        passing = scores >= floors
        hits = passing.any(axis=1).nonzero()[0]
        if not len(hits):
            return []
        best = np.where(passing[hits], scores[hits], -1).argmax(axis=1)
        best[passing[hits, 0]] = 0  # whoever may be a person is one
        tagged = candidates[hits]
        columns = (words.starts[tagged], words.ends[tagged], _LABELS[best], scores[hits, best], continues[hits])
        return join_words(text, map(Tagged, *(column.tolist() for column in columns)))
