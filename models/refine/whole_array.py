"""One round of strong refinement in NumPy, over every state at once."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from ..lts import LTS
from .partition import Partition


class WholeArrayRounds:
    """Each call splits blocks by signature, the set of a state's (label, block of target) pairs."""

    def __init__(self, lts: LTS, partition: Partition) -> None:
        self._lts, self._partition = lts, partition
        self._sources = lts.sources()
        self._unsettled = np.ones(lts.n_states, bool)
        """Per block: does one of its states have a successor that moved in the last round?"""

    def __call__(self) -> int:
        """Refine once, and return how many states moved."""
        lts, block = self._lts, self._partition.block
        active = self._unsettled.take(block)
        states, edges = np.flatnonzero(active), np.flatnonzero(active.take(self._sources))
        keys = lts.label[edges].astype(np.int64) << 32 | block[lts.target[edges]]
        owners = np.searchsorted(states, self._sources[edges])
        keys = keys[np.lexsort((keys, owners))]
        fresh = np.ones(len(keys), bool)
        fresh[1:] = (owners[1:] != owners[:-1]) | (keys[1:] != keys[:-1])
        before = block.copy()
        self._split(states, *_group(block[states], owners[fresh], keys[fresh]))
        moved = block != before
        self._unsettled[:] = False
        self._unsettled[block[self._sources[moved.take(lts.target)]]] = True
        return int(np.count_nonzero(moved))

    def _split(self, states: NDArray[np.intp], first: NDArray[np.intp], group: NDArray[np.intp]) -> None:
        """Give every group but the largest of each block a new number."""
        partition = self._partition
        old = partition.block[states[first]]
        order = np.lexsort((-np.bincount(group), old))
        movers = order[1:][old[order[1:]] == old[order[:-1]]]
        new = slice(partition.count, partition.count + len(movers))
        partition.time += 1
        partition.parent[new], partition.born[new], partition.count = old[movers], partition.time, new.stop
        old[movers] = np.arange(new.start, new.stop)
        partition.block[states] = old[group]


def _scramble(values: NDArray[np.integer], salt: int) -> NDArray[np.uint64]:
    mixed = values.astype(np.uint64) + np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    for factor in (0xD6E8FEB86659FD93, 0xCA5A826395121157):
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(factor)
    return mixed ^ mixed >> np.uint64(29)


def _group(
    block: NDArray[np.int32], owners: NDArray[np.intp], keys: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first state of each group of equal block and signature, and each state's group.

    A hash proposes the groups. Every state is then compared in full with its group's first, and a
    collision starts again with another salt.
    """
    lengths = np.bincount(owners, minlength=len(block))
    ends = np.cumsum(lengths)
    attempt = itertools.count(1, 2)
    while True:
        salt = next(attempt)
        totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(_scramble(keys, salt))])
        hashes = totals[ends] - totals[ends - lengths] + _scramble(block, salt + 1)
        _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
        leader = first[group]
        if np.array_equal(block[leader], block) and np.array_equal(lengths[leader], lengths):
            twins = np.arange(len(keys)) + (ends[leader] - ends)[owners]
            if np.array_equal(keys[twins], keys):
                return first, group
