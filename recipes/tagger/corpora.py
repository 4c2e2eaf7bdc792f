"""The labelled corpora, as documents whose stretches each carry the labels that they may have."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from scrubline.models.titles import TITLES

# A label is a set of these bits, since a corpus may say only that a litigant is a person or an organisation.
NONE, PERSON, LOCATION, ORG = 1, 2, 4, 8
NOT_PERSON, ANYTHING = NONE | LOCATION | ORG, 15

Document = list[tuple[str, int]]

# How much of each corpus an epoch reads.
SHARES = {
    "btc": 1.0, "crossner": 0.6, "ewt": 1.3, "hiner": 1.0, "inlegal": 0.7, "litbank": 0.5, "multiconer_en": 0.4,
    "multiconer_hi": 0.4, "pud": 1.0, "wikigold": 1.0, "wnut17": 1.6,
}  # fmt: skip
_LABELS = {
    "PERSON": PERSON, "LOC": LOCATION, "ORG": ORG, "HANDLE": ANYTHING, "PRECEDENT": ANYTHING, "PRODUCT": NONE | ORG,
    "MISC": NONE | ORG,
}  # fmt: skip
_BODY = re.compile(
    r"(?i)\b(ltd|limited|pvt|co|company|corporation|bank|state|union|board|council|commission\w*|authority|department"
    r"|government|govt|officer|collector|director|secretary|registrar|manager|inspector|police|of|the|society|trust"
    r"|university|college|association|industries|insurance|m/s|income|india|engineer|tribunal|court|committee)\b"
)
_TITLE_WORDS = sorted(TITLES | {"gen", "sen", "rep", "lady", "lord", "old", "young", "poor", "little", "the", "late"})
_LEADING_TITLES = re.compile(rf"(?i)(?:(?:{'|'.join(_TITLE_WORDS)})[. ']+)*(?=\w)")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.?!] )|(?<=\n)")


def read_jsonl(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_list(data: Path, name: str) -> list[dict[str, str]]:
    with gzip.open(data / f"train/lists/{name}.tsv.gz", "rt", encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_corpora(data: Path) -> tuple[dict[str, list[Document]], dict[str, list[Document]]]:
    """Each corpus's training part, and the tenth that is kept back for choosing thresholds."""
    train: dict[str, list[Document]] = {}
    kept_back: dict[str, list[Document]] = {}
    for name in SHARES:
        for row in read_jsonl(data / f"train/{name}.jsonl.gz"):
            spans = [(s["start"], s["end"], _label(name, s["label"], row["text"][s["start"] : s["end"]]))
                     for s in row["spans"]]  # fmt: skip
            part = kept_back if is_kept_back(row["text"]) else train
            part.setdefault(name, []).append(document(row["text"], spans))
    return train, kept_back


def is_kept_back(text: str) -> bool:
    return zlib.crc32(text.encode()) % 10 == 0


def document(text: str, spans: Iterable[tuple[int, int, int]]) -> Document:
    """Unlabelled text is cut at its sentences' ends, so that a long document can be split there."""
    stretches: Document = []
    done = 0
    for start, end, label in [*sorted(spans), (len(text), len(text), NONE)]:
        if start < done:
            continue
        if label == PERSON and (titles := _LEADING_TITLES.match(text, start, end)):
            start = titles.end()
        stretches += [(piece, NONE) for piece in _SENTENCE_END.split(text[done:start])]
        stretches.append((text[start:end], label))
        done = end
    return [stretch for stretch in stretches if stretch[0]]


def text_of(stretches: Document) -> str:
    return "".join(text for text, _ in stretches)


def _label(corpus: str, label: str, value: str) -> int:
    if label == "PARTY":
        return NOT_PERSON if _BODY.search(value) else PERSON | ORG
    if corpus.startswith("multiconer") and label in ("LOC", "ORG"):  # labelled automatically, common nouns too
        return _LABELS[label] | NONE
    return _LABELS.get(label, NONE)
