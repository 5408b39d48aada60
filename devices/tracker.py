"""Lost samples in a stream, as it arrives. The idea of lag and its floor is that of `loss`."""

from __future__ import annotations

from collections import deque

import numpy as np
from numpy.typing import NDArray

from .loss import PacketCounter, Stamps, counted_step_s, settle

_TRUSTED_CLAIM_S = 1.1
_FLOOR_MEMORY_S = 5.0
_STEADY_S = 1.5
"""How long a raised lag must stop falling before the missing samples count as lost and not as late."""
_FALLING_S = 0.05
"""A lag that keeps falling by this much is a backlog, however long it is."""


class LossTracker:
    """Samples whose place in time is still in doubt are held back; `settled` counts the others."""

    def __init__(self, sfreq: float, counter: PacketCounter | None, smear: int = 1, exact: bool = False) -> None:
        self._sfreq, self._counter, self._smear = sfreq, counter, smear
        self._trusted = np.inf if exact else _TRUSTED_CLAIM_S * sfreq
        self._exact, self._step_s = exact, counted_step_s(counter, sfreq)
        self._last_counts: NDArray[np.int64] = np.full(int(exact), -1)
        self._floors: deque[tuple[int, float]] = deque()
        self._stamps: Stamps = np.zeros(0)
        self._claims: NDArray[np.int64] = np.zeros(0, np.int64)
        self._restarted = False
        self.settled = 0
        self.position = 0
        """The place in time of the next sample to settle."""

    def push(self, stamps: Stamps, counts: NDArray[np.int64], restarted: bool = False) -> list[tuple[int, int]]:
        """Take new samples, and return the gaps confirmed, as (index of the next sample, samples lost).

        ``restarted`` says that the link was reopened before them, so that their counter starts anew.
        """
        gaps = []
        if restarted:
            gaps = self.flush()
            self._last_counts, self._restarted = self._last_counts[:0], bool(self._floors)
        claims = np.zeros(len(stamps), np.int64)
        history = np.concatenate([self._last_counts, counts])
        if self._counter and len(lost := self._counter.lost(history)[-len(counts) :]):
            claims[-len(lost) :] = lost
        self._last_counts = history[-2:]
        self._stamps = np.concatenate([self._stamps, stamps])
        self._claims = np.concatenate([self._claims, claims])
        return gaps + self._advance(final=False)

    def flush(self) -> list[tuple[int, int]]:
        """Settle everything on the evidence so far."""
        return self._advance(final=True)

    @property
    def held(self) -> int:
        return len(self._stamps)

    @property
    def suspected(self) -> int:
        """The loss that `flush` would now confirm before the first held sample."""
        return self._verdict(self._lag()) if self.held else 0

    @property
    def _floor(self) -> float:
        return self._floors[0][1] if self._floors else np.inf

    def _believed(self) -> NDArray[np.int64]:
        return np.where(self._claims <= self._trusted, np.maximum(self._claims, 0), 0)

    def _lag(self) -> Stamps:
        return self._stamps - (self.position + np.cumsum(self._believed() + 1)) / self._sfreq

    def _verdict(self, lag: Stamps) -> int:
        step = float(lag[min(self._smear, len(lag)) - 1 :].min()) - self._floor
        if self._restarted:
            return settle(step, 0, None, self._sfreq)
        doubted = int(self._claims[0] - self._believed()[0])
        return settle(step, doubted, self._counter, self._sfreq) if step > self._step_s else 0

    def _advance(self, final: bool) -> list[tuple[int, int]]:
        gaps: list[tuple[int, int]] = []
        while self.held:
            lag = self._lag()
            floor = np.minimum.accumulate(np.minimum(lag, self._floor))
            suspect = (lag - floor > self._step_s) | ((self._claims > self._trusted) & np.isfinite(self._floor))
            suspect[0] |= self._restarted
            if self._exact or not suspect[0]:
                gaps += self._settle(self.held if self._exact or not suspect.any() else int(suspect.argmax()), 0)
                continue
            best = np.minimum.accumulate(lag[min(self._smear, len(lag)) - 1 :])
            recovered = np.flatnonzero(best - self._floor <= self._step_s)
            if len(recovered) and not self._restarted and (self.held >= self._smear or final):
                gaps += self._settle(min(self.held, int(recovered[0]) + self._smear), 0)
                continue
            fell_at = self._stamps[-len(best) :][np.argmax(best <= best[-1] + _FALLING_S)]
            if not (final or self._stamps[-1] - fell_at >= _STEADY_S):
                break
            gaps += self._settle(self.held - len(best) + 1 + int(np.argmax(best == best[-1])), self._verdict(lag))
        return gaps

    def _settle(self, count: int, lost_first: int) -> list[tuple[int, int]]:
        lost = self._believed()[:count]
        lost[0] += lost_first
        lowest = float(self._lag()[self._smear - 1 if lost_first and count >= self._smear else 0 : count].min())
        lowest -= lost_first / self._sfreq
        gaps = [(self.settled + index, int(lost[index])) for index in np.flatnonzero(lost).tolist()]
        self.settled, self.position = self.settled + count, self.position + count + int(lost.sum())
        self._stamps, self._claims, self._restarted = self._stamps[count:], self._claims[count:], False
        while self._floors and self._floors[-1][1] >= lowest:
            self._floors.pop()
        self._floors.append((self.settled, lowest))
        while self._floors[0][0] < self.settled - _FLOOR_MEMORY_S * self._sfreq:
            self._floors.popleft()
        return gaps
