"""A round of branching refinement by signatures (Blom and Orzan).

A state's signature is the set of (label, block of target) that it can reach through inert steps: hidden ones
that stay in its block. Those lead to lower numbers, so one pass in order has each successor's signature ready.
"""

from ..native import I32, I64, U8, kernel
from ..native.keys import TABLE_FULL, are_equal, hash_of, holds, mix, sort_distinct

TOO_LARGE = -2


@kernel
def look_ahead(low: int, high: int, offsets: I32, target: I32, block: I32, moved: U8, ahead: I32, is_dirty: U8) -> int:
    """Note each transition's target block, and the blocks in which a state or a successor moved."""
    for e in range(offsets[low], offsets[high]):  # one flat loop overlaps its cache misses
        ahead[e] = block[target[e]] << 1 | moved[target[e]]
    for s in range(low, high):
        dirty = moved[s]
        for e in range(offsets[s], offsets[s + 1]):
            dirty |= ahead[e] & 1
        if dirty:
            is_dirty[block[s]] = 1
    return 0


@kernel
def sign_and_group(
    n: int, lane: int, lanes: int, tau: int, work: int, offsets: I32, label: I32, target: I32, block: I32,
    ahead: I32, is_dirty: U8, leader: I32, spans: I32, keys: I64, room: int, table: I64, mask: int, stop: I32,
) -> int:  # fmt: skip
    """Find the first state with the same block and signature, for the blocks of one lane.

    ``spans`` has, for each such leader, the start and end of its signature in ``keys``, and the last state that
    took it in. Inert steps keep to their block, so lanes share nothing. ``work`` bounds the keys that are copied.
    """
    used, free = 0, 0
    for s in range(n):
        home = block[s]
        if home & (lanes - 1) != lane:
            continue
        if not is_dirty[home]:
            leader[s] = -1
            continue
        if stop[0] or free + offsets[s + 1] - offsets[s] > room:
            return TOO_LARGE
        end, widest = free, -1
        for e in range(offsets[s], offsets[s + 1]):
            to = ahead[e] >> 1
            if label[e] != tau or to != home:
                keys[end] = label[e] << 32 | to
                end += 1
            else:
                other = leader[target[e]]
                if widest < 0 or spans[3 * other + 1] - spans[3 * other] > spans[3 * widest + 1] - spans[3 * widest]:
                    widest = other
        if widest >= 0:
            low, high, spans[3 * widest + 2] = spans[3 * widest], spans[3 * widest + 1], s
            for e in range(offsets[s], offsets[s + 1]):
                if label[e] == tau and ahead[e] >> 1 == home and spans[3 * leader[target[e]] + 2] != s:
                    other = leader[target[e]]
                    spans[3 * other + 2], size = s, spans[3 * other + 1] - spans[3 * other]
                    work -= size
                    if work < 0 or end + size > room:
                        return TOO_LARGE
                    for at in range(size):
                        keys[end + at] = keys[spans[3 * other] + at]
                    end += size
            at = free
            while at < end and holds(keys, low, high, keys[at]):
                at += 1
            if at == end:  # it adds nothing to what one successor has
                leader[s] = widest
                continue
            work -= high - low
            if work < 0 or end + high - low > room:
                return TOO_LARGE
            for at in range(high - low):
                keys[end + at] = keys[low + at]
            end += high - low
        end = sort_distinct(keys, free, end)
        code = hash_of(mix(1, home), keys, free, end)
        slot = code & mask
        while table[slot]:
            other = (table[slot] & 0xFFFFFFFF) - 1
            is_alike = table[slot] >> 32 == code and block[other] == home
            if (
                is_alike
                and spans[3 * other + 1] - spans[3 * other] == end - free
                and are_equal(keys, spans[3 * other], free, end - free)
            ):
                break
            slot = (slot + 1) & mask
        if not table[slot]:
            table[slot], spans[3 * s], spans[3 * s + 1], spans[3 * s + 2] = code << 32 | s + 1, free, end, s
            used, free = used + 1, end
            if 4 * used > 3 * mask:
                return TABLE_FULL
        leader[s] = (table[slot] & 0xFFFFFFFF) - 1
    return used
