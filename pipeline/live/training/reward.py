"""A threshold of reward that moves so as to hold a chosen rate. It shapes feedback, and never a cell."""

from __future__ import annotations

import numpy as np

from ....models.cells import HIGH
from ...focus.decoders.decoder import logistic
from ...focus.spectra import Floats

PACE = 0.15
"""Log odds of focus a second, times how far reward is from its rate. It settles in about half a minute."""
_SUREST = 8.0


def _log_odds(focus: Floats | float) -> Floats:
    with np.errstate(divide="ignore"):
        return np.clip(np.log(focus) - np.log1p(-np.asarray(focus)), -_SUREST, _SUREST)


class AdaptiveReward:
    def __init__(self, rate: float, threshold: float) -> None:
        self._rate, self._level = rate, float(_log_odds(threshold))

    @property
    def threshold(self) -> float:
        """On the scale of focus."""
        return float(logistic(np.array(self._level)))

    def moved(self, focus: Floats) -> Floats:
        """Focus, moved so that the threshold falls where `+` begins."""
        return logistic(_log_odds(focus) - self._level + _log_odds(HIGH))

    def count(self, is_rewarded: bool, seconds: float) -> None:
        self._level = min(max(self._level + PACE * seconds * (is_rewarded - self._rate), -_SUREST - 1), _SUREST)
