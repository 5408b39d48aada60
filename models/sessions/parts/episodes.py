"""Cut a session without marked phases into the few episodes that the evidence supports."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ..track import Measure
from .estimates import Floats, error_of_mean, error_of_rest
from .part import Part

MOST_EPISODES = 6
SHORTEST_S, SHORTEST_SHARE = 20.0, 0.1
LEAST_STEP, LEAST_ERRORS = 1.3, 4.5
"""Neighbours differ by this many times the threshold of `+`, and by this many standard errors."""
WANDERING_S = 30.0
"""An episode not much longer than this cannot show how it wanders, so its error is widened."""
STRICTNESSES = (1.0, 0.7)
"""Factors on both. The first gives the session's parts, and the other what they might have been."""
_BINS = 100


def _best_cuts(values: Floats, step_s: float) -> Iterator[list[int]]:
    """For one episode, then two and so on: the edges that leave the least squared error."""
    yield [0, len(values)]
    edges = np.unique(np.arange(_BINS + 1) * len(values) // _BINS)
    sums = np.concatenate([[0], np.cumsum(values)])[edges]
    lengths, shortest = edges[None] - edges[:, None], max(2, SHORTEST_S / step_s, SHORTEST_SHARE * len(values))
    gains = np.where(lengths >= shortest - 0.5, (sums[None] - sums[:, None]) ** 2 / np.maximum(lengths, 1), -np.inf)
    best, origins = gains[0], []
    for _ in range(MOST_EPISODES - 1):
        totals = best[:, None] + gains
        best = totals.max(axis=0)
        origins.append(totals.argmax(axis=0))
        if not np.isfinite(best[-1]):
            return
        cuts = [len(edges) - 1]
        for origin in reversed(origins):
            cuts.append(int(origin[cuts[-1]]))
        yield [0, *edges[cuts[::-1]].tolist()]


def _weakest_step(values: Floats, cuts: list[int], measure: Measure) -> float:
    """As a share of what a cut needs."""
    pieces = [
        (values[a:b].mean(), error_of_mean(values[a:b], measure.step_s) * (1 + WANDERING_S / (b - a) / measure.step_s))
        for a, b in pairwise(cuts)
    ]
    needs = (
        abs(first - second) / max(LEAST_STEP * measure.up, LEAST_ERRORS * math.hypot(one, other))
        for (first, one), (second, other) in pairwise(pieces)
    )
    return min(needs, default=math.inf)


def episode_readings(measure: Measure, start_s: float = 0.0) -> list[list[Part]]:
    """The session's parts, with neighbours of one level merged. Then its episodes for each of the `STRICTNESSES`."""
    places = np.flatnonzero(np.isfinite(measure.values))
    values, step_s = measure.values[places], measure.step_s
    times = start_s + np.append(0, np.append(places[1:], len(measure.values))) * step_s
    supported = [(cuts, _weakest_step(values, cuts, measure)) for cuts in _best_cuts(values, step_s)]

    def parts(cuts: list[int], rest_error: float | None = None) -> list[Part]:
        pieces = [values[a:b] for a, b in pairwise(cuts)]
        if rest_error is None:
            rest_error = error_of_rest(np.concatenate([one - one.mean() for one in pieces]), step_s, measure.rest_s)
        found = []
        for (a, b), piece in zip(pairwise(cuts), pieces, strict=True):
            figures = (float(piece.mean()), error_of_mean(piece, step_s), rest_error)
            found.append(Part.scaled("", ((float(times[a]), float(times[b])),), figures, measure.up, measure.down))
        return found

    chosen = [next(cuts for cuts, step in reversed(supported) if step >= factor) for factor in STRICTNESSES]
    readings = list(map(parts, chosen))
    runs = groupby(zip(readings[0], chosen[0], strict=False), key=lambda one: one[0].level)
    merged = [next(run)[1] for _, run in runs] + [len(values)]
    rest_error = readings[0][0].rest_error * readings[0][0].unit_ratio * measure.up
    return [parts(merged, rest_error), *readings]
