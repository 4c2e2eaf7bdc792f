"""Top-down splitting, after Mondrian (LeFevre, DeWitt and Ramakrishnan, 2006), for all groups of a level at once.

Each group is lined up in several orders, every cut of every order is priced, and the cheapest that leaves two
valid classes is taken. A cut may part equal values, so a rare person can borrow company from a large class.
"""

import numpy as np

from scrubline.privacy.recoding.problem import Groups, Problem, scan, spans

_SAMPLE = 256
_SHORTLIST = 2
_UNEVEN_LEVELS = 24  # after so many, cuts must be fairly even, which bounds the time
_LEAST_SHARES = np.array([0, 1 / 8, 1 / 3])  # of a group on each side; the next is tried when the full check fails
PIVOTS = 4
EVEN = 0.0


def split(problem: Problem, groups: Groups, random: np.random.Generator) -> Groups:
    """Cut until no group can be cut. The pieces of a group stay where the group was."""
    members, starts, sizes = groups.members.copy(), groups.starts, groups.sizes
    attempts, all_starts, level = np.zeros(len(sizes), int), [starts], 0
    while True:
        open_ = np.flatnonzero((sizes >= 2 * problem.k) & (attempts < len(_LEAST_SHARES)))
        if len(open_):
            open_ = open_[problem.costs(Groups(members[spans(starts[open_], sizes[open_])], sizes[open_])) > 0]
        if not len(open_):
            return Groups(members, np.diff(np.sort(np.concatenate(all_starts)), append=len(members)))
        starts, sizes, attempts, level = starts[open_], sizes[open_], attempts[open_], level + 1
        places = spans(starts, sizes)
        least = np.maximum(_LEAST_SHARES[attempts], (level > _UNEVEN_LEVELS) / 4)
        members[places], cuts = _cut(problem, Groups(members[places], sizes), least, random)
        found = cuts > 0
        halves = np.stack([np.maximum(cuts, 1), sizes - np.maximum(cuts, 1)], 1)
        made = found & problem.meets(Groups(members[places], halves.ravel())).reshape(-1, 2).all(1)
        again = found & ~made
        all_starts.append((starts + cuts)[made])
        starts = np.concatenate([starts[made], all_starts[-1], starts[again]])
        sizes = np.concatenate([halves[made, 0], halves[made, 1], sizes[again]])
        attempts = np.concatenate([np.zeros(2 * made.sum(), int), attempts[again] + 1])


def _cut(
    problem: Problem, groups: Groups, least: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The members in each group's best order, and how many of them go before its cut: 0 if there is none."""
    members, cuts = groups.members.copy(), np.zeros(len(groups.sizes), int)
    for which, batch in groups.batches(len(problem)):
        sizes = groups.sizes[which]
        lines = _lines(problem, batch, sizes, random)
        fewest = np.maximum(problem.k, (sizes * least[which]).astype(int))
        costs = _price(problem, lines, sizes, fewest).reshape(-1, len(which))
        best, each = costs.argmin(0), np.arange(len(which))
        before, order = np.divmod(best, len(lines))
        cuts[which] = np.where(np.isfinite(costs[best, each]), before + 1, 0)
        chosen = lines[order, each]
        members[spans(groups.starts[which], sizes)] = chosen[chosen < len(problem)]
    return members, cuts


def _lines(problem: Problem, batch: np.ndarray, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The orders to try, by order, group and place. Ties keep the order of earlier cuts, so like people stay close."""
    nobody = batch == len(problem)
    keys = [np.where(nobody, axis.scale.size, axis.codes.take(batch, mode="clip")) for axis in problem.axes]
    for _ in range(PIVOTS):
        pivots = batch[np.arange(len(batch)), random.integers(sizes), None]
        pairs = [a.scale.join(a.extents.take(batch, 1), a.extents.take(pivots, 1)) for a in problem.axes]
        keys.append(np.where(nobody, 2, problem.loss(pairs)))
    lines = np.stack([np.take_along_axis(batch, np.argsort(key, axis=1, kind="stable"), 1) for key in keys])
    return np.concatenate([lines, stratified(problem, lines)]) if problem.secrets else lines


def stratified(problem: Problem, lines: np.ndarray) -> np.ndarray:
    """The same orders within each sensitive value, interleaved so that every start is a fair sample of the values."""
    by_stratum = np.take_along_axis(lines, np.argsort(problem.strata[lines], axis=-1, kind="stable"), -1)
    strata = problem.strata[by_stratum]
    first = np.ones(strata.shape, bool)
    first[..., 1:] = strata[..., 1:] != strata[..., :-1]
    starts = np.flatnonzero(first)
    sizes = np.diff(starts, append=first.size)
    quantiles = ((np.arange(first.size) - np.repeat(starts, sizes) + 0.5) / np.repeat(sizes, sizes)).reshape(
        lines.shape
    )
    quantiles[by_stratum == len(problem)] = 1
    return np.take_along_axis(by_stratum, np.argsort(quantiles, axis=-1, kind="stable"), -1)


def _price(problem: Problem, lines: np.ndarray, sizes: np.ndarray, fewest: np.ndarray) -> np.ndarray:
    """The loss after each cut, by place, order and group; infinite where a side could be no class."""
    people = np.ascontiguousarray(lines.transpose(2, 0, 1))
    low, high = problem.k - 1, len(people) - problem.k  # cuts lie after these places
    left, right = np.zeros((2, high - low, *people.shape[1:]), np.float32)
    for axis in problem.axes:
        extents = axis.extents.take(people, 1)
        left += axis.weight * axis.scale.loss(scan(axis.scale.join, extents, 1)[:, low:high])
        right += axis.weight * axis.scale.loss(scan(axis.scale.join, extents[:, ::-1], 1)[:, low:high][:, ::-1])
    rows = scan(np.add, problem.rows.take(people).astype(np.float32), 0)
    before = np.arange(low + 1, high + 1)[:, None, None]
    allowed = np.minimum(before, sizes - before) >= fewest
    for secret, histogram in zip(problem.secrets, problem.histograms, strict=True):
        counts = scan(np.add, histogram.take(people, 1), 1)
        allowed = allowed & problem.seems_to_meet(secret, counts[:, low:high])
        allowed &= problem.seems_to_meet(secret, counts[:, -1:] - counts[:, low:high])
    unevenness = np.abs(2 * before - sizes).astype(np.float32) * np.float32(1e-4 + EVEN)  # settles ties
    costs = np.full(people.shape, np.inf, np.float32)
    costs[low:high] = np.where(
        allowed, left * rows[low:high] + right * (rows[-1] - rows[low:high]) + unevenness, np.inf
    )
    return costs
