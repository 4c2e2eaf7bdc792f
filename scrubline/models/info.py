"""What a run records of the models that it uses."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class ModelInfo(NamedTuple):
    name: str  # reaches the manifest, so never a path
    sha256: str


@dataclass
class Resolved:
    """The outcome of finding, and if need be fetching, the models that a policy asks for."""

    models: list[ModelInfo] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)  # dotted policy keys that pin what `auto` chose
    warnings: list[str] = field(default_factory=list)


def models_folder() -> Path | None:
    """The user's own folder of models, looked in before the hub."""
    folder = os.environ.get("SCRUBLINE_MODELS")
    return Path(folder) if folder else None


def sha256_of(*paths: Path) -> str:
    """Of the files' bytes, one after another."""
    state = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: state)
    return state.hexdigest()
