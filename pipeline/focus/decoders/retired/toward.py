"""Focus as the way from rest toward a state that the person has shown. Calibrations of 2e115ba have it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...settings import Settings
from ...spectra import Floats, Spectra
from ..axis import LEAST_INFORMATION, Axis, reordered_axis
from ..coupling import BANDS, KINDS, Zero, resting_means
from ..decoder import Fit, Gauge, running_means
from ..separation import far_from_both, unfit_to_judge
from .base import LatchedDecoder, no_longer_learned

_UP, _DOWN = 0.42, -0.35
"""The places on the axis beyond which a window speaks for `+` and for `-`."""
SPAN_S = 20.0
MOST_BESIDE, MOST_ALONG = 0.6, 3.0
"""A mean of `SPAN_S` is outside what was calibrated when it is this far beside the axis, or from its middle."""
MOST_OUTSIDE_S = 40.0

DRIFT_WEIGHT, MUSCLE_WEIGHT = 5.0, 0.3
ALPHA_FLOOR, OTHER_FLOOR = 0.3, 0.75
"""Added to each feature's variance. Alpha is the band that best keeps its meaning from sitting to sitting."""


def _muscle(n_channels: int) -> Floats:
    """Rows for the power that muscle adds, which grows with frequency: at each channel, and at all together."""
    growth = np.maximum(0, np.log(np.mean(list(BANDS.values()), axis=1) / 10) / np.log(3.5))
    where = np.vstack([np.eye(n_channels), np.ones(n_channels)]) / np.sqrt(2)
    return np.asarray(np.kron([kind == "power" for kind in KINDS], np.kron(where, growth)), float)


def _axis(fit: Fit) -> Axis:
    """Its noise is diag(variance + floor) + DRIFT_WEIGHT * drift + MUSCLE_WEIGHT * muscle."""
    step = np.array(fit["step"], float)
    n_channels = len(step) // (len(KINDS) * len(BANDS))
    floors = np.tile([ALPHA_FLOOR if "alpha" in band else OTHER_FLOOR for band in BANDS], len(KINDS) * n_channels)
    factors = [np.sqrt(DRIFT_WEIGHT) * np.array(fit["drifts"], float), np.sqrt(MUSCLE_WEIGHT) * _muscle(n_channels)]
    return Axis(step, np.array(fit["variance"], float).reshape(floors.shape) + floors, np.vstack(factors))


class Toward(LatchedDecoder):
    """Each window is placed on a line from the sitting's rest (0) to the person's target (1).

    The line is a linear discriminant on each channel's power and coupling in six bands from 4 to 44 Hz. Evidence
    for +1 builds beyond 0.42, and for -1 below -0.35.
    """

    needs_target = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self.memory = settings.windows_in(SPAN_S) - 1
        self._zero, self._axis = Zero(self.fit["zero"]), _axis(self.fit["axis"])

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        """A stored target still needs the zero of each new sitting."""
        return {"zero": resting_means(baseline, settings.hop_s)}

    @classmethod
    def learn_axis(cls, fit: Fit, rest: Spectra, target: Spectra, channels: Sequence[str], settings: Settings) -> Fit:
        raise no_longer_learned("toward")

    @classmethod
    def reordered(cls, axis: Fit, order: Sequence[int]) -> Fit:
        return reordered_axis(axis, order)

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        Zero(fit["zero"]).changes(window)
        super().try_out(fit, settings, window)

    def features(self, spectra: Spectra) -> Floats:
        """The window's place and its information, then its changes from rest."""
        changes = self._zero.changes(spectra)
        place, information = self._axis.place(changes)
        features = np.column_stack([place, information, changes])
        return np.where((information >= LEAST_INFORMATION)[:, None], features, np.nan)

    def evidence(self, features: Floats) -> Floats:
        """The last column is above 1 where the recent windows lie outside what was calibrated."""
        place, information = features[:, 0], features[:, 1]
        means, counts = running_means(features, self.memory + 1)
        means[2 * counts <= self.memory] = np.nan
        beside, along = self._axis.distance(means[:, 2:], means[:, 0]), np.abs(means[:, 0] - 0.5)
        outside = np.maximum(beside / MOST_BESIDE, along / MOST_ALONG)
        return np.column_stack([place - _UP, _DOWN - place, information, outside])

    def gauge(self) -> Gauge:
        return Gauge(0.0, _UP, -_DOWN)

    def position(self, features: Floats) -> Floats:
        return np.asarray(features[:, 0] / np.where(features[:, 0] > 0, _UP, -_DOWN))

    def doubt(self, evidence: Floats) -> str | None:
        hop_s = self.settings.hop_s
        if doubt := unfit_to_judge(self.fit["axis"], evidence[:, 2]):
            return doubt
        outside_s = np.count_nonzero(evidence[:, 3] > 1) * hop_s
        if outside_s and outside_s >= min(MOST_OUTSIDE_S, len(evidence) * hop_s / 2):
            return far_from_both(outside_s)
        return None
