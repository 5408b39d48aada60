"""Loops of the sketch: fold moves into each state's hash, number the hashes, and check the blocks in full."""

from ..native import I32, I64, U8, helper, kernel
from ..native.intrinsics import prefetch
from ..native.keys import BITS, ODD, TABLE_FULL, Graph, are_equal, key_of, sort_distinct

PATTERNS, WATCHED, BATCH = 2048, 2048, 64
_AHEAD, _PARTED = 24, -1
_MOST_REPEATS = 64
"""A model with so many times a state's moves is not compared with it, as that could take quadratic time."""


@kernel
def fold(
    low: int, high: int, salt: int, offsets: I32, label: I32, target: I32, patterns: I64, shown: U8, to_show: U8,
    sketch: I64, watched: I64,
) -> int:  # fmt: skip
    """Extend each hash by a set of bits, to which neither the order nor a repeat of a move makes a difference.

    A state shows others one byte of its hash, so that all that they look up stays in the processor's cache.
    Each pair of ``watched`` has an old hash and what became of it. Returns how many of those became several.
    """
    parted = 0
    for s in range(low, high):
        moves = 0
        for e in range(offsets[s], offsets[s + 1]):
            moves |= patterns[(label[e] * salt >> 16) + shown[target[e]] & PATTERNS - 1]
        old = sketch[s]
        sketch[s] = new = ((old ^ old >> 31) + moves + salt) * ODD & BITS
        to_show[s], slot = new >> 55, 2 * (old >> 20 & WATCHED - 1)
        if old > watched[slot]:
            watched[slot], watched[slot + 1] = old, new
        elif old == watched[slot] and watched[slot + 1] != _PARTED and watched[slot + 1] != new:
            watched[slot + 1], parted = _PARTED, parted + 1
    return parted


@kernel
def number(n: int, sketch: I64, offsets: I32, block: I32, model: I32, table: I64, mask: int) -> int:
    """Give each hash a block, whose pair of ``model`` spans the moves of its first state. Returns their count."""
    count = 0
    for s in range(n):
        prefetch(table, sketch[min(s + _AHEAD, n - 1)] >> 10 & mask)
        slot, tag = sketch[s] >> 10 & mask, sketch[s] >> 32
        while table[slot] and table[slot] >> 32 != tag:
            slot = (slot + 1) & mask
        if not table[slot]:
            model[2 * count], model[2 * count + 1] = offsets[s], offsets[s + 1]
            count += 1
            table[slot] = tag << 32 | count
            if 4 * count > 3 * mask:
                return TABLE_FULL
        block[s] = (table[slot] & 0xFFFFFFFF) - 1
    return count


@helper
def _have_same_moves(own: int, size: int, other: int, other_size: int, graph: Graph, keys: I64) -> bool:
    for at in range(size):
        keys[at] = key_of(own + at, graph)
    for at in range(other_size):
        keys[size + at] = key_of(other + at, graph)
    if size == other_size and are_equal(keys, 0, size, size):
        return True
    distinct = sort_distinct(keys, 0, size)
    return distinct == sort_distinct(keys, size, size + other_size) - size and are_equal(keys, 0, size, distinct)


@kernel
def is_stable(
    low: int, high: int, offsets: I32, label: I32, target: I32, block: I32, model: I32, batch: I32, keys: I64
) -> int:  # fmt: skip
    """Whether each state is shown to have the moves of its model. Each loop asks for what the next will need."""
    for first in range(low, high, BATCH):
        size = 0
        for s in range(first, min(first + BATCH, high)):
            prefetch(model, 2 * block[min(s + BATCH, high - 1)])
            start, end = model[2 * block[s]], model[2 * block[s] + 1]
            if end - start > _MOST_REPEATS * (offsets[s + 1] - offsets[s]):
                return False
            batch[size] = s
            size += 1 if (start ^ offsets[s]) | (end ^ offsets[s + 1]) else 0
        for at in range(size):
            start, end = model[2 * block[batch[at]]], model[2 * block[batch[at]] + 1]
            prefetch(target, start)
            prefetch(target, end - 1)
            prefetch(label, start)
            prefetch(label, end - 1)
        for e in range(offsets[first], offsets[batch[size - 1] + 1] if size else 0):
            prefetch(block, target[e])
        for at in range(size):
            for e in range(model[2 * block[batch[at]]], model[2 * block[batch[at]] + 1]):
                prefetch(block, target[e])
        for at in range(size):
            s = batch[at]
            own, start, end = offsets[s], model[2 * block[s]], model[2 * block[s] + 1]
            if not _have_same_moves(own, offsets[s + 1] - own, start, end - start, (label, target, block), keys):
                return False
    return True
