import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from scrubline.audit import roc

tied_scores = st.lists(st.integers(0, 6), min_size=10, max_size=60).map(lambda values: np.array(values, float))


@given(tied_scores, tied_scores)
def test_auc_and_rates_agree_with_scikit_learn_on_ties(members, others):
    truth, scores = np.repeat([1, 0], [len(members), len(others)]), np.concatenate([members, others])
    auc, rate = roc.auc(members, others), roc.tpr_at(members, others, 0.1)
    fpr, tpr, _ = roc_curve(truth, scores, drop_intermediate=False)
    assert auc["value"] == pytest.approx(roc_auc_score(truth, scores))
    assert rate["value"] == pytest.approx(tpr[fpr <= 0.1].max())
    assert all(each["low"] - 1e-12 <= each["value"] <= each["high"] + 1e-12 for each in (auc, rate))


def test_intervals_cover_the_truth():
    draw = np.random.default_rng(0)
    true_auc, true_rate = stats.norm.cdf(1 / 2**0.5), stats.norm.sf(stats.norm.isf(0.01) - 1)
    covered = []
    for _ in range(300):
        members, others = draw.normal(1, size=600), draw.normal(size=600)
        auc, rate = roc.auc(members, others), roc.tpr_at(members, others, 0.01)
        covered.append((auc["low"] <= true_auc <= auc["high"], rate["low"] <= true_rate <= rate["high"]))
    assert np.all(np.mean(covered, axis=0) >= 0.92)


def test_a_rate_too_low_for_the_sample_is_not_made_up():
    assert roc.tpr_at(np.ones(500), np.zeros(500), 0.001) is None


def test_chance_is_seldom_called_a_signal():
    draw = np.random.default_rng(1)
    assert np.mean([roc.p_value(draw.normal(size=200), draw.normal(size=200)) < 0.05 for _ in range(400)]) < 0.07


def test_a_few_exposed_records_are_a_signal_even_at_a_level_auc():
    draw = np.random.default_rng(2)
    members, others = draw.normal(size=3000), draw.normal(size=3000)
    members[:45], members[45:90] = 10, -10
    assert roc.auc(members, others)["low"] < 0.5
    assert roc.p_value(members, others) < 1e-3


def test_the_lower_bound_on_epsilon_is_close_below_that_of_laplace_noise():
    draw = np.random.default_rng(3)
    assert 0.85 < roc.epsilon_lower_bound(draw.laplace(1, size=20_000), draw.laplace(size=20_000), 0) <= 1


def test_randomised_response_lies_on_the_bound():
    lie = 1 / (1 + np.e)
    assert roc.tpr_bound(np.array([0, lie, 1]), 1, 0) == pytest.approx([0, 1 - lie, 1])
