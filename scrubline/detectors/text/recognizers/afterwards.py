"""Values that come before their cue: "4417229 is my account number", "412556087 (SSN)"."""

import re

from scrubline.detectors.text.rules import Candidate, Rule

_VALUE_BEFORE = re.compile(
    rb"(?<![^\s(\"'])(\d[\d -]{2,20}\d|[^\s\"']{4,64})[\"']?(?: (?:is|was) (?:my|his|her|your|our)(?: new| old)? | \()$"
)
_CUE_ENDS = re.compile(rb"(?i)(?: (?:number|no|id|address|code))?(?:[).,;!\n\0]|$| (?:and|if|for|but|so|by)\b)")
_CUES = {
    "PHONE": "phone|mobile|cell|whatsapp|number",
    "SSN": "ssn|social security",
    "AADHAAR": "aadhaar|aadhar",
    "PASSPORT": "passport",
    "DRIVING_LICENCE": "driv{er's,ers,ing} licen{s,c}e",
    "BANK_ACCOUNT": "account number|bank account",
    "MEDICAL_RECORD": "mrn|medical record",
    "WALLET": "wallet|{bitcoin,litecoin,ethereum,btc,eth} address",
    "PASSWORD": "password|passcode",
    "PIN": "pin",
    "SECRET": "api key|access token",
}


def _takes_value_before(candidate: Candidate) -> bool:
    before = _VALUE_BEFORE.search(candidate.view.data, max(candidate.start - 84, 0), candidate.start)
    if not before or not candidate.precedes(_CUE_ENDS):
        return False
    candidate.start, candidate.end = before.span(1)
    is_number = candidate.value.replace("-", "").replace(" ", "").isdigit()
    return len(candidate.digits) >= 4 if is_number else bool(candidate.digits) and len(candidate.value) >= 6


RULES = [Rule(label, cues=cues, check=_takes_value_before, score=0.65) for label, cues in _CUES.items()]
