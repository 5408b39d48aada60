"""Means of windows that depend on each other, with honest errors."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..track import Measure

Floats = NDArray[np.float64]

Z = 1.96
BATCH_S, FEWEST_BATCHES = 15.0, 8


def known(values: Floats) -> Floats:
    return values[np.isfinite(values)]


@lru_cache(maxsize=1024)
def _batches(length: int, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each begins, and its size."""
    edges = np.arange(count + 1) * length // count
    return edges[:-1], np.diff(edges)


def _scatter(values: Floats, count: int) -> float:
    """The standard deviation of the means of so many batches. A study asks for it often, and `std` is slow on few."""
    starts, sizes = _batches(len(values), count)
    means = np.add.reduceat(values, starts) / sizes
    means -= means.sum() / count
    return math.sqrt(means @ means / (count - 1))


def error_of_mean(values: Floats, step_s: float) -> float:
    """From the means of batches, which are nearly independent where windows are not.

    It is the larger of that from 15 s batches and that from eight long ones, which also see slow wandering. It is
    widened for few batches, so that `Z` of them make a 95% interval.
    """
    if len(values) < 2:
        return math.inf
    counts = {
        min(len(values), count) for count in (FEWEST_BATCHES, max(FEWEST_BATCHES, int(len(values) * step_s / BATCH_S)))
    }
    return max(_scatter(values, n) / math.sqrt(n) * (1 + 1.5 / (n - 1)) for n in counts)


def error_of_zero(residuals: Floats, measure: Measure) -> float:
    """What moves all of a session's parts together: the error of its rest, and the spread between days."""
    return math.hypot(_error_of_rest(residuals, measure.step_s, measure.rest_s), measure.day_error)


def _error_of_rest(residuals: Floats, step_s: float, rest_s: float) -> float:
    """How far a mean of this long strays, going by how the session itself wanders within its parts.

    A rest lies outside its session, so the drift from third to third of a long one counts twice.
    """
    if not rest_s or len(residuals) < 2:
        return 0.0
    fitting = int(len(residuals) * step_s / rest_s)
    count = min(len(residuals), max(FEWEST_BATCHES, fitting))
    batch_s = len(residuals) * step_s / count
    wandering = _scatter(residuals, count) * math.sqrt(min(1.0, batch_s / rest_s))
    drift = _scatter(residuals, 3) if count == fitting else 0.0
    return math.hypot(wandering, drift)
