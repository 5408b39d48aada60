"""Rounds over all states, for as long as they pay."""

from __future__ import annotations

from collections.abc import Callable

from ..budget import Budget
from ..helpers.progress import progress
from .partition import Partition

MAX_ROUNDS = 40
_MAX_THIN_ROUNDS = 3
"""A round is thin if it moves under a 16th of the states, and about as many as the round before. Then there may
be very many more, while a change that spreads or dies out soon ends."""


def settles(
    one_round: Callable[[], int | None],
    partition: Partition,
    pair: tuple[int, int] | None,
    budget: Budget,
    patient: bool,
) -> bool:
    """Whether rounds made the partition stable or parted ``pair``. Unless ``patient``, they give up when thin."""
    n = before = len(partition.block)
    thin = 0
    while partition.together(pair):
        if not patient and (thin >= _MAX_THIN_ROUNDS or partition.time >= MAX_ROUNDS):
            return False
        budget.check()
        progress("Refining: round %d, %d blocks", partition.time + 1, partition.count)
        if not (moved := one_round()):
            return moved is not None
        thin += 16 * moved < n and 3 * before < 4 * moved < 6 * before
        before = moved
    return True
