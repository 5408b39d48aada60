"""The line from a person's rest to their target, and where a window lies on it.

It is a linear discriminant, whose noise each decoder models in its own way.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..spectra import Floats
from .coupling import BANDS, KINDS, as_json, known_mean
from .decoder import Fit

LEAST_INFORMATION = 0.1
"""A window whose usable channels hold less of the axis has no value."""
_KEPT_MASKS = 64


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

    @property
    def weights(self) -> Floats:
        """Those that place a window which has all features."""
        return np.asarray(self._weights(self._known.tobytes()) / max(self.shares.sum(), 1e-30))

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
