"""Text: detectors and replacements joined."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from scrubline.findings import Finding, Result
from scrubline.keys import Keys
from scrubline.policy import Policy
from scrubline.policy.actions import Action
from scrubline.subjects import Pseudonyms, Subject


class Part(NamedTuple):
    """One string of a record. The name of its field, column or attribute is context for the detectors."""

    text: str
    name: str = ""


class TextPipeline:
    def __init__(
        self, policy: Policy, keys: Keys, pseudonyms: Pseudonyms, scrub_image: Callable[[bytes], bytes] | None = None
    ) -> None:
        """`scrub_image` serves data URIs; it may raise Withheld."""

    def find(self, text: str, subject: Subject | None = None, language: str | None = None) -> list[Finding]:
        """The findings that the policy acts on: in order, and not overlapping."""
        return []

    def scrub(self, text: str, subject: Subject | None = None, language: str | None = None) -> Result[str]:
        return self.scrub_parts([Part(text)], subject, language)[0]

    def scrub_parts(
        self, parts: Sequence[Part], subject: Subject | None = None, language: str | None = None
    ) -> list[Result[str]]:
        """Scrub the parts as one document. Offsets are into each part."""
        return [Result(part.text, []) for part in parts]

    def replace(self, label: str, value: str, subject: Subject | None = None, action: Action | None = None) -> str:
        """What stands for a whole value that is known to have this label; by default, by the policy's action."""
        return f"<{label}>"

    def label_of(self, part: Part) -> str:
        """The best label for a value that is declared an identifier, from its name and content; else ID."""
        return "ID"
