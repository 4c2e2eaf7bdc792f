"""The policy's `tables` section."""

from typing import Annotated, Literal

from pydantic import Field

from scrubline.policy.actions import Action
from scrubline.policy.base import Label, LocalFile, Private, Section


class Column(Section):
    role: Literal["identifier", "quasi", "sensitive", "text", "keep", "drop"] = "text"
    label: Label | None = None
    """What an identifier column holds, such as PERSON; left out, it is told from the name and the cell."""
    action: Action | None = None
    """A text action, applied to the whole cell."""
    as_: str | None = Field(None, alias="as")
    """A DICOM keyword, or `file`: the column is a key that must still join."""
    hierarchy: Annotated[str | None, LocalFile] = None


class TablePolicy(Section):
    match: Annotated[str, Private]
    name: str | None = Field(None, pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")
    """The table's folder in the output; left out, a pseudonym."""
    subject: str | None = None
    """The column that says whom a row is about."""
    columns: dict[str, Column] = {}
    k: int | None = Field(None, ge=1)

    @property
    def needs_whole_table(self) -> bool:
        """Whether the rows must pass through `pipelines.table_release` together."""
        return self.k is not None
