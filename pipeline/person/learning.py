"""The slope of a person's learning from session to session, for a history and for a study."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..answers.statistics import student
from ..focus.spectra import Floats


class Practice(NamedTuple):
    """A session. ``number`` counts all of the person's, also those without a ``value``."""

    number: int
    value: float
    has_own_target: bool = False


class Slope(NamedTuple):
    """``width`` is half of its interval, if there are enough points for one."""

    slope: float
    width: float | None


def are_whole(lengths: Sequence[float]) -> list[bool]:
    """One that was broken off, at under half the usual length, would weigh as much as the others."""
    least = np.median(lengths) / 2 if lengths else 0
    return [bool(length >= least) for length in lengths]


def scales_of(sessions: Sequence[Practice]) -> list[int]:
    """A new calibration moves the scale. Where every session has its own, that is the method, and they are alike."""
    is_new = [one.has_own_target for one in sessions]
    return [0] * len(sessions) if all(is_new) else list(accumulate(map(int, is_new)))


def learning_slope(sessions: Sequence[Practice], sureness: float = 0.95) -> Slope | None:
    """Per session. Each scale has a level of its own, and they share only the slope."""
    scales = scales_of(sessions)
    if len(sessions) == len(set(scales)):
        return None
    numbers, values = (np.array([getattr(one, name) for one in sessions], float) for name in ("number", "value"))
    return fitted_slope(numbers, values, scales, sureness)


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
