"""Tells what a run wrote in place of an identifier from what it left."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scrubline.findings import Box, Finding
from scrubline.keys import Keys
from scrubline.policy import Policy
from scrubline.policy.actions import action_for
from scrubline.scrubbers.text import Replacer
from scrubline.scrubbers.text.surrogates.names import is_filler, name_words
from scrubline.subjects import Pseudonyms

_MARKER = re.compile(r"<[A-Z][A-Z0-9_]*>|\[[A-Z][A-Z0-9_]*:enc[0-9]+:[\w-]+\]")
_COARSE = re.compile(r"[0-9]{4}s?|[0-9]{4}-[0-9]{2}|90\+.*")  # what is left of a date, or of a great age
_ALIKE = {"BIRTH_DATE": "DATE"}


class Suspect(NamedTuple):
    """What a second look found in the output."""

    label: str
    value: str
    field: str


def without_markers(text: str) -> str:
    """Placeholders and tokens are surely ours, and their labels would pass for cues."""
    return _MARKER.sub("\n\0\n", text)


def is_covered(box: Box, covers: Sequence[Box], share: float = 0.5) -> bool:
    def shared(cover: Box) -> int:
        width = min(box.x + box.w, cover.x + cover.w) - max(box.x, cover.x)
        return max(width, 0) * max(min(box.y + box.h, cover.y + cover.h) - max(box.y, cover.y), 0)

    return sum(map(shared, set(covers))) >= share * box.w * box.h


class StandIns:
    def __init__(self, policy: Policy, keys: Keys) -> None:
        """`policy` is the run's."""
        self._policy = policy
        self._replacer = Replacer(policy, keys, Pseudonyms(keys))

    def left(self, suspects: Sequence[Suspect], replaced: Sequence[Finding], source: str | None) -> Iterator[Suspect]:
        """Those of one record that are not ours, given the run's findings in it and all the text of its source."""
        labels = Counter(finding.label for finding in replaced if not finding.box)
        has_coarse = not labels.keys().isdisjoint(("DATE", "BIRTH_DATE", "AGE"))
        suspects = [each for each in suspects if not (has_coarse and _COARSE.fullmatch(each.value))]
        if source is None:
            return self._by_form(suspects, labels)
        return (suspect for suspect in suspects if self._is_from(source, suspect, labels))

    def _is_from(self, source: str, suspect: Suspect, labels: Counter[str]) -> bool:
        """Nothing that we write is in the source. Half of a name that was missed is."""
        if _has_phrase(source, suspect.value):
            return True
        if suspect.label != "PERSON" or "PERSON" not in labels:
            return False
        words = (word for word in re.findall(r"\w{3,}", suspect.value) if word[0].isupper())
        return any(_has_phrase(source, word) for word in words if not all(map(is_filler, name_words(word))))

    def _by_form(self, suspects: Sequence[Suspect], labels: Counter[str]) -> Iterator[Suspect]:
        """A value with no telling form, such as a date, is ours while the run replaced as many of its label."""
        spare: Counter[str] = Counter()
        for label, count in labels.items():
            spare[_ALIKE.get(label, label)] += count
        unsure = []
        for suspect in suspects:
            likeliest = sorted(labels, key=lambda label: label != suspect.label)
            if ours := next((each for each in likeliest if self._has_form(each, suspect.value)), None):
                spare[_ALIKE.get(ours, ours)] -= 1
            else:
                unsure.append(suspect)
        for suspect in unsure:
            label = _ALIKE.get(suspect.label, suspect.label)
            spare[label] -= 1
            if spare[label] < 0:
                yield suspect

    def _has_form(self, label: str, value: str) -> bool:
        return action_for(self._policy, label) != "keep" and self._replacer.looks_like_surrogate(label, value)


def _has_phrase(text: str, phrase: str) -> bool:
    at = text.find(phrase)
    while at >= 0:
        edges = ((text[at - 1 : at], phrase[0]), (text[at + len(phrase) : at + len(phrase) + 1], phrase[-1]))
        if not any(outer.isascii() and outer.isalnum() and inner.isalnum() for outer, inner in edges):
            return True
        at = text.find(phrase, at + 1)
    return False
