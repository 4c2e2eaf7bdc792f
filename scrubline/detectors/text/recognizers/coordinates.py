"""Positions on the Earth."""

import re

from scrubline.detectors.text.rules import LINK, Candidate, Rule

_DECIMAL = r"[-+]?\d{1,3}\.\d"
_MINUTES = r"""(?: ?\d{1,2}(?:[.,]\d+)? ?['m]?(?: ?\d{1,2}(?:[.,]\d+)? ?(?:"|''|s)?)?)?"""
_ANGLE = rf"\d{{1,3}}(?:[.,]\d+)?(?: ?(?:\xb0|d|deg|degrees){_MINUTES}|(?:[ :]\d\d?(?:\.\d+)?){{1,2}})?"
_CUES = "gps|geo|coordinate{,s}|coords|location|located|position|lat {,l}{on,ng,ong}|latlng|ll|center|point|pin|maps"
_LATITUDE = re.compile(rb"(?i)\blat")
_IN_A_SERIES_BEFORE = re.compile(rb"\d\.\d+[, ]+$|[\d.$]$")
_IN_A_SERIES_AFTER = re.compile(rb", ?-?\d+\.\d{3}| -?\d+\.\d|\.\d|[eE][-+]?\d|%")


def _is_on_earth(candidate: Candidate) -> bool:
    low, high = sorted(abs(float(number)) for number in re.findall(r"\d+\.\d+", candidate.value))
    return low <= 90 and 3 < high <= 180


def _is_lone_pair(candidate: Candidate) -> bool:
    in_series = candidate.follows(_IN_A_SERIES_BEFORE) or candidate.precedes(_IN_A_SERIES_AFTER)
    return not in_series and _is_on_earth(candidate)


def _is_exact(candidate: Candidate) -> bool:
    return len(candidate.digits) >= 6


RULES = [
    Rule(
        "COORDINATES",
        rf"{_DECIMAL}{{4,}}\xb0?(?:, ?|; ?| ?/ ?| -){_DECIMAL}{{4,}}\xb0?",
        check=_is_lone_pair,
        score=0.7,
    ),
    Rule(
        "COORDINATES",
        rf"{_DECIMAL}{{2,}}\xb0?[,;/ ]+{_DECIMAL}{{2,}}\xb0?",
        _CUES,
        reach=24,
        check=_is_on_earth,
        score=0.9,
    ),
    Rule(
        "COORDINATES",
        rf"\b{_ANGLE} ?(?:[NS]|[Nn]orth|[Ss]outh)[,;/ ]*{_ANGLE} ?(?:[EW]|[Ee]ast|[Ww]est)\b",
        check=_is_exact,
        score=0.9,
    ),
    Rule("COORDINATES", rf"\b[NS] ?{_ANGLE}[,;/ ]+[EW] ?{_ANGLE}", check=_is_exact, score=0.9),
    Rule("COORDINATES", r"""\b\d{1,3} ?\xb0 ?\d\d?(?:\.\d+)?'(?: ?\d\d?(?:\.\d+)?(?:"|''))? ?[NSEW]\b""", score=0.9),
    Rule(
        "COORDINATES",
        rf"{LINK}({_DECIMAL}{{2,}}(?:\xb0? ?[NSEW]\b)?)",
        "lat|lon|lng|*latitude|*longitude|mlat|mlon",
        score=0.9,
    ),
    Rule(
        "COORDINATES",
        rf"{LINK}({_DECIMAL}{{2,}}(?:\xb0? ?[EW]\b)?)",
        "long",
        check=lambda candidate: candidate.follows(_LATITUDE, 48),
    ),
    Rule(
        "COORDINATES",
        r"\b[2-9CFGHJMPQRVWX]{4}(?:[2-9CFGHJMPQRVWX]{4})?\+[2-9CFGHJMPQRVWX]{2,3}\b",  # plus codes
        check=lambda candidate: not candidate.value.replace("+", "").isdigit(),
    ),
    Rule("COORDINATES", r"(?:^|[\s(])///([a-z]{3,}\.[a-z]{3,}\.[a-z]{3,})\b"),  # what3words
    Rule(
        "COORDINATES", r"\b\d\d?[C-X] ?(?:[A-Z]{2} ?\d{4,5} ?\d{4,5}|\d{6}(?: ?m?E)? \d{7}(?: ?m?N)?)\b"
    ),  # MGRS and UTM
    Rule("COORDINATES", LINK + r"([0-9b-hjkmnp-z]{6,12})\b", "geohash", check=lambda candidate: candidate.digits),
    Rule("COORDINATES", LINK + r"([HNOST][A-Z] ?\d{3,5} ?\d{3,5})\b", "grid {ref,reference}"),
]
