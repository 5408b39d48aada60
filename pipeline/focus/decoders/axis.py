"""The line from a person's rest to their target, and where a window lies on it.

It is a linear discriminant. Its noise model discounts what drifts within a state and what muscle would add, since
those change most from one sitting to the next.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..spectra import Floats
from .coupling import BANDS, KINDS, LEAST_KNOWN_S, as_json, known_mean
from .decoder import Fit, running_means

DRIFT_SPAN_S = 10.0
DRIFT_WEIGHT, MUSCLE_WEIGHT = 5.0, 0.3
ALPHA_FLOOR, OTHER_FLOOR = 0.3, 0.75
"""Added to each feature's variance. Alpha is the band that best keeps its meaning from sitting to sitting."""
LEAST_INFORMATION = 0.1
"""A window whose usable channels hold less of the axis has no value."""
_MOST_DRIFTS = 16
_KEPT_MASKS = 64


def fit_axis(rest: Floats, target: Floats, hop_s: float) -> Fit:
    """From rows of `Zero.changes`: each feature's step and variance, and the main ways that they drift together."""
    means = [known_mean(state, axis=0, least=LEAST_KNOWN_S / hop_s) for state in (rest, target)]
    scatters = [state - mean for state, mean in zip((rest, target), means, strict=True)]
    span = max(1, min(round(DRIFT_SPAN_S / hop_s), len(rest), len(target)))
    slow = np.concatenate([running_means(scatter, span)[0][span - 1 :] for scatter in scatters])
    _, sizes, directions = np.linalg.svd(slow / np.sqrt(len(slow)), full_matrices=False)
    return {
        "step": as_json(means[1] - means[0]),
        "variance": as_json(np.mean([known_mean(scatter**2, axis=0) for scatter in scatters], axis=0)),
        "drifts": as_json((sizes[:, None] * directions)[:_MOST_DRIFTS]),
    }


def _muscle(n_channels: int) -> Floats:
    """Rows for the power that muscle adds, which grows with frequency: at each channel, and at all together."""
    growth = np.maximum(0, np.log(np.mean(list(BANDS.values()), axis=1) / 10) / np.log(3.5))
    where = np.vstack([np.eye(n_channels), np.ones(n_channels)]) / np.sqrt(2)
    return np.asarray(np.kron([kind == "power" for kind in KINDS], np.kron(where, growth)), float)


def toward_axis(fit: Fit) -> Axis:
    """Its noise is diag(variance + floor) + DRIFT_WEIGHT * drift + MUSCLE_WEIGHT * muscle."""
    step = np.array(fit["step"], float)
    n_channels = len(step) // (len(KINDS) * len(BANDS))
    floors = np.tile([ALPHA_FLOOR if "alpha" in band else OTHER_FLOOR for band in BANDS], len(KINDS) * n_channels)
    factors = [np.sqrt(DRIFT_WEIGHT) * np.array(fit["drifts"], float), np.sqrt(MUSCLE_WEIGHT) * _muscle(n_channels)]
    return Axis(step, np.array(fit["variance"], float).reshape(floors.shape) + floors, np.vstack(factors))


def reordered_axis(fit: Fit, order: Sequence[int]) -> Fit:
    places = np.arange(len(fit["step"])).reshape(len(KINDS), -1, len(BANDS))[:, list(order)].ravel()
    return fit | {name: as_json(np.array(fit[name], float)[..., places]) for name in ("step", "variance", "drifts")}


class Axis:
    """With d the step and C the noise, a window x lies at d'C⁻¹x / d'C⁻¹d: 0 is rest and 1 the target.

    C = diag(variance) + factors' factors. A window that lacks some features is placed by the same rule on those that
    it has.
    """

    def __init__(self, step: Floats, variance: Floats, factors: Floats) -> None:
        self.step, self._variance, self._factors = step, variance, factors
        self._known = np.isfinite(self.step)
        self._weights = lru_cache(_KEPT_MASKS)(self._solve)
        self.shares = self._weights(self._known.tobytes()) * np.nan_to_num(self.step)
        """Each feature's part of d'C⁻¹d."""

    def _solve(self, mask: bytes) -> Floats:
        """C⁻¹d on the features of a mask, and 0 on the others, by the Woodbury identity."""
        known, weights = np.frombuffer(mask, bool), np.zeros(len(self.step))
        factors, variance = self._factors[:, known], self._variance[known]
        plain, scaled = self.step[known] / variance, factors / variance
        weights[known] = plain - np.linalg.solve(np.eye(len(factors)) + scaled @ factors.T, factors @ plain) @ scaled
        return weights

    def place(self, features: Floats) -> tuple[Floats, Floats]:
        """Each window's place, and the share of the whole axis's information that its usable features hold."""
        weights = np.array([self._weights(mask.tobytes()) for mask in np.isfinite(features) & self._known])
        information = (weights * np.nan_to_num(self.step)).sum(axis=1)
        along = (weights * np.nan_to_num(features)).sum(axis=1)
        return along / np.where(information > 0, information, np.nan), information / max(self.shares.sum(), 1e-30)

    def distance(self, features: Floats, places: Floats) -> Floats:
        """How far each row lies beside the line: a root mean square, in each feature's standard deviations."""
        return np.sqrt(known_mean((features - places[:, None] * self.step) ** 2 / self._variance, axis=1))
