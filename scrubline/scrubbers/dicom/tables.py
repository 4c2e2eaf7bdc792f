"""The tables of DICOM PS3.15 Annex E, as recipes/dicom_tables.py writes them."""

import json
from pathlib import Path

Row = tuple[str, dict[str, str]]  # the Basic Profile's action, and each option's

_DATA = json.loads(Path(__file__).with_name("ps315.json").read_bytes())

EDITION: str = _DATA["edition"]
ATTRIBUTES: dict[int, Row] = {int(tag, 16): (basic, options) for tag, (basic, options) in _DATA["attributes"].items()}
CONCEPTS: dict[str, Row] = {code: (basic, options) for code, (basic, options) in _DATA["concepts"].items()}
SAFE_PRIVATE: dict[tuple[str, int], str] = {(k[9:], int(k[:8], 16)): vr for k, vr in _DATA["safe_private"].items()}


def required_type(sop_class: str, parent: int, tag: int) -> int:
    """1, 2 or 3, with conditions taken as met. Where the IOD does not tell, the strictest type in any IOD."""
    iods_by_type = _DATA["required_types"].get(f"{parent:08X} {tag:08X}", {})
    iod = _DATA["sop_classes"].get(sop_class)
    in_this_iod = [int(kind) for kind, iods in iods_by_type.items() if iod in iods]
    if in_this_iod or (iod is not None and not parent):
        return min(in_this_iod, default=3)
    return min(map(int, iods_by_type), default=3)
