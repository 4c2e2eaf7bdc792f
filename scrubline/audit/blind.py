"""The control with no model. If the records alone tell members from non-members, an attack's success shows little."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from scrubline.audit import roc
from scrubline.audit.outcome import SIGNIFICANCE, Outcome, with_interval
from scrubline.audit.population import Population
from scrubline.training.columns import Image, Number, Text
from scrubline.training.rows import Rows
from scrubline.training.schema import infer_column

_MOST_VALUES = 1024  # of an array, evenly spaced


def blind_check(people: Population, columns: Sequence[str], seed: int, whole: bool = True) -> Outcome:
    """`whole` is false where the columns say too little of the records for a pass to mean anything."""
    outcome = _compare(people, columns, seed) if columns else Outcome("no_model", {})
    if not whole:
        outcome.summary = []
        outcome.warnings.append(
            "The scores came without their records, so it could not be checked that members and non-members are alike. "
            "If they differ in age, source or kind, the figures overstate the leak."
        )
    elif both := _in_both(people, columns):
        outcome.figures["in_both"] = both
        outcome.warnings.append(
            f"{both} non-members equal a member in every column that was compared, so the figures understate the leak."
        )
    return outcome


def _compare(people: Population, columns: Sequence[str], seed: int) -> Outcome:
    inputs = describe(people.rows, columns)
    learn, test = train_test_split(
        np.arange(len(people.rows)), test_size=0.5, stratify=people.member, random_state=seed
    )
    with warnings.catch_warnings(action="ignore"):
        scores = LogisticRegression().fit(inputs[learn], people.member[learn]).decision_function(inputs[test])
    sides = scores[people.member[test]], scores[~people.member[test]]
    auc, differ = roc.auc(*sides), roc.p_value(*sides) < SIGNIFICANCE
    outcome = Outcome("no_model", {"auc": auc, "distinguishable": differ})
    if differ:
        outcome.warnings.append(
            f"Members and non-members can be told apart with no model at all: AUC {with_interval(auc, '.2f')}. The "
            "membership figures then mix that difference with any leak. Split one set of records at random, before "
            "training, and audit again."
        )
    else:
        outcome.summary.append(
            f"Without the model, a simple check could not tell the two sets apart: AUC {with_interval(auc, '.2f')}."
        )
    return outcome


def describe(rows: Rows, columns: Sequence[str]) -> Any:
    """A sparse matrix that a general-purpose classifier can learn from."""
    return sparse.hstack([sparse.csr_matrix(_block(rows, name), dtype=np.float32) for name in columns], format="csr")


def _block(rows: Rows, name: str) -> Any:
    values = rows[name]
    if values.ndim > 1:
        flat = np.nan_to_num(values.reshape(len(values), -1)[:, :: -(-values[0].size // _MOST_VALUES)].astype(float))
        return (flat - flat.mean(axis=0)) / (flat.std(axis=0) + 1e-9) / np.sqrt(flat.shape[1])
    column = infer_column(name, values)
    if isinstance(column, Image):
        return Image(type="image", size=8).encode(values) / 8
    if isinstance(column, Text):
        texts = rows.texts(name)
        lengths = np.log1p([len(text) for text in texts])
        words = HashingVectorizer(n_features=1 << 15, ngram_range=(1, 2), binary=True, alternate_sign=False)
        return sparse.hstack(
            [words.transform(texts), Number(min=lengths.min(), max=lengths.max() + 0.1).encode(lengths)]
        )
    return column.encode(values)


def _in_both(people: Population, columns: Sequence[str]) -> int:
    digests = people.rows.digests(columns)
    seen = {digest for digest, member in zip(digests, people.member, strict=True) if member}
    return sum(digest in seen for digest, member in zip(digests, people.member, strict=True) if not member)
