"""What the compiled rounds share: work split over threads, and a hash table that grows until it suffices."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..native import I32, U8
from ..native.keys import TABLE_FULL
from .partition import Partition

LANES = 2
_SHARES = 16


def lane_ranges(n_states: int, count: int = LANES) -> list[tuple[int, int]]:
    return [(n_states * lane // count, n_states * (lane + 1) // count) for lane in range(count)]


def in_shares(budget: Budget, n_states: int, work: Callable[[int, int, int], int]) -> list[int]:
    """What ``work(lane, low, high)`` returns for each share of the states. A lane that is done takes the next."""
    shares = iter(lane_ranges(n_states, _SHARES))

    def take(lane: int) -> list[int]:
        return [work(lane, *share) for share in shares]

    return [one for own in budget.run(*(partial(take, lane) for lane in range(LANES))) for one in own]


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
