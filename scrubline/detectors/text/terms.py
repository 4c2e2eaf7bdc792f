"""Lists of terms, of any length, matched as whole words in one pass."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import ahocorasick

from scrubline.detectors.text.spans import Span
from scrubline.detectors.text.view import View, is_unspaced

_EXTRA_SPACES = re.compile("  +")


class Terms:
    """Case, accents and the punctuation between a term's words do not matter. The signs of `C++` or `#tag` do."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._signs: dict[str, list[tuple[str, str]]] = {}
        for term in terms:
            view = View(term.strip())
            words = view.words()
            if core := " ".join(words.split()):
                lead, trail = view.text[: len(words) - len(words.lstrip())], view.text[len(words.rstrip()) :]
                signs = "" if lead.strip(".#@$") else lead, "" if trail.strip("+#") else trail
                self._signs.setdefault(core, []).append(signs)
        self._automata: dict[str, ahocorasick.Automaton] = {}

    def __bool__(self) -> bool:
        return bool(self._signs)

    def find(self, view: View) -> Iterator[Span]:
        words, ends, dropped = _squeezed(view.words())
        # With spaces around each term, the automaton itself passes over the many matches inside words.
        pad = "" if not words.isascii() and any(map(is_unspaced, set(words))) else " "
        for at, core in self._automaton(pad).iter(pad + words + pad):
            last = at - 2 * len(pad)
            first = last - len(core) + 1
            if pad or (_is_edge(words, first) and _is_edge(words, last + 1)):
                start = first + dropped[bisect_right(ends, first) - 1]
                end = last + dropped[bisect_right(ends, last) - 1] + 1
                for lead, trail in self._signs[core]:
                    if view.text.endswith(lead, 0, start) and view.text.startswith(trail, end):
                        yield start - len(lead), end + len(trail)

    def _automaton(self, pad: str) -> ahocorasick.Automaton:
        if pad not in self._automata:
            automaton = ahocorasick.Automaton()
            for core in self._signs:
                automaton.add_word(pad + core + pad, core)
            automaton.make_automaton()
            self._automata[pad] = automaton
        return self._automata[pad]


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
