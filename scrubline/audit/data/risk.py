"""How exposed a table's people are to someone who knows their quasi columns."""

import math
import random
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from scrubline.audit.outcome import Outcome
from scrubline.audit.outcome import table as grid
from scrubline.policy.tables import TablePolicy
from scrubline.privacy.cells import read_people
from scrubline.privacy.measures import Classes, classes_of, label_codes, people_in

_HIGH_RISK = 0.2
_MOST_SUBSETS = 70  # for each number of known columns: all of them, up to eight quasi columns
_WORK = 500_000_000  # cells read in all


def anonymity(classes: Classes, entry: TablePolicy) -> Outcome:
    figures, who = classes.measure(), "people" if entry.subject else "rows"
    summary = [
        f"Its {figures['rows']:,} rows fall into {figures['classes']:,} classes that agree on "
        f"{', '.join(entry.with_role('quasi'))}. Counted in {who}, the smallest has k={figures['k']:,}."
    ]
    sensitive = figures["sensitive"]
    warnings = [
        f"In some class everyone has the same `{name}`, so finding the class is enough to learn it."
        for name, column in sensitive.items()
        if column["l"] == 1
    ]
    if entry.has_target:
        figures["meets_target"] = not classes.failing().any()
        target = ", ".join(f"{name}={value}" for name in "klt" if (value := getattr(entry, name)) is not None)
        (summary if figures["meets_target"] else warnings).append(
            f"The table {'meets' if figures['meets_target'] else 'misses'} the policy's target: {target}."
        )
    rows = [
        [name, each["l"], f"{each['entropy_l']:.3f}", f"{each['t_equal']:.3f}"]
        + [f"{each['t_ordered']:.3f}" if "t_ordered" in each else ""]
        for name, each in sensitive.items()
    ]
    columns = ["column", "distinct l", "entropy l", "t, equal", "t, ordered"]
    tables = [grid("Sensitive columns, in the worst class", columns, rows)] if rows else []
    return Outcome("anonymity", figures, summary=summary, warnings=warnings, tables=tables)


def reidentification(classes: Classes) -> Outcome:
    """The prosecutor's model: the attacker knows that the person is in the table, and picks one of their class."""
    risks = 1 / classes.people[classes.of_row]
    figures = {
        "highest": float(risks.max()),
        "average": float(risks.mean()),
        "unique": float((risks == 1).mean()),
        "high_risk": float((risks > _HIGH_RISK).mean()),
    }
    summary = [
        "Someone who knows that a person is in the table, and knows all those columns, picks the right person with a "
        "chance of {average:.1%} on average and {highest:.1%} at worst. {unique:.1%} of the rows are unique, and "
        "{high_risk:.1%} have a chance above one in five.".format_map(figures)
    ]
    return Outcome("risk", figures, summary=summary)


def uniqueness(table: pa.Table, entry: TablePolicy, classes: Classes) -> Outcome:
    """The share of rows that no other person shares, by how many of the quasi columns are known."""
    names, people = entry.with_role("quasi"), read_people(table, entry) if entry.subject else None
    distinct = classes.of_row if people is None else classes_of([classes.of_row, people], len(table))
    _, examples, repeats = np.unique(distinct, return_index=True, return_counts=True)
    codes = {name: label_codes(table, name, entry)[examples] for name in names}

    def unique_share(known: tuple[str, ...]) -> float:
        merged = classes_of((codes[name] for name in known), len(examples))
        sizes = np.bincount(merged, repeats) if people is None else people_in(merged, people[examples])
        return float(repeats[sizes[merged] == 1].sum() / len(table))

    most = min(max(2 * _WORK // (len(examples) * len(names) ** 2), 3), _MOST_SUBSETS)
    curve, worst = list[dict[str, Any]](), tuple[str, ...]()
    for size in range(1, len(names) + 1):
        shares = {known: unique_share(known) for known in _subsets(names, size, most)}
        mean, sampled = float(np.mean(list(shares.values()))), math.comb(len(names), size) > most
        if sampled:  # a sample would miss the worst, which mostly grows out of the last
            grown = [tuple(name for name in names if name in (*worst, added)) for added in names if added not in worst]
            shares |= {known: unique_share(known) for known in grown[:most]}
        worst = max(shares, key=shares.__getitem__)
        curve.append({"known": size, "mean": mean, "worst": shares[worst], "worst_columns": worst, "sampled": sampled})
    rows = [
        [at["known"], f"{at['mean']:.1%}", f"{at['worst']:.1%}", ", ".join(at["worst_columns"]) if at["worst"] else ""]
        for at in curve
    ]
    title = "Unique rows, by the number of known columns"
    series = [
        {"name": f"{which} choice of columns", "x": [at["known"] for at in curve], "y": [at[key] for at in curve]}
        for which, key in (("average", "mean"), ("worst", "worst"))
    ]
    chart = {"title": title, "x_label": "known columns", "y_label": "share of rows", "log": False, "series": series}
    tables = [grid(title, ["known", "average", "worst", "worst columns"], rows)]
    return Outcome("uniqueness", {"by_known_columns": curve}, tables=tables, charts=[chart])


def _subsets(names: list[str], size: int, most: int) -> list[tuple[str, ...]]:
    if math.comb(len(names), size) <= most:
        return list(combinations(names, size))
    chance = random.Random(size)
    return [tuple(sorted(chance.sample(names, size), key=names.index)) for _ in range(most)]
