"""Which state a person is in, given places on their axis that are noisy, drift, and reach the target only in part."""

from __future__ import annotations

import math

import numpy as np

from ..spectra import Floats

REACHES = np.array([0.3, 0.5, 0.75, 1.0])
"""How far apart rest and the target may be in this sitting, where they were 1 apart in the calibration."""
_OFFSETS = np.linspace(-3, 3, 25)
"""How far both may have drifted, in standard deviations of a window."""
_MOST_SCATTER = 0.6
"""Drift is taken to be no greater than for a window with this standard deviation."""
WALK, SWITCH = 0.08, 0.04
"""In a second: the standard deviation of a step of the drift, and the chance of a change of state."""
_NEAREST = 0.4
"""No drift brings a state nearer than this to where another was calibrated, so a steady rest never turns into focus."""
AWAY, _AWAY_PRIOR = 0.8, 0.1
"""How far the third state lies on the other side of rest, and how likely it is at the start."""
_TAILS, DEPENDENCE = 4, 2.0
"""A window's noise is Student's t with these degrees of freedom, and this many count as one independent one."""


def _over(rates: Floats, seconds: float) -> Floats:
    """The chances of each move in this time, from those in a second."""
    steps = math.ceil(seconds)
    step = rates * seconds / steps
    return np.linalg.matrix_power(step + np.diag(1 - step.sum(axis=0)), steps)


class Belief:
    """A forward filter over the state (away, rest or target), the reach and the drift. It never looks ahead."""

    def __init__(self, scatter: float, hop_s: float, independence: float) -> None:
        self._scatter, self._power = scatter, -(_TAILS + 1) / 2 / DEPENDENCE * independence
        halves = np.array([-REACHES / 2 - AWAY, -REACHES / 2, REACHES / 2])
        self._means = 0.5 + halves[..., None] + min(scatter, _MOST_SCATTER) * _OFFSETS
        away, rest, target = self._means
        self._means = np.array(
            [np.minimum(away, -_NEAREST), np.minimum(rest, 1 - _NEAREST), np.maximum(target, _NEAREST)]
        )
        spacing = _OFFSETS[1] - _OFFSETS[0]
        wander, pull = (WALK / spacing) ** 2 / 2, spacing * _OFFSETS / 2
        self._drift = _over(wander * (np.diag(1 - pull[:-1], -1) + np.diag(1 + pull[1:], 1)), hop_s).T
        self._switch = _over(SWITCH * np.array([[0, 2 * _AWAY_PRIOR, 0.05], [1, 0, 1], [0.05, 1, 0]]), hop_s)
        prior = (
            np.array([_AWAY_PRIOR, 0.5, 0.5])[:, None, None] * np.exp(-(_OFFSETS**2) / 2) * np.ones((len(REACHES), 1))
        )
        self._chances = prior / prior.sum()

    def feed(self, places: Floats, weights: Floats) -> Floats:
        """For each window, the chances of the three states."""
        found = np.zeros((len(places), 3))
        for row, (place, weight) in enumerate(zip(places.tolist(), weights.tolist(), strict=True)):
            chances = (self._switch @ (self._chances @ self._drift).reshape(3, -1)).reshape(self._means.shape)
            if not math.isnan(place):
                chances *= (1 + (place - self._means) ** 2 * (weight / _TAILS / self._scatter**2)) ** self._power
            self._chances = chances / chances.sum()
            found[row] = self._chances.sum(axis=(1, 2))
        return found

    def states(self) -> Floats:
        """Where on the axis each state is now thought to lie."""
        return np.asarray((self._means * self._chances.sum(axis=0)).sum(axis=(1, 2)))
