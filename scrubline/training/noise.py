"""The randomness that privacy rests on. It comes from the operating system, so no seed or key reproduces it."""

import math
import os

import numpy as np
from scipy.special import ndtri

SECURITY = (
    "Noise and sampling come from the operating system's cryptographically secure generator and cannot be seeded. "
    "The noise is floating-point, not exact discrete noise."
)
_DRAWS = 4
_BLOCK = 1 << 18


def uniform(count: int) -> np.ndarray:
    """In the open interval (0, 1)."""
    bits = np.frombuffer(os.urandom(8 * count), np.uint64) >> np.uint64(12)
    return (bits + 0.5) * 2.0**-52


def gaussian(deviation: float, shape: tuple[int, ...]) -> np.ndarray:
    """Each value sums several draws, since the gaps between one draw's possible values can give the draw away."""
    values = np.empty(math.prod(shape))
    for start in range(0, len(values), _BLOCK):
        block = values[start : start + _BLOCK]
        block[:] = ndtri(uniform(_DRAWS * len(block))).reshape(_DRAWS, -1).sum(axis=0)
    values *= deviation / math.sqrt(_DRAWS)
    return values.reshape(shape)


def norm_laplace(scale: float, size: int) -> np.ndarray:
    """A vector with density proportional to exp(-|v| / scale): any direction, and a Gamma(size, scale) length."""
    direction = gaussian(1.0, (size,))
    return direction / np.linalg.norm(direction) * scale * -np.log(uniform(size)).sum()


def poisson_sample(count: int, rate: float) -> np.ndarray:
    return np.flatnonzero(uniform(count) < rate)


def deal(count: int, parts: int) -> list[np.ndarray]:
    """Each row picks its part on its own. Parts of equal size would let one added row move others between parts."""
    choice = (uniform(count) * parts).astype(int)
    return [np.flatnonzero(choice == part) for part in range(parts)]
