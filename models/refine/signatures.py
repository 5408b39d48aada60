"""Rounds of branching refinement on two threads."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..native import U8
from . import signature_kernels as kernels
from . import sweep_kernels
from .lanes import LANES, lane_ranges, renumbered, with_table
from .partition import Partition
from .sweep import SweepRounds

_WORK_PER_ITEM = 8
"""Keys that a round may copy along inert steps, for each state and transition. A long ladder would need many."""


class SignatureRounds:
    """Each call is one round, and returns how many states moved, or None if the signatures grow too large."""

    def __init__(self, lts: LTS, partition: Partition, budget: Budget, engine: str) -> None:
        self._lts, self._partition, self._budget = lts, partition, budget
        n, self._size = lts.n_states, lts.n_states + lts.n_transitions
        self._sign = kernels.sign_and_group.sized(self._size, budget, engine)
        self._look_ahead = kernels.look_ahead.sized(self._size, budget, engine)
        is_compiled = kernels.sign_and_group.pays(self._size, budget, engine)
        self._sweep = SweepRounds(lts, partition, budget) if is_compiled else None
        self._moved = self._sweep.moved if self._sweep else np.ones(n, np.uint8)
        self._ahead = np.empty(lts.n_transitions, np.int32)
        self._renumber = sweep_kernels.renumber.sized(self._size, budget, engine)
        self._leader, self._spans = np.zeros(n, np.int32), np.zeros(3 * n, np.int32)
        self._keys = [np.empty(min(2 * self._size + 64, 2**31 - 1), np.int64) for _ in range(LANES)]

    def __call__(self) -> int | None:
        partition, lts, n, moved = self._partition, self._lts, self._lts.n_states, self._moved
        if self._sweep and self._sweep.is_narrow:
            partition.rounds = partition.time + 1
            return self._sweep.in_bits(lts.tau)
        self._sweep = None  # for its memory
        is_dirty = np.zeros(partition.count, np.uint8)
        arrays = (lts.offsets, lts.target, partition.block, moved, self._ahead, is_dirty)
        self._budget.run(*(partial(self._look_ahead, *part, *arrays) for part in lane_ranges(n)))
        if kernels.TOO_LARGE in self._budget.run(*(partial(self._lane, lane, is_dirty) for lane in range(LANES))):
            return None
        partition.rounds = partition.time + 1
        return renumbered(self._renumber, partition, self._leader, self._spans, moved)

    def _lane(self, lane: int, is_dirty: U8) -> int:
        lts, partition, keys = self._lts, self._partition, self._keys[lane]
        arrays = (*lts.arrays, partition.block, self._ahead, is_dirty, self._leader, self._spans, keys, len(keys))
        sign = partial(self._sign, lts.n_states, lane, LANES, lts.tau, _WORK_PER_ITEM * self._size, *arrays)
        return with_table(lambda *table: sign(*table, self._budget.stop), lts.n_states, partition.count)
