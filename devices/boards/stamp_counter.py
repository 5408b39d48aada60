"""A packet counter for a stream that has only timestamps."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..loss import CLOCK_STEP_S, Stamps
from ..readers.pace import in_order

HOLD_S = 0.25
"""How long the samples after a jump wait for a late packet, or for the clock to fall back."""
_MEMORY_S, _LEAST_MEMORY_S = 2.0, 0.5


class StampCounter:
    """A jump is a loss if it lasts, and is well beyond the clock's own jitter. Late packets are put in their place."""

    def __init__(self, sfreq: float) -> None:
        self._sfreq, self._count, self._last = sfreq, 0, np.zeros(0)
        self._strays: Stamps = np.zeros(0)
        """How far each recent step was from one sample, or from the loss that it stood for."""
        self._held: tuple[NDArray[Any], Stamps] | None = None

    def feed(self, rows: NDArray[Any], stamps: Stamps, flush: bool) -> tuple[NDArray[Any], Stamps, NDArray[np.int64]]:
        """The samples whose place is now known, with their counts."""
        if self._held:
            rows, stamps = np.concatenate([self._held[0], rows]), np.concatenate([self._held[1], stamps])
        if not len(stamps):
            return rows, stamps, np.zeros(0, np.int64)
        before = self._last if len(self._last) else stamps[:1] - 1 / self._sfreq
        if (order := in_order(stamps, before)) is not None:
            rows, stamps = rows[order], stamps[order]
        strays = np.diff(stamps, prepend=before) * self._sfreq - 1
        lost, ready = np.zeros(len(stamps), np.int64), len(stamps)
        for at in np.flatnonzero(strays > 0.6).tolist():
            recent = np.concatenate([self._strays, strays[:at]])[-round(_MEMORY_S * self._sfreq) :]
            limit = 3 * np.abs(recent).max(initial=0)
            if len(recent) < _LEAST_MEMORY_S * self._sfreq or not limit < min(strays[at], CLOCK_STEP_S * self._sfreq):
                continue
            if not flush and len(stamps) - at < HOLD_S * self._sfreq:
                ready = at
                break
            if (lasting := np.cumsum(strays[at : at + round(HOLD_S * self._sfreq)]).min()) > max(0.6, limit):
                lost[at] = round(lasting)
                strays[at] -= lasting
        self._held = (rows[ready:], stamps[ready:]) if ready < len(stamps) else None
        counts = self._count + np.cumsum(1 + lost[:ready])
        if ready:
            self._strays = np.concatenate([self._strays, strays[:ready]])[-round(_MEMORY_S * self._sfreq) :]
            self._count, self._last = int(counts[-1]), stamps[ready - 1 : ready]
        return rows[:ready], stamps[:ready], counts
