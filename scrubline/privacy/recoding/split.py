"""Top-down splitting, after Mondrian (LeFevre, DeWitt and Ramakrishnan, 2006), for all groups of a level at once.

Each group is lined up in several orders, every cut of every order is scored, and the best that leaves two
valid classes is taken. A cut may part equal values, so a rare person can borrow company from a large class.
"""

import numpy as np

from scrubline.privacy.recoding.problem import Groups, Problem, scan, spans

_SAMPLE = 128
_SHORTLIST = 2  # of the orders, for a group large enough to judge them on a sample
_TIE = np.float32(1e-3)  # of a row's loss: among cuts that gain alike, one between values wins, then an even one
_UNEVEN_LEVELS = 24  # after so many, cuts must be fairly even, which bounds the time
_LEAST_SHARES = np.array([0, 1 / 8, 1 / 3])  # of a group on each side; the next is tried when the full check fails
_EARLY_RANGE_WEIGHT = 0.4  # later cuts will narrow a range anyway, while a mix of categories tends to stay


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
        sizes, each = groups.sizes[which], np.arange(len(which))
        fewest = np.maximum(problem.k, (sizes * least[which]).astype(int))
        keys = _keys(problem, batch, batch[each, random.integers(sizes)])
        if batch.shape[1] > 3 * _SAMPLE:
            keys = _shortlist(problem, keys, sizes, fewest, random)
        lines, edges = _lines(problem, keys)
        scores = (_scores(problem, lines, sizes, fewest) + edges * _TIE).reshape(-1, len(which))
        best = scores.argmax(0)
        last, order = np.divmod(best, len(lines))
        cuts[which] = np.where(np.isfinite(scores[best, each]), last + 1, 0)
        chosen = lines[order, each]
        members[spans(groups.starts[which], sizes)] = chosen[chosen < len(problem)]
    return members, cuts


def _keys(problem: Problem, batch: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """Sort keys by order, group and place: one order for each column, and one by the distance from a pivot person.

    A range goes by its values, and a node of a tree by its distance from the pivot's, with equal values together.
    The low half of a key is the person.
    """
    gaps = [
        axis.scale.loss(axis.scale.join(axis.extents.take(batch, 1), axis.extents.take(pivots[:, None], 1)))
        for axis in problem.axes
    ]
    distance = sum(axis.weight * gap for axis, gap in zip(problem.axes, gaps, strict=True))
    keys = np.empty((len(gaps) + 1, *batch.shape), np.float32)
    for key, axis, gap in zip(keys, problem.axes, gaps, strict=False):
        codes = axis.codes.take(batch, mode="clip")
        key[:] = codes + distance / 100 if axis.scale.is_range else gap + codes / (100 * axis.scale.size)
    keys[-1] = distance
    keys[:, batch == len(problem)] = np.inf
    return keys.view(np.int32).astype(np.int64) << 32 | batch  # floats from 0 up sort as their bits do


def _shortlist(
    problem: Problem, keys: np.ndarray, sizes: np.ndarray, fewest: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    sample = np.take_along_axis(keys, random.integers(sizes[:, None], size=(1, len(sizes), _SAMPLE)), 2)
    scaled = np.maximum(fewest * _SAMPLE // sizes, 1)
    scores = _scores(problem, _lines(problem, sample)[0], np.full(len(sizes), _SAMPLE), scaled)
    ranked = np.argsort(-scores.reshape(-1, len(keys), len(sizes)).max(0), axis=0, kind="stable")
    return keys[ranked[:_SHORTLIST], np.arange(len(sizes))]


def _lines(problem: Problem, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The people by order, group and place; and by place, order and group, whether the next one has another key."""
    keys = np.sort(keys)
    lines, edges = keys & 0xFFFFFFFF, np.diff(keys >> 32, append=0) != 0
    if problem.secrets:
        lines, edges = np.concatenate([lines, stratified(problem, lines)]), np.concatenate([edges, edges & False])
    return lines, edges.transpose(2, 0, 1)


def stratified(problem: Problem, lines: np.ndarray) -> np.ndarray:
    """The same orders within each sensitive value, interleaved so that every start is a fair sample of the values."""
    tagged = np.sort(problem.strata[lines].astype(np.int64) << 32 | np.arange(lines.shape[-1]))
    strata, places = tagged >> 32, tagged & 0xFFFFFFFF
    starts = np.flatnonzero(np.diff(strata, prepend=-1))
    sizes = np.diff(starts, append=lines.size)
    quantiles = (np.arange(lines.size) - np.repeat(starts, sizes) + 0.5) / np.repeat(sizes, sizes)
    keys = np.where(strata == problem.strata[-1], 1, quantiles.reshape(lines.shape)) * 2**30
    return np.take_along_axis(lines, np.sort(keys.astype(np.int64) << 32 | places) & 0xFFFFFFFF, -1)


def _scores(problem: Problem, lines: np.ndarray, sizes: np.ndarray, fewest: np.ndarray) -> np.ndarray:
    """By place, order and group: the worth of a cut after that place; -inf where a side could be no class."""
    people = np.ascontiguousarray(lines.transpose(2, 0, 1))
    places = slice(fewest.min() - 1, len(people) - fewest.min())
    before = np.arange(1, len(people) + 1)[places, None, None]
    allowed = np.minimum(before, sizes - before) >= fewest
    for secret, histogram in zip(problem.secrets, problem.histograms, strict=True):
        counts = scan(np.add, histogram.take(people, 1), 1)
        allowed = allowed & problem.seems_to_meet(secret, counts[:, places])
        allowed &= problem.seems_to_meet(secret, counts[:, -1:] - counts[:, places])
    # An uneven cut uses up less of the group, so it may gain less.
    evenness = (np.maximum(before * (sizes - before), 1) / sizes**2).astype(np.float32)
    worth = _gains(problem, people, places) / np.sqrt(np.sqrt(evenness)) + evenness * _TIE
    scores = np.full(people.shape, -np.inf, np.float32)
    scores[places] = np.where(allowed, worth, -np.inf)
    return scores


def _gains(problem: Problem, people: np.ndarray, places: slice) -> np.ndarray:
    """How much less the rows lose after a cut at each of these places."""
    left, right = np.zeros((2, *people[places].shape), np.float32)
    for axis in problem.axes:
        early = axis.scale.is_range and len(people) > 4 * problem.k
        weight, scale = axis.weight * (_EARLY_RANGE_WEIGHT if early else 1), axis.scale
        extents = axis.extents.take(people, 1)
        heads, tails = scan(scale.join, extents, 1), scan(scale.join, extents[:, ::-1], 1)
        whole = scale.loss(heads[:, -1])
        left += weight * (whole - scale.loss(heads[:, places]))
        right += weight * (whole - scale.loss(tails[:, places])[::-1])
    rows = scan(np.add, problem.rows.take(people).astype(np.float32), 0)
    return left * rows[places] + right * (rows[-1] - rows[places])
