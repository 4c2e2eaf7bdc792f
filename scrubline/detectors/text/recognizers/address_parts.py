"""The pieces of a postal address, and how a street grows into the whole of one."""

import re

from scrubline.detectors.text.rules import Candidate

NUMBER = r"(?:[A-Z]-)?\d{1,6}[A-Za-z]?(?:[/-]\d{1,4}[A-Za-z]?){0,2}"
WORD = r"(?:[A-Z][A-Za-z'-]*[A-Za-z]|(?:St|Dr|Mt|Ft|Jr)\.|(?:[A-Z]\.){1,3}|[NSEW]|\d{1,3}(?:st|nd|rd|th))"
PARTICLE = r"(?:de|del|della|dei|di|da|do|dos|das|du|des|la|le|les|los|las|van|von|der|den|am|an|upon|on|nad|e|y)"
UNIT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|block|plot|house|h\.|door|shop|gali|ward"
    r"|studio|level|piso|appartamento"
    r"|sector|phase|tower)\.? ?(?i:no\.? ?|# ?)?[ -]?(?:[A-Z]-?)?\d[\dA-Za-z/-]{0,8}|(?i:apt|apartment|suite|unit|flat"
    r"|block)\.? [A-Z]\b|# ?\d+[A-Za-z]?|\d{1,2}(?:st|nd|rd|th) (?i:floor|cross|main|block|stage|phase))"
)
UK_POSTCODE = r"[A-PR-UWYZ][A-HK-Y]?\d[\dA-HJKMNPR-Y]? ?\d[ABD-HJLNP-UW-Z]{2}"
CANADIAN_POSTCODE = r"[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d"
POSTCODE = (
    rf"(?:{UK_POSTCODE}|{CANADIAN_POSTCODE}|\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}|\d{{3}} \d{{2,3}}"
    rf"|\d\d-\d{{3}}|\d{{4}} ?[A-Z]{{2}}|\d{{4,6}})"
)
TOWN = rf"{WORD}\b(?: (?:{PARTICLE} ){{0,2}}{WORD}\b){{0,3}}(?: \([A-Z]\w{{0,12}}\))?"

# Growing reads a few dozen characters at a time, with bounded repeats.
_SEPARATOR = re.compile(rb"\.?(?:[ \t]{0,3},?[ \t]{0,3}\r?\n(?:\r?\n)?[ \t>?*#/,]{0,12}|, ?| - |-| {1,2})")
_COMPONENT = re.compile(
    rf"(?P<unit>{UNIT}\b)|(?P<postcode>(?i:pin(?: ?code)?[ :-]{{1,3}})?{POSTCODE}\b(?![ .-]\d{{2}}|[:,/]\d))"
    rf"|(?P<town>(?:(?i:near|opp\.?|behind) )?{TOWN})".encode()
)
_NOT_A_TOWN = re.compile(
    rb"(?:The|This|That|It|We|He|She|They|You|Please|If|In|On|And|But|For|Call|Tel|Phone|Mobile|Fax|Email|E-mail|Open"
    rb"|Thanks|Regards|Mr|Mrs|Ms|Dr|My|Our|His|Her|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|DOB|SSN|MRN)\b"
)
_LEAD = re.compile(
    rf"(?:\b{UNIT},? (?:{TOWN}, ){{0,2}}|(?<![\w.,$/:-]){NUMBER},? "
    rf"|\b(?:[HD]\. ?)?No\.? ?|\b(?:Unit|Flat) )$".encode()
)


def grow_right(candidate: Candidate) -> bool:
    """Takes in flats, towns and a postcode. Towns on other lines count only if a flat or postcode follows them."""
    data, at, is_tentative, is_confirmed, has_postcode = candidate.view.data, candidate.end, False, False, False
    for _ in range(8):
        gap = _SEPARATOR.match(data, at)
        component = gap and _COMPONENT.match(data, gap.end(), gap.end() + 80)
        if not gap or not component or _NOT_A_TOWN.match(data, gap.end()) or data.startswith(b":", component.end()):
            break
        starts_anew = b"\n" in gap[0] or gap[0] == b". "
        if has_postcode and (component.lastgroup != "town" or starts_anew):
            break
        is_year = re.fullmatch(rb"(?:19|20)\d\d", component[0]) and not re.search(rb"[A-Z]{2} ?$", data[at - 3 : at])
        if is_year:
            break
        at = component.end()
        if component.lastgroup == "town":
            is_tentative = is_tentative or starts_anew
        else:
            is_tentative, is_confirmed = False, True
            has_postcode = component.lastgroup == "postcode"
        if not is_tentative:
            candidate.end = at
    return is_confirmed


def grow(candidate: Candidate) -> bool:
    """Whether a flat or a postcode confirms that this is an address."""
    for _ in range(2):
        if lead := _LEAD.search(candidate.view.data, max(candidate.start - 70, 0), candidate.start):
            candidate.start = lead.start()
    return grow_right(candidate) or re.match(UNIT, candidate.value) is not None
