"""The people to be grouped, and what each group must meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from scrubline.policy.tables import TablePolicy
from scrubline.privacy.cells import renumber
from scrubline.privacy.measures import TOLERANCE, Sensitive, Spread
from scrubline.privacy.recoding.scales import Quasi, Scale

_BUCKETS = 24
_BATCH_CELLS = 2**14
_SIZE_BANDS = [7**power // 5**power for power in range(64)]


@dataclass(frozen=True)
class Groups:
    """People, listed group after group."""

    members: np.ndarray
    sizes: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Groups"]) -> "Groups":
        return cls(np.concatenate([part.members for part in parts]), np.concatenate([part.sizes for part in parts]))

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owners(self) -> np.ndarray:
        """The group at each place of `members`."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def take(self, which: np.ndarray) -> "Groups":
        return Groups(self.members[spans(self.starts[which], self.sizes[which])], self.sizes[which])

    def batches(self, nobody: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Groups of like size, and their members as the rows of a matrix that is filled up with `nobody`."""
        bands = np.searchsorted(_SIZE_BANDS, self.sizes)
        for band in np.unique(bands):
            alike = np.flatnonzero(bands == band)
            places = np.arange(self.sizes[alike].max())
            for which in np.array_split(alike, min(len(alike), len(alike) * len(places) // _BATCH_CELLS + 1)):
                members = self.members.take(self.starts[which, None] + places, mode="clip")
                yield which, np.where(places < self.sizes[which, None], members, nobody)


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges from each start, one after the other."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


@dataclass(frozen=True)
class Axis:
    scale: Scale
    weight: np.float32
    codes: np.ndarray  # each person's lowest
    extents: np.ndarray  # each person's, and then nobody's


@dataclass(frozen=True)
class Secret:
    """A sensitive column. Cuts are screened on a few buckets of its values, and the chosen ones checked in full."""

    codes: np.ndarray  # of each row, person after person
    shares: np.ndarray
    ordered: bool
    buckets: np.ndarray  # of each value

    @classmethod
    def of(cls, codes: np.ndarray, ordered: bool, entry: TablePolicy) -> Self:
        codes = renumber(codes).astype(np.int32)
        shares, count = np.bincount(codes) / len(codes), max(_BUCKETS, 2 * (entry.l or 1))
        if len(shares) <= count:
            buckets = np.arange(len(shares))
        elif ordered:  # as many cuts by the share of rows as by the share of values
            middles = (np.cumsum(shares) - shares / 2 + np.arange(len(shares)) / len(shares)) / 2
            buckets = np.unique((middles * count).astype(int), return_inverse=True)[1]
        else:
            buckets = np.argsort(np.argsort(-shares, kind="stable")) % count
        return cls(codes, shares, ordered, buckets)


@dataclass(frozen=True)
class Problem:
    """A person's rows stay in one class: their pseudonym would otherwise join the classes and narrow them down."""

    axes: list[Axis]
    rows: np.ndarray  # how many each person has, and then 0 for nobody
    secrets: list[Secret]
    entry: TablePolicy

    @classmethod
    def of(cls, columns: Sequence[Quasi], sensitive: Sequence[Sensitive], people: Groups, entry: TablePolicy) -> Self:
        weights = np.array([entry.columns[name].weight for name in entry.with_role("quasi")])
        axes = []
        for column, weight in zip(columns, (weights / weights.sum()).astype(np.float32), strict=True):
            codes, scale = column.codes[people.members], column.scale
            extents = scale.extent(codes)
            if len(people.sizes) < len(codes):
                codes, extents = (
                    np.minimum.reduceat(codes, people.starts),
                    scale.join.reduceat(extents, people.starts, 1),
                )
            small_codes = codes.astype(np.min_scalar_type(scale.size))
            axes.append(Axis(scale, weight, small_codes, np.pad(extents, ((0, 0), (0, 1)))))
        secrets = [Secret.of(column.codes[people.members], column.ordered, entry) for column in sensitive]
        return cls(axes, np.append(people.sizes, 0).astype(np.int32), secrets, entry)

    def __len__(self) -> int:
        return len(self.rows) - 1

    @property
    def k(self) -> int:
        return self.entry.k or 1

    def everyone(self) -> Groups:
        return Groups(np.arange(len(self)), np.array([len(self)]))

    def alone(self, people: np.ndarray) -> Self:
        """These people as the whole table, so that t refers to their distribution."""
        part = self.take(people)
        return replace(part, secrets=[Secret.of(secret.codes, secret.ordered, self.entry) for secret in part.secrets])

    def take(self, people: np.ndarray) -> Self:
        """These people as a part of the table."""
        padded = np.append(people, len(self))
        axes = [replace(axis, codes=axis.codes[people], extents=axis.extents.take(padded, 1)) for axis in self.axes]
        secrets = [replace(secret, codes=secret.codes[self.rows_of(people)]) for secret in self.secrets]
        return replace(self, axes=axes, rows=self.rows[padded], secrets=secrets)

    def rows_of(self, people: np.ndarray) -> np.ndarray:
        return spans(self._first_rows[people], self.rows[people])

    def extents(self, groups: Groups) -> list[np.ndarray]:
        return [axis.scale.join.reduceat(axis.extents.take(groups.members, 1), groups.starts, 1) for axis in self.axes]

    def loss(self, extents: Sequence[np.ndarray]) -> np.ndarray:
        """Of one row."""
        losses = (axis.weight * axis.scale.loss(extent) for axis, extent in zip(self.axes, extents, strict=True))
        return reduce(np.add, losses)

    def weights(self, groups: Groups) -> np.ndarray:
        return np.add.reduceat(self.rows[groups.members], groups.starts)

    def costs(self, groups: Groups) -> np.ndarray:
        """The loss of all the rows of each group."""
        return self.loss(self.extents(groups)).astype(float) * self.weights(groups)

    def meets(self, groups: Groups) -> np.ndarray:
        """Whether each group could be a class."""
        entry, meets = self.entry, groups.sizes >= self.k
        for secret in self.secrets:
            owners = np.repeat(groups.owners, self.rows[groups.members])
            spread = Spread(owners, secret.codes[self.rows_of(groups.members)])
            if entry.l:
                meets &= spread.diversity(entry.diversity, entry.c) >= entry.l - TOLERANCE
            if entry.t is not None:  # just inside t, so that no other order of adding floats finds it outside
                meets &= spread.distance(secret.shares, secret.ordered) <= max(entry.t - TOLERANCE, TOLERANCE / 2)
        return meets

    @cached_property
    def histograms(self) -> list[np.ndarray]:
        """For each secret, the rows of each bucket and person."""
        people = np.repeat(np.arange(len(self.rows)), self.rows)
        histograms = []
        for secret in self.secrets:
            shape = (secret.buckets.max() + 1, len(self.rows))
            cells = np.ravel_multi_index((secret.buckets[secret.codes], people), shape)
            histograms.append(np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32))
        return histograms

    @cached_property
    def strata(self) -> np.ndarray:
        """For each person, and then nobody: the buckets of their first row as one small number."""
        strata = np.zeros(len(self), np.int64)
        for secret in self.secrets:
            strata = strata * (secret.buckets.max() + 1) + secret.buckets[secret.codes[self._first_rows[:-1]]]
            strata %= 2**15
        return np.append(strata, 2**15).astype(np.uint16)

    def seems_to_meet(self, secret: Secret, counts: np.ndarray) -> np.ndarray:
        """Whether groups with these counts, by bucket on the first axis, meet l and t. Exact for few values."""
        entry, meets = self.entry, np.ones(counts.shape[1:], bool)
        shares = counts / np.maximum(counts.sum(0), 1)
        if entry.l and entry.c:
            falling = -np.sort(-counts, axis=0)
            meets &= (falling[0] < entry.c * falling[entry.l - 1 :].sum(0)) | (entry.l == 1)
        elif entry.l and entry.diversity == "entropy":
            precise = counts.astype(float) / np.maximum(counts.sum(0), 1)
            meets &= -(precise * np.log(precise + (counts == 0))).sum(0) >= np.log(entry.l) - TOLERANCE
        elif entry.l:
            meets &= (counts > 0).sum(0) >= entry.l
        if entry.t is not None:
            column = (slice(None), *[None] * (counts.ndim - 1))
            gaps = shares - np.bincount(secret.buckets, secret.shares).astype(np.float32)[column]
            if secret.ordered:
                widths = np.bincount(secret.buckets).astype(np.float32) / max(len(secret.buckets) - 1, 1)
                distance = (np.abs(scan(np.add, gaps, 0)[:-1]) * ((widths[:-1] + widths[1:]) / 2)[column]).sum(0)
            else:
                distance = np.abs(gaps).sum(0) / 2
            meets &= distance <= max(entry.t - 1e-6, 1e-6)
        return meets

    @cached_property
    def _first_rows(self) -> np.ndarray:
        return np.cumsum(self.rows) - self.rows


def scan(join: np.ufunc, values: np.ndarray, axis: int) -> np.ndarray:
    """`join.accumulate`, which is several times slower than whole slices at a time when the slices are large."""
    if values.size < 256 * values.shape[axis]:
        return join.accumulate(values, axis, dtype=values.dtype)
    result = values.copy()
    steps = np.moveaxis(result, axis, 0)
    for step in range(1, len(steps)):
        join(steps[step - 1], steps[step], out=steps[step])
    return result
