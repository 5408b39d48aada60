"""A threshold of reward that moves so as to hold a chosen rate. It shapes feedback, and never a cell."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ....models.cells import HIGH
from ...focus.decoders.decoder import logistic
from ...focus.spectra import Floats

PACE = 0.15
"""Log odds of focus a second, times how far reward is from its rate."""
_SUREST = 8.0


def _log_odds(focus: Floats | float) -> Floats:
    with np.errstate(divide="ignore"):
        return np.clip(np.log(focus) - np.log1p(-np.asarray(focus)), -_SUREST, _SUREST)


class AdaptiveReward:
    def __init__(self, rate: float, threshold: float, step_s: float) -> None:
        self._rate, self._level, self._pace = rate, float(_log_odds(threshold)), PACE * step_s

    @property
    def threshold(self) -> float:
        """On the scale of focus."""
        return float(logistic(np.array(self._level)))

    def moved(self, focus: Floats, counts: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """For each update: its focus, moved so that the threshold falls where `+` begins, and that threshold.

        The threshold follows only the updates that count.
        """
        odds, levels = _log_odds(focus), np.zeros(len(focus))
        for at, (own, is_counted) in enumerate(zip(odds[:, 0].tolist(), counts.tolist(), strict=True)):
            levels[at] = level = self._level
            if is_counted:
                self._level = min(max(level + self._pace * ((own > level) - self._rate), -_SUREST - 1), _SUREST)
        return logistic(odds - levels[:, None] + _log_odds(HIGH)), logistic(levels)
