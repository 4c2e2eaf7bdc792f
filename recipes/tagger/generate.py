"""Documents made from the templates, for the kinds of text that the corpora lack.

A template is a line. `[a|b]` picks one, `{slot}` draws a value, and `\\n` breaks the line. A line `@slot: a|b` lists a
slot's values, which may be templates themselves; `@slot=ORG: ...` gives them a label. `%weight N` is a file's share.
"""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path

from recipes.tagger.labels import LOCATION, NONE, NOT_PERSON, ORG, PERSON, Document
from recipes.tagger.pools import Pools, varied

_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)\}")
_DEFINITION = re.compile(r"@(\w+)(?:=(\w+))?: (.*)", re.S)
_TOP_LEVEL_BAR = re.compile(r"\|(?![^\[\]]*\])")
_LABELS = {"PERSON": PERSON, "LOCATION": LOCATION, "ORG": ORG, "NOT_PERSON": NOT_PERSON}
_FAKED_LABELS = {"street_address": LOCATION, "city": LOCATION, "country": LOCATION, "state": LOCATION, "company": ORG}


class Generator:
    def __init__(self, pools: Pools, rng: random.Random) -> None:
        self._pools, self._rng = pools, rng
        self._slots: dict[str, tuple[list[str], int | None]] = {}
        self._kinds: list[list[str]] = []
        self._weights: list[float] = []
        for path in sorted(Path(__file__).with_name("templates").glob("*.txt")):
            self._read(path)
        self._first = self._last = ""
        self._culture = pools.culture(rng)
        self._drawn: dict[str, Callable[[], tuple[str, int]]] = {
            "first": lambda: (self._first, PERSON),
            "last": lambda: (self._last, PERSON),
            "LAST": lambda: (self._last.upper(), PERSON),
            "FIRST": lambda: (self._first.upper(), PERSON),
            "middle": lambda: (varied(rng, self._culture.first), PERSON),
            "last2": lambda: (varied(rng, self._culture.last), PERSON),
            "hi_first": lambda: (varied(rng, pools.hindi.first), PERSON),
            "hi_last": lambda: (varied(rng, pools.hindi.last), PERSON),
            "hi_place": lambda: (varied(rng, pools.hindi_places), LOCATION),
            "town": lambda: (pools.town(rng), LOCATION),
            "coined": lambda: (_coined(rng), NONE),
            "known_org": lambda: (rng.choice(pools.organisations), ORG),
            "Word": lambda: (rng.choice(pools.faked["word"]).title(), NONE),
            "A": lambda: (rng.choice(string.ascii_uppercase + "AJKMRSİŞÖŁÉ"), NONE),
            "n": lambda: (str(rng.randint(1, 10 ** rng.randint(1, 2))), NONE),
            "num": lambda: (str(rng.randint(100, 10 ** rng.randint(3, 9))), NONE),
            "year": lambda: (str(rng.randint(1930, 2025)), NONE),
        }

    def document(self) -> Document:
        rng = self._rng
        templates = rng.choices(self._kinds, self._weights)[0]
        stretches: Document = []
        separator = rng.choice([" ", "\n", "\n", "\n\n"])
        self._next_person()
        for _ in range(rng.choice([1, 1, 1, 2, 3, 5])):
            template = rng.choice(templates)
            stretches += self._filled(template)
            stretches.append((separator if template[-1] in ".?!।" else "\n", NONE))
        return stretches[:-1]

    def _read(self, path: Path) -> None:
        templates = []
        for line in path.read_text("utf-8").splitlines():
            line = line.replace("\\n", "\n").replace("\\t", "\t")
            if line.startswith("%weight "):
                self._kinds.append(templates)
                self._weights.append(float(line.split()[1]))
            elif slot := _DEFINITION.fullmatch(line):
                values = self._slots.setdefault(slot[1], ([], _LABELS.get(slot[2])))[0]
                values += _TOP_LEVEL_BAR.split(slot[3])
            elif line:
                templates.append(line)

    def _next_person(self) -> None:
        self._culture = self._pools.culture(self._rng)
        self._first, self._last = varied(self._rng, self._culture.first), varied(self._rng, self._culture.last)

    def _filled(self, template: str) -> Document:
        changed = 1
        while changed:
            template, changed = _CHOICE.subn(lambda choice: self._rng.choice(choice[1].split("|")), template)
        stretches: Document = []
        for index, piece in enumerate(_SLOT.split(template)):
            stretches += self._value(piece) if index % 2 else [(piece.replace("¦", "|"), NONE)]
        return [stretch for stretch in stretches if stretch[0]]

    def _value(self, slot: str) -> Document:
        if slot == "new":
            self._next_person()
            return []
        if slot in self._drawn:
            return [self._drawn[slot]()]
        if slot in self._pools.faked:
            return [(self._rng.choice(self._pools.faked[slot]), _FAKED_LABELS.get(slot, NONE))]
        values, label = self._slots[slot]
        stretches = self._filled(self._rng.choice(values))
        return stretches if label is None else [("".join(text for text, _ in stretches), label)]


def _coined(rng: random.Random) -> str:
    """A made-up stem, of the kind that brands and medicines are named with."""
    onsets = [*"bcdfjklmnprstvxz", "tr", "pr", "br", "qu", "st", "fl"]
    return "".join(rng.choice(onsets) + rng.choice("aeiouy") for _ in range(rng.randint(1, 2))).title()
