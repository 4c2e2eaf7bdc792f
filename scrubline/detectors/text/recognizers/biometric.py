"""Labelled biometric templates and identifiers, and pictures inlined as data URIs."""

import re

from scrubline.detectors.text.rules import LINK, Candidate, Rule, labelled

_TRAIT = (
    "{finger print,thumb print,finger,palm print,palm,palm vein,iris,retina,retinal,face,face id,facial,voice"
    ",voice print,biometric,gait,dna}"
)
_RECORD = (
    "{template,hash,embedding,encoding,vector,descriptor,minutiae,code,id,identifier,scan,data,print,profile"
    ",signature,sample,record,ref}"
)
_CUES = f"{_TRAIT} {_RECORD}|voiceprint|faceprint|minutiae|biometrics"
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"

# Possessive throughout, so nothing is read twice. The payload may be wrapped, or escaped for a URL, HTML or JSON.
_DATA_URI = re.compile(
    r"data(?::|%3A)image(?:\\?/|%2F)[\w.+%-]{2,20}+(?:;(?!base64)[\w=.+-]{1,60}+){0,3}(?:;|%3B)base64(?:,|%2C) ?"
    r"((?:[A-Z0-9+/]++|\\/|%2[BF]|%0[AD]|\\u002[BF]|&\#(?:43|47|10|13|x2[BF]);"
    r"|(?:(?<=[A-Z0-9+/]{32})|(?<=,))(?:\r?\n|(?:\\r)?\\n)[ \t]*+"
    r"(?=[A-Z0-9+/]{20}|[A-Z0-9+/]*+[=\"')]))++(?:=|%3D|\\u003D){0,2})",
    re.IGNORECASE,
)
_OF_A_KEY = re.compile(rb"(?i)key|cert|ssh|pgp|gpg|sha|md5|tls|ssl|build|file")


def without_inline_images(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text with each picture's bytes blanked, so that nothing else reads them, and where they were."""
    if "ase64" not in text and "ASE64" not in text:
        return text, []
    spans = [match.span(1) for match in _DATA_URI.finditer(text)]
    pieces: list[str] = []
    at = 0
    for start, end in spans:
        pieces += text[at:start], " " * (end - start)
        at = end
    return "".join([*pieces, text[at:]]), spans


def _is_encoded(candidate: Candidate) -> bool:
    value = candidate.value
    return bool(candidate.digits) or value.endswith("=") or sum(map(str.isupper, value)) > 3


RULES = [
    labelled("BIOMETRIC", _CUES),
    Rule("BIOMETRIC", LINK + r"([A-Za-z0-9+/_:-]{12,}=*)", _CUES, check=_is_encoded, score=0.9),
    Rule("BIOMETRIC", LINK + rf"({_NUMBER}(?:,\s*{_NUMBER}){{2,}})(?:,\s*-?)?", _CUES, score=0.9),
    # The bare word also names the hash of a certificate or a key, which has colons or a prefix.
    Rule(
        "BIOMETRIC",
        LINK + r"([A-Za-z0-9+/]{16,}=*|[A-Z]{2,4}-\d[\d-]{3,})(?:[^\w:]|$)",
        "finger print|thumb print",
        check=lambda candidate: _is_encoded(candidate) and not candidate.follows(_OF_A_KEY, 40),
    ),
]
