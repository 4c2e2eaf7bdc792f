"""Keys and tokens that are known by their own shape."""

import re

from scrubline.detectors.text.recognizers.credentials import looks_random
from scrubline.detectors.text.rules import Candidate, Rule

# Each issuer's prefix. What follows must look generated, so lengths that change need no update here.
_PREFIXES = (
    r"gh[pousr]_|github_pat_|gl(?:pat|ptt|rt|dt|sa)[-_]|xox[abeprs][-.]|xapp-|[spr]k_(?:live|test)_|whsec_|sk-|AIza"
    r"|ya29\.|GOCSPX-|hf_|r8_|gsk_|xai-|pplx-|nvapi-|npm_|pypi-|rubygems_|dckr_pat_|do[por]_v1_|shp(?:at|ca|pa|ss)_"
    r"|SG\.|key-|sq0(?:atp|csp)-|EAAA|dapi|hv[sb]\.|lin_api_|ntn_|secret_|PMAK-|ATATT|sntry[su]_|sbp_|tskey-|figd_"
    r"|xkeysib-|NRAK-|rzp_(?:live|test)_|dp\.(?:pt|st)\.|pul-|AGE-SECRET-KEY-|xprv|lsv2_|pcsk_|glc_"
)
_BASE64_LINE = r"[A-Za-z0-9+/=]"
_KEY_BODY = (
    r"-----? ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-----?[\s\"'+,]*"
    rf"((?:[A-Z][\w-]+: [^\n]*\s+)*{_BASE64_LINE}{{8,}}"
    rf"(?:(?:\s+{_BASE64_LINE}+)*?\s*-----? ?END|(?:[ \t]*\r?\n\s*{_BASE64_LINE}{{16,}})*))"
)
_KEY_END = re.compile(r"\s*-+ ?END$")


def _is_generated(candidate: Candidate) -> bool:
    candidate.end = candidate.start + len(candidate.value.rstrip("."))
    value = candidate.value
    is_slug = re.fullmatch(r"[a-z]+(?:[_.-](?:[a-z]+\d?|\d{1,4}))+", value)
    has_long_run = re.search(r"[A-Za-z0-9]{22}", value) and len(set(value[-20:])) > 4
    has_digits = len(candidate.digits) > 3 and not value.startswith(("key", "sec"))
    return bool(has_long_run) or (not is_slug and (looks_random(value) or has_digits))


def _key_body(candidate: Candidate) -> bool:
    """The armour stays, so that a reader still sees what stood there."""
    if end := _KEY_END.search(candidate.value[-40:]):
        candidate.end -= len(end[0])
    return True


def _is_in_key(candidate: Candidate) -> bool:
    data, start = candidate.view.data, max(candidate.start - 8000, 0)
    begin = data.rfind(b"BEGIN ", start, candidate.start)
    return begin >= 0 and b"PRIVATE KEY" in data[begin : begin + 40] and b"-END " not in data[begin : candidate.start]


RULES = [
    Rule("SECRET", rf"\b(?:{_PREFIXES})[A-Za-z0-9_-]{{14}}[A-Za-z0-9_.-]*=*", check=_is_generated, score=0.96),
    Rule("SECRET", r"\b(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|\bSK[0-9a-f]{32}\b|\b[0-9a-f]{32}-us\d\d?\b", score=0.96),
    Rule("SECRET", r"\beyJ[\w-]{6,}\.[\w-]{2,}\.[\w.-]*[\w-]|\beyJ[\w-]{6,}\.eyJ[\w-]+", score=0.96),  # JSON web tokens
    Rule("SECRET", r"(?:\b|bot)(\d{8,10}:AA[\w-]{30,})", score=0.96),  # Telegram
    Rule("SECRET", r"\b[MNO][DTjz][\w-]{21,26}\.[\w-]{6}\.[\w-]{27,}", check=_is_generated),  # Discord
    Rule(
        "SECRET",
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    ),
    Rule("SECRET", r"[ \t]+([\w+/.~-]{12,}=*)", "bearer", check=_is_generated, score=0.9),
    Rule(
        "SECRET",
        r"""["']?[:=, ]+["']?(?i:basic|token|bot|apikey|digest) ([\w+/.~-]{8,}=*)""",
        "authorization",
        check=lambda candidate: not re.fullmatch(r"[A-Z_]+|[a-z_-]+", candidate.value),
        score=0.9,
    ),
    Rule(
        "PASSWORD",
        r"\$(?:2[abxy]?\$\d\d|argon2(?:id|i|d)|[156y]|apr1|pbkdf2[\w-]*|scrypt)\$[\w./+=,$-]{20,}",
        score=0.96,
    ),
    Rule("PRIVATE_KEY", _KEY_BODY, check=_key_body, score=1.0),
    # A key that a program builds from one string for each line, or that is quoted or commented out.
    Rule(
        "PRIVATE_KEY",
        rf"""(?m)(?:["']|^[#>/* ]+)({_BASE64_LINE}{{40,}}|{_BASE64_LINE}{{2,}}=)(?:\s*["']|$)""",
        check=_is_in_key,
        score=1.0,
    ),
    Rule(
        "PRIVATE_KEY",
        rf": \d+\s+({_BASE64_LINE}{{16,}}(?:\s+{_BASE64_LINE}{{16,}}|\s+\w+=+)*)",
        "private lines",
        score=1.0,
    ),
]
