"""With rest alone, focus is one direction among many. A session can also leave its rest in another.

That is no focus, but it is a difference from a session that stays at rest.
"""

from __future__ import annotations

import math

import numpy as np

from ..track import Measure

LEAST_SIZE, LEAST_ERRORS = 0.35, 1.7
"""To count, it is this many standard deviations of a window, and this many times what chance gives."""
APART, UNLIKE = 1.25, 1.6
"""In times what chance gives: a difference of two stands beyond the first, and a match short of the second."""


def has_departed(measure: Measure) -> bool:
    size = float(np.sqrt(np.mean(np.square(measure.departure)))) if measure.departure else 0.0
    return size > max(LEAST_SIZE, LEAST_ERRORS * measure.departure_error)


def lie_apart(a: Measure, b: Measure, factor: float) -> bool:
    return a.departure_from(b) > max(LEAST_SIZE, factor * math.hypot(a.departure_error, b.departure_error))


def are_unlike(a: Measure, b: Measure) -> bool:
    """The error of a rest that they share cancels, so there a match must be closer."""
    return lie_apart(a, b, APART if a.shares_rest(b) else UNLIKE)
