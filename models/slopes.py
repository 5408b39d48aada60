"""Straight lines through a few points, with Student's intervals."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Slope(NamedTuple):
    """``width`` is half of its interval, if there are enough points for one."""

    slope: float
    width: float | None


@lru_cache
def student(freedom: float, sureness: float = 0.95) -> float:
    """The standard errors in half of an interval."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + sureness) / 2))


def fitted_slope(x: Floats, y: Floats, groups: ArrayLike | None = None, sureness: float = 0.95) -> Slope:
    """By least squares, with half of Student's interval if there are enough points for one.

    With ``groups``, which number the points, each has a level of its own.
    """
    numbers = np.zeros(len(x), np.intp) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(numbers)
    x, y = (own - (np.bincount(numbers, own) / sizes)[numbers] for own in (x, y))
    slope, freedom = float(x @ y / (x @ x)), len(x) - len(sizes) - 1
    if freedom < 1:
        return Slope(slope, None)
    return Slope(slope, student(freedom, sureness) * float(np.sqrt(np.sum((y - slope * x) ** 2) / freedom / (x @ x))))
