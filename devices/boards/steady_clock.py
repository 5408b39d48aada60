"""Take the steps of the computer's clock out of a stream's timestamps."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .stream import Chunk, StreamInfo

_LEAST_STEP_S = 1.0


class SteadyClock:
    """A jump that is longer than the time that really passed is no loss, unless the counter says so too."""

    def __init__(self, info: StreamInfo) -> None:
        self._counter, self._sfreq, self._offset_s = info.counter, info.sfreq, 0.0
        self._last: Chunk | None = None

    def steadied(self, chunk: Chunk, elapsed_s: float) -> Chunk:
        """``elapsed_s`` is the monotonic time since the chunk before."""
        last, self._last = chunk if chunk.restarted else self._last or chunk, chunk
        before = slice(1) if last is chunk else slice(-1, None)
        jumps = np.diff(chunk.stamps, prepend=last.stamps[before]) - 1 / self._sfreq
        is_step = (jumps > elapsed_s + _LEAST_STEP_S) | (jumps < -_LEAST_STEP_S)
        if is_step.any() and self._counter:
            is_step &= self._counter.lost(np.append(last.counts[before], chunk.counts)) <= 0
        if not (is_step.any() or self._offset_s):
            return chunk
        offsets = self._offset_s + np.cumsum(np.where(is_step, jumps, 0))
        self._offset_s = float(offsets[-1])
        return replace(chunk, stamps=chunk.stamps - offsets)
