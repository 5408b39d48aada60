"""A round of strong refinement as three passes over the states. Only those with a moved successor work."""

from ..native import I32, I64, U8, helper, kernel
from ..native.intrinsics import prefetch
from ..native.keys import BITS, ODD, TABLE_FULL, Four, Graph, eight_sorted, key_of, sort

_CLEAN, _SIGN = -1, 1 << 31
_LAST = 1 << 62
"""It marks a signature's last key, so that equal keys mean an equal length."""
_BATCH, _AHEAD = 64, 24
BATCH_ROOM, MOST_BITS = 3 * _BATCH, 124


@helper
def _four_keys(first: int, last: int, graph: Graph) -> Four:
    """The transition ``last`` stands in for those past it."""
    a, b = key_of(min(first, last), graph), key_of(min(first + 1, last), graph)
    return a, b, key_of(min(first + 2, last), graph), key_of(min(first + 3, last), graph)


@helper
def _put(keys: I64, at: int, total: int, before: int, key: int) -> tuple[int, int]:
    """Write a key after the one at ``at``, unless it is the same. Returns its place, and the hash so far."""
    at += key != before
    keys[at] = key
    longer = total * ODD + key
    return at, longer if key != before else total


@helper
def _put_four(keys: I64, at: int, total: int, before: int, four: Four) -> tuple[int, int]:
    a, b, c, d = four
    at, total = _put(keys, at, total, before, a)
    at, total = _put(keys, at, total, a, b)
    at, total = _put(keys, at, total, b, c)
    return _put(keys, at, total, c, d)


@helper
def _signature(start: int, end: int, graph: Graph, keys: I64) -> int:
    """Write the sorted and distinct keys of some transitions in their place, and return their hash."""
    last, total = start - 1, 0
    if 1 < end - start <= 8:  # all in registers, and without a branch
        low, high = eight_sorted(_four_keys(start, end - 1, graph), _four_keys(start + 4, end - 1, graph))
        _, _, _, middle = low
        last, total = _put_four(keys, last, 1, -1, low)
        last, total = _put_four(keys, last, total, middle, high)
    elif end > start:
        for e in range(start, end):
            keys[e] = key_of(e, graph)
        sort(keys, start, end)
        before, total = -1, 1
        for e in range(start, end):
            key = keys[e]
            last, total = _put(keys, last, total & BITS, before, key)
            before = key
    if end > start:
        keys[last] |= _LAST
    return total


@helper
def _code(total: int, block: int) -> int:
    """A hash of a signature and a block. For one signature, no two blocks have the same."""
    total &= BITS
    return (((total ^ total >> 32) * ODD & BITS) >> 32) + block * 0x3D4D51CB & 0x7FFFFFFF


@kernel
def sign(
    low: int, high: int, everyone: int, offsets: I32, label: I32, target: I32, block: I32, moved: U8,
    keys: I64, code: I32, leader: I32, stop: I32,
) -> int:  # fmt: skip
    """Put each dirty state's signature in its part of ``keys``, with its ``code``. Returns how many there are."""
    count = 0
    for first in range(low, high, _BATCH):
        last = min(first + _BATCH, high)
        if stop[0]:
            break
        for s in range(first, last):
            code[s] = leader[s] = 0 if everyone else _CLEAN
        s, is_any = first, everyone
        for e in range(offsets[first], offsets[last]):  # one flat loop overlaps its cache misses
            if everyone:
                prefetch(block, target[e])
            elif moved[target[e]]:
                while offsets[s + 1] <= e:
                    s += 1
                leader[s], is_any = 0, True
        for s in range(first, last if is_any else first):
            if leader[s] != _CLEAN:
                code[s] = _code(_signature(offsets[s], offsets[s + 1], (label, target, block), keys), block[s])
                count += 1
    return count


@kernel
def sign_in_bits(
    low: int, high: int, count: int, tau: int, offsets: I32, label: I32, target: I32, block: U8, keys: I64, code: I32
) -> int:  # fmt: skip
    """As `sign` for everyone, with two keys a state. Labels times the ``count`` of blocks fit in `MOST_BITS`.

    A step with the label ``tau`` within a block leads to a lower state, and gives all the bits of that.
    """
    for s in range(low, high):
        first, second = 0, _LAST
        for e in range(offsets[s], offsets[s + 1]):
            if label[e] == tau and block[target[e]] == block[s]:
                first, second = first | keys[2 * target[e]], second | keys[2 * target[e] + 1]
            else:
                place = label[e] * count + block[target[e]]
                first |= (~place & 1) << (place >> 1 & 63)
                second |= (place & 1) << (place >> 1 & 63)
        keys[2 * s], keys[2 * s + 1] = first, second
        code[s] = _code(first * ODD + second, block[s])
    return high - low


@helper
def _are_alike(s: int, t: int, offsets: I32, keys: I64) -> bool:
    own, other = offsets[s], offsets[t]
    if own == offsets[s + 1] or other == offsets[t + 1]:
        return own == offsets[s + 1] and other == offsets[t + 1]
    while keys[own] == keys[other] and keys[own] < _LAST:
        own, other = own + 1, other + 1
    return keys[own] == keys[other]


@helper
def _slot_of(mixed: int, slot: int, table: I64, mask: int) -> int:
    """The first from ``slot`` on that is empty or has this code."""
    while table[slot] and table[slot] >> 32 != mixed:
        slot = (slot + 1) & mask
    return slot


@kernel
def group(
    n: int, lane: int, lanes: int, offsets: I32, keys: I64, code: I32, table: I64, mask: int, leader: I32,
    batch: I32, stop: I32,
) -> int:  # fmt: skip
    """Find the first state with the same block and signature, for the dirty states of one hash lane.

    Signatures are compared in full. A slot holds a code and a state plus one.
    Each loop over a batch asks for what the next will need.
    """
    used = 0
    for first in range(0, n, _BATCH):
        if stop[0]:
            break
        size = 0
        for s in range(first, min(first + _BATCH, n)):
            batch[size] = s
            size += 1 if code[s] & (_SIGN | lanes - 1) == lane else 0
        for at in range(size):
            prefetch(table, code[batch[at]] >> 1 & mask)
            prefetch(keys, offsets[batch[at]])
        for at in range(size):
            slot = batch[_BATCH + at] = _slot_of(code[batch[at]], code[batch[at]] >> 1 & mask, table, mask)
            other = batch[2 * _BATCH + at] = max(table[slot] & 0xFFFFFFFF, 1) - 1
            prefetch(offsets, other)
        for at in range(size):
            prefetch(keys, offsets[batch[2 * _BATCH + at]])
            prefetch(keys, offsets[batch[2 * _BATCH + at]] + 4)
        for at in range(size):
            s = batch[at]
            slot = _slot_of(code[s], batch[_BATCH + at], table, mask)
            while table[slot] and not _are_alike(s, (table[slot] & 0xFFFFFFFF) - 1, offsets, keys):
                slot = _slot_of(code[s], (slot + 1) & mask, table, mask)
            if not table[slot]:
                table[slot] = code[s] << 32 | s + 1
                used += 1
                if 4 * used > 3 * mask:
                    return TABLE_FULL
            leader[s] = (table[slot] & 0xFFFFFFFF) - 1
    return used


@kernel
def renumber(
    n: int, count: int, time: int, block: I32, parent: I32, born: I32, leader: I32, size: I32, tally: I32,
    is_open: U8, moved: U8,
) -> int:  # fmt: skip
    """Let the largest part of each block keep its number, and return the new count of blocks.

    ``tally`` has, per block, its clean states (later their new block), and its largest group's size. The small
    ``is_open`` tells which blocks have a dirty state, so that the others cost no cache miss.
    """
    has_clean = False
    for s in range(n):
        ahead = min(s + _AHEAD, n - 1)
        if leader[ahead] != _CLEAN:
            prefetch(size, leader[ahead])
            prefetch(tally, 2 * block[ahead])
        if leader[s] == _CLEAN:
            has_clean = True
        else:
            members = 1 if leader[s] == s else size[leader[s]] + 1
            size[leader[s]], is_open[block[s]] = members, 1
            tally[2 * block[s] + 1] = max(tally[2 * block[s] + 1], members)
    for s in range(n if has_clean else 0):
        if leader[s] == _CLEAN and is_open[block[s]]:
            tally[2 * block[s]] += 1
    for b in range(count):
        if is_open[b]:
            clean, largest = tally[2 * b], tally[2 * b + 1]
            tally[2 * b] = b
            if clean >= largest:
                tally[2 * b + 1] = 0
            elif clean:
                tally[2 * b], parent[count], born[count] = count, b, time
                count += 1
    for s in range(n):
        old, ahead = block[s], min(s + _AHEAD, n - 1)
        if leader[ahead] != _CLEAN:
            prefetch(block, leader[ahead])
            prefetch(tally, 2 * block[ahead])
        if leader[s] == _CLEAN:
            new = tally[2 * old] if is_open[old] else old
        elif leader[s] != s:
            new = block[leader[s]]
        elif size[s] == tally[2 * old + 1]:
            new, tally[2 * old + 1] = old, 0
        else:
            new, parent[count], born[count] = count, old, time
            count += 1
        block[s], moved[s] = new, 1 if new != old else 0
    return count
