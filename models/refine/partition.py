"""A partition of states that remembers how it was reached."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..lts import LTS
from ..native import I32

NEVER = 1 << 62
Classes = tuple[I32, int]
"""The block of each state, and their count."""


@dataclass
class Partition:
    """Block ``b`` split off block ``parent[b]`` at time ``born[b]``; blocks of time 0 are the colours.

    For strong bisimilarity, time is the round, so the partition at time k is bisimilarity to depth k.
    """

    block: I32
    parent: I32
    born: I32
    count: int
    time: int = 0
    rounds: int = 0
    """For branching bisimilarity, the times up to this are whole rounds, and each later one is a single split."""

    @classmethod
    def by_colour(cls, lts: LTS) -> Partition:
        block, parent, born = (np.zeros(lts.n_states, np.int32) for _ in range(3))
        if lts.colours is None:
            return cls(block, parent, born, 1)
        kinds, block[:] = np.unique(lts.colours, return_inverse=True)
        return cls(block, parent, born, len(kinds))

    def together(self, pair: tuple[int, int] | None) -> bool:
        return pair is None or bool(self.block[pair[0]] == self.block[pair[1]])


class Ancestry:
    """Looks up a partition's past, one state at a time. A block has O(log n) ancestors."""

    def __init__(self, block: I32, partition: Partition) -> None:
        self._block, self._parent, self._born = block.data, partition.parent.data, partition.born.data

    def block_at(self, state: int, time: int) -> int:
        block = self._block[state]
        while self._born[block] > time:
            block = self._parent[block]
        return block

    def parted(self, s: int, t: int) -> int:
        """The time at which two states were first in different blocks, or `NEVER`."""
        a, b, time = self._block[s], self._block[t], NEVER
        while a != b:
            if a < b:  # a block is numbered after its parent
                a, b = b, a
            time = self._born[a]
            if time == 0:
                break
            a = self._parent[a]
        return time
