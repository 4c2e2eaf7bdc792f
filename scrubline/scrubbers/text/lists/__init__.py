"""The lists that recipes/surrogate_lists.py builds. A change to one changes pseudonyms, and needs a new version."""

import gzip
import json
from functools import cache
from importlib.resources import files
from typing import Any

VERSION = 1


@cache
def load(name: str) -> dict[str, Any]:
    return json.loads(gzip.decompress(files(__name__).joinpath(f"{name}-{VERSION}.json.gz").read_bytes()))
