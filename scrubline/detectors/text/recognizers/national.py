"""What the recognisers of national numbers share.

A number is found in up to three ways. A shape that nothing else has, or one that passes its checksum, counts anywhere.
A plainer shape counts near a cue. Any code at all counts directly after a cue, since a mistyped number is still private.
"""

import re

from scrubline.detectors.text.presidio import verdict
from scrubline.detectors.text.rules import Candidate, Check, Rule, token


def _passes(candidate: Candidate, validator: str, *, proven: bool) -> bool:
    if not candidate.is_personal():
        return False
    if not validator:
        return True
    outcome = verdict(validator, re.sub(r"(?<=[\dA-Z])[ .:-](?=\d)", "", candidate.value.upper()))
    return outcome is True or (outcome is None and not proven)


def _check(validator: str, *, proven: bool = False) -> Check:
    return lambda candidate: _passes(candidate, validator, proven=proven)


def anywhere(label: str, pattern: str, validator: str = "", *, proven: bool = False) -> Rule:
    """`validator` names one of Presidio's, which must not rule the value out or, if `proven`, must confirm it."""
    return Rule(label, token(pattern), check=_check(validator, proven=proven), score=0.84 if validator else 0.75)


def near(label: str, cues: str, pattern: str, validator: str = "") -> Rule:
    return Rule(label, token(pattern), cues, reach=60, check=_check(validator), score=0.87)
