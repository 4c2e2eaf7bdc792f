"""Who asked to be removed, as keyed marks, so that no later run brings them back."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from scrubline.keys import Keys
from scrubline.provenance.output import ERASURES, Output
from scrubline.subjects import Subject, normalise_id

ERASED = "erased on request"
_NOT_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def subject_mark(keys: Keys, subject: Subject) -> bytes:
    return keys.digest("subject-mark", subject.site, normalise_id(subject.id), size=12)


def value_mark(keys: Keys, value: str) -> bytes:
    """The same for every spacing, punctuation and letter case of a value."""
    plain = _NOT_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKC", value).casefold())
    return keys.digest("value-mark", plain, size=12)


@dataclass
class Erasures:
    marks: set[bytes] = field(default_factory=set)  # of subjects and values, and the digests of erased records

    @classmethod
    def load(cls, output: Output) -> Self:
        stored = output.read_private(ERASURES) or {"marks": []}
        return cls({bytes.fromhex(mark) for mark in stored["marks"]})

    def save(self, output: Output) -> None:
        output.write_private(ERASURES, {"marks": sorted(mark.hex() for mark in self.marks)})

    def __bool__(self) -> bool:
        return bool(self.marks)

    def absorb(self, other: "Erasures") -> None:
        self.marks |= other.marks

    def covers(self, marks: Iterable[bytes | None], content: object) -> bool:
        """`content` is the scrubbed row, or None."""
        return not self.marks.isdisjoint(marks)
