"""Rebuild the DICOM tables: `python recipes/dicom_tables.py DATA`.

DATA/dicom/standard holds PS3.15's Tables E.1-1, E.3.4-1 and E.3.10-1 and the attribute types of each IOD, as CSV.
DATA/text/train/lists holds the lists of names that are kept out of the clinical vocabulary.
"""

import argparse
import csv
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydicom.datadict import keyword_dict
from pydicom.sr.codedict import CONCEPTS

PACKAGE = Path(__file__).resolve().parents[1] / "scrubline"
EDITION = "2026d"


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def options(row: dict[str, str]) -> dict[str, str]:
    return {name: action for name, action in row.items() if action and name.startswith(("retain_", "clean_"))}


def attributes(folder: Path) -> dict[str, Any]:
    """Private attributes, curves and overlays stand for ranges of tags, and are handled in code."""
    table = rows(folder / f"ps315_E.1-1_{EDITION}.csv")
    return {row["tag"]: [row["basic"], options(row)] for row in table if re.fullmatch("[0-9A-F]{8}", row["tag"])}


def concepts(folder: Path) -> dict[str, Any]:
    table = rows(folder / f"ps315_E.3.4-1_{EDITION}.csv")
    return {f"{row['scheme']} {row['code']} {row['value_type']}": [row["basic"], options(row)] for row in table}


def safe_private(folder: Path) -> dict[str, Any]:
    table = rows(folder / "ps315_E.3.10-1_2020.csv")
    return {f"{row['tag'][1:5]}00{row['tag'][8:10]} {row['private_creator']}": row["vr"] or "UN" for row in table}


def required_types(folder: Path) -> dict[str, Any]:
    """For each "parent attribute", the IODs in which it is type 1 or 1C, and those in which it is 2 or 2C."""
    iods: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows(folder / "iod_required_types.csv"):
        parent = keyword_dict.get(row["parent_sequence"]) if row["parent_sequence"] else 0
        if parent is not None and row["keyword"] in keyword_dict:
            iods[f"{parent:08X} {keyword_dict[row['keyword']]:08X}"][row["type"][0]].add(row["iod"])
    numbers = iod_numbers(folder)
    return {
        place: {
            kind: sorted(numbers[name] for name in names if name in numbers) for kind, names in sorted(kinds.items())
        }
        for place, kinds in iods.items()
    }


def iod_numbers(folder: Path) -> dict[str, int]:
    return {name: n for n, name in enumerate(sorted({row["iod"] for row in rows(folder / "sop_class_iod.csv")}))}


def sop_classes(folder: Path) -> dict[str, int]:
    numbers = iod_numbers(folder)
    return {row["sop_class_uid"]: numbers[row["iod"]] for row in rows(folder / "sop_class_iod.csv")}


def write_profile(folder: Path) -> None:
    """One entry a line, so that a new edition gives a readable diff."""
    sections = [f'"version": 1,\n"edition": "{EDITION}"']
    for build in (attributes, concepts, safe_private, required_types, sop_classes):
        entries = sorted(build(folder).items())
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in entries)
        sections.append(f'"{build.__name__}": {{\n{lines}\n}}')
    (PACKAGE / "scrubbers/dicom/ps315.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


def write_vocabulary(lists: Path) -> None:
    """The words of DICOM's code meanings, less names. Acronyms are written, and later matched, in capitals."""
    words = {
        word
        for scheme in CONCEPTS.values()
        for codes in scheme.values()
        for meaning, _ in codes.values()
        for word in re.findall(r"[^\W\d_]{2,}", meaning)
        if word.isascii()
    }
    common_names, all_names = listed_names(lists)
    lower = {word for word in words if word.islower()} - common_names
    capitalised = {word.lower() for word in words if not word.isupper()} - all_names  # less eponyms
    acronyms = {word.lower() for word in words if word.isupper()} - common_names - lower - capitalised
    entries = sorted(lower | capitalised) + sorted(word.upper() for word in acronyms)
    (PACKAGE / "detectors/dicom/code_words.txt").write_text("\n".join(entries) + "\n")


def listed_names(lists: Path) -> tuple[set[str], set[str]]:
    """The common names, and all of them."""

    def table(name: str) -> list[dict[str, str]]:
        with gzip.open(lists / f"{name}.tsv.gz", "rt", encoding="utf-8") as lines:
            return list(csv.DictReader(lines, delimiter="\t"))

    first, last = table("us_first_names"), table("us_surnames")
    common = {row["romanised"].lower() for row in table("world_common_names")}
    common |= {row["name"].lower() for row in first if int(row["female"]) + int(row["male"]) >= 5000}
    common |= {row["name"].lower() for row in last if int(row["rank"]) <= 5000}
    return common, common | {row["name"].lower() for row in first + last}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    write_profile(data / "dicom/standard")
    write_vocabulary(data / "text/train/lists")
