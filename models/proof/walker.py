"""Move sets of states along events."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..lts import LTS
from ..refine.graph_kernels import close

_WORTH_ARRAYS, _WORTH_A_KERNEL = 64, 200


class Walker:
    """A ``weak`` walker passes over hidden steps."""

    def __init__(self, lts: LTS, weak: bool, budget: Budget) -> None:
        self.lts, self._budget = lts, budget
        self.tau = lts.tau if weak else -1

    def _transitions(self, states: Collection[int]) -> NDArray[np.integer]:
        numbers = states if isinstance(states, np.ndarray) else np.fromiter(states, np.intp, len(states))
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
            if len(seen) > _WORTH_A_KERNEL + self.lts.n_states // 1000:
                return frozenset(self.reached(seen).tolist())
        return frozenset(seen)

    def reached(self, states: Collection[int]) -> NDArray[np.int32]:
        """`closure`, for a large one."""
        queue, is_seen = np.empty(self.lts.n_states, np.int32), np.zeros(self.lts.n_states, np.uint8)
        queue[: len(states)] = np.fromiter(states, np.int32, len(states))
        is_seen[queue[: len(states)]] = 1
        return queue[: close.sized(len(queue), self._budget)(len(states), self.tau, *self.lts.arrays, queue, is_seen)]

    def after(self, states: frozenset[int], event: int) -> frozenset[int]:
        """``states`` must be closed under hidden steps, and so is the result."""
        return states if event == self.tau else self.closure(self._targets(states, event))

    def offers(self, states: Collection[int]) -> set[int]:
        if self.tau < 0 and len(states) == 1:
            (state,) = states
            return set(self.lts.label[self.lts.offsets[state] : self.lts.offsets[state + 1]].tolist())
        edges = self._transitions(states if self.tau < 0 else self.reached(states))
        return set(np.flatnonzero(np.bincount(self.lts.label[edges])).tolist()) - {self.tau}
