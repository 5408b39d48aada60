"""A recording or the simulator, played as a live source at any speed."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..loss import PacketCounter
from ..pauses import without_pauses
from ..recording import Recording, Samples
from ..simulator import Simulator
from .stream import Chunk, StreamInfo

BLOCK = 1024


class ReplayStream:
    """``speed`` is a multiple of real time; 0 or infinity plays as fast as it is read."""

    def __init__(
        self, what: Recording | Simulator, speed: float = 1.0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        if not speed >= 0:
            raise NeurobisimError(f"--speed must be 0 (flat out) or more, not {speed}.")
        what = without_pauses(what) if isinstance(what, Recording) else what
        info = StreamInfo("simulator", what.sfreq, what.channels, counter=PacketCounter(1 << 62), exact=True)
        self.info = replace(info, markers=what.markers, speed=speed or math.inf, length=what.length)
        if isinstance(what, Recording):
            if what.is_scores:
                raise NeurobisimError(f"{what.name}: holds focus scores, and only EEG can be played.")
            what.require_signal("Playing it")
            what.require_unsealed("Playing it")
            self.info = replace(self.info, board="replay", rails=what.rails, named=what.named)
        self._what, self._clock = what, clock
        self.finished = self.is_reconnecting = False

    def open(self) -> None:
        """From the beginning, each time."""
        what = self._what
        self._blocks: Iterator[tuple[Samples, NDArray[np.bool_]]] = (
            what.blocks()
            if isinstance(what, Simulator)
            else (what.timeline(at, at + BLOCK) for at in range(0, what.length, BLOCK))
        )
        self._rows: Samples = np.zeros((0, len(what.channels)), np.float32)
        self._lost, self._position, self.finished = np.zeros(0, bool), 0, False
        self._started, self._epoch = self._clock(), time.time()

    def read(self) -> Chunk | None:
        if not len(self._lost):
            self._rows, self._lost = next(self._blocks, (self._rows, self._lost))
            self.finished = not len(self._lost)
        count = len(self._lost)
        if math.isfinite(self.info.speed):
            due = int((self._clock() - self._started) * self.info.speed * self.info.sfreq)
            count = min(count, due - self._position)
        present = np.flatnonzero(~self._lost[:count])
        samples, positions = self._rows[present], self._position + present
        self._rows, self._lost, self._position = (self._rows[count:], self._lost[count:], self._position + count)
        return Chunk(samples, self._epoch + positions / self.info.sfreq, positions) if len(present) else None

    def reconnect(self) -> None:
        """A gap in the recording ends by itself."""

    def close(self) -> None:
        self.finished = True
