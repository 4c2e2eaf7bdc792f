"""The built-in rules, one family to a file."""

from scrubline.detectors.text.recognizers import (
    addresses,
    afterwards,
    biometric,
    coordinates,
    credentials,
    dates,
    documents,
    india,
    names,
    network,
    online,
    payment,
    phones,
    places,
    records,
    sensitive,
    tokens,
    us_uk,
    world,
)

_FAMILIES = (
    addresses, afterwards, biometric, coordinates, credentials, dates, documents, india, names, network, online,
    payment, phones, places, records, sensitive, tokens, us_uk, world,
)  # fmt: skip
RULES = [rule for family in _FAMILIES for rule in family.RULES]
