"""From all of a table's people to its classes: partition, split, regroup, and leave outliers out."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from scrubline.privacy.recoding.problem import Groups, Problem, scan, spans
from scrubline.privacy.recoding.split import split, stratified

MapParts = Callable[[Callable[[Any], Any], list[Any]], list[Any]]

PART_PEOPLE = 250_000
_REGROUPED_PEOPLE = 2_000_000  # in all rounds together: large tables lose little anyway
_MOST_ROUNDS = 16
_LEAST_PROGRESS = 0.002  # in three rounds
_NEIGHBOURS = 3
_SAMPLE = 4096


def find_classes(problem: Problem, spare_rows: int, map_parts: MapParts | None = None) -> Groups:
    """Everyone as one class must meet the target. People with up to `spare_rows` rows may be left out."""
    classes = _solve(problem, map_parts)
    outliers = _outliers(problem, classes, spare_rows) if spare_rows > 0 else np.zeros(0, int)
    if not 0 < len(outliers) < len(problem):
        return classes
    others = np.delete(np.arange(len(problem)), outliers)
    rest = problem.alone(others)
    if not rest.meets(rest.everyone())[0]:
        return classes
    tighter = _solve(rest, map_parts)
    if rest.costs(tighter).sum() + problem.rows[outliers].sum() < problem.costs(classes).sum():
        return Groups(others[tighter.members], tighter.sizes)
    return classes


def _solve(problem: Problem, map_parts: MapParts | None) -> Groups:
    """The parts depend on the table alone, so the classes do not depend on who computes them."""
    parts = list(_partition(problem, np.arange(len(problem))))
    solve = partial(_solve_part, rounds=min(_REGROUPED_PEOPLE // len(problem) + 1, _MOST_ROUNDS))
    problems = map(problem.take, parts)
    solved = map_parts(solve, list(problems)) if map_parts and len(parts) > 1 else map(solve, problems)
    return Groups.joined([Groups(part[found.members], found.sizes) for part, found in zip(parts, solved, strict=True)])


def _solve_part(problem: Problem, rounds: int) -> Groups:
    random = np.random.default_rng(0)
    classes = split(problem, problem.everyone(), random)
    costs = [problem.costs(classes).sum()]
    while len(costs) <= rounds and costs[-1] > 0 and (len(costs) < 4 or costs[-1] < costs[-4] * (1 - _LEAST_PROGRESS)):
        classes = _regroup(problem, classes, random)
        costs.append(problem.costs(classes).sum())
    return classes


def _regroup(problem: Problem, classes: Groups, random: np.random.Generator) -> Groups:
    """Move rows between like classes that early cuts kept apart: pool a few, split them anew, keep the better."""
    examples = classes.members[classes.starts + random.integers(classes.sizes)]
    axes = sorted(problem.axes, key=lambda axis: random.random() - axis.scale.is_range / 2)
    classes = classes.take(np.lexsort([axis.codes[examples] for axis in axes]))
    pool_of = np.arange(len(classes.sizes)) // _NEIGHBOURS
    pools = Groups(classes.members, np.bincount(pool_of, classes.sizes).astype(int))
    fresh = split(problem, pools, random)
    fresh_pool_of = pools.owners[fresh.starts]
    better = np.bincount(fresh_pool_of, problem.costs(fresh)) < np.bincount(pool_of, problem.costs(classes))
    better[fresh_pool_of[~problem.meets(fresh)]] = False
    return Groups.joined([fresh.take(better[fresh_pool_of]), classes.take(~better[pool_of])])


def _partition(problem: Problem, people: np.ndarray) -> Iterator[np.ndarray]:
    """Parts that each meet the target, and are small enough to search."""
    if len(people) > PART_PEOPLE:
        for halves in _halvings(problem, people):
            if problem.meets(halves).all():
                for half in np.split(halves.members, halves.sizes[:1]):
                    yield from _partition(problem, half)
                return
    yield people


def _halvings(problem: Problem, people: np.ndarray) -> Iterator[Groups]:
    """Cuts near the middle of each column, first those that gain most on a sample."""
    sample = people[:: len(people) // _SAMPLE + 1]
    costs = [problem.costs(_halve(axis.codes, sample)).sum() for axis in problem.axes]
    for at in np.argsort(costs, kind="stable"):
        halves = _halve(problem.axes[at].codes, people)
        yield halves
        if problem.secrets:
            yield Groups(stratified(problem, halves.members), halves.sizes)


def _halve(codes: np.ndarray, people: np.ndarray) -> Groups:
    members = people[np.argsort(codes[people], kind="stable")]
    ordered, middle = codes[members], len(people) // 2
    edges = np.searchsorted(ordered, ordered[middle], "left"), np.searchsorted(ordered, ordered[middle], "right")
    edge = min(edges, key=lambda edge: abs(edge - middle))
    cut = edge if abs(edge - middle) < 0.8 * middle else middle
    return Groups(members, np.array([cut, len(people) - cut]))


def _outliers(problem: Problem, classes: Groups, spare_rows: int) -> np.ndarray:
    """Those who cost their class more than the whole of their own rows is worth, worst first."""
    costs, weights, savings = problem.costs(classes), problem.weights(classes), np.zeros(len(classes.members))
    for which, batch in classes.batches(len(problem)):
        people, without = np.pad(batch, ((0, 0), (1, 1)), constant_values=len(problem)).T, []
        for axis in problem.axes:
            extents, join = axis.extents.take(people, 1), axis.scale.join
            without.append(join(scan(join, extents, 1)[:, :-2], scan(join, extents[:, ::-1], 1)[:, -3::-1]))
        rest = problem.loss(without).T * (weights[which, None] - problem.rows[batch])
        saved = (costs[which, None] - rest) / np.maximum(problem.rows[batch], 1)
        savings[spans(classes.starts[which], classes.sizes[which])] = saved[batch < len(problem)]
    worst = classes.members[np.argsort(-savings, kind="stable")[: np.count_nonzero(savings > 1)]]
    return worst[np.cumsum(problem.rows[worst]) <= spare_rows]
