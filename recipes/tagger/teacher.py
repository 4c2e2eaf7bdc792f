"""What spaCy's `en_core_web_lg` contributes: its word vectors, and labels for the web pages where they look safe."""

import re
from functools import cache
from typing import Any

import numpy as np

from recipes.tagger.labels import ANYTHING, LOCATION, NONE, NOT_PERSON, ORG, PERSON, Document, document

PAGE_LENGTH = 5000
Entities = list[tuple[int, int, str]]
_WORD = re.compile(r"[^\W\d_]+")
_NAME_SHAPED = re.compile(r"[A-Z][^\W\d_]+(?: [A-Z]\.?)?(?:[ -](?:O['’])?[A-Z][^\W\d_]+){1,2}")
_CAPITALISED = re.compile(r"\b[A-Z][^\W\d_]*")


@cache
def _pipeline() -> Any:
    import spacy

    return spacy.load("en_core_web_lg", exclude=["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"])


def word_vectors() -> tuple[dict[str, int], np.ndarray]:
    """Each spelling's row, commonest spelling first, and the rows."""
    vocabulary = _pipeline().vocab
    return {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}, vocabulary.vectors.data


def tag_pages(pages: list[str]) -> list[tuple[str, Entities]]:
    openings = (page[:PAGE_LENGTH].rsplit(" ", 1)[0] if len(page) > PAGE_LENGTH else page for page in pages)
    return [
        (tagged.text, [(entity.start_char, entity.end_char, entity.label_) for entity in tagged.ents])
        for tagged in _pipeline().pipe(openings, batch_size=8)
    ]


def trusted_labels(text: str, entities: Entities, first_names: set[str], ordinary: set[str]) -> Document:
    """spaCy calls many brands and headings people, and misses some people, so the name lists must agree with it."""

    def is_full_name(value: str) -> bool:
        words = _WORD.findall(value.lower())
        return bool(_NAME_SHAPED.fullmatch(value)) and words[0] in first_names and not ordinary.issuperset(words)

    people = {text[start:end] for start, end, label in entities if label == "PERSON"}
    name_words = {word for value in people if is_full_name(value.removesuffix("'s")) for word in _WORD.findall(value)}
    in_lower_case = set(_WORD.findall(text))

    def label_of(value: str, said: str) -> int:
        words = _WORD.findall(value)
        lowered = [word.lower() for word in words]
        if words and name_words.issuperset(words) and not ordinary.issuperset(lowered) and "'" not in value:
            return PERSON
        if name_words.intersection(words) or (first_names.intersection(lowered) - in_lower_case - ordinary):
            return {"GPE": LOCATION | PERSON}.get(said, ANYTHING) if len(words) < 4 else ANYTHING
        if ordinary.issuperset(lowered) and not first_names.intersection(lowered):
            return NOT_PERSON if said else NONE | ORG
        if said == "PERSON" or (len(words) == 2 and _NAME_SHAPED.fullmatch(value) and ordinary.isdisjoint(lowered)):
            return ANYTHING
        return {"GPE": LOCATION | ORG, "LOC": LOCATION | NONE, "ORG": ORG | NONE}.get(said, NOT_PERSON)

    spans = []
    tagged = bytearray(len(text))
    for start, end, said in entities:
        if said in ("PERSON", "GPE", "LOC", "ORG", "FAC", "PRODUCT", "WORK_OF_ART", "EVENT", "LAW"):
            spans.append((start, end, label_of(text[start:end], said)))
            tagged[start:end] = b"\1" * (end - start)
    for word in _CAPITALISED.finditer(text):
        lowered = word.group().lower()
        if not tagged[word.start()] and (lowered not in ordinary or word.group() in name_words):
            spans.append((*word.span(), label_of(word.group(), "")))
    return document(text, spans)
