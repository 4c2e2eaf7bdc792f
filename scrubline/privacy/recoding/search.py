"""From all of a table's people to its classes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from scrubline.privacy.recoding.problem import Groups, Problem
from scrubline.privacy.recoding.split import split

MapParts = Callable[[Callable[[Any], Any], list[Any]], list[Any]]


def find_classes(problem: Problem, spare_rows: int, map_parts: MapParts | None = None) -> Groups:
    everyone = Groups(np.arange(len(problem)), np.array([len(problem)]))
    return split(problem, everyone, np.random.default_rng(0))
