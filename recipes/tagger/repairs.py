"""Faults of the training corpora that would teach the tagger to miss names."""

import re
from collections import Counter

from recipes.tagger.labels import NONE, PERSON, Document, text_of

_VIRAMA = "\u094d"
_LOST_LETTERS = str.maketrans(dict.fromkeys("ुएँझऐ", _VIRAMA))
_HINDI_WORD = re.compile(r"[\u0900-\u0963]+")
_STRAY_TAG = re.compile(r"\b[BI]-[A-Z]{4}")
_NAME = r"(?:[A-Z]\.\s?|[A-Z][A-Za-z]+ ?){1,4}"
_UNLABELLED_PERSON = re.compile(
    rf"(?i:\b(?:[sdw]/o|(?:son|daughter|wife|widow) of|shri|sri|smt|sh|mrs?|ms|dr)\b[.: ]*|@ ?)({_NAME})"
)


def restore_hindi(damaged: list[Document], sound: list[Document]) -> list[Document]:
    """In HiNER's older part five letters became viramas, and punctuation became its own tag."""
    spellings = Counter(word for document in sound for word in _HINDI_WORD.findall(text_of(document)))
    restored = {word.translate(_LOST_LETTERS): word for word, _ in reversed(spellings.most_common())}

    def restore(word: re.Match[str]) -> str:
        guess = re.sub(f"(?<=[\u093e-\u094c]){_VIRAMA}", "ँ", re.sub(f"^{_VIRAMA}", "ए", word.group()))
        return restored.get(word.group()) or re.sub(f"{_VIRAMA}(?=.{_VIRAMA}|$)", "ु", guess)

    return [
        [(_HINDI_WORD.sub(restore, re.sub(r" ?\bO\b", ",", text)), label) for text, label in document]
        for document in damaged
        if not _STRAY_TAG.search(text_of(document))
    ]


def doubt_relatives(document: Document) -> Document:
    """Judgments often leave a party's father, or the third petitioner, unlabelled."""
    stretches: Document = []
    for text, label in document:
        pieces = _UNLABELLED_PERSON.finditer(text) if label == NONE else ()
        done = 0
        for name in pieces:
            stretches += [(text[done : name.start(1)], NONE), (name[1], NONE | PERSON)]
            done = name.end()
        stretches.append((text[done:], label))
    return stretches
