"""How the tagger reads each character: what kind it is, and the plain lower-case character that it stands for."""

import unicodedata
from functools import cache

import numpy as np

LOWER, UPPER, DIGIT, DEVANAGARI, ACCENTED, NEWLINE, IGNORED = (1 << bit for bit in range(7))
IN_WORD = LOWER | UPPER | DIGIT | DEVANAGARI | ACCENTED
EDGE = "\ufdd0"  # a noncharacter, read as a word that marks a document's ends

# Latin, Devanagari, punctuation, ligatures and full-width forms. Anything else reads as a symbol.
_READ = (range(0x370), range(0x900, 0x980), range(0x1E00, 0x1F00), range(0x2000, 0x2070), range(0xFB00, 0xFB07),
         range(0xFE00, 0xFE10), range(0xFEFF, 0xFF5F))  # fmt: skip
_SYMBOL = "*"
_ALIKE = dict(zip("‘’ʼ´`“”„«»‐‑‒–—―…।॥łøđıħँ", "'''''\"\"\"\"\"------...lodihं", strict=True))
_NUKTA = "\u093c"  # writers of Hindi put it in or leave it out as they like


@cache
def tables() -> tuple[np.ndarray, np.ndarray]:
    """Kinds and plain forms, by code point. The last entry serves every code point above it."""
    kinds = np.zeros(0x10000, np.uint8)
    plain = np.full(0x10000, ord(_SYMBOL), np.uint32)
    for block in _READ:
        for point in block:
            kinds[point], character = _read(chr(point))
            plain[point] = ord(character)
    kinds[ord(EDGE)], plain[ord(EDGE)] = DIGIT, ord(EDGE)
    return kinds, plain


def _read(character: str) -> tuple[int, str]:
    category = unicodedata.category(character)
    base = unicodedata.normalize("NFKD", character)[0].lower()
    base = _ALIKE.get(character, _ALIKE.get(base, base))
    if character in "\n\r\v\f\x85\u2028\u2029":
        return NEWLINE, "\n"
    if category == "Nd":
        return DIGIT, "0"
    if "\u0900" <= character <= "\u097f" and category[0] in "LM" and character != _NUKTA:
        return DEVANAGARI, base
    if category in ("Mn", "Cf"):
        return IGNORED, _SYMBOL
    if category in ("Ll", "Lu", "Lt"):
        return (LOWER if category == "Ll" else UPPER) | (0 if character.isascii() else ACCENTED), base
    return 0, base if base.isascii() and not base.isalnum() else _SYMBOL
