"""The word lists in `data/`: terms separated by commas, with `#` starting a comment."""

from pathlib import Path


def terms(name: str) -> list[str]:
    lines = (Path(__file__).with_name("data") / f"{name}.txt").read_text("utf-8").splitlines()
    return [term.strip() for line in lines for term in line.partition("#")[0].split(",") if term.strip()]


def cues(name: str) -> str:
    return "|".join(terms(name))
