"""Focus as a sustained departure from rest.

Nothing says what the other state is, so any departure is `+`, unless alpha has clearly risen, which is `-`.
"""

from __future__ import annotations

import numpy as np

from ...settings import Settings
from ...spectra import Floats, Spectra
from ..coupling import known_mean, log_power
from ..decoder import Fit, running_means
from .base import LatchedDecoder
from .shift import Shift, excess_size

SPAN_S = 10.0
PATTERN_LIMIT, SHAPE_LIMIT, ALPHA_LIMIT = 0.75, 0.8, 2.5
"""Each by itself would reach `+` at this many standard deviations of a resting window. Their shares add up."""
AWAY_LIMIT = 1.8
"""Alpha that rises by this many is `-`."""
_VETO = 4.0
"""How fast the evidence for `+` gives way as `-` comes near."""
_ALPHA, _BESIDE_ALPHA = [1, 2], [0, 3, 4]


def _spectral(spectra: Spectra) -> Floats:
    """How far alpha lies below the bands beside it, then each channel's shape: its bands less their mean.

    Gamma is left out, as without a target nothing tells it from muscle.
    """
    logs = log_power(spectra)[..., :-1]
    alpha_drop = known_mean(logs[..., _BESIDE_ALPHA], axis=2) - known_mean(logs[..., _ALPHA], axis=2)
    shape = logs - known_mean(logs, axis=2)[..., None]
    return np.column_stack([known_mean(alpha_drop, axis=1), shape.reshape(len(logs), -1)])


class Departure(LatchedDecoder):
    """Over the last 10 s: the shift of the spatial pattern, that of the spectrum's shape, and the drop of alpha."""

    uses_band = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self.memory = settings.windows_in(SPAN_S) - 1
        self._shift = Shift(settings, self.fit["pattern"])
        self._centre, self._spread, self._windows = (
            np.array(self.fit[name], float) for name in ("centre", "spread", "windows")
        )

    def features(self, spectra: Spectra) -> Floats:
        """The z-scores of `_spectral`, then the pattern of `shift`."""
        scores = (_spectral(spectra) - self._centre) / self._spread
        return np.column_stack([scores, self._shift.features(spectra)[:, 1:]])

    def evidence(self, features: Floats) -> Floats:
        means, counts = running_means(features, self.memory + 1)
        drop, split, fit = means[:, 0], len(self._centre), self._shift.fit
        shape = excess_size(means[:, 1:split], counts[:, 1:split], 1.0, self._windows[1:], self.settings)
        pattern = excess_size(means[:, split:], counts[:, split:], fit["variance"], fit["windows"], self.settings)
        down = -drop / AWAY_LIMIT - 1
        up = np.minimum(pattern / PATTERN_LIMIT + shape / SHAPE_LIMIT + drop / ALPHA_LIMIT - 1, -_VETO * down)
        return np.column_stack([np.where(np.isnan(features[:, 0]), np.nan, up), down, counts[:, 0] / (self.memory + 1)])

    def position(self, features: Floats) -> Floats:
        """The drop of alpha alone, since one window is too short to show a pattern."""
        return features[:, 0]
