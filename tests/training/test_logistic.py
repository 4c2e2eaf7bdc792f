import math

import numpy as np
import pytest
from audit_examples import SCHEMA, patients
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from scrubline import UsageError
from scrubline.privacy.ledger import Ledger
from scrubline.training import Classifier, FeatureSplit, Logistic, noise, train
from scrubline.training.methods.logistic import minimise


def unit_rows(seed, count=40):
    draw = np.random.default_rng(seed)
    rows = draw.normal(size=(count, 3))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True), draw.random(count) < 0.5


def test_the_solver_agrees_with_scikit_learn():
    rows, positive = unit_rows(0, 300)
    theirs = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(rows, positive).coef_[0]
    assert minimise(rows, positive, 2, np.zeros(3)) == pytest.approx(theirs, abs=1e-6)


@given(st.integers(0, 10_000), st.floats(1e-3, 100), st.floats(0, 300))
def test_one_row_moves_the_minimum_by_at_most_one_over_the_ridge(seed, ridge, tilt):
    rows, positive = unit_rows(seed)
    both = [minimise(rows[start:], positive[start:], ridge, np.full(3, tilt)) for start in (0, 1)]
    assert np.linalg.norm(both[0] - both[1]) <= (1 + 2e-7) / ridge


@pytest.mark.parametrize("ridge", [1e-3, 5.0])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_parts_of_objective_perturbation_add_up_to_epsilon(monkeypatch, ridge, classes):
    from scrubline.training.methods import logistic

    scales, fits = [], []
    monkeypatch.setattr(noise, "norm_laplace", lambda scale, size: scales.append(scale) or np.zeros(size))
    monkeypatch.setattr(logistic, "minimise", lambda rows, _, ridge, tilt: fits.append((rows, ridge)) or tilt)
    Logistic(epsilon=0.5, ridge=ridge).layer(np.full((9, 2), 100.0), np.arange(9) % classes, classes, 1.0, 0.5)
    spent = sum(
        1 / tilt + math.log1p(1 / (4 * used)) + 2e-7 / used / solver
        for (_, used), tilt, solver in zip(fits, scales[::2], scales[1::2], strict=True)
    )
    assert spent == pytest.approx(0.5) and min(scales) > 0
    assert np.linalg.norm(fits[0][0], axis=1).max() <= 1 + 1e-12


def test_output_noise_is_scaled_to_the_sensitivity():
    method, (rows, positive) = Logistic(epsilon=2, perturbation="output", ridge=5), unit_rows(0, 10)
    weights = np.array([method.layer(rows, positive, 2, 1.0, 2)[0][0] * 2**0.5 for _ in range(600)])
    assert weights.std(axis=0).mean() == pytest.approx(math.sqrt(4 + 1) / (5 * 2), rel=0.15)


@pytest.mark.parametrize(
    "method",
    [
        Logistic(epsilon=2),
        Logistic(epsilon=2, perturbation="output"),
        FeatureSplit(epsilon=2, important=["age"], group=["ward"]),
    ],
    ids=repr,
)
def test_it_learns_within_a_budget_that_has_no_delta(tmp_path, method):
    ledger = Ledger.create(tmp_path / "ledger.json", 2)
    card = train(method, patients(12_000, 0), tmp_path / "m", label="outcome", schema=SCHEMA, ledger=ledger.path)
    assert Classifier.load(tmp_path / "m").accuracy(patients(2000, 1)) > 0.8
    assert ledger.spent().epsilon == 2 and card["guarantee"]["delta"] == 0


@pytest.mark.parametrize("method", [Logistic(epsilon=6), FeatureSplit(epsilon=6, important=["outcome,age"])], ids=repr)
def test_three_classes(tmp_path, ledger, method):
    train(method, patients(12_000, 0), tmp_path / "m", label="ward", schema=SCHEMA, ledger=ledger)
    assert Classifier.load(tmp_path / "m").accuracy(patients(4000, 1)) > 0.38


def test_feature_split_spends_epsilon_once_on_each_half_and_more_on_important_groups(tmp_path, ledger, monkeypatch):
    fits, layer = [], Logistic.layer

    def spy(self, inputs, labels, classes, bound, epsilon):
        fits.append((inputs.shape, epsilon))
        return layer(self, inputs, labels, classes, bound, epsilon)

    monkeypatch.setattr(Logistic, "layer", spy)
    method = FeatureSplit(epsilon=1, important=["Age"], group=["ward"])
    train(method, patients(1000, 0), tmp_path / "m", label="outcome", schema=SCHEMA, ledger=ledger)
    half = fits[0][0][0]
    assert fits == [((half, 8), 0.6), ((half, 3), 0.2), ((half, 8), 0.2), ((1000 - half, 3), 1)]


@pytest.mark.parametrize("groups", [["age", "age,ward"], ["age,Age"], ["outcome"], []])
def test_wrong_groups_cost_nothing(tmp_path, ledger, groups):
    with pytest.raises(UsageError, match="group"):
        method = FeatureSplit(epsilon=1, group=groups)
        train(method, patients(50, 0), tmp_path / "m", label="outcome", schema=SCHEMA, ledger=ledger)
    assert Ledger(ledger).charges() == []
