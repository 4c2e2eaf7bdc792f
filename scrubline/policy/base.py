"""What every section of the policy is built from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, serialize_by_alias=True, hide_input_in_errors=True
    )


class Private:
    """`Annotated[T, Private]`: the user's own values, patterns, paths or globs. The manifest leaves them out."""


class LocalFile:
    """`Annotated[str, LocalFile]`: a path, taken relative to the policy file that names it.

    The driver reads the file into `Policy.files`, so workers need no copy and a change to it is a change of policy.
    It is also Private.
    """


Label = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]*$")]
