"""What replaces a finding."""

from typing import Literal

Action = Literal["keep", "remove", "placeholder", "surrogate"]
