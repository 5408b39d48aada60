"""From each sliding window to what the person is shown, and the record of it."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from ....devices.store.writer import SessionWriter
from ....models.cells import HIGH, NOTHING
from ...cells.coder import Glances
from ...focus.decoders.artifacts import DROWSY, ELECTRODE, MUSCLE
from ...focus.scoring import cells_of
from ...focus.spectra import Fault, Floats
from ..events.outage import Outage
from ..events.view import LiveView
from .design import Design
from .easing import Easing
from .reward import AdaptiveReward

_REMIND_S = 30.0
_NOTICES = {
    MUSCLE: (1.5, "there is muscle in the signal. Loosen your jaw, brow and neck."),
    ELECTRODE: (3.0, "an electrode is failing. Press it on or wet it; the list of electrodes says which."),
    DROWSY: (8.0, "theta has risen as alpha fell, which looks like drowsiness. Sit up, or take a break."),
}
"""For how many seconds each cause must last to earn a notice, as one stray window lingers in its neighbours."""


class Feedback:
    """Updates are counted in samples, so a replay gives the same ones at any speed."""

    def __init__(self, design: Design, sfreq: float, view: LiveView, writer: SessionWriter) -> None:
        self._design, self._sfreq, self._view, self._writer = design, sfreq, view, writer
        self._easing = Easing() if design.shown.glides else None
        self._reward = AdaptiveReward(design.shown.reward_rate, design.threshold) if design.shown.reward_rate else None
        self._updates_on, self._reminded_s, self._calm_s = 0, -math.inf, 0.0
        self._outage = Outage()
        self.oldest = 0.0
        """A window that ends before this position is too late to be shown."""

    def take(self, glances: Glances, start: int, channels: tuple[str, ...], is_on: bool) -> None:
        """``start`` is the position from which the windows are counted."""
        for end, focus, faults, cause in zip(*vars(glances).values(), strict=True):
            position = start + int(end)
            threshold = self._reward.threshold if self._reward else HIGH
            value, withheld = math.nan, "late"
            if position >= self.oldest:
                shown, withheld = self._shaped(focus, str(cause), position / self._sfreq, is_on)
                value = float(shown[0])
                self._view.show_faults(dict(zip(channels, map(Fault, faults), strict=True)))
                self._watch(faults, position / self._sfreq)
                self._show(int(cells_of(shown[None])[0]), value, withheld, position / self._sfreq, is_on)
            self._updates_on += is_on
            kept = value if is_on and math.isfinite(value) else None
            self._writer.add("feedback", position, is_on, kept, threshold, withheld or None)

    def withdraw(self, seconds: float, is_on: bool) -> None:
        """While no samples come."""
        self._show(NOTHING, math.nan, "", seconds, is_on)

    def _watch(self, faults: NDArray[np.uint8], seconds: float) -> None:
        self._outage.see(faults, seconds)
        if (text := self._outage.text) != self._view.state.outage:
            self._view.state.outage = text
            self._view.publish("notice", text=text or "The signal can be used again.", alarm=bool(text))

    def _shaped(self, focus: Floats, cause: str, seconds: float, is_on: bool) -> tuple[Floats, str]:
        focus = self._easing.toward(focus, seconds) if self._easing else focus
        if self._reward:
            focus = self._reward.moved(focus)
            if is_on and not cause and np.isfinite(focus[0]):
                self._reward.count(bool(focus[0] > HIGH), 1 / self._design.shown.feedback_hz)
        if self._design.donor and np.isfinite(focus[0]):
            value, cause = self._design.donor.at(self._updates_on / self._design.shown.feedback_hz)
            return np.array([value]), cause
        return (np.minimum(focus, 0.5) if cause else focus), cause

    def _show(self, cell: int, value: float, withheld: str, seconds: float, is_on: bool) -> None:
        self._view.show_feedback(cell, value, is_on, self._design.shown.glides, withheld)
        self._view.publish("feedback", seconds=seconds, **self._view.state.feedback.to_json())
        if not (is_on and withheld in _NOTICES):
            self._calm_s = seconds
        elif seconds - self._calm_s >= _NOTICES[withheld][0] and seconds - self._reminded_s >= _REMIND_S:
            self._reminded_s = seconds
            self._view.publish("notice", text=f"Reward is withheld: {_NOTICES[withheld][1]}")
