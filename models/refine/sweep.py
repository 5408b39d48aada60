"""Compiled rounds of strong refinement, on two threads. They need no index of predecessors."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..native import I32
from . import sweep_kernels as kernels
from .lanes import LANES, in_shares, renumbered, with_table
from .partition import Partition


class SweepRounds:
    """Each call is one round, as in `WholeArrayRounds`."""

    def __init__(self, lts: LTS, partition: Partition, budget: Budget) -> None:
        self._lts, self._partition, self._budget = lts, partition, budget
        self._sign = kernels.sign.compiled(budget)
        self._group = kernels.group.compiled(budget)
        self._renumber = kernels.renumber.compiled(budget)
        self._keys = np.empty(max(lts.n_transitions + 1, 2 * lts.n_states), np.int64)
        self._code, self._leader = (np.empty(lts.n_states, np.int32) for _ in range(2))
        self.moved, self._n_moved = np.ones(lts.n_states, np.uint8), lts.n_states

    def __call__(self) -> int:
        lts = self._lts
        if self.is_narrow and lts.n_transitions >= 2 * lts.n_states:
            return self.in_bits()
        everyone = 4 * self._n_moved > lts.n_states
        arrays = (*lts.arrays, self._partition.block, self.moved, self._keys, self._code, self._leader)
        return self._split(lts.offsets, self._in_lanes(self._sign, everyone, *arrays, self._budget.stop))

    @property
    def is_narrow(self) -> bool:
        """The first rounds have so few blocks that a signature is a set of bits, and needs no sorting."""
        return len(self._lts.labels) * self._partition.count <= kernels.MOST_BITS

    def in_bits(self, tau: int = -1) -> int:
        """A narrow round. With ``tau`` it is a branching one, whose states are signed in their order."""
        lts, partition, n = self._lts, self._partition, self._lts.n_states
        sign = kernels.sign_in_bits.compiled(self._budget)
        given = (partition.count, tau, *lts.arrays, partition.block.astype(np.uint8), self._keys, self._code)
        dirty = self._in_lanes(sign, *given) if tau < 0 else sign(0, n, *given)
        return self._split(np.arange(0, 2 * n + 1, 2, dtype=np.int32), dirty)

    def _in_lanes(self, sign: Callable[..., int], *arguments: Any) -> int:
        return sum(in_shares(self._budget, self._lts.n_states, lambda _, *share: sign(*share, *arguments)))

    def _split(self, places: I32, dirty: int) -> int:
        """``places`` has where each state's signature is among the keys, and ``dirty`` states have a new one."""
        if not dirty:
            return 0
        self._budget.run(*(partial(self._group_lane, lane, places, dirty) for lane in range(LANES)))
        self._n_moved = renumbered(self._renumber, self._partition, self._leader, self._code, self.moved)
        return self._n_moved

    def _group_lane(self, lane: int, places: I32, dirty: int) -> None:
        lts, partition = self._lts, self._partition
        signatures = (places, self._keys, self._code)
        batch = np.zeros(kernels.BATCH_ROOM, np.int32)
        outputs = (self._leader, batch, self._budget.stop)
        with_table(
            lambda *table: self._group(lts.n_states, lane, LANES, *signatures, *table, *outputs), dirty, partition.count
        )
