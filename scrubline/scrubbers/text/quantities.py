"""Numbers in text: ranges in place of them, and noise on them."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from decimal import Decimal

from scrubline.policy.actions import BucketSettings
from scrubline.scrubbers.text.surrogates.dice import Dice

OLDEST = 90  # HIPAA's Safe Harbor puts all ages from here in one group
_UNIT = (
    r"rs|inr|usd|eur|gbp|k|m|million|billion|thousand|lakhs?|lpa|crores?|cr|dollars|pounds|euros|rupees|per|an?|annum"
    r"|years?|yrs?|y|o|yo|months?|weeks?|days?|hour|old|aged?|of|kg|cm|साल|वर्ष|रुपये|लाख"
)
_AROUND = rf"(?:(?:{_UNIT})(?![a-z])|[$€£¥₹%+ ./-])*?"
_QUANTITY = re.compile(rf"({_AROUND})(-?[0-9](?:[0-9,.]{{0,28}}[0-9])?)({_AROUND})", re.IGNORECASE)
_COMMA_GROUPS = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:\.[0-9]+)?")
_DOT_GROUPS = re.compile(r"-?[1-9][0-9]{0,2}(?:(?:\.[0-9]{3}){2,}(?:,[0-9]+)?|\.[0-9]{3},[0-9]+)")
_SWAPPED = str.maketrans(",.", ".,")


@dataclass(frozen=True, slots=True)
class Quantity:
    """One number, between words that are known to be units."""

    before: str
    value: Decimal
    after: str
    grouped: bool
    decimal_comma: bool

    @property
    def step(self) -> Decimal:
        """The value of its last digit."""
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))

    def write(self, template: str, *numbers: Decimal) -> str:
        written = template.format(*(format(number, ",f" if self.grouped else "f") for number in numbers))
        return self.before + (written.translate(_SWAPPED) if self.decimal_comma else written) + self.after


def read_quantity(plain: str) -> Quantity | None:
    parts = _QUANTITY.fullmatch(plain) if len(plain) <= 80 else None
    if not parts:
        return None
    number = parts[2]
    decimal_comma = bool(_DOT_GROUPS.fullmatch(number) or ("," in number and not _COMMA_GROUPS.fullmatch(number)))
    number = number.translate(_SWAPPED) if decimal_comma else number
    if number.count(".") > 1 or len(number) > 24:
        return None
    return Quantity(parts[1], Decimal(number.replace(",", "")), parts[3], "," in number, decimal_comma)


def capped_age(plain: str) -> str | None:
    """The top group, for an age in years that belongs in it."""
    age = read_quantity(plain)
    if not age:
        return f"{OLDEST}+" if re.search(r"(?i)ninety|hundred", plain) else None
    in_years = not re.search(r"(?i)month|week|day", age.after)
    return age.write("{}+", Decimal(OLDEST)).replace("++", "+") if in_years and age.value >= OLDEST else None


def bucket(quantity: Quantity, settings: BucketSettings, by_tens: bool = False) -> str:
    """Whole numbers get a range with both ends in it, 30-39; others one that stops short of its upper end."""
    edges = [_exact(edge) for edge in settings.edges]
    if edges:
        place = bisect_right(edges, quantity.value)
        if place in (0, len(edges)):
            return quantity.write("{}+", edges[-1]) if place else quantity.write("<{}", edges[0])
        low, high = edges[place - 1 : place + 1]
    else:
        power = 1 if by_tens else max(quantity.value.adjusted(), 1 if quantity.step == 1 else -6)
        width = _exact(settings.width) if settings.width else Decimal(10) ** power
        low = (quantity.value / width).to_integral_value("ROUND_FLOOR") * width
        high = low + width
    whole = quantity.step == 1 and low == int(low) and high == int(high) and high - low > 1
    return quantity.write("{}-{}" if low >= 0 else "{} to {}", low, high - 1 if whole else high)


def add_noise(quantity: Quantity, amount: float | None, dice: Dice) -> str:
    """Moves the number by one step of its last digit at least, and never below zero from above it."""
    most = _exact(amount) if amount else abs(quantity.value) / 10
    change = dice.offset(min(max(1, int(most / quantity.step)), 2**60)) * quantity.step
    crosses_zero = quantity.value >= 0 > quantity.value + change
    return quantity.write("{}", quantity.value + (-change if crosses_zero else change))


def _exact(number: float) -> Decimal:
    return Decimal(int(number)) if number == int(number) else Decimal(str(number))
