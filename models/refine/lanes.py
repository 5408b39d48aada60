"""What the compiled rounds share: work split over threads, and a hash table that grows until it suffices."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..native import I32, U8
from .partition import Partition
from .signature_kernels import TABLE_FULL

LANES = 2


def lane_ranges(n_states: int) -> list[tuple[int, int]]:
    return [(n_states * lane // LANES, n_states * (lane + 1) // LANES) for lane in range(LANES)]


def with_table(group: Callable[[NDArray[np.int64], int], int], n_states: int, n_blocks: int) -> int:
    """Call ``group`` with an empty table and its mask, and with a larger one for as long as that fills."""
    slots = 1 << min(n_states // LANES + 8, 1024 * n_blocks**3).bit_length()
    while (outcome := group(np.zeros(slots, np.int64), slots - 1)) == TABLE_FULL:
        slots *= 4
    return outcome


def renumbered(renumber: Callable[..., int], partition: Partition, leader: I32, spare: I32, moved: U8) -> int:
    """End a round: split the blocks by their states' leaders. Returns how many states moved."""
    partition.time += 1
    history, count = (partition.block, partition.parent, partition.born), partition.count
    scratch = (spare, np.zeros(2 * count, np.int32), np.zeros(count, np.uint8))
    partition.count = renumber(len(leader), count, partition.time, *history, leader, *scratch, moved)
    return int(np.count_nonzero(moved))
