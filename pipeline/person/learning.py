"""The slope of a person's learning from session to session, for a history and for a study."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...models.slopes import Slope, fitted_slope


class Practice(NamedTuple):
    """A session. ``number`` counts all of the person's, also those without a ``value``."""

    number: int
    value: float
    has_own_target: bool = False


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
