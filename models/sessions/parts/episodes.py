"""Cut a session without marked phases into the few episodes that the evidence supports."""

from __future__ import annotations

import math
from itertools import groupby, pairwise

import numpy as np

from ..cuts import best_cuts
from ..track import Measure
from .estimates import Floats, error_of_mean, error_of_zero
from .part import Part

MOST_EPISODES = 6
SHORTEST_S, SHORTEST_SHARE = 20.0, 0.1
LEAST_STEP, LEAST_ERRORS = 1.3, 4.5
"""Neighbours differ by this many times the threshold of `+`, and by this many standard errors."""
LEAST_DAY_ERRORS = 4.0
"""And by this many times the spread between days, as a person wanders about as far within a session."""
WANDERING_S = 30.0
"""An episode not much longer than this cannot show how it wanders, so its error is widened."""
STRICTNESSES = (1.0, 0.7)
"""Factors on both. The first gives the session's parts, and the other what they might have been."""


def _weakest_step(values: Floats, cuts: list[int], measure: Measure) -> float:
    """As a share of what a cut needs."""
    pieces = [
        (values[a:b].mean(), error_of_mean(values[a:b], measure.step_s) * (1 + WANDERING_S / (b - a) / measure.step_s))
        for a, b in pairwise(cuts)
    ]
    least = max(LEAST_STEP * measure.up, LEAST_DAY_ERRORS * measure.day_error)
    needs = (
        abs(first - second) / max(least, LEAST_ERRORS * math.hypot(one, other))
        for (first, one), (second, other) in pairwise(pieces)
    )
    return min(needs, default=math.inf)


def episode_readings(measure: Measure, start_s: float = 0.0) -> list[list[Part]]:
    """The session's parts, with neighbours of one level merged. Then its episodes for each of the `STRICTNESSES`."""
    places = np.flatnonzero(np.isfinite(measure.values))
    values, step_s = measure.values[places], measure.step_s
    times = start_s + np.append(0, np.append(places[1:], len(measure.values))) * step_s
    shortest = max(2, SHORTEST_S / step_s, SHORTEST_SHARE * len(values))
    supported = [(cuts, _weakest_step(values, cuts, measure)) for cuts in best_cuts(values, shortest, MOST_EPISODES)]

    def parts(cuts: list[int], rest_error: float | None = None) -> list[Part]:
        pieces = [values[a:b] for a, b in pairwise(cuts)]
        if rest_error is None:
            rest_error = error_of_zero(np.concatenate([one - one.mean() for one in pieces]), measure)
        found = []
        for (a, b), piece in zip(pairwise(cuts), pieces, strict=True):
            figures = (float(piece.mean()), error_of_mean(piece, step_s), rest_error)
            found.append(Part.scaled("", ((float(times[a]), float(times[b])),), figures, measure.up, measure.down))
        return found

    factors = STRICTNESSES[:1] if measure.day_error else STRICTNESSES
    chosen = [next(cuts for cuts, step in reversed(supported) if step >= factor) for factor in factors]
    readings = list(map(parts, chosen))
    runs = groupby(zip(readings[0], chosen[0], strict=False), key=lambda one: one[0].level)
    merged = [next(run)[1] for _, run in runs] + [len(values)]
    rest_error = readings[0][0].rest_error * readings[0][0].unit_ratio * measure.up
    return [parts(merged, rest_error), *readings]
