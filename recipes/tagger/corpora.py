"""Reads the labelled corpora and the name lists."""

import csv
import gzip
import json
import re
import zlib
from pathlib import Path

from recipes.tagger.labels import ANYTHING, LOCATION, NONE, NOT_PERSON, ORG, PERSON, Document, document
from recipes.tagger.repairs import doubt_relatives, restore_hindi

# How much of each corpus an epoch reads.
SHARES = {
    "btc": 1.0, "crossner": 0.5, "ewt": 1.3, "hiner": 1.6, "hiner_old": 0.6, "inlegal": 0.7, "litbank": 0.5,
    "multiconer_en": 0.35, "multiconer_hi": 0.6, "pud": 1.0, "wikigold": 1.0, "wnut17": 1.6,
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
    for name in (name for name in SHARES if name != "hiner_old"):
        for row in read_jsonl(data / f"train/{name}.jsonl.gz"):
            part = kept_back if is_kept_back(row["text"]) else train
            part.setdefault("hiner_old" if "oldval" in row["id"] else name, []).append(_document(name, row))
    for part in (train, kept_back):
        part["hiner_old"] = restore_hindi(part["hiner_old"], train["hiner"] + train["multiconer_hi"])
    train["inlegal"] = list(map(doubt_relatives, train["inlegal"]))
    return train, kept_back


def is_kept_back(text: str) -> bool:
    return zlib.crc32(text.encode()) % 10 == 0


def _document(corpus: str, row: dict) -> Document:
    text = row["text"]
    spans = [(s["start"], s["end"], _label(corpus, s["label"], text[s["start"] : s["end"]])) for s in row["spans"]]
    return document(text, spans)


def _label(corpus: str, label: str, value: str) -> int:
    if label == "PARTY":
        return NOT_PERSON if _BODY.search(value) else PERSON | ORG
    if corpus.startswith("multiconer") and label in ("LOC", "ORG"):  # labelled automatically, common nouns too
        return _LABELS[label] | NONE
    return _LABELS.get(label, NONE)
