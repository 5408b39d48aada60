"""Levels that change only on accumulated evidence, so that noise neither flips them nor takes `+` straight to `-`."""

from __future__ import annotations

import numpy as np

from ....models.cells import HIGH
from ..spectra import Floats

BOUND_S = 4.0
"""The most evidence that is held for or against a level, in seconds of an excess of 1."""
MOST_EXCESS = 2.0
PULL = 0.1
"""Held evidence moves its own threshold by up to this, which keeps a level that hovers from flickering."""
NUDGE = 0.01
"""A course that changes when the thresholds move by this much hangs on one."""
_INSIDE, _OUTSIDE = 0.159, 0.171
"""Distances from 0.5 that lie just inside and just outside both thresholds of a cell."""
_MOST_PROMPT = 3.0


class Latch:
    """Two running sums, of the evidence for `+` and for `-`. A level holds while its sum is above zero.

    Each moves by seconds * weight * (excess + PULL * sum / BOUND_S), and stays within BOUND_S of zero.
    """

    def __init__(self, hop_s: float, nudge: float = 0.0) -> None:
        """``nudge`` lowers both thresholds."""
        self._hop_s, self._nudge = hop_s, nudge
        self._up = self._down = 0.0

    def feed(self, evidence: Floats) -> Floats:
        """A row has the excess over the threshold of `+` (NaN for no value), that of `-`, and a weight."""
        is_known = ~np.isnan(evidence[:, 0])
        excess = np.clip(evidence[is_known, :2] + self._nudge, -MOST_EXCESS, MOST_EXCESS)
        up, down = self._sums(excess, self._hop_s * evidence[is_known, 2]).T
        focus = np.full(len(evidence), np.nan)
        focus[is_known] = 0.5 + _from_middle(up) * (down <= 0) - _from_middle(down) * (up <= 0)
        return focus

    def _sums(self, excess: Floats, paces: Floats) -> Floats:
        """Both, after each window. Neither may pass zero while the other level holds."""
        up, down, sums = self._up, self._down, list[float]()
        for (rise, fall), pace in zip(excess.tolist(), paces.tolist(), strict=True):
            was_up = up > 0
            up = _moved(up, rise, pace, 0.0 if down > 0 else BOUND_S)
            down = _moved(down, fall, pace, 0.0 if was_up or up > 0 else BOUND_S)
            sums += (up, down)
        self._up, self._down = up, down
        return np.array(sums).reshape(-1, 2)


def _moved(held: float, excess: float, pace: float, most: float) -> float:
    held += pace * (excess + PULL * held / BOUND_S)
    return most if held > most else -BOUND_S if held < -BOUND_S else held


def _from_middle(held: Floats) -> Floats:
    """From 0 at the lower bound to 0.5 at the upper, passing a cell's threshold where the sum passes zero."""
    share = held / BOUND_S
    return np.where(share > 0, _OUTSIDE + (0.5 - _OUTSIDE) * share, _INSIDE * (1 + share))


def nudged_focus(evidence: Floats, hop_s: float) -> list[Floats]:
    return [Latch(hop_s, nudge).feed(evidence) for nudge in (NUDGE, -NUDGE)]


def prompt_focus(position: Floats) -> Floats:
    """Feedback cannot wait for evidence to build. It is linear in the position, which is 1 at the threshold of `+`."""
    return 0.5 + (HIGH - 0.5) * np.clip(position, -_MOST_PROMPT, _MOST_PROMPT)
