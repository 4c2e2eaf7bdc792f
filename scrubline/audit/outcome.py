"""What one attack found, in figures and in plain words. Nothing in it comes from a record's content."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

FORMAT_VERSION = 1
SIGNIFICANCE = 0.01  # the chance that one kind of attack is called a success on a model that leaks nothing

_NO_PROOF = (
    "An attack that fails is not proof of privacy: a stronger attack, or one with more records or more knowledge, "
    "may succeed. These figures are the least that the model gives away."
)


@dataclass
class Outcome:
    name: str
    figures: dict[str, Any]
    succeeded: bool | None = None  # None for a check that is no attack
    summary: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: list[dict[str, Any]] = field(default_factory=list)
    charts: list[dict[str, Any]] = field(default_factory=list)


def combine(subject: str, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The whole audit: `attacks` holds the figures, and the rest is what the HTML report shows."""
    tried = [outcome for outcome in outcomes if outcome.succeeded is not None]
    won = [outcome.name for outcome in tried if outcome.succeeded]
    verdict = (
        f"This model gives information away. Attacks that succeeded: {_listed(won)}."
        if won
        else f"No attack did measurably better than its baseline. Tried: {_listed([each.name for each in tried])}."
    )
    if won == ["membership"] and any(outcome.figures.get("distinguishable") for outcome in outcomes):
        verdict = "Membership was detected, but the result is in doubt: see the warning."
    return {
        "format_version": FORMAT_VERSION,
        "title": f"Model audit: {subject}",
        "subject": subject,
        "succeeded": won,
        "attacks": {outcome.name: outcome.figures for outcome in outcomes if outcome.figures},
        "summary": [verdict, *(line for outcome in outcomes for line in outcome.summary), _NO_PROOF],
        **{
            part: [item for each in outcomes for item in getattr(each, part)]
            for part in ("warnings", "tables", "charts")
        },
    }


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> dict[str, Any]:
    return {"title": title, "columns": list(columns), "rows": [list(row) for row in rows]}


def with_interval(estimate: dict[str, float] | None, form: str = ".1%") -> str:
    if estimate is None:
        return "too few records"
    return f"{estimate['value']:{form}} ({estimate['low']:{form}} to {estimate['high']:{form}})"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name.replace("_", " ") for name in names)
