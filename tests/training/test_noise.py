"""The noise cannot be seeded, so each test here fails by chance less than once in a million runs."""

import random

import numpy as np
import pytest
from scipy import stats

from scrubline.privacy.accounting import encode, epsilon_of
from scrubline.training import DpSgd, Federated, Pate, noise


def test_gaussian_noise_is_gaussian():
    assert stats.kstest(noise.gaussian(3, (600, 500)).ravel(), stats.norm(scale=3).cdf).pvalue > 1e-7


def test_norm_laplace_noise_has_a_gamma_length_and_no_direction():
    vectors = np.array([noise.norm_laplace(2, 5) for _ in range(3000)])
    assert stats.kstest(np.linalg.norm(vectors, axis=1), stats.gamma(5, scale=2).cdf).pvalue > 1e-7
    assert np.abs(vectors.mean(axis=0)).max() < 0.6


def test_samples_are_poisson_and_not_of_a_fixed_size():
    sizes = [len(noise.poisson_sample(1000, 0.1)) for _ in range(2000)]
    assert np.mean(sizes) == pytest.approx(100, abs=1.5) and np.var(sizes) == pytest.approx(90, abs=20)


def test_dealt_parts_are_disjoint_and_complete():
    assert sorted(np.concatenate(noise.deal(1000, 7))) == list(range(1000))


def test_no_seed_repeats_the_noise():
    def draw():
        random.seed(0)
        np.random.seed(0)
        return noise.gaussian(1, (4,))

    assert not np.any(draw() == draw())


@pytest.mark.parametrize(
    "method",
    [DpSgd(epsilon=1), DpSgd(epsilon=0.1, sample_rate=1), DpSgd(epsilon=8), Pate(epsilon=4), Federated(epsilon=2)],
    ids=repr,
)
def test_the_ledger_finds_that_a_method_spends_its_budget_and_no_more(method):
    assert 0.98 * method.epsilon < epsilon_of(encode(method.event()), method.delta) <= method.epsilon
