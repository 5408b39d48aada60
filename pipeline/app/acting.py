"""The simulator as a person who follows a protocol."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from ...devices.boards.replay import ReplayStream
from ...devices.boards.stream import Chunk
from ...devices.simulator import Simulator
from ..focus.bands import POWER, BandForm
from ..focus.decoders.power import USUAL_PEAK_HZ
from ..inputs.protocol import Phase

Manner = Literal["steady", "lapse", "off", "idle"]
"""On target throughout, but for the middle third, or never; or deaf to all instructions, the calibration's too."""

_SPARE = "neutral:14400"
"""For a calibration that is tried again, and for pauses."""
_BLINKS_A_MINUTE = 4


def _levels(aim: str) -> tuple[str, str, str]:
    """At rest, on target and off it. It cannot act an asymmetry or a coherence, and stays at rest."""
    if not (form := BandForm.parse(aim)):
        return "neutral", "high", "low"
    if form.kind != POWER:
        return "neutral", "neutral", "neutral"
    low, high = form.bands[0].at(USUAL_PEAK_HZ)
    more = f"neutral+{16 if low < USUAL_PEAK_HZ < high else 2 * (high - low) ** 0.6:.0f}uV@{low:g}-{high:g}"
    if form.is_down:
        return more, "neutral", more
    return "neutral", more, "high" if low < USUAL_PEAK_HZ < high else "neutral"


def _course(phases: Sequence[Phase], aim: str, manner: Manner) -> str:
    rest, on, off = _levels(aim)
    thirds = {"steady": (on, on, on), "lapse": (on, off, on), "off": (off, off, off), "idle": (rest,) * 3}[manner]
    total_s, done_s, course = sum(phase.seconds for phase in phases if phase.kind == "train"), 0.0, []
    for phase in phases:
        if phase.kind != "train":
            course.append((on if phase.kind == "task" and manner != "idle" else rest, phase.seconds))
            continue
        edges = np.clip(np.linspace(0, total_s, 4), done_s, done_s := done_s + phase.seconds)
        course += [(level, seconds) for level, seconds in zip(thirds, np.diff(edges), strict=True) if seconds > 0.01]
    return ",".join([*(f"{level}:{seconds:.3f}" for level, seconds in course), _SPARE])


class Acting(ReplayStream):
    """Its course waits while the session is paused."""

    def __init__(
        self, phases: Sequence[Phase] = (), aim: str = "", manner: Manner = "idle", seed: int = 0, speed: float = 1
    ) -> None:
        super().__init__(Simulator(_course(phases, aim, manner), seed, blinks=_BLINKS_A_MINUTE), speed)
        self.is_paused: Callable[[], bool] = lambda: False
        self._was_paused = False

    def open(self) -> None:
        super().open()
        self._aside = Simulator(_SPARE).blocks(), self._rows, self._lost

    def read(self) -> Chunk | None:
        if self.is_paused() != self._was_paused:
            self._was_paused, now = not self._was_paused, (self._blocks, self._rows, self._lost)
            (self._blocks, self._rows, self._lost), self._aside = self._aside, now
        return super().read()
