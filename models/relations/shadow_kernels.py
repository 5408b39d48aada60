"""Look for a weak simulation depth first, with one answer to each move at a time (after Liu and Smolka).

A pair is taken to hold until one of its duties, which are the moves of its first state, has no answer left. A duty is
always on one list: that of the work to do, or that of the pair which now answers it. Record 0 of each table is unused.
"""

from ..native import I32, I64, helper, kernel
from ..native.keys import mix

# Pairs. RELYING heads the duties that it answers, or is LOST.
STATE, OTHER, RELYING = 0, 1, 2
LOST = -1
# Duties. A pair's first has the move OPENING, and makes the rest.
PAIR, MOVE, NEXT = 0, 1, 2
_OPENING = -1
_N_PAIRS, _N_DUTIES, _TO_DO = 0, 1, 2
NONE, FULL = -1, -2
LOOK_BITS, LOOKS = 12, 5


@helper
def _slot(state: int, other: int, pairs: I32, table: I32, mask: int) -> int:
    slot = mix(mix(1, state), other) & mask
    while table[slot] and (pairs[3 * table[slot] + STATE] != state or pairs[3 * table[slot] + OTHER] != other):
        slot = (slot + 1) & mask
    return slot


@helper
def _add_duty(pair: int, move: int, duties: I32, totals: I64) -> None:
    totals[_N_DUTIES] += 1
    new = totals[_N_DUTIES]
    duties[3 * new + PAIR], duties[3 * new + MOVE], duties[3 * new + NEXT] = pair, move, totals[_TO_DO]
    totals[_TO_DO] = new


@helper
def _pair(state: int, other: int, pairs: I32, duties: I32, table: I32, mask: int, totals: I64) -> int:
    slot = _slot(state, other, pairs, table, mask)
    if not table[slot]:
        totals[_N_PAIRS] += 1
        new = table[slot] = totals[_N_PAIRS]
        pairs[3 * new + STATE], pairs[3 * new + OTHER], pairs[3 * new + RELYING] = state, other, 0
        _add_duty(new, _OPENING, duties, totals)
    return table[slot]


@helper
def _may_hold(
    state: int, size: int, tau: int, failures: int, stamp: int, offsets: I32, label: I32, near: I32, offered: I64
) -> bool:
    """Whether the states ``near`` offer all that a state does, and one of them no more if it must refuse as much."""
    missing, refuses = 0, False
    for e in range(offsets[state], offsets[state + 1]):
        missing += 1 if offered[label[e]] != 2 * stamp and label[e] != tau else 0
        offered[label[e]] = 2 * stamp
    is_exempt = not failures or offered[tau] == 2 * stamp
    for at in range(size):
        offers_more = False
        for e in range(offsets[near[at]], offsets[near[at] + 1]):
            offers_more |= offered[label[e]] < 2 * stamp
            if offered[label[e]] == 2 * stamp and label[e] != tau:
                offered[label[e]], missing = 2 * stamp + 1, missing - 1
        refuses |= not offers_more
    return not missing and (refuses or is_exempt)


@helper
def _merit(state: int, other: int, looks: I64, pairs: I32, table: I32, mask: int) -> int:
    """0 for a lost pair. Otherwise more for each depth to which they look alike, and then for a known pair."""
    if state == other:
        return 2 * LOOKS + 3
    known = table[_slot(state, other, pairs, table, mask)]
    if pairs[3 * known + RELYING] == LOST:
        return 0
    merit, difference = 2 if known else 1, looks[state] ^ looks[other]
    for depth in range(LOOKS):
        merit += 0 if difference >> (LOOK_BITS * depth & 63) else 2
    return merit


@kernel
def shadow(
    left: int, right: int, sides: int, tau: int, failures: int, room: int, work: int, mask: int, offsets: I32,
    label: I32, target: I32, looks: I64, pairs: I32, duties: I32, table: I32, near: I32, stamps: I64, offered: I64,
    totals: I64, stop: I32,
) -> int:  # fmt: skip
    """The number of pairs, of which those not lost are a simulation; or NONE if there is none.

    ``room`` bounds pairs and duties over 4, and ``work`` the transitions that are looked at.
    """
    for side in range(sides):
        _pair(right if side else left, left if side else right, pairs, duties, table, mask, totals)
    stamp = 0
    while totals[_TO_DO]:
        duty = totals[_TO_DO]
        pair, move, totals[_TO_DO] = duties[3 * duty + PAIR], duties[3 * duty + MOVE], duties[3 * duty + NEXT]
        state, other = pairs[3 * pair + STATE], pairs[3 * pair + OTHER]
        if pairs[3 * pair + RELYING] == LOST:
            continue
        degree = offsets[state + 1] - offsets[state] if move == _OPENING else 0
        if totals[_N_PAIRS] >= room or totals[_N_DUTIES] + degree >= 4 * room or work < 0 or stop[0]:
            return FULL
        stamp, size, at, best, answer = stamp + 1, 1, 0, 0, -1
        near[0], stamps[other] = other, stamp
        while at < size:  # all that hidden steps reach, and the best answer from there
            if move != _OPENING and label[move] == tau:
                merit = _merit(target[move], near[at], looks, pairs, table, mask)
                best, answer = (merit, near[at]) if merit > best else (best, answer)
            for e in range(offsets[near[at]], offsets[near[at] + 1]):
                if label[e] == tau:
                    if stamps[target[e]] != stamp:
                        near[size], stamps[target[e]], size = target[e], stamp, size + 1
                elif move != _OPENING and label[e] == label[move]:
                    merit = _merit(target[move], target[e], looks, pairs, table, mask)
                    best, answer = (merit, target[e]) if merit > best else (best, answer)
            work, at = work - 1 - (offsets[near[at] + 1] - offsets[near[at]]), at + 1
        if move == _OPENING and _may_hold(state, size, tau, failures, stamp, offsets, label, near, offered):
            for e in range(offsets[state], offsets[state + 1]):
                _add_duty(pair, e, duties, totals)
        elif not best:
            if pair <= sides:
                return NONE
            duty, pairs[3 * pair + RELYING] = pairs[3 * pair + RELYING], LOST
            while duty:
                following, duties[3 * duty + NEXT] = duties[3 * duty + NEXT], totals[_TO_DO]
                totals[_TO_DO], duty = duty, following
        elif answer != target[move]:
            pair = _pair(target[move], answer, pairs, duties, table, mask, totals)
            duties[3 * duty + NEXT], pairs[3 * pair + RELYING] = pairs[3 * pair + RELYING], duty
        work -= degree
    return totals[_N_PAIRS]
