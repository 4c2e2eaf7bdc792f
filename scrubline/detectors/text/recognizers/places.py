"""Which places and organisations say something about a person."""

from collections.abc import Callable

from scrubline.detectors.text.recognizers.vocabulary import terms
from scrubline.detectors.text.rules import Rule
from scrubline.detectors.text.view import fold

US_STATES = (
    "AL|AK|AZ|AR|CA|CO|CT|DE|DC|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|NV|NH|NJ|NM|NY|NC|ND|OH|OK|OR"
    "|PA|PR|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY"
)
_REGIONS = frozenset(map(fold, [*terms("regions"), *US_STATES.split("|")]))


def is_region(place: str) -> bool:
    """A country, or a state of the US or India."""
    return fold(place).removeprefix("the ") in _REGIONS


def is_particular_organisation(name: str, is_common_word: Callable[[str], bool]) -> bool:
    """ "The Court" and "the Government" could be anyone's."""
    words = fold(name).removeprefix("the ").removesuffix(" s").split()
    return len(words) > 1 or not all(map(is_common_word, words))


_FACILITY = r"Hospital|Clinic|Infirmary|Hospice|(?:Medical|Health|Cancer|Care) Cent(?:er|re)|(?:Nursing|Care) Home"
RULES = [
    Rule("LOCATION", rf"\b(?:(?:The|At|In|To|From) )?((?:(?:St\.|[A-Z][a-z]+(?:'s)?) ){{1,4}}(?:{_FACILITY}|County))\b",
         check=lambda candidate: not candidate.value.startswith(("The ", "At ", "In ", "To ", "From ")), score=0.6),
]  # fmt: skip
