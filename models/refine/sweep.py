"""Compiled rounds of strong refinement, on two threads. They need no index of predecessors."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..budget import Budget
from ..lts import LTS
from . import sweep_kernels as kernels
from .lanes import LANES, lane_ranges, with_table
from .partition import Partition


class SweepRounds:
    """Each call is one round, as in `WholeArrayRounds`."""

    def __init__(self, lts: LTS, partition: Partition, budget: Budget) -> None:
        self._lts, self._partition, self._budget = lts, partition, budget
        self._sign = kernels.sign.compiled(budget)
        self._group = kernels.group.compiled(budget)
        self._renumber = kernels.renumber.compiled(budget)
        self._keys = np.empty(lts.n_transitions + 1, np.int64)
        self._code, self._leader = (np.empty(lts.n_states, np.int32) for _ in range(2))
        self._moved, self._n_moved = np.zeros(lts.n_states, np.uint8), lts.n_states

    def __call__(self) -> int:
        lts, partition, budget, n = self._lts, self._partition, self._budget, self._lts.n_states
        arrays = (lts.offsets, lts.label, lts.target, partition.block, self._moved, self._keys)
        outputs, everyone = (self._code, self._leader, budget.stop), 4 * self._n_moved > n
        dirty = sum(budget.run(*(partial(self._sign, *part, everyone, *arrays, *outputs) for part in lane_ranges(n))))
        if not dirty:
            return 0
        budget.run(*(partial(self._group_lane, lane, dirty) for lane in range(LANES)))
        partition.time += 1
        history = (partition.block, partition.parent, partition.born)
        scratch = (self._code, np.zeros(2 * partition.count, np.int32), self._moved)
        partition.count = self._renumber(n, partition.count, partition.time, *history, self._leader, *scratch)
        self._n_moved = int(np.count_nonzero(self._moved))
        return self._n_moved

    def _group_lane(self, lane: int, dirty: int) -> None:
        lts, partition = self._lts, self._partition
        signatures = (lts.offsets, self._keys, self._code)
        batch = np.zeros(kernels.BATCH_ROOM, np.int32)
        outputs = (self._leader, batch, self._budget.stop)
        with_table(
            lambda *table: self._group(lts.n_states, lane, LANES, *signatures, *table, *outputs), dirty, partition.count
        )
