"""Lists of terms, of any length, matched as whole words in one pass."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import ahocorasick

from scrubline.detectors.text.spans import Span
from scrubline.detectors.text.view import View, is_unspaced

_EXTRA_SPACES = re.compile("  +")


class Terms:
    """Case, accents and the punctuation between a term's words do not matter. Signs at its ends do, as in `C++`."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for term in terms:
            view = View(term.strip().rstrip(".,;"))
            words = view.words()
            if core := " ".join(words.split()):
                signs = view.text[: len(words) - len(words.lstrip())], view.text[len(words.rstrip()) :]
                _, known = self._automaton.get(core, (0, ()))
                self._automaton.add_word(core, (len(core), (*known, signs)))
        self._automaton.make_automaton()

    def __bool__(self) -> bool:
        return bool(self._automaton)

    def find(self, view: View) -> Iterator[Span]:
        words, ends, dropped = _squeezed(view.words())
        for last, (length, spellings) in self._automaton.iter(words):
            first = last - length + 1
            if _is_edge(words, first) and _is_edge(words, last + 1):
                start = first + dropped[bisect_right(ends, first) - 1]
                end = last + dropped[bisect_right(ends, last) - 1] + 1
                for lead, trail in spellings:
                    if view.text.endswith(lead, 0, start) and view.text.startswith(trail, end):
                        yield start - len(lead), end + len(trail)


def _is_edge(words: str, at: int) -> bool:
    if at in (0, len(words)):
        return True
    return any(char in " \0" or is_unspaced(char) for char in words[at - 1 : at + 1])


def _squeezed(words: str) -> tuple[str, list[int], list[int]]:
    """With single spaces; then where each shortened run ends, and how many characters were dropped up to there."""
    ends, dropped = [0], [0]
    for run in _EXTRA_SPACES.finditer(words):
        dropped.append(dropped[-1] + len(run[0]) - 1)
        ends.append(run.end() - dropped[-1])
    return _EXTRA_SPACES.sub(" ", words), ends, dropped
