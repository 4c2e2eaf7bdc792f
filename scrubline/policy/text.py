"""The policy's `text` section."""

from typing import Annotated, Literal

from scrubline.policy.base import Private, Section


class TextPolicy(Section):
    models: list[str] = ["builtin"]
    """Name models: `builtin`, `spacy:NAME`, `spacy:auto` or `hf:NAME`."""
    allow: Annotated[list[str], Private] = []
    """Terms that are never scrubbed."""
    deny: Annotated[list[str], Private] = []
    """Terms that are always scrubbed."""
    unsupported: Literal["patterns_only", "withhold"] = "patterns_only"
    """What happens to a record that is mostly in a language which no name model covers."""
