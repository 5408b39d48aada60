"""Feedback that glides, for metrics whose cells are too slow to train with."""

from __future__ import annotations

import math

import numpy as np

from ...focus.spectra import Floats

TIME_CONSTANT_S = 0.8
_LONGEST_STEP = 0.3
"""The most of the way that one update goes. It cannot then cross the neutral level."""


class Easing:
    """An exponential mean over signal time, which starts at neutral and waits while there is no value."""

    def __init__(self) -> None:
        self._focus: Floats = np.array(0.5)
        self._seconds = 0.0

    def toward(self, focus: Floats, seconds: float) -> Floats:
        step = min(1 - math.exp(-max(seconds - self._seconds, 0) / TIME_CONSTANT_S), _LONGEST_STEP)
        eased = self._focus + step * (focus - self._focus)
        self._focus, self._seconds = np.where(np.isnan(eased), self._focus, eased), seconds
        return eased
