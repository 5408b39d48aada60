"""From each sliding window to what the person is shown, and the record of it."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ....devices.store.reader import Updates
from ....devices.store.writer import Rows
from ....models.cells import HIGH, NOTHING
from ...cells.coder import Glances
from ...cells.rewards import outcomes_of
from ...focus.decoders.artifacts import DROWSY, ELECTRODE, MUSCLE
from ...focus.inhibits import withheld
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

    def __init__(self, design: Design, sfreq: float, view: LiveView, writer: Rows) -> None:
        self._design, self._sfreq, self._view, self._writer = design, sfreq, view, writer
        self._easing = Easing() if design.shown.glides else None
        rate = design.shown.reward_rate
        self._reward = AdaptiveReward(rate, design.threshold, 1 / design.shown.feedback_hz) if rate else None
        self.outcomes, self.is_watched = Counter[str](), True
        self._updates_on, self._reminded_s, self._calm_s = 0, -math.inf, 0.0
        self._outage = Outage()
        self.oldest = 0.0
        """A window that ends before this position is too late to be shown."""

    def take(self, glances: Glances, start: int, channels: tuple[str, ...], is_on: bool) -> None:
        """``start`` is the position from which the windows are counted."""
        positions, count = start + glances.ends, len(glances.ends)
        late = int(np.searchsorted(positions, self.oldest))
        values, causes = np.full(count, np.nan), np.full(count, "late", object)
        thresholds = np.full(count, self._reward.threshold if self._reward else HIGH)
        self._updates_on += is_on * late
        if late < count:
            seconds = positions[late:] / self._sfreq
            shown, thresholds[late:], causes[late:] = self._shaped(
                glances.focus[late:], glances.causes[late:], seconds, is_on
            )
            values[late:] = shown[:, 0]
            self._updates_on += is_on * (count - late)
            each = zip(cells_of(shown).tolist(), values[late:].tolist(), causes[late:], seconds.tolist(), strict=True)
            for update, faults in zip(each, glances.faults[late:], strict=True) if self.is_watched else ():
                self._view.show_faults(dict(zip(channels, map(Fault, faults), strict=True)))
                self._watch(faults, update[-1])
                self._show(*update, is_on)
        kept = values if is_on else np.full(count, np.nan)
        self.outcomes += outcomes_of(
            Updates(positions.astype(float), np.full(count, is_on), kept, thresholds, causes.astype(str))
        )
        for at, value, threshold, cause in zip(
            positions.tolist(), kept.tolist(), thresholds.tolist(), causes, strict=True
        ):
            self._writer.add("feedback", at, is_on, value if math.isfinite(value) else None, threshold, cause or None)

    def withdraw(self, seconds: float, is_on: bool) -> None:
        """While no samples come."""
        self._show(NOTHING, math.nan, "", seconds, is_on)

    def _watch(self, faults: NDArray[np.uint8], seconds: float) -> None:
        self._outage.see(faults, seconds)
        if (text := self._outage.text) != self._view.state.outage:
            self._view.state.outage = text
            self._view.publish("notice", text=text or "The signal can be used again.", alarm=bool(text))

    def _shaped(
        self, focus: Floats, causes: NDArray[np.str_], seconds: Floats, is_on: bool
    ) -> tuple[Floats, Floats, list[str]]:
        """For each update: what is shown of each metric, the threshold, and what withholds reward."""
        if self._easing:
            focus = np.array(list(map(self._easing.toward, focus, seconds.tolist())))
        is_known, thresholds = np.isfinite(focus[:, 0]), np.full(len(focus), HIGH)
        if self._reward:
            focus, thresholds = self._reward.moved(focus, is_known & (causes == "") & is_on)
        focus, names = withheld(focus, causes), causes.tolist()
        if donor := self._design.donor:
            for at in np.flatnonzero(is_known).tolist():
                focus[at], names[at] = donor.at((self._updates_on + is_on * at) / self._design.shown.feedback_hz)
        return focus, thresholds, names

    def _show(self, cell: int, value: float, cause: str, seconds: float, is_on: bool) -> None:
        self._view.show_feedback(cell, value, is_on, self._design.shown.glides, cause)
        self._view.publish("feedback", seconds=seconds, **self._view.state.feedback.to_json())
        if not (is_on and cause in _NOTICES):
            self._calm_s = seconds
        elif seconds - self._calm_s >= _NOTICES[cause][0] and seconds - self._reminded_s >= _REMIND_S:
            self._reminded_s = seconds
            self._view.publish("notice", text=f"Reward is withheld: {_NOTICES[cause][1]}")
