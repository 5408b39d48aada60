"""Levels that change only on accumulated evidence, so that noise neither flips them nor takes `+` straight to `-`."""

from __future__ import annotations

import math
from abc import abstractmethod

import numpy as np

from ....models.cells import HIGH
from ..settings import Settings
from ..spectra import Floats, Spectra
from .decoder import Decoded, FeatureDecoder, Fit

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
        """Focus for each row of `LatchedDecoder.evidence`."""
        return np.array([self._step(*row) for row in evidence[:, :3].tolist()])

    def _step(self, up: float, down: float, weight: float) -> float:
        if math.isnan(up):
            return math.nan
        was_up, was_down = self._up > 0, self._down > 0
        self._up = self._moved(self._up, up, weight, may_hold=not was_down)
        self._down = self._moved(self._down, down, weight, may_hold=not (was_up or self._up > 0))
        return 0.5 + _lift(self._up) * (self._down <= 0) - _lift(self._down) * (self._up <= 0)

    def _moved(self, held: float, excess: float, weight: float, may_hold: bool) -> float:
        push = min(max(excess + self._nudge, -MOST_EXCESS), MOST_EXCESS) + PULL * held / BOUND_S
        return min(max(held + self._hop_s * weight * push, -BOUND_S), BOUND_S if may_hold else 0.0)


def _lift(held: float) -> float:
    """From 0 at the lower bound to 0.5 at the upper, passing a cell's threshold where the sum passes zero."""
    share = held / BOUND_S
    return _OUTSIDE + (0.5 - _OUTSIDE) * share if share > 0 else _INSIDE * (1 + share)


def nudged_focus(evidence: Floats, hop_s: float) -> list[Floats]:
    return [Latch(hop_s, nudge).feed(evidence) for nudge in (NUDGE, -NUDGE)]


def prompt_focus(position: Floats) -> Floats:
    """Feedback cannot wait for evidence to build. It is linear in the position, which is 1 at the threshold of `+`."""
    return 0.5 + (HIGH - 0.5) * np.clip(position, -_MOST_PROMPT, _MOST_PROMPT)


class LatchedDecoder(FeatureDecoder):
    """It weighs each window as evidence, and leaves the level to a `Latch`."""

    needs_baseline = glides = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self._latch = Latch(settings.hop_s)

    @abstractmethod
    def evidence(self, features: Floats) -> Floats:
        """A row per window: the excess over the threshold of `+` (NaN for no value), that of `-`, and a weight.

        Further columns are for `doubt`.
        """

    @abstractmethod
    def position(self, features: Floats) -> Floats:
        """Where each window lies by itself: 0 at rest, 1 at the threshold of `+` and -1 at that of `-`."""

    def decode(self, spectra: Spectra) -> Decoded:
        features, first = self._advance(spectra)
        evidence = self.evidence(features)[-len(first) :]
        return Decoded(self._latch.feed(evidence), first, evidence)

    def glance(self, spectra: Spectra) -> Floats:
        return prompt_focus(self.position(self.features(spectra)))

    def nudged(self, evidence: Floats) -> list[Floats]:
        return nudged_focus(evidence, self.settings.hop_s)
