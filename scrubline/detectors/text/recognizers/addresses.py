"""Postal addresses. A rule finds the street, box or flat, and the address grows outwards from there."""

import re

from scrubline.detectors.text.recognizers.places import US_STATES
from scrubline.detectors.text.rules import LINK, Candidate, Rule, token

_NUMBER = r"(?:[A-Z]-)?\d{1,6}[A-Za-z]?(?:[/-]\d{1,4}[A-Za-z]?){0,2}"
_WORD = r"(?:[A-Z][A-Za-z'-]*[A-Za-z]|(?:St|Dr|Mt|Ft|Jr)\.|(?:[A-Z]\.){1,3}|[NSEW]|\d{1,3}(?:st|nd|rd|th))"
_PARTICLE = r"(?:de|del|della|dei|di|da|do|dos|das|du|des|la|le|les|los|las|van|von|der|den|am|an|upon|on|nad|e|y)"
_STREET_TYPES = "Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Drive|Terrace|Crescent|Parkway|Pkwy|Highway|Hwy|Marg"
# These are ordinary words too, so more of the address must follow, or a cue must precede.
_DOUBTFUL_TYPES = (
    "Way|Court|Ct|Place|Pl|Close|Circle|Cir|Square|Sq|Trail|Trl|Dr|Row|Walk|Grove|Gardens|Hill|Park|Plaza|Mews|Loop|Pike"
    "|Alley|Green|Rise|View|Parade|Quay|Wharf|Heights|Ridge|Run|Path|Pass|Point|Crossing|Turnpike|Ter|Cres|Av|Broadway|Cove"
)
_INDIAN_TYPES = "Nagar|Colony|Layout|Enclave|Vihar|Bagh|Chowk|Gali|Salai|Society|Apartments?|Residency|Towers?|Cross|Peth|Mohalla"
_TYPE_FIRST = (
    r"[Rr]ue|Avenue|avenue|[Bb]oulevard|[Cc]hemin|[Aa]llee|[Ii]mpasse|[Qq]uai|Via|Viale|Vicolo|Piazza|Corso|Strada|Largo|Calle"
    r"|C/|Carrer|Carrera|Avenida|Avda\.?|Av\.|Paseo|Camino|Rua|Travessa|Praca|Estrada|Alameda|[Uu]l\.|[Uu]lica|Jalan|Jl\."
)
_TYPE_JOINED = (
    r"(?:stra(?:ss|s)e|str\.|weg|gasse|platz|allee|damm|straat|laan|gracht|plein|kade|gatan|vagen|gata|vegen|veien|vej|gade"
    r"|strade|katu|tie|kuja|polku|braut|vegur)"
)
_TYPE_APART = r"(?:Stra(?:ss|s)e|Str\.|Weg|Platz|Allee|utca|ut|u\.|ter|krt\.|rkp\.|[Gg]ate|vei|tee|Caddesi|Sokak|Cad\.|Sok\.)"
_UNIT = (
    r"(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|bldg|building|block|plot|house|h\.|door|shop|sector|phase|tower)"
    r"\.? ?(?i:no\.? ?|# ?)?[ -]?(?:[A-Z]-?)?\d[\dA-Za-z/-]{0,8}|(?i:apt|apartment|suite|unit|flat|block)\.? [A-Z]\b|# ?\d+[A-Za-z]?"
    r"|\d{1,2}(?:st|nd|rd|th) (?i:floor|cross|main|block|stage|phase))"
)
_UK_POSTCODE = r"[A-PR-UWYZ][A-HK-Y]?\d[\dA-HJKMNPR-Y]? ?\d[ABD-HJLNP-UW-Z]{2}"
_CANADIAN_POSTCODE = r"[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d"
_POSTCODE = rf"(?:{_UK_POSTCODE}|{_CANADIAN_POSTCODE}|\d{{5}}-\d{{3,4}}|\d{{4}}-\d{{3}}|\d{{3}} \d{{2,3}}|\d\d-\d{{3}}|\d{{4}} ?[A-Z]{{2}}|\d{{4,6}})"
_DIRECTION = r"(?: (?:[NS][EW]|[NSEW]|North|South|East|West)\b)?"

# Growing reads a few dozen characters at a time, with bounded repeats.
_SEPARATOR = re.compile(rb"\.?(?:[ \t]{0,3},?[ \t]{0,3}\r?\n(?:\r?\n)?[ \t>?*#/,]{0,12}|, ?| - |-| {1,2})")
_TOWN = rf"{_WORD}\b(?: (?:{_PARTICLE} ){{0,2}}{_WORD}\b){{0,3}}(?: \([A-Z]\w{{0,12}}\))?"
_COMPONENT = re.compile(
    rf"(?P<unit>{_UNIT}\b)|(?P<postcode>(?i:pin(?: ?code)?[ :-]{{1,3}})?{_POSTCODE}\b(?![ .-]\d{{2}}|[:,/]\d))"
    rf"|(?P<town>(?:(?i:near|opp\.?|behind) )?{_TOWN})".encode()
)
_NOT_A_TOWN = re.compile(
    rb"(?:The|This|That|It|We|He|She|They|You|Please|If|In|On|And|But|For|Call|Tel|Phone|Mobile|Fax|Email|E-mail|Open|Thanks"
    rb"|Regards|Mr|Mrs|Ms|Dr|My|Our|His|Her|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|DOB|SSN|MRN)\b"
)
_LEAD = re.compile(
    rf"(?:\b{_UNIT},? (?:{_TOWN}, ){{0,2}}|(?<![\w.,$/:-]){_NUMBER},? |\b(?:[HD]\. ?)?No\.? ?|\b(?:Unit|Flat) )$".encode()
)
_INTRODUCED = re.compile(rb"(?i)\b(?:at|to|on|address|from|of|is|in)\W{1,3}$")
_HOW_MANY = re.compile(r"\b(?:The|A|An|To|Of|For|And|In|On|Best|Ways|Hard|Wall|Wheel|Test|Google|Flash|USB|SSD|GB|TB|Supreme|High)\b(?! St)")


def _grow_right(candidate: Candidate) -> bool:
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


def _grow(candidate: Candidate) -> bool:
    """Whether a flat or a postcode confirms that this is an address."""
    for _ in range(2):
        if lead := _LEAD.search(candidate.view.data, max(candidate.start - 70, 0), candidate.start):
            candidate.start = lead.start()
    return _grow_right(candidate) or re.match(_UNIT, candidate.value) is not None


def _is_street(candidate: Candidate) -> bool:
    is_count = _HOW_MANY.search(candidate.value) or re.match(r"(?:19|20)\d\d ", candidate.value)
    is_introduced = candidate.follows(_INTRODUCED) and not _HOW_MANY.search(candidate.value)
    return _grow(candidate) or not is_count or is_introduced


def _is_introduced_street(candidate: Candidate) -> bool:
    is_introduced = candidate.follows(_INTRODUCED) and not _HOW_MANY.search(candidate.value)
    has_town = candidate.precedes(_COMMA_AND_TOWN) and not _HOW_MANY.search(candidate.value)
    return _grow(candidate) or is_introduced or has_town


def _always(candidate: Candidate) -> bool:
    _grow(candidate)
    return True


def _is_lower_case_street(candidate: Candidate) -> bool:
    if re.search(r"\b(?:the|a|an|of|on|in|to|and|or|per|minutes?|mins?|hours?|miles?|km|feet|years?|way)\b", candidate.value):
        return False
    is_introduced = candidate.follows(_INTRODUCED)
    if tail := _LOWER_CASE_TAIL.match(candidate.view.data, candidate.end, candidate.end + 80):
        candidate.end = tail.end()
    return is_introduced or tail is not None


def _is_after_cue(candidate: Candidate) -> bool:
    is_verb = candidate.link == b" " and candidate.follows(_ADDRESS_AS_VERB)
    is_confirmed = _grow(candidate)
    has_number = re.search(r"(?<![\w-])(?:[A-Z]-)?\d", candidate.value) and re.search(r"[a-z]{2}|[A-Z]{4}", candidate.value)
    return is_confirmed or (bool(has_number) and not is_verb and not candidate.follows(_OTHER_ADDRESS))


_ADDRESS_AS_VERB = re.compile(rb"(?i)(?:to|will|can|that|we) address $|(?:live|living|located|staying) on $|(?:ship|deliver) to $")
_OTHER_ADDRESS = re.compile(rb"(?i)\b(?:ip|mac|mail|email|web|memory|wallet|base|server)\W?addr\w*\W+(?:is )?$")
_COMMA_AND_TOWN = re.compile(rb", [A-Z][a-z]+(?: [A-Z][a-z]+)?(?:[,.\n]|$)")
_LOWER_CASE_TAIL = re.compile(rf"(?i)(?:,? {_UNIT})?(?:,? [a-z]{{2,20}}){{1,3}},? (?:\d{{5,6}}|{_UK_POSTCODE})\b|,? {_UNIT}".encode())
_NAMED = rf"(?:(?:{_PARTICLE} |[dl]')*{_WORD} ?){{1,5}}"
_FOREIGN_STREET = rf"(?:{_NUMBER},? ){{0,2}}{_WORD}(?: (?:{_WORD}|[a-z]{{1,12}}\.?)){{0,4}}"
_CUES = (
    "address|addr|{live,lives,lived,living,reside,resides,residing,located,staying} {at,on}|resident of|r/o|{ship,deliver} to"
    "|adresse|anschrift|dirección|indirizzo|endereço"
)
_POSTCODE_CUES = "zip|zip code|post code|postal code|pin code|plz|cep|code postal|eircode|पिन कोड|पिनकोड"

RULES = [
    Rule("ADDRESS", rf"\b{_NUMBER},? (?:{_WORD} ){{1,4}}(?:{_STREET_TYPES}|{_STREET_TYPES.upper()}|street|road|avenue)\b{_DIRECTION}",
         check=_is_street),
    Rule("ADDRESS", rf"\b{_NUMBER},? (?:{_WORD} ){{1,3}}(?:{_DOUBTFUL_TYPES}|{_DOUBTFUL_TYPES.upper()})\b{_DIRECTION}|\b\d+ Broadway\b",
         check=_is_introduced_street, score=0.7),
    Rule("ADDRESS", rf"\b{_NUMBER}(?: {_WORD}){{2,5}}(?: \d{{1,4}})?,\s+(?:{_WORD},? ){{1,3}}(?:{US_STATES}) \d{{5}}(?:-\d{{4}})?\b"),
    Rule("ADDRESS", rf"\b{_NUMBER},? (?:{_WORD},? ){{1,5}}(?:{_INDIAN_TYPES})\b", check=_is_introduced_street),
    Rule("ADDRESS", rf"\b{_NUMBER} (?:[a-z]+ |\d+(?:st|nd|rd|th) ){{1,3}}(?:{_STREET_TYPES.lower()}|close|court)\b", check=_is_lower_case_street),
    Rule("ADDRESS", rf"\b(?:{_TYPE_FIRST}) {_NAMED}(?:, ?)?(?i:n[\xb0o.]+ ?)?\d{{1,4}}[A-Za-z]?(?:/\d+)?\b",
         check=lambda candidate: _grow(candidate) or not candidate.value.startswith(("Av", "av", "Bo", "Via")) or "," not in candidate.value),
    Rule("ADDRESS", rf"\b{_NUMBER}(?: bis| ter)?,? (?:{_TYPE_FIRST}|place) (?:{_PARTICLE} |[dl]')*(?:{_WORD}|[a-z]+ {_WORD})", check=_always),
    Rule("ADDRESS", rf"\b(?:[A-Z][A-Za-z-]{{2,}}{_TYPE_JOINED}|(?:{_WORD} ){{1,2}}(?:[a-z]+ )?{_TYPE_APART}) ?\d{{1,3}}[A-Za-z]?\b",
         check=_is_introduced_street),
    Rule("ADDRESS", r"(?i)\b(?:p\.? ?o\.? ?box|post office box|postfach|postbus|private bag|gpo box|apartado)(?: no\.?)? #?\d+\b", check=_always),
    Rule("ADDRESS", r"(?i)\b(?:(?:psc|unit|cmr) \d+,? box \d+|us(?:s|ns|nv|cgc) \w+)[,\s>]+[adf]po,? a[aep] \d{5}\b"),
    Rule("ADDRESS", rf"\b{_FOREIGN_STREET}(?: {_NUMBER})?\.?,?\s[\s>?]*(?:Apt|Suite|Apartment)\.? \d+\b",
         check=lambda candidate: len(re.findall(r"\d+", candidate.value)) > 1 and _always(candidate)),
    Rule("ADDRESS", rf"\b(?i:(?:flat|plot|apt\.?|apartment) #?|(?:flat|plot|house|h|door|d)\.? ?no\.?:? ?)[A-Z]?{_NUMBER},? (?:{_UNIT}|{_WORD})",
         check=lambda candidate: _grow_right(candidate) or "," in candidate.value),
    Rule("ADDRESS", rf"(?i: is| was| to| with)?\s?:?\s+((?:{_UNIT},? )?(?:{_NUMBER},? ){{0,2}}{_TOWN}"
         rf"(?:(?: [a-z]{{1,12}}\.?)?,? {_NUMBER}\b)?)", _CUES,
         check=_is_after_cue, score=0.7),
    Rule("ADDRESS", r"[ :\x80]{1,12}?(\d[\d/A-Z-]*,(?: ?[\x80\d][\x80\d -]*,){1,5}[\x80 -]*(?:\d{6})?)", "पता|निवासी|मकान"),
    Rule("POSTCODE", rf"[a-z],? (?:{US_STATES}),? (\d{{5}}(?:-\d{{4}})?)\b",
         check=lambda candidate: candidate.is_whole() and candidate.follows(_TOWN_AND_STATE)),
    Rule("POSTCODE", token(rf"[A-PR-UWYZ][A-HK-Y]?\d[\dA-HJKMNPR-Y]? \d[ABD-HJLNP-UW-Z]{{2}}|[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d"),
         check=lambda candidate: not re.search(r"\d(?:GB|TB|HP|WD|ST|ND|RD|TH)$", candidate.value), score=0.7),
    Rule("POSTCODE", rf"{LINK}((?i:{_UK_POSTCODE}|{_CANADIAN_POSTCODE})|{_POSTCODE}|[A-Z]\d\d ?[A-Z\d]{{4}}|\d{{3}}-\d{{4}})\b",
         _POSTCODE_CUES, score=0.9),
    Rule("POSTCODE", r",? ?-? ?([1-8]\d\d ?\d{3})\b",
         "delhi|mumbai|pune|bengaluru|bangalore|chennai|kolkata|hyderabad|ahmedabad|jaipur|lucknow|kochi|noida|gurugram|gurgaon"
         "|chandigarh|indore|bhopal|patna|nagpur|surat|thane|coimbatore|maharashtra|karnataka|kerala|gujarat|tamil nadu|pradesh"
         "|rajasthan|telangana|bengal|bihar|punjab|haryana|odisha|assam|india", check=Candidate.is_whole),
]  # fmt: skip
_TOWN_AND_STATE = re.compile(rb"[A-Z][a-z]+(?:, [A-Z]{2}| (?!ID|OR|IN|OK|PR)[A-Z]{2}),? $")
