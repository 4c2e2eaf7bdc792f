"""Scores for words, joined into findings."""

import re
from collections.abc import Mapping

import numpy as np

from scrubline.findings import Finding
from scrubline.models.languages import Coverage
from scrubline.models.tagger.network import LABELS, Network
from scrubline.models.tagger.words import MARGIN, read_words
from scrubline.models.text_model import windows_of
from scrubline.models.titles import TITLES

DETECTOR = "tagger@1"
COVERAGE = Coverage(frozenset({"en", "hi"}), frozenset({"Latn", "Deva"}))
THRESHOLDS = {"PERSON": 0.35, "LOCATION": 0.35, "ORG": 0.35}
WINDOW = 30_000

# What may lie between two words of one name. A line break never does, so that replacing a name keeps the lines.
_SPACE = r"[ \u00a0]{1,2}"
_PARTICLE = r"(?:[a-z]\.?|d[aeiou]s?|de[lnr]|van|von|ter|ten|bint?i?|ibn|al|el|l[ae])"
_WITHIN_NAME = re.compile(rf"[-\u2010\u2011'’^]|{_SPACE}(?:{_PARTICLE}[ '’-]){{0,2}}")
_AFTER_INITIAL = re.compile(r"[.॰]-?[ \u00a0]?")
_WITHIN_OTHER = re.compile(rf"[-'’]|\.? ?& ?|(?:['’]s)?{_SPACE}(?:(?:of|for|the|de|upon) ){{0,2}}")
_COMMA = re.compile(r", ?")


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
        candidates, scores, continues = self._network.scores(words)
        passing = scores >= floors
        hits = passing.any(axis=1).nonzero()[0]
        if not len(hits):
            return []
        scores = np.where(passing[hits], scores[hits], -1)
        labels = np.where(passing[hits, 0], 0, scores.argmax(axis=1))  # whoever may be a person is one
        columns = (words.starts[candidates[hits]], words.ends[candidates[hits]], labels, continues[hits])
        findings: list[Finding] = []
        previous_length = 0
        for start, end, index, goes_on, row in zip(*(c.tolist() for c in (*columns, scores)), strict=True):
            label, last = LABELS[index], findings[-1] if findings else None
            if label == "PERSON" and text[start:end].lower() in TITLES and row[0] < 0.9:
                continue
            if last and last.label == label and _joins(label, text[last.end : start], previous_length, goes_on):
                last.end, last.score = end, max(last.score, row[index])
            else:
                findings.append(Finding(label, start, end, row[index], DETECTOR))
            previous_length = end - start
        return findings


def _joins(label: str, gap: str, previous_length: int, goes_on: bool) -> bool:
    if _AFTER_INITIAL.fullmatch(gap):
        return previous_length == 1 or (goes_on and previous_length <= 4)
    if label != "PERSON":
        return bool(_WITHIN_OTHER.fullmatch(gap))
    return bool(_WITHIN_NAME.fullmatch(gap) or (goes_on and _COMMA.fullmatch(gap)))
