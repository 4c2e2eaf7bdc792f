"""What the recognisers of national numbers share.

A number is found in up to three ways. A shape that nothing else has, or one that passes its checksum, counts anywhere.
A plainer shape counts near a cue. Any code counts directly after a cue, since a mistyped number is still private.
"""

import re
from functools import partial

from scrubline.detectors.text.presidio import verdict
from scrubline.detectors.text.rules import Candidate, Rule, token

_GROUP_BEFORE, _GROUP_AFTER = re.compile(rb"(?:\b\d{4} |\+)$"), re.compile(rb" \d{4}\b")


def _is_in_longer_number(candidate: Candidate) -> bool:
    is_grouped = re.fullmatch(r"\d{12}|\d{4} [\d ]+", candidate.value)
    return bool(is_grouped) and (candidate.follows(_GROUP_BEFORE) or candidate.precedes(_GROUP_AFTER))


def _passes(validator: str, candidate: Candidate) -> bool:
    if not candidate.is_personal() or (candidate.cue_end < 0 and _is_in_longer_number(candidate)):
        return False
    return not validator or verdict(validator, re.sub(r"[ .-]", "", candidate.value.upper())) is not False


def anywhere(label: str, pattern: str, validator: str = "") -> Rule:
    """`validator` names one of Presidio's, which must not rule the value out."""
    return Rule(label, token(pattern), check=partial(_passes, validator), score=0.84 if validator else 0.75)


def near(label: str, cues: str, pattern: str, validator: str = "") -> Rule:
    return Rule(label, token(pattern), cues, reach=60, check=partial(_passes, validator), score=0.87)
