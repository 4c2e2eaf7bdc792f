import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from scrubline.policy.tables import RandomisedResponse
from scrubline.privacy.response import estimate, randomise, response_epsilon

SETTING = RandomisedResponse(p=0.4, q=0.7)


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_epsilon_is_the_worst_likelihood_ratio(p, q):
    ratios = (1 - p + p * q) / (p * q), (1 - p * q) / (p * (1 - q))
    epsilon = response_epsilon(RandomisedResponse(p=p, q=q))
    assert epsilon == pytest.approx(math.log(max(ratios)))


def test_two_fair_coins_give_ln_3():
    assert response_epsilon(RandomisedResponse(p=0.5)) == pytest.approx(math.log(3))


def flips_as_stated(setting):
    flipped = [(randomise(np.full(5000, truth), setting) != truth).sum() for truth in (False, True)]
    return all(binomtest(count, 5000, rate).pvalue > 1e-7 for count, rate in zip(flipped, (0.28, 0.12), strict=True))


def test_answers_flip_as_stated_and_half_the_noise_is_noticed():
    assert flips_as_stated(SETTING) and not flips_as_stated(RandomisedResponse(p=0.2, q=0.7))


def test_the_estimate_is_unbiased_and_its_interval_covers():
    shares, lows, highs = np.array([estimate(randomise(np.arange(500) < 100, SETTING), SETTING) for _ in range(1500)]).T
    assert shares.mean() == pytest.approx(0.2, abs=0.005)
    assert 0.91 < ((lows <= 0.2) & (highs >= 0.2)).mean() < 0.985
