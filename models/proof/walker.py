"""Move sets of states along events."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ..lts import LTS

_WORTH_ARRAYS = 64


class Walker:
    """A ``weak`` walker passes over hidden steps."""

    def __init__(self, lts: LTS, weak: bool) -> None:
        self.lts = lts
        self.tau = lts.tau if weak else -1

    def _transitions(self, states: Collection[int]) -> NDArray[np.integer]:
        numbers = np.fromiter(states, np.intp, len(states))
        ends = self.lts.offsets[numbers + 1]
        counts = ends - self.lts.offsets[numbers]
        return np.repeat(ends - np.cumsum(counts), counts) + np.arange(counts.sum())

    def _targets(self, states: Collection[int], event: int) -> set[int]:
        if len(states) < _WORTH_ARRAYS:
            return {target for state in states for label, target in self.lts.moves(state) if label == event}
        edges = self._transitions(states)
        return set(self.lts.target[edges[self.lts.label[edges] == event]].tolist())

    def closure(self, states: Collection[int]) -> frozenset[int]:
        if self.tau < 0:
            return frozenset(states)
        seen = frontier = set(states)
        while frontier := self._targets(frontier, self.tau) - seen:
            seen |= frontier
        return frozenset(seen)

    def after(self, states: frozenset[int], event: int) -> frozenset[int]:
        """``states`` must be closed under hidden steps, and so is the result."""
        return states if event == self.tau else self.closure(self._targets(states, event))

    def offers(self, states: Collection[int]) -> set[int]:
        return set(np.unique(self.lts.label[self._transitions(self.closure(states))]).tolist()) - {self.tau}
