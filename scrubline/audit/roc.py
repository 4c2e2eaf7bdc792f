"""How well scores separate members from non-members, with 95% intervals. Higher scores say "member"."""

import math

import numpy as np
from scipy import stats
from scipy.special import expit, logit

_TAIL = 0.025
_CURVE_POINTS = 120
_CUTS = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.5)  # false-positive rates at which epsilon is tested

Estimate = dict[str, float]


def share(hits: int, trials: int, tail: float = _TAIL) -> Estimate:
    """Clopper-Pearson."""
    low = stats.beta.ppf(tail, hits, trials - hits + 1) if hits else 0.0
    high = stats.beta.ppf(1 - tail, hits + 1, trials - hits) if hits < trials else 1.0
    return _estimate(hits / max(trials, 1), low, high)


def auc(members: np.ndarray, others: np.ndarray) -> Estimate:
    """DeLong's variance, on the logit scale."""
    above, below = placements(members, others), 1 - placements(others, members)
    value = above.mean()
    if not 0 < value < 1:  # DeLong's variance is zero here; the disjoint pairs still bound the chance of a miss
        pairs = min(len(members), len(others))
        return share(round(value) * pairs, pairs)
    deviation = math.sqrt(above.var(ddof=1) / len(members) + below.var(ddof=1) / len(others))
    reach = stats.norm.isf(_TAIL) * deviation / (value * (1 - value))
    return _estimate(value, expit(logit(value) - reach), expit(logit(value) + reach))


def tpr_at(members: np.ndarray, others: np.ndarray, fpr: float) -> Estimate | None:
    """None where there are too few non-members to see so low a rate.

    The threshold is itself estimated, so the interval joins its order-statistic interval with the members' own.
    """
    if len(others) * fpr < 1:
        return None
    thresholds = np.concatenate([[np.inf], np.sort(others)[::-1], [-np.inf]])

    def caught(rank: float) -> int:
        return int(np.sum(members > thresholds[int(rank)]))

    fewest, most = stats.binom.ppf([_TAIL / 2, 1 - _TAIL / 2], len(others), fpr)
    return _estimate(
        caught(math.floor(len(others) * fpr + 1e-9) + 1) / len(members),
        share(caught(fewest), len(members), _TAIL / 2)["low"],
        share(caught(most + 1), len(members), _TAIL / 2)["high"],
    )


def p_value(members: np.ndarray, others: np.ndarray) -> float:
    """Against "no signal": on the whole, or in the top 1% of scores, where a few exposed records would show."""
    both = np.concatenate([members, others])
    if np.ptp(both) == 0:
        return 1.0
    top = both >= np.sort(both)[-min(len(both), max(10, len(both) // 100))]
    in_tail = stats.hypergeom.sf(top[: len(members)].sum() - 1, len(both), len(members), top.sum())
    overall = stats.mannwhitneyu(members, others, alternative="greater", method="asymptotic").pvalue
    return float(min(1, 2 * min(in_tail, overall)))


def curve(members: np.ndarray, others: np.ndarray) -> tuple[list[float], list[float]]:
    """False- and true-positive rates, evenly spaced on a log axis, which has no zero."""
    allowed = np.unique(np.geomspace(1, len(others), _CURVE_POINTS).round().astype(int))
    thresholds = np.append(np.sort(others)[::-1], -np.inf)[allowed]
    caught = len(members) - np.searchsorted(np.sort(members), thresholds, side="right")
    return (allowed / len(others))[caught > 0].tolist(), (caught / len(members))[caught > 0].tolist()


def tpr_bound(fpr: np.ndarray, epsilon: float, delta: float) -> np.ndarray:
    """The most that any attack on an (epsilon, delta)-DP model can reach (Kairouz, Oh and Viswanath, 2015)."""
    return np.minimum(math.exp(epsilon) * fpr + delta, 1 - math.exp(-epsilon) * np.maximum(0, 1 - delta - fpr))


def epsilon_lower_bound(members: np.ndarray, others: np.ndarray, delta: float, attacks: int = 1) -> float:
    """The least epsilon that explains the scores, with 95% confidence over all thresholds and `attacks`.

    It takes the records as independent trials, which holds only roughly within one trained model.
    """
    tail, best = 0.05 / (4 * len(_CUTS) * attacks), 0.0
    for positives, negatives in ((members, others), (-others, -members)):
        for cut in _CUTS:
            false = int(cut * len(negatives))
            hits = int(np.sum(positives > np.sort(negatives)[-1 - false]))
            gain = share(hits, len(positives), tail)["low"] - delta
            if gain > 0:
                best = max(best, math.log(gain / share(false, len(negatives), tail)["high"]))
    return best


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """Against "the first is right no more often than the second", on the same records."""
    return float(stats.binom.sf(np.sum(first & ~second) - 1, np.sum(first != second), 0.5))


def placements(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """The share of rivals that each score beats; a tie counts half."""
    rivals = np.sort(rivals)
    return (np.searchsorted(rivals, scores, "left") + np.searchsorted(rivals, scores, "right")) / (2 * len(rivals))


def _estimate(value: float, low: float, high: float) -> Estimate:
    return {"value": float(value), "low": float(low), "high": float(high)}
